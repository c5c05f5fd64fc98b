/* word_sort.h: a radix sort of 64-bit words. */
#pragma once

#include "base/os/thread.h"

/* The words all differ, and those that are equal from bit `low_bit` up are in order already. `spare` has room for as
 * many. Returns whether any word has moved. After a cancellation they are in any order. */
bool word_sort(uint64_t *words, uint64_t *spare, size_t count, unsigned low_bit, const Cancel *cancel);

static inline unsigned word_bit_width(uint64_t word) { return word ? 64 - (unsigned)__builtin_clzll(word) : 0; }

/* The end of the run of words that, less `base`, equal words[start] from bit `low_bit` up. */
static ALWAYS_INLINE size_t word_run_end(const uint64_t *words, size_t start, size_t count, uint64_t base,
                                         unsigned low_bit) {
    size_t end = start + 1;
    while (end < count && ((words[end] - base) ^ (words[start] - base)) >> low_bit == 0) {
        end++;
    }
    return end;
}
