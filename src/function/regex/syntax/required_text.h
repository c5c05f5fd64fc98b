/* required_text.h: literal text without which a pattern cannot match.
 *
 *     \berror \d+          "error "
 *     (?i)^(GET|PUT) /     "get" or "put"
 *     \d+                  none
 *
 * Literals are valid UTF-8 with no U+FFFD, so they can be sought in a text's bytes whether that is valid or not. Their
 * ASCII letters are small, and those of the text must be made so too. */
#pragma once

#include "function/regex/syntax/tree.h"

typedef struct RequiredText {
    StrList choices;  /* every match has one of these. The list is empty if nothing is known */
    bool starts_text; /* it stands at the very start */
} RequiredText;

RequiredText required_text_of(Arena *arena, const RegexTree *tree);
