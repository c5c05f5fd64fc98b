/* edit_distance.h: the least number of insertions, deletions and substitutions that turn one string into another.
 *
 * Characters are those of value/utf8.h, so any bytes have a distance. The table of distances between prefixes is
 * computed 64 rows at a time, in the bits of a word (Myers, 1999; Hyyrö, 2001). One string, the pattern, gives the
 * rows, and the other the columns.
 *
 * Every distance is asked for with a bound. A result over the bound says only that the distance is over it too. */
#pragma once

#include "base/memory/arena.h"
#include "base/os/thread.h"

enum { EDIT_PATTERN_LENGTH = 64, EDIT_LANES = 16, EDIT_NARROW_SYMBOLS = 256, EDIT_WIDE_SLOTS = 256 };

/* A string as symbols. A character's symbol is its bytes, read as a big-endian number. */
typedef struct EditText {
    const void *symbols; /* uint32_t if `is_wide`, else bytes */
    uint32_t length;
    bool is_wide;
} EditText;

static inline EditText edit_text_of_ascii(Str text) {
    return (EditText){.symbols = text.data, .length = (uint32_t)text.size};
}
/* `room` has a place for each character. */
EditText edit_text_decode(Str text, uint32_t *room);

static ALWAYS_INLINE uint32_t edit_text_at(EditText text, size_t at) {
    return text.is_wide ? ((const uint32_t *)text.symbols)[at] : ((const uint8_t *)text.symbols)[at];
}

/* For each symbol, a bit for each place at which a short string has it. All zeroes is the empty string. */
typedef struct EditPattern {
    const Cancel *cancel; /* may be NULL. Once it is requested, a long distance ends early and means nothing */
    uint32_t length;
    uint32_t symbols[EDIT_PATTERN_LENGTH];
    uint64_t narrow_places[EDIT_NARROW_SYMBOLS];
    bool has_wide;
    uint32_t wide_symbols[EDIT_WIDE_SLOTS]; /* a hash table, in which 0 is free */
    uint64_t wide_places[EDIT_WIDE_SLOTS];
} EditPattern;

/* `text` has at most EDIT_PATTERN_LENGTH symbols, and is not borrowed. */
void edit_pattern_set(EditPattern *pattern, EditText text);
uint32_t edit_pattern_distance(const EditPattern *pattern, EditText text, uint32_t bound);
/* The same for up to EDIT_LANES texts of one length, side by side. */
void edit_pattern_distances(const EditPattern *pattern, const EditText *texts, size_t count, uint32_t bound,
                            uint32_t *distances);

/* For any lengths. It overwrites `pattern`, and `room`, which has a byte for each symbol of the longer text. */
uint32_t edit_distance_between(EditText a, EditText b, uint32_t bound, EditPattern *pattern, int8_t *room);
