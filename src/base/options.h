/* options.h: the OPTIONS of a source or the properties of a table. Keys ignore case and keep their order. */
#pragma once

#include "base/memory/list.h"
#include "base/text/buffer.h"

typedef struct Option {
    Str key;
    Str value;
} Option;

typedef LIST_OF(Option) Options;

/* Absent (data == NULL) if the key is not there. */
Str options_get(Options options, const char *key);
/* A list with `key` set, borrowing `key` and `value`. `options` itself is unchanged. */
Options options_with(Arena *arena, Options options, Str key, Str value);
/* The same with each of `changes` set in turn. */
Options options_with_all(Arena *arena, Options options, Options changes);
Options options_copy(Arena *arena, Options options);
/* By key, in place. */
void options_sort(Options options);

/* The value of `key`, or `otherwise`. */
Str option_text(Options options, const char *key, const char *otherwise);
/* "true" or "false", in any case. An option that is absent leaves `*value` as it is. */
MUST_USE bool option_flag(Options options, const char *key, bool *value, Error *err);
/* An error that gives the option, its value and `reason`. Returns false. */
bool option_refuse(Options options, const char *key, const char *reason, Error *err);

void options_encode(Options options, Buffer *out);
Options options_decode(ByteReader *in, Arena *arena);
