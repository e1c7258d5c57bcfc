# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the project's root.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 2
# ccache then ignores where the checkout is, so the tests that build a copy of it compile nothing.
export CCACHE_BASEDIR=$PWD

say() {
  echo "${0##*/}: $*" >&2
}

fail() {
  say "$@"
  exit 2
}

# Prints the packages of the named groups of packages.txt that are not installed.
missing_packages() {
  local group packages package
  while read -r group packages; do
    [[ -n $group && " $* " == *" $group "* ]] || continue
    for package in $packages; do
      # A Node from elsewhere serves as well, and Debian's npm would conflict with it.
      if [[ $package == nodejs || $package == npm ]] && command -v npm >/dev/null; then continue; fi
      # Ubuntu has Chromium only as a snap. The browser tests are skipped if they find no browser.
      if [[ $package == chromium ]] && grep -qis '^ID.*ubuntu' /etc/os-release; then continue; fi
      # shellcheck disable=SC2016 # dpkg-query expands the field.
      [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
        echo "$package"
    done
  done <scripts/packages.txt
}

# Installs what is missing from the named groups, unless UNDERFOOT_NO_INSTALL is set.
install_packages() {
  [[ -z ${UNDERFOOT_NO_INSTALL:-} ]] || return 0
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    say "this is not Debian or Ubuntu, so nothing is installed; scripts/packages.txt lists the needs"
    return 0
  fi

  local missing as_root=()
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]} > 0)) || return 0
  local way_out="as root, run: apt-get install --no-install-recommends ${missing[*]}"
  if [[ $(id -u) != 0 ]]; then
    command -v sudo >/dev/null || fail "packages are missing and there is no sudo; $way_out"
    as_root=(sudo)
  fi

  say "installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq || say "apt-get update failed; trying the lists as they are"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" ||
    fail "the packages could not be installed (Debian 12 and Ubuntu 24.04 have them all); $way_out"
}

# install_laszip FOLDER gets LASzip, which decodes LAZ. If the distribution has no package of it, a
# copy goes into the build folder, where the program looks for it and whence it is installed.
install_laszip() {
  local name=liblaszip.so.8 cache=${XDG_CACHE_HOME:-$HOME/.cache}/underfoot/laszip
  [[ ! -e $1/lib/underfoot/$name && $(/sbin/ldconfig -p 2>/dev/null) != *"$name "* ]] || return 0
  if [[ ! -e $cache/lib/$name ]]; then
    [[ -z ${UNDERFOOT_NO_INSTALL:-} ]] || return 0
    if [[ $(LC_ALL=C apt-cache policy liblaszip8 2>/dev/null) == *"Candidate: "[0-9]* ]]; then
      (install_packages laszip) || say "LAZ files will not be read"
      return 0
    fi
    if ! command -v micromamba >/dev/null; then
      say "LAZ files will not be read: there is no package of LASzip, and no micromamba to get it"
      return 0
    fi
    say "installing LASzip in $cache"
    if ! micromamba create --quiet --yes --prefix "$cache" --override-channels \
      --channel conda-forge laszip >&2; then
      say "LAZ files will not be read: micromamba could not install LASzip"
      return 0
    fi
  fi
  install -D -m 644 "$cache/lib/$name" "$1/lib/underfoot/$name"
}

# Prints how many compilers to run at once: one for each core, and for each 1.5 GiB of memory.
job_count() {
  if [[ -n ${UNDERFOOT_JOBS:-} ]]; then
    echo "$UNDERFOOT_JOBS"
    return
  fi
  local kib file limit jobs
  kib=$(awk '/^MemAvailable:/ { print $2 }' /proc/meminfo)
  for file in /sys/fs/cgroup/memory.max /sys/fs/cgroup/memory/memory.limit_in_bytes; do
    limit=$(cat "$file" 2>/dev/null || true)
    if [[ $limit =~ ^[0-9]+$ ]] && ((limit / 1024 < kib)); then kib=$((limit / 1024)); fi
  done
  jobs=$((kib / (1536 * 1024)))
  ((jobs <= $(nproc))) || jobs=$(nproc)
  echo $((jobs > 0 ? jobs : 1))
}

# configure PRESET [FOLDER]. A new build folder tolerates warnings unless UNDERFOOT_WERROR=ON,
# because a newer compiler's new warning should not stop a user.
configure() {
  local options=(--preset "$1" --log-level=WARNING) log
  if [[ -n ${UNDERFOOT_WERROR:-} || ! -e ${2:-build}/CMakeCache.txt ]]; then
    options+=("-DUNDERFOOT_WERROR=${UNDERFOOT_WERROR:-OFF}")
  fi
  [[ $1 == aarch64 || $1 == windows ]] || install_laszip "${2:-build}"
  log=$(cmake "${options[@]}" 2>&1) || {
    echo "$log" >&2
    fail "CMake could not configure the project"
  }
}

# Builds the named targets in build/.
build_targets() {
  ninja -C build -j "$(job_count)" "$@" >&2
}

# Runs a command whose programs were built with sanitizers. Clang 14's cannot start under the wide
# address randomisation of newer kernels, so that is turned off where the system allows it.
sanitized() {
  local fixed=(setarch --addr-no-randomize)
  "${fixed[@]}" true 2>/dev/null || fixed=()
  UBSAN_OPTIONS=print_stacktrace=1 TSAN_OPTIONS=halt_on_error=1 \
    LSAN_OPTIONS="print_suppressions=0:suppressions='$PWD/tests/foreign_leaks.txt'" "${fixed[@]}" "$@"
}
