// The little of libhwy that the runtime calls. Debian has that library only as a shared one.

#include <hwy/targets.h>

#include <cstdio>
#include <cstdlib>

namespace hwy {

/// An FMU asks for one wheel at a time, which gains nothing from vectors wider than AVX2's.
int64_t SupportedTargets() {
#if HWY_ARCH_X86_64
  __builtin_cpu_init();
  // Highway's AVX2 code may use all of these, and F16C, which came before each processor's AVX2.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
      __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("pclmul") && __builtin_cpu_supports("aes")) {
    return HWY_AVX2 | HWY_STATIC_TARGET;
  }
#endif
  return HWY_STATIC_TARGET;
}

ChosenTarget& GetChosenTarget() {
  static ChosenTarget chosen;
  return chosen;
}

/// For Highway's assertions, in a debug build.
void Abort(const char* file, int line, const char* format, ...) {
  std::fprintf(stderr, "%s:%d: %s\n", file, line, format);
  std::abort();
}

}  // namespace hwy
