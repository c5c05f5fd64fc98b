/* subject.h: the text that is searched, as Java sees it: UTF-16, with U+FFFD for bytes that are not UTF-8.
 *
 * A match may begin or end between the halves of a surrogate pair. As an offset in the UTF-8 text, that place is the
 * middle of the character's four bytes. */
#pragma once

#include "function/regex/syntax/char_set.h"
#include "value/utf8.h"

typedef struct Utf16 {
    const uint16_t *units;
    int32_t begin, end; /* anchors and looks see nothing outside */
} Utf16;

/* Writes the units of `text`, and the offset of each and of the end. Both have room for text.size + 1 items. Returns
 * how many units there are. */
int32_t subject_decode(Str text, uint16_t *units, uint32_t *offsets);

/* The character at `at` or before it. Half a pair stands for itself. */
static ALWAYS_INLINE int32_t utf16_at(const Utf16 *text, int32_t at) {
    int32_t unit = text->units[at];
    bool is_pair = char_is_high_surrogate(unit) && at + 1 < text->end;
    return is_pair ? char_of_pair(unit, text->units[at + 1]) : unit;
}
static ALWAYS_INLINE int32_t utf16_before(const Utf16 *text, int32_t at) {
    int32_t unit = text->units[at - 1];
    return char_is_low_surrogate(unit) ? char_of_pair(text->units[at - 2], unit) : unit;
}
static ALWAYS_INLINE int32_t utf16_width(int32_t code_point) { return 1 + char_is_wide(code_point); }

/* The number of units before `offset`, and the offset after `count` units or SIZE_MAX if there are fewer. */
size_t subject_units_before(Str text, size_t offset);
size_t subject_offset_after(Str text, size_t count);

/* Appends `part` of `text`. Half a pair is written in three bytes, which subject_join_halves must then remove. */
void subject_append(Buffer *out, Str text, Str part);
/* Joins the halves that have come to stand side by side. The others become question marks, as in Java's encoder. */
void subject_join_halves(Buffer *out);
