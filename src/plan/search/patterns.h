/* patterns.h: the details of a SEARCH_PATTERN. The first left operand is a text, and the first right operand is what it
 * must hold or match. Any other operand is there only because it may fail.
 *
 * A SEARCH_REVERSE_PATTERN is the same with the sides swapped. It is for joins that cannot be turned round. */
#pragma once

#include "base/text/str.h"

typedef enum PatternForm {
    PATTERN_PREFIX,
    PATTERN_SUFFIX,
    PATTERN_INFIX,
    PATTERN_CHARACTERS,       /* an infix that starts where a character does. In invalid text, not every one does */
    PATTERN_FIRST_CHARACTERS, /* a prefix that ends where a character does. Every valid one does */
    PATTERN_LIKE,
    PATTERN_REGEX, /* the index passes every text that has a literal which the pattern needs */
} PatternForm;

typedef struct PatternSearch {
    PatternForm form;
    Str escape; /* of PATTERN_LIKE */
} PatternSearch;
