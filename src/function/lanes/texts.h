/* texts.h: a vector of short strings, each written by a function for one row. */
#pragma once

#include "function/function.h"

enum { TEXT_ROOM = 72, TEXT_STRETCH_ROWS = 128 };

/* Writes the text of one slot anywhere within TEXT_ROOM bytes from `text`, and returns its size. */
typedef size_t TextWriter(const Vector *in, size_t row, char *text);

/* Makes the views of `count` texts, which lie end to end and are followed by TEXT_ROOM bytes that may be read. */
void texts_keep(Arena *arena, const char *texts, const uint8_t *sizes, size_t count, StringView *views);

/* Writes every slot, those of NULLs too. The views are made a stretch later, since a processor is slow to read what it
 * has just written in other pieces. */
static ALWAYS_INLINE bool texts_write(const Call *call, const Vector *in, Vector *out, TextWriter *write) {
    char texts[(TEXT_STRETCH_ROWS + 1) * TEXT_ROOM];
    uint8_t sizes[TEXT_STRETCH_ROWS];
    const Vector source = *in;
    for (size_t first = 0; first < source.count; first += TEXT_STRETCH_ROWS) {
        size_t count = MIN(TEXT_STRETCH_ROWS, source.count - first);
        char *next = texts;
        for (size_t at = 0; at < count; at++) {
            size_t size = write(&source, first + at, next);
            sizes[at] = (uint8_t)size;
            next += size;
        }
        texts_keep(call->scratch, texts, sizes, count, (StringView *)out->values + first);
    }
    return true;
}
