/* word_sort.c: many words are split by their top digit, until a part fits the processor's cache. There they are sorted
 * from the lowest digit up, by just enough of their top bits to leave few ties. A few words count their own ranks. */
#include "exec/sort/word_sort.h"

#include "base/os/simd.h"

enum {
    FEW_WORDS = 32,
    CACHED_WORDS = 1 << 15,
    SPLITTING_BITS = 7,
    MOST_DIGIT_BITS = 11,
    MOST_PASSES = 3,
};

/* ---- A few words ---- */

/* `room` is a constant at every call, so the loops have no branch to mispredict. The words are compared as signed
 * numbers, which AVX2 can do. */
static ALWAYS_INLINE void sort_by_ranks(uint64_t *words, size_t count, size_t room) {
    const uint64_t sign = (uint64_t)1 << 63;
    int64_t values[FEW_WORDS], ranks[FEW_WORDS];
    for (size_t at = 0; at < room; at++) {
        values[at] = (int64_t)(words[MIN(at, count - 1)] ^ sign);
        ranks[at] = 0;
    }
    for (size_t other = 0; other < count; other++) {
        int64_t value = values[other];
        for (size_t at = 0; at < room; at++) {
            ranks[at] += value < values[at];
        }
    }
    for (size_t at = 0; at < room; at++) {
        words[ranks[at]] = (uint64_t)values[at] ^ sign;
    }
}

static ALWAYS_INLINE void sort_few_body(uint64_t *words, size_t count) {
    if (count == 2) {
        uint64_t least = MIN(words[0], words[1]);
        words[1] ^= words[0] ^ least;
        words[0] = least;
    } else if (count <= FEW_WORDS / 4) {
        sort_by_ranks(words, count, FEW_WORDS / 4);
    } else if (count <= FEW_WORDS / 2) {
        sort_by_ranks(words, count, FEW_WORDS / 2);
    } else {
        sort_by_ranks(words, count, FEW_WORDS);
    }
}
SIMD_WIDE_PROCEDURE(sort_few, (uint64_t * words, size_t count), (words, count))

/* ---- Digits ---- */

typedef struct Survey {
    uint64_t least;
    uint64_t most;
    bool is_sorted;
} Survey;

static ALWAYS_INLINE Survey survey_body(const uint64_t *words, size_t count) {
    uint64_t least = words[0], most = words[0], falls = 0;
    for (size_t at = 1; at < count; at++) {
        least = MIN(least, words[at]);
        most = MAX(most, words[at]);
        falls += words[at - 1] > words[at];
    }
    return (Survey){.least = least, .most = most, .is_sorted = falls == 0};
}
SIMD_WIDE_FUNCTION(Survey, survey, (const uint64_t *words, size_t count), (words, count))

typedef struct Digit {
    uint64_t base; /* is taken from each word first */
    unsigned shift;
    unsigned bits;
} Digit;

/* A stable counting sort. It leaves the end of each digit's words in `ends`. */
static ALWAYS_INLINE void distribute_body(const uint64_t *restrict from, uint64_t *restrict to, size_t count,
                                          Digit digit, uint32_t *restrict ends) {
    uint64_t mask = ((uint64_t)1 << digit.bits) - 1;
    memset(ends, 0, sizeof(*ends) << digit.bits);
#pragma GCC unroll 4
    for (size_t at = 0; at < count; at++) {
        ends[(from[at] - digit.base) >> digit.shift & mask]++;
    }
    uint32_t start = 0;
#pragma GCC unroll 4
    for (size_t value = 0; value <= mask; value++) {
        uint32_t size = ends[value];
        ends[value] = start;
        start += size;
    }
#pragma GCC unroll 4
    for (size_t at = 0; at < count; at++) {
        to[ends[(from[at] - digit.base) >> digit.shift & mask]++] = from[at];
    }
}
SIMD_PROCEDURE(distribute, (const uint64_t *from, uint64_t *to, size_t count, Digit digit, uint32_t *ends),
               (from, to, count, digit, ends))

/* The words lie in one of two buffers, and must end in `home`, which is either. */
typedef struct WordRun {
    uint64_t *words;
    uint64_t *other;
    uint64_t *home;
    size_t count;
    unsigned low_bit;
    const Cancel *cancel;
} WordRun;

static bool sort_words(WordRun run);

static void split(WordRun run, uint64_t base, unsigned top) {
    uint32_t ends[1 << SPLITTING_BITS];
    distribute(run.words, run.other, run.count,
               (Digit){.base = base, .shift = top - SPLITTING_BITS, .bits = SPLITTING_BITS}, ends);
    for (size_t value = 0, start = 0; value < COUNT_OF(ends); start = ends[value++]) {
        sort_words((WordRun){.words = run.other + start,
                             .other = run.words + start,
                             .home = run.home + start,
                             .count = ends[value] - start,
                             .low_bit = run.low_bit,
                             .cancel = run.cancel});
    }
}

static void bring_home(const WordRun *run) {
    if (run->words != run->home) {
        memcpy(run->home, run->words, run->count * sizeof(uint64_t));
    }
}

/* Sorts by the bits from `low` to `top`, in digits of at most `widest` bits. */
static void sort_by_digits(WordRun *run, uint64_t base, unsigned low, unsigned top, unsigned widest) {
    uint32_t ends[1 << MOST_DIGIT_BITS];
    for (unsigned passes = (top - low + widest - 1) / widest; passes > 0; passes--) {
        Digit digit = {.base = base, .shift = low, .bits = (top - low + passes - 1) / passes};
        uint64_t *from = run->words;
        distribute(from, run->other, run->count, digit, ends);
        run->words = run->other;
        run->other = from;
        low += digit.bits;
    }
}

static void sort_in_cache(WordRun run, uint64_t base, unsigned top) {
    unsigned widest = MIN(word_bit_width(run.count), MOST_DIGIT_BITS);
    bool takes_all = top - run.low_bit <= MOST_PASSES * widest;
    unsigned low = takes_all ? run.low_bit : top - 2 * widest;
    sort_by_digits(&run, base, low, top, widest);
    bring_home(&run);
    uint64_t *spare = run.words == run.home ? run.other : run.words;
    for (size_t start = 0, end; !takes_all && start < run.count; start = end) {
        end = word_run_end(run.home, start, run.count, base, low);
        if (end - start > 1) {
            sort_words((WordRun){.words = run.home + start,
                                 .other = spare + start,
                                 .home = run.home + start,
                                 .count = end - start,
                                 .low_bit = run.low_bit,
                                 .cancel = run.cancel});
        }
    }
}

static bool sort_words(WordRun run) {
    if (run.count <= FEW_WORDS) {
        bring_home(&run);
        if (run.count > 1) {
            sort_few(run.home, run.count);
        }
        return true;
    }
    Survey found = survey(run.words, run.count);
    if (found.is_sorted || cancel_is_requested(run.cancel)) {
        bring_home(&run);
        return false;
    }
    uint64_t base = found.least >> run.low_bit << run.low_bit;
    unsigned top = word_bit_width(found.most - base);
    if (run.count > CACHED_WORDS && top - run.low_bit > MOST_DIGIT_BITS) {
        split(run, base, top);
    } else {
        sort_in_cache(run, base, top);
    }
    return true;
}

bool word_sort(uint64_t *words, uint64_t *spare, size_t count, unsigned low_bit, const Cancel *cancel) {
    return sort_words(
        (WordRun){.words = words, .other = spare, .home = words, .count = count, .low_bit = low_bit, .cancel = cancel});
}
