/* common.h: the integer types and compiler attributes that every module uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

__extension__ typedef __int128 Int128;
__extension__ typedef unsigned __int128 UInt128;

#define MUST_USE __attribute__((warn_unused_result))
/* Instrumenting every copy of a template would make a sanitized build several times slower to compile. */
#ifdef FIRESTEEL_SANITIZE
#define ALWAYS_INLINE inline
#else
#define ALWAYS_INLINE inline __attribute__((always_inline))
#endif
#define NEVER_INLINE __attribute__((noinline))
#define UNUSED __attribute__((unused))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* States an invariant, which only a fault of our own can break, never bad input. Debug and sanitized builds check it.
 * Others compile the condition and do not evaluate it. */
#ifdef FIRESTEEL_ASSERTS
#include <assert.h>
#define ASSERT(condition) assert(condition)
#else
#define ASSERT(condition) ((void)(false && (condition)))
#endif

/* These evaluate their arguments twice. */
#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif

static inline size_t round_up(size_t value, size_t multiple) { return (value + multiple - 1) / multiple * multiple; }

/* The smallest power of two that is at least `value`. */
static inline uint64_t next_power_of_two(uint64_t value) {
    return value <= 1 ? 1 : (uint64_t)1 << (64 - __builtin_clzll(value - 1));
}
