/* Whether the AVX2 kernels run. */
#include "base/os/simd.h"

bool simd_is_on;

void simd_allow(bool allowed) {
#if SIMD_X86
    __builtin_cpu_init();
    simd_is_on = allowed && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
#else
    (void)allowed;
#endif
}

#if SIMD_X86
bool simd_fma_enabled(void) { return simd_is_on && __builtin_cpu_supports("fma"); }
bool simd_avx512_enabled(void) { return simd_is_on && __builtin_cpu_supports("avx512f"); }
#else
bool simd_fma_enabled(void) { return false; }
bool simd_avx512_enabled(void) { return false; }
#endif

__attribute__((constructor)) static void allow_by_default(void) { simd_allow(true); }
