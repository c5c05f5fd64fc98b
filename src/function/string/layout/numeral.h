/* numeral.h: a number as a row of decimal digits, for the functions that lay it out by a pattern. */
#pragma once

#include "value/number/number_text.h"
#include "vector/vector.h"

typedef struct Numeral {
    char digits[NUMBER_TEXT_SIZE]; /* with no zero at either end; none for the number zero */
    int count;
    int point; /* how many places lie before the decimal point; may be negative */
    bool negative;
} Numeral;

/* A row of any numeric type. A floating-point number is finite, and has the digits that Java prints for a double. */
Numeral numeral_of(const Vector *numbers, size_t row);

/* The digit at `place`, counted from the first; '0' outside them. */
static inline char numeral_digit(const Numeral *numeral, int64_t place) {
    return (char)(place >= 0 && place < numeral->count ? numeral->digits[place] : '0');
}

/* Whether the digits after the first `kept` are exactly a half. */
static inline bool numeral_is_tie(const Numeral *numeral, int64_t kept) {
    return kept + 1 == numeral->count && numeral_digit(numeral, kept) == '5';
}

/* Keeps `kept` digits. A half goes away from zero if `tie_goes_up`. */
void numeral_round(Numeral *numeral, int64_t kept, bool tie_goes_up);

/* Appends the places from `first` up to `end`, with a comma before each `group` digits from the end unless it is 0. */
void numeral_append(Buffer *out, const Numeral *numeral, int64_t first, int64_t end, int group);
