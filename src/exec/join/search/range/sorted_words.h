/* sorted_words.h: searching runs of rising 64-bit words, one run for each group. Read-only once built.
 *
 * A directory cuts the span of each run's words into equal buckets, about as many as it has words. Evenly spread words
 * are so found in a step or two, and others by a binary search within their bucket. */
#pragma once

#include "vector/vector.h"

typedef struct WordRun WordRun;

typedef struct SortedWords {
    const uint64_t *words;
    const WordRun *runs;
    const uint32_t *directory;
    bool is_large; /* for the processor's cache */
} SortedWords;

/* Group i is the words from `starts[i]` up to `starts[i + 1]`, and has at least one. It borrows the words, which must
 * come from an arena. */
MUST_USE bool sorted_words_build(Arena *arena, const uint64_t *words, const uint32_t *starts, uint32_t group_count,
                                 SortedWords *sorted, Error *err);

/* For each of up to BATCH_ROWS searches: the position of the first word of its group that is at least `wanted`, or else
 * the group's end. */
void sorted_words_find(const SortedWords *sorted, const uint32_t *groups, const uint64_t *wanted, uint32_t count,
                       uint32_t *positions);
