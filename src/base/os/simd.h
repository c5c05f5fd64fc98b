/* simd.h: choosing a kernel for the processor's instruction set at run time.
 *
 * A kernel is a table with a function for each level, and is called through the entry of the process's level. Every
 * entry gives the same result, bit for bit. Most kernels are one plain loop that the compiler vectorises for each
 * level:
 *
 *     static ALWAYS_INLINE size_t count_ones_body(const uint8_t *bytes, size_t size) { ... }
 *     SIMD_FUNCTION(size_t, count_ones, (const uint8_t *bytes, size_t size), (bytes, size))
 *
 * Code with intrinsics is marked with its TARGET, stands inside `#if SIMD_X86` or `#if SIMD_ARM`, and is listed beside
 * its portable twin. A level with nothing better repeats a lower one:
 *
 *     SIMD_KERNELS(unpack, unpack_portable, unpack_neon, unpack_avx2, unpack_avx2);
 *     unpack[simd_level](packed, out, count); */
#pragma once

#include "base/common.h"

typedef enum SimdLevel {
    SIMD_PORTABLE,
    SIMD_NEON,   /* every 64-bit ARM processor */
    SIMD_AVX2,   /* with BMI2 and FMA: Haswell, Zen */
    SIMD_AVX512, /* with VBMI2: Ice Lake, Zen 4. Earlier ones slow their clock for it, and use AVX2 */
    SIMD_LEVEL_COUNT,
} SimdLevel;

/* The highest level that the processor has and simd_limit allows. */
extern SimdLevel simd_level;

/* Uses no level above `highest`, in the whole process. Call it while no task runs. */
void simd_limit(SimdLevel highest);

#if defined(__x86_64__)
#define SIMD_X86 1
#define SIMD_ARM 0
#define TARGET_AVX2 __attribute__((target("avx2,fma,bmi,bmi2,popcnt,lzcnt")))
#define TARGET_AVX512                                                                                                  \
    __attribute__((target("avx2,fma,bmi,bmi2,popcnt,lzcnt,avx512f,avx512vl,avx512bw,avx512dq,avx512cd,avx512ifma,"     \
                          "avx512vbmi,avx512vbmi2,avx512vpopcntdq")))
#define SIMD_ENTRIES(portable, neon, avx2, avx512) portable, portable, avx2, avx512
#elif defined(__aarch64__)
#define SIMD_X86 0
#define SIMD_ARM 1
#define TARGET_AVX2 UNUSED
#define TARGET_AVX512 UNUSED
#define SIMD_ENTRIES(portable, neon, avx2, avx512) portable, neon, neon, neon
#else
#define SIMD_X86 0
#define SIMD_ARM 0
#define TARGET_AVX2 UNUSED
#define TARGET_AVX512 UNUSED
#define SIMD_ENTRIES(portable, neon, avx2, avx512) portable, portable, portable, portable
#endif

/* Defines the static table `name`. The functions of other architectures need not exist. */
#define SIMD_KERNELS(name, portable, neon, avx2, avx512)                                                               \
    static __typeof__(portable) *const name[SIMD_LEVEL_COUNT] = {SIMD_ENTRIES(portable, neon, avx2, avx512)}

/* Defines the static function `name` from the inline function `name_body`, compiled for any processor and for AVX2.
 * NEON is part of any ARM processor, so the first of these uses it. */
#define SIMD_FUNCTION(Result, name, parameters, arguments)                                                             \
    SIMD_DEFINE(Result, return, name, name##_avx2, parameters, arguments)
/* The same for a body that returns nothing. */
#define SIMD_PROCEDURE(name, parameters, arguments) SIMD_DEFINE(void, , name, name##_avx2, parameters, arguments)

/* These two compile the body for AVX-512 too. They are for a loop that is measured faster so. */
#define SIMD_WIDE_FUNCTION(Result, name, parameters, arguments)                                                        \
    static TARGET_AVX512 Result name##_avx512 parameters { return name##_body arguments; }                             \
    SIMD_DEFINE(Result, return, name, name##_avx512, parameters, arguments)
#define SIMD_WIDE_PROCEDURE(name, parameters, arguments)                                                               \
    static TARGET_AVX512 void name##_avx512 parameters { name##_body arguments; }                                      \
    SIMD_DEFINE(void, , name, name##_avx512, parameters, arguments)

/* `give` is `return`, or nothing. */
#define SIMD_DEFINE(Result, give, name, widest, parameters, arguments)                                                 \
    static Result name##_portable parameters { give name##_body arguments; }                                           \
    static TARGET_AVX2 Result name##_avx2 parameters { give name##_body arguments; }                                   \
    SIMD_KERNELS(name##_kernels, name##_portable, name##_portable, name##_avx2, widest);                               \
    static inline Result name parameters { give name##_kernels[simd_level] arguments; }
