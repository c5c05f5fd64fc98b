/* pattern_keys.h: the literals, or keys, by which the right rows of a pattern join are looked up.
 *
 * A row can match a text only if that has one of the row's keys in the key's place, and that key's partner too. A row
 * that any text may match has an empty key at the start. */
#pragma once

#include "exec/join/search/index.h"
#include "exec/join/search/text/trie.h"
#include "function/string/like_pattern.h"

typedef enum KeyPlace { KEY_AT_START, KEY_AT_END, KEY_ANYWHERE, KEY_PLACE_COUNT } KeyPlace;

#define NO_ROW UINT32_MAX

typedef struct KeyUse {
    KeyPlace place;
    uint32_t row;     /* NO_ROW if it is only a partner */
    uint32_t partner; /* another key, or NO_KEY */
} KeyUse;

typedef struct PatternKeys {
    uint32_t count;
    const Str *texts;
    const KeyUse *uses;
    bool has_alternatives; /* some row has several keys */
    /* Of LIKE: each row's pattern, or NULL if finding its key proves a match. It is NULL itself if that holds for all.
     */
    const LikePattern *const *likes;
} PatternKeys;

/* The arrays `texts` and `uses` live in `scratch`, and all else lasts as long as the index. It marks the unsure rows.
 */
MUST_USE bool pattern_keys_choose(const IndexRequest *request, Arena *scratch, PatternKeys *keys, Error *err);
