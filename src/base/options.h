/* options.h: the OPTIONS of a source or the properties of a table. Keys ignore case and keep their order. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

typedef struct Option {
    Str key;
    Str value;
} Option;

typedef LIST_OF(Option) Options;

/* Absent (data == NULL) if the key is not there. */
Str options_get(Options options, const char *key);
/* A list with `key` set, borrowing `key` and `value`. `options` itself is unchanged. */
Options options_with(Arena *arena, Options options, Str key, Str value);
Options options_copy(Arena *arena, Options options);

void options_encode(Options options, Buffer *out);
Options options_decode(ByteReader *in, Arena *arena);
