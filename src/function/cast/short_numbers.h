/* short_numbers.h: numbers of up to 16 characters, read with no loop: "[-]digits[.digits]". */
#pragma once

#include "type/string_view.h"
#include "value/number/digit_words.h"

typedef struct ShortNumber {
    bool is_read; /* false for text of any other form */
    bool negative;
    uint64_t digits; /* without the point */
    unsigned places; /* how many follow the point */
} ShortNumber;

/* The text in 16 bytes, the first character lowest. What follows the text means nothing. */
static ALWAYS_INLINE UInt128 short_number_load(const StringView *view) {
    if (LIKELY(view_is_inline(view)) || view->size > sizeof(UInt128)) {
        return ((UInt128)view->words[1] << 64 | view->words[0]) >> 32;
    }
    uint64_t last = digits_load(view->pointer + view->size - 8) >> 8 * (16 - view->size);
    return (UInt128)last << 64 | digits_load(view->pointer);
}

static ALWAYS_INLINE ShortNumber short_number_read(const StringView *view, bool allows_point) {
    UInt128 text = short_number_load(view);
    bool negative = (char)text == '-';
    unsigned size = view->size;

    /* The last digit goes to the top, with zeroes before the first and in place of the sign. */
    text ^= (UInt128)DIGIT_ZEROES << 64 | (DIGIT_ZEROES ^ (negative ? '-' ^ '0' : 0));
    text <<= 8 * (16 - size) & 127;
    uint64_t upper = (uint64_t)text, lower = (uint64_t)(text >> 64);
    bool is_read = size - 1 - negative < 16U - negative;

    /* The point is looked for among the last eight characters. Those before it move up. */
    unsigned places = 0;
    uint64_t misfits = digits_misfits(lower);
    if (allows_point && misfits) {
        int point = __builtin_ctzll(misfits) - 7;
        uint64_t before = ((uint64_t)1 << point) - 1;
        is_read &= ((uint8_t)(lower >> point) == ('.' ^ '0')) & (size > 1U + negative);
        lower = (lower & ~before << 8) | (lower & before) << 8 | upper >> 56;
        upper <<= 8;
        places = 7 - (unsigned)point / 8;
    }
    is_read &= !(digits_misfits(upper) | digits_misfits(lower));
    return (ShortNumber){.is_read = is_read,
                         .negative = negative,
                         .digits = digits_to_number(upper) * DIGIT_WORD_BOUND + digits_to_number(lower),
                         .places = places};
}
