/* key_coder.c: a numbering for each string column. */
#include "function/aggregate/table/key_coder.h"

enum {
    MOST_CODES = 1 << 15,
    MOST_CODES_OF_DICTIONARY = 1 << 17, /* whose entries are looked up only once */
    KEYS_PER_CODE = 4,                  /* any number of codes pay, if each serves this many keys */
};

TypeList key_coder_init(KeyCoder *coder, Arena *arena, TypeList types) {
    *coder = (KeyCoder){.arena = arena, .codes = ARENA_ARRAY(arena, Numbering *, types.count)};
    TypeList stored = {0};
    for (size_t at = 0; at < types.count; at++) {
        bool is_string = types.items[at]->storage == STORAGE_STRING;
        coder->codes[at] = is_string ? numbering_new(arena, types.items[at]) : NULL;
        list_push(arena, &coder->types, types.items[at]);
        list_push(arena, &stored, is_string ? type_of(TYPE_INT) : types.items[at]);
    }
    return stored;
}

void key_coder_clear(KeyCoder *coder) {
    for (size_t at = 0; at < coder->types.count; at++) {
        if (coder->codes[at]) {
            numbering_trim(coder->codes[at]);
        }
    }
}

size_t key_coder_size(const KeyCoder *coder) {
    size_t size = 0;
    for (size_t at = 0; at < coder->types.count; at++) {
        size += coder->codes[at] ? key_store_size(&coder->codes[at]->values) : 0;
    }
    return size;
}

static const Vector *decoded(Numbering *codes, Arena *scratch, const Vector *stored) {
    return vector_select(scratch, numbering_values(codes), (Selection){.rows = stored->values, .count = stored->count});
}

static bool give_up(KeyCoder *coder, KeyStore *store, size_t column, Arena *scratch, Error *err) {
    VectorBuilder *strings = builder_new(coder->arena, coder->types.items[column]);
    const Vector *values = decoded(coder->codes[column], scratch, builder_vector(store->columns[column]));
    if (!builder_append_range(strings, values, 0, store->count, err)) {
        return false;
    }
    key_store_replace_column(store, column, strings);
    numbering_free(coder->codes[column]);
    coder->codes[column] = NULL;
    coder->has_given_up = true;
    return true;
}

static bool has_too_many(const Numbering *codes, const KeyStore *store, const Vector *column) {
    bool has_id = column->form == VECTOR_DICTIONARY && column->dictionary_id;
    uint32_t most = has_id ? MOST_CODES_OF_DICTIONARY : MOST_CODES;
    return codes->values.count > MAX(most, store->count / KEYS_PER_CODE);
}

bool key_coder_encode(KeyCoder *coder, KeyStore *store, Arena *scratch, const Batch *keys, Batch *coded, Error *err) {
    *coded = batch_slice(scratch, keys, 0, keys->rows);
    for (size_t at = 0; at < keys->column_count; at++) {
        if (coder->codes[at] && has_too_many(coder->codes[at], store, keys->columns[at]) &&
            !give_up(coder, store, at, scratch, err)) {
            return false;
        }
        if (coder->codes[at]) {
            Vector *codes = vector_new_uninitialised(scratch, type_of(TYPE_INT), keys->rows);
            if (!numbering_find(coder->codes[at], scratch, keys->columns[at], codes->values, err)) {
                return false;
            }
            coded->columns[at] = codes;
        }
    }
    return true;
}

/* An id invites readers to remember their work on each entry, which pays only if entries repeat. */
Batch key_coder_decode(KeyCoder *coder, KeyStore *store, Arena *scratch, uint32_t first, uint32_t count) {
    Batch keys = key_store_slice(store, scratch, first, count);
    for (size_t at = 0; at < keys.column_count; at++) {
        Numbering *codes = coder->codes[at];
        if (codes) {
            Vector *column = arena_copy(scratch, decoded(codes, scratch, keys.columns[at]), sizeof(Vector));
            bool repeats = column->form == VECTOR_DICTIONARY && codes->values.count <= store->count / 2;
            column->dictionary_id = repeats ? numbering_values_id(codes) : 0;
            keys.columns[at] = column;
        }
    }
    return keys;
}
