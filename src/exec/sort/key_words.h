/* key_words.h: a sort key as a sequence of 64-bit words that order as its values do.
 *
 * A number has one word. A string has one for each 7 bytes, and a wide decimal up to three. Where a word is *partial*,
 * values that tie in it may differ in the next. Words past a value's last are the same for all values. */
#pragma once

#include "exec/sort/row_order.h"

/* Past this depth, values that tie are compared. */
enum { KEY_MAX_WORDS = 16 };

/* Word `depth` of each chosen row, in the key's direction. That of a NULL or of a nested value means nothing. */
void key_words_load(const OrderKey *key, Selection rows, size_t depth, uint64_t *words);
bool key_words_any_partial(const OrderKey *key, const uint64_t *words, size_t count, size_t depth);

/* 0 for the rows that NULLS FIRST or LAST puts first, and 1 for the others. */
void key_words_load_nulls(const OrderKey *key, Selection rows, uint64_t *words);
/* Gives every NULL among the rows this word. */
void key_words_fill_nulls(const OrderKey *key, Selection rows, uint64_t filler, uint64_t *words);

/* Below zero if row `a_row` of `a` sorts first. The two are the same keys, over any rows. */
int keys_compare(const OrderKey *a, uint32_t a_row, const OrderKey *b, uint32_t b_row, size_t key_count);

typedef LIST_OF(OrderKey) OrderKeyList;

/* Keys that give the same order, with a struct replaced by its fields, and an array preceded by its first few items.
 * Which keys those are depends only on the types. They borrow from `keys`, and live in `arena`. */
MUST_USE bool keys_unnest(Arena *arena, const OrderKey *keys, size_t key_count, OrderKeyList *unnested, Error *err);
