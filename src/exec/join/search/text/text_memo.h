/* text_memo.h: remembers the candidates of the first few thousand distinct texts that a cursor sees. Where texts seldom
 * repeat, it sleeps through most batches. */
#pragma once

#include "vector/vector.h"

enum { MEMO_MAX_ROWS = 256 };

typedef struct MemoEntry {
    Str text;
    uint64_t hash;
    const uint32_t *rows; /* NULL until they are stored */
    uint32_t row_count;
} MemoEntry;

typedef struct TextMemo TextMemo;

TextMemo *text_memo_new(Arena *arena);

/* Sets each text's entry, or NULL if it has none, as an absent text has. Returns the entries that are new, and their
 * number in `added`. All are valid until the next call. */
MemoEntry *text_memo_look_up(TextMemo *memo, const Str *texts, uint32_t count, const MemoEntry **entries,
                             uint32_t *added);

/* Keeps a copy of a new entry's rows, unless there are over MEMO_MAX_ROWS or the memo is full. */
void text_memo_store(TextMemo *memo, MemoEntry *entry, const uint32_t *rows, uint32_t count);
