/* Which instruction sets the processor has. */
#include "base/os/simd.h"

SimdLevel simd_level;

#if SIMD_X86
static bool has_level(SimdLevel level) {
    __builtin_cpu_init();
    switch (level) {
    case SIMD_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
    case SIMD_AVX512:
        return has_level(SIMD_AVX2) && __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
               __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512cd") &&
               __builtin_cpu_supports("avx512ifma") && __builtin_cpu_supports("avx512vbmi") &&
               __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vpopcntdq");
    default: return false;
    }
}
#else
static bool has_level(SimdLevel level) { return SIMD_ARM && level == SIMD_NEON; }
#endif

void simd_limit(SimdLevel highest) {
    SimdLevel level = highest;
    while (level > SIMD_PORTABLE && !has_level(level)) {
        level--;
    }
    simd_level = level;
}

__attribute__((constructor)) static void use_highest_level(void) { simd_limit(SIMD_AVX512); }
