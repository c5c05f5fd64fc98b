/* text_words.h: the starts of many short texts, laid out by word, so that lanes can parse them. */
#pragma once

#include "type/string_view.h"
#include "value/number/digit_words.h"

enum { TEXT_WORDS_ROWS = 128, TEXT_WORDS_LIMIT = 5 };

typedef struct TextWords {
    size_t count;
    uint64_t sizes[TEXT_WORDS_ROWS];
    uint64_t words[TEXT_WORDS_LIMIT][TEXT_WORDS_ROWS]; /* with zeroes after each text */
} TextWords;

/* Takes as many of `count` texts as it holds, and the first `word_count` words of each. */
void text_words_load(TextWords *texts, const StringView *views, size_t count, size_t word_count);

/* All the bytes of a word before the first that has its top bit set in `marks`. */
static ALWAYS_INLINE uint64_t text_words_before(uint64_t marks) { return ((marks & -marks) >> 7) - 1; }

/* How many bits a mask of whole bytes has. */
static ALWAYS_INLINE uint64_t text_words_bits(uint64_t mask) { return (mask & EACH_BYTE(8)) * EACH_BYTE(1) >> 56; }

/* The lowest `bits` of a word, from 0 to 63. GCC does not vectorise the shift of a constant, which a
 * mask would need. */
static ALWAYS_INLINE uint64_t text_words_lowest(uint64_t word, uint64_t bits) {
    return word << 1 << (~bits & 63) >> 1 >> (~bits & 63);
}
