/* packed_text.h: the strings of a batch, copied end to end, so that one loop can work on all of their bytes.
 *
 * The room that the copies here write to has ROW_TEXT_SLACK bytes to spare. They never read past a string. */
#pragma once

#include "base/text/byte_search.h"
#include "function/row_kernel.h"

/* Returns the end of the copy. Moves that overlap take the place of a loop, whose end would be mispredicted. */
static ALWAYS_INLINE char *packed_text_copy(char *to, Str text) {
    if (text.size < BYTE_BLOCK_SIZE) {
        ByteBlock block = byte_block_of(text, 0);
        memcpy(to, &block, sizeof(block));
    } else if (text.size <= (size_t)4 * BYTE_BLOCK_SIZE) {
#pragma GCC unroll 4
        for (size_t block = 0; block < 4; block++) {
            size_t at = MIN(block * BYTE_BLOCK_SIZE, text.size - BYTE_BLOCK_SIZE);
            memcpy(to + at, text.data + at, BYTE_BLOCK_SIZE);
        }
    } else {
        memcpy(to, text.data, text.size);
    }
    return to + text.size;
}

/* A view has at least 12 bytes that can be read, in itself or where it points. */
static ALWAYS_INLINE char *packed_text_copy_view(char *to, const StringView *view) {
    Str text = view_str(view);
    if (text.size >= BYTE_BLOCK_SIZE) {
        return packed_text_copy(to, text);
    }
    size_t last = MAX(text.size, (size_t)VIEW_INLINE_SIZE) - sizeof(uint64_t);
    memcpy(to, text.data, sizeof(uint64_t));
    memcpy(to + last, text.data + last, sizeof(uint64_t));
    return to + text.size;
}

typedef struct PackedText {
    char *data; /* followed by zeroes, ROW_TEXT_SLACK of them */
    size_t size;
    const size_t *ends; /* of each row; the first starts at 0 */
} PackedText;

/* Each row's strings of `columns` in turn. Rows that are NULL in `out` are empty. */
MUST_USE bool packed_text_new(const Call *call, const Vector *const *columns, size_t column_count, const Vector *out,
                              PackedText *packed, Error *err);

/* Makes the rows the values of `out`. */
void packed_text_give(const PackedText *packed, Vector *out);

/* Replaces every byte `from` by `to`. */
void packed_text_replace(const PackedText *packed, char from, char to);

/* Makes `out` the arrays of the parts of each row, every one of which ends in `separator`. */
MUST_USE bool packed_text_split(const Call *call, const PackedText *packed, char separator, Vector *out, Error *err);
