#!/usr/bin/env bash
# The lint helpers find faults, and the cache of passes never hides one.
set -euo pipefail

root=$(realpath "$(dirname "$0")/../..")
if ! command -v clang-tidy >/dev/null || [[ ! -x /usr/bin/python3 ]]; then exit 77; fi
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
export XDG_CACHE_HOME=$scratch/cache

# clone NAME FLAGS: makes a one-file project, and enters it.
clone() {
  mkdir -p "$scratch/$1"/{format,build}
  cd "$scratch/$1"
  cp "$root/.clang-tidy" .
  echo '#include "format/a.hpp"' >format/a.cpp
  printf '#ifdef BAD\nextern int* bad(int* p = 0);\n#endif\n' >format/a.hpp
  printf '[{"directory": "%s", "file": "%s", "command": "c++ %s -I%s -o a.o -c %s"}]' \
    "$PWD/build" "$PWD/format/a.cpp" "$2" "$PWD" "$PWD/format/a.cpp" >build/compile_commands.json
}

# expect BEHAVIOUR STATUS TEXT HELPER FILE...
expect() {
  local status=0 output
  output=$(/usr/bin/python3 "$root/scripts/$4" "${@:5}" 2>&1) || status=$?
  [[ $status == "$2" && $output == *"$3"* ]] && return
  printf 'not so: %s\nexit status %s, output:\n%s\n' "$1" "$status" "$output"
  exit 1
}

clone first -DGOOD
expect "a new file is checked" 0 "1 of 1" lint_tidy.py format/a.cpp
clone second -DGOOD
expect "another clone shares the pass" 0 "0 of 1" lint_tidy.py format/a.cpp
sed -i 's/BAD/GOOD/' format/a.hpp
expect "a changed header is checked" 1 "use nullptr" lint_tidy.py format/a.cpp
expect "a failure is not remembered" 1 "use nullptr" lint_tidy.py format/a.hpp
clone flags -DBAD
expect "other flags are checked" 1 "use nullptr" lint_tidy.py format/a.cpp
clone configuration -DGOOD
echo '# changed' >>.clang-tidy
expect "another configuration is checked" 0 "1 of 1" lint_tidy.py format/a.cpp

clone together -DGOOD
mkdir build/Unity
printf '#include "%s"\n' "$PWD"/format/{clean,twin1,twin2,faulty}.cpp >build/Unity/all.cxx
sed -i 's|format/a.cpp|build/Unity/all.cxx|g' build/compile_commands.json
echo 'int clean();' >format/clean.cpp
echo 'namespace { struct Twin {}; }' | tee format/twin{1,2}.cpp >/dev/null
echo 'int* faulty() { return 0; }' >format/faulty.cpp
expect "a fault among clashing sources is found" 1 "faulty.cpp:1:24: error: use nullptr" \
  lint_tidy.py format/{clean,twin1,twin2,faulty}.cpp
expect "only that source has failed" 1 "1 of 4" lint_tidy.py format/{clean,twin1,twin2,faulty}.cpp
echo 'int* faulty();' >format/faulty.cpp
echo 'int cleaner();' >format/clean.cpp
expect "clean sources pass together" 0 "0 to check alone" lint_tidy.py format/{clean,faulty}.cpp

expect "a folder may use itself" 0 "" lint_includes.py format/a.cpp
for header in '"compiler/scene.hpp"' '<fmt/core.h>' '<gdal.h>' '"../shm/slots.hpp"'; do
  echo "#include $header" >format/b.cpp
  expect "format/ may not use $header" 1 "format/b.cpp:1: " lint_includes.py format/b.cpp
done
mkdir -p base/os/posix shm/windows
for header in '<unistd.h>' '<sys/mman.h>' '<linux/filter.h>' '<csignal>'; do
  echo "#include $header" | tee {base,base/os/posix,shm/windows}/b.cpp >/dev/null
  expect "a platform's folder may use $header" 0 "" lint_includes.py {base/os/posix,shm/windows}/b.cpp
  expect "no other folder may use $header" 1 "operating system" lint_includes.py base/b.cpp
done

printf 'namespace a {\nstruct Twin {\n};\n}  // namespace a\n' | tee format/{c,d}.hpp >/dev/null
sed 's/namespace a {/namespace {/' format/c.hpp | tee format/{e,f}.cpp >/dev/null
expect "twin types are found" 1 "a::Twin is also defined" lint_names.py format/{c,d}.hpp
expect "private types may share a name" 0 "" lint_names.py format/c.hpp format/{e,f}.cpp
