/* flatbuffer.h: as much of FlatBuffers as Arrow's messages need. A field is named by its position in its table. */
#pragma once

#include "base/text/buffer.h"

/* ---- Writing, from the root down. A reference is a blank that is filled once its target is about to be written. ----
 */

/* `size` is 1, 2, 4 or 8 bytes, or 0 for a field that is left out. A reference has 4. */
typedef struct FlatField {
    uint8_t size;
    int64_t value;
    size_t position; /* set by flatbuffer_put_table */
} FlatField;

/* Each writes the target of the reference at `blank`. Position 0 is the reference to the root. */
void flatbuffer_put_table(Buffer *out, size_t blank, FlatField *fields, size_t count);
void flatbuffer_put_string(Buffer *out, size_t blank, Str text);
/* Returns the position of the first of the zeroed items. */
size_t flatbuffer_put_vector(Buffer *out, size_t blank, size_t count, size_t item_size);

/* ---- Reading. Whatever lies outside the bytes reads as zero or absent, and sets `failed`. ---- */

typedef struct FlatReader {
    Str bytes;
    bool failed;
} FlatReader;

/* The signed number of `size` bytes at a position. */
int64_t flatbuffer_number_at(FlatReader *in, size_t position, size_t size);
/* The target of the reference at a position. */
size_t flatbuffer_follow(FlatReader *in, size_t position);

/* These take the position of a table, or 0 for one with no fields. */
int64_t flatbuffer_number(FlatReader *in, size_t table, size_t field, size_t size, int64_t otherwise);
/* 0 if it is absent. */
size_t flatbuffer_table(FlatReader *in, size_t table, size_t field);
/* The position of the first item. */
size_t flatbuffer_vector(FlatReader *in, size_t table, size_t field, size_t item_size, size_t *count);
Str flatbuffer_string(FlatReader *in, size_t table, size_t field);
