/* sorted_words.c: the directory, and a search that overlaps the cache misses of a batch. */
#include "exec/join/search/range/sorted_words.h"

#include "base/os/simd.h"

enum { BUCKETS_PER_WORD = 2, SPARE_ENTRIES = 2, CACHED_WORDS = 1 << 15 };

struct WordRun {
    uint64_t least;
    size_t first_entry;    /* in the directory, whose entry for a bucket is the position of its first word */
    uint32_t bucket_count; /* two more entries hold the run's end, and make an empty bucket for all larger words */
    uint32_t shift;
};

static WordRun fill_directory(const uint64_t *words, uint32_t first, uint32_t end, uint32_t *directory,
                              size_t first_entry) {
    WordRun run = {.least = words[first], .first_entry = first_entry};
    uint64_t span = words[end - 1] - run.least;
    while (span >> run.shift >= (uint64_t)(end - first) * BUCKETS_PER_WORD) {
        run.shift++;
    }
    run.bucket_count = (uint32_t)(span >> run.shift) + 1;
    uint32_t *entries = directory + first_entry;
    memset(entries, 0, ((size_t)run.bucket_count + SPARE_ENTRIES) * sizeof(uint32_t));
    entries[0] = first;
    for (uint32_t at = first; at < end; at++) {
        entries[((words[at] - run.least) >> run.shift) + 1]++;
    }
    for (size_t bucket = 1; bucket < (size_t)run.bucket_count + SPARE_ENTRIES; bucket++) {
        entries[bucket] += entries[bucket - 1];
    }
    return run;
}

bool sorted_words_build(Arena *arena, const uint64_t *words, const uint32_t *starts, uint32_t group_count,
                        SortedWords *sorted, Error *err) {
    size_t most_entries = (size_t)starts[group_count] * BUCKETS_PER_WORD + (size_t)group_count * SPARE_ENTRIES;
    uint32_t *directory = arena_try(arena, most_entries, sizeof(uint32_t), err);
    WordRun *runs = directory ? arena_try(arena, group_count, sizeof(WordRun), err) : NULL;
    if (!runs) {
        return false;
    }
    size_t entry_count = 0;
    for (uint32_t group = 0; group < group_count; group++) {
        runs[group] = fill_directory(words, starts[group], starts[group + 1], directory, entry_count);
        entry_count += (size_t)runs[group].bucket_count + SPARE_ENTRIES;
    }
    *sorted = (SortedWords){
        .words = words, .runs = runs, .directory = directory, .is_large = starts[group_count] > CACHED_WORDS};
    return true;
}

/* The word at `end` may be read, because an arena pads what it gives. */
static ALWAYS_INLINE uint32_t search_bucket(const uint64_t *words, uint32_t first, uint32_t end, uint64_t wanted) {
    if (UNLIKELY(end - first > 2) && words[first] < wanted) {
        while (end - first > 2) {
            uint32_t middle = first + (end - first) / 2;
            bool is_below = words[middle] < wanted;
            first = is_below ? middle + 1 : first;
            end = is_below ? end : middle;
        }
    }
    first += (first < end) & (words[first] < wanted);
    return first + ((first < end) & (words[first] < wanted));
}

/* Each loop fetches what the next will read. A batch's lines fit in the second-level cache. */
static ALWAYS_INLINE void find_all_body(const SortedWords *sorted, const uint32_t *groups, const uint64_t *wanted,
                                        uint32_t count, uint32_t *restrict positions) {
    const uint64_t *words = sorted->words;
    const uint32_t *entries[BATCH_ROWS];
    for (uint32_t at = 0; at < count; at++) {
        const WordRun *run = &sorted->runs[groups[at]];
        uint64_t bucket = (MAX(wanted[at], run->least) - run->least) >> run->shift;
        entries[at] = sorted->directory + run->first_entry + MIN(bucket, run->bucket_count);
        __builtin_prefetch(entries[at], 0, 2);
    }
    for (uint32_t at = 0; sorted->is_large && at < count; at++) {
        __builtin_prefetch(&words[entries[at][0]], 0, 2);
    }
    for (uint32_t at = 0; at < count; at++) {
        positions[at] = search_bucket(words, entries[at][0], entries[at][1], wanted[at]);
    }
}
SIMD_PROCEDURE(find_all,
               (const SortedWords *sorted, const uint32_t *groups, const uint64_t *wanted, uint32_t count,
                uint32_t *restrict positions),
               (sorted, groups, wanted, count, positions))

void sorted_words_find(const SortedWords *sorted, const uint32_t *groups, const uint64_t *wanted, uint32_t count,
                       uint32_t *positions) {
    ASSERT(count <= BATCH_ROWS);
    find_all(sorted, groups, wanted, count, positions);
}
