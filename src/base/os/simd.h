/* simd.h: choosing between AVX2 and portable code at run time.
 *
 * Most kernels are one plain loop that the compiler vectorises twice:
 *
 *     static ALWAYS_INLINE size_t count_ones_body(const uint8_t *bytes, size_t size) { ... }
 *     SIMD_FUNCTION(size_t, count_ones, (const uint8_t *bytes, size_t size), (bytes, size))
 *
 * Code with intrinsics is marked TARGET_AVX2, stands inside `#if SIMD_X86`, is called only if simd_enabled(), and
 * has a portable twin. */
#pragma once

#include "base/common.h"

#if defined(__x86_64__)
#define SIMD_X86 1
#define TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt,lzcnt")))
#define TARGET_FMA __attribute__((target("avx2,fma")))
#define TARGET_AVX512 __attribute__((target("avx512f")))
#else
#define SIMD_X86 0
#define TARGET_AVX2
#endif

extern bool simd_is_on;

/* Whether the processor has AVX2 and simd_allow has not turned it off. */
static inline bool simd_enabled(void) { return simd_is_on; }
/* The same for code that is marked TARGET_FMA or TARGET_AVX512. */
bool simd_fma_enabled(void);
bool simd_avx512_enabled(void);
/* For the whole process. Call it while no task runs. */
void simd_allow(bool allowed);

/* Defines the static function `name` from the inline function `name_body`. */
#define SIMD_FUNCTION(Result, name, parameters, arguments)                                                             \
    static TARGET_AVX2 Result name##_avx2 parameters { return name##_body arguments; }                                 \
    static Result name parameters { return simd_enabled() ? name##_avx2 arguments : name##_body arguments; }

/* The same for a body that returns nothing. */
#define SIMD_PROCEDURE(name, parameters, arguments)                                                                    \
    static TARGET_AVX2 void name##_avx2 parameters { name##_body arguments; }                                          \
    static void name parameters { simd_enabled() ? name##_avx2 arguments : name##_body arguments; }
