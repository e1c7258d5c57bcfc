// The instruction sets of the kernels whose vectors have four lanes. Include it before Highway.
#pragma once

// Wider instruction sets gain nothing with four lanes. AVX2 is worth compiling for its
// three-operand instructions and its variable shifts.
#define HWY_DISABLED_TARGETS                                                          \
  (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | \
   HWY_SVE2_128 | HWY_RVV)

#include <hwy/targets.h>

/// The version of `function` that suits this processor.
///
/// Highway's own dispatch needs every file to be compiled for the same instruction sets. In a build
/// without optimisation it would pick one of the batch's sets here, and call a null pointer.
#if HWY_TARGETS & HWY_AVX2
#define UNDERFOOT_FOR_PROCESSOR(function) \
  ((HWY_SUPPORTED_TARGETS & HWY_AVX2) != 0 ? N_AVX2::function : HWY_STATIC_DISPATCH(function))
#else
#define UNDERFOOT_FOR_PROCESSOR(function) HWY_STATIC_DISPATCH(function)
#endif
