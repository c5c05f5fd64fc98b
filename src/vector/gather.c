/* Copying rows, with a loop for each width. */
#include "vector/gather.h"

#include "base/os/simd.h"
#include "vector/mask.h"
#include "vector/small_table.h"

/* Copying what is there already doubles it, and lets memcpy use its widest stores. */
static ALWAYS_INLINE void repeat_value(char *restrict out, const char *value, size_t count, size_t width) {
    enum { FIRST_COPIES = 32 };
    size_t done = MIN(count, (size_t)FIRST_COPIES);
    for (size_t at = 0; at < done; at++) {
        memcpy(out + at * width, value, width);
    }
    for (; done < count; done *= 2) {
        memcpy(out + done * width, out, MIN(done, count - done) * width);
    }
}

/* `width` is a constant at every call, so each memcpy is one move. */
static ALWAYS_INLINE void gather_width(char *restrict out, const Vector *source, RowSet set, size_t width) {
    const char *values = vector_base(source)->values;
    if (source->form == VECTOR_CONSTANT) {
        repeat_value(out, values, set.count, width);
    } else if (source->form == VECTOR_FLAT && !set.rows) {
        memcpy(out, values + set.first * width, set.count * width);
    } else if (source->form == VECTOR_DICTIONARY && set.rows) {
        const uint32_t *indexes = source->indexes;
#pragma GCC unroll 4
        for (size_t at = 0; at < set.count; at++) {
            memcpy(out + at * width, values + indexes[set.rows[at]] * width, width);
        }
    } else {
        const uint32_t *slots = set.rows ? set.rows : source->indexes + set.first;
        size_t done = small_table_look_up(out, vector_base(source), slots, set.count);
#pragma GCC unroll 4
        for (size_t at = done; at < set.count; at++) {
            memcpy(out + at * width, values + slots[at] * width, width);
        }
    }
}

void gather_values(void *out, const Vector *source, RowSet set) {
    switch (set.count ? source->type->width : 0) {
    case 1: gather_width(out, source, set, 1); break;
    case 2: gather_width(out, source, set, 2); break;
    case 4: gather_width(out, source, set, 4); break;
    case 8: gather_width(out, source, set, 8); break;
    case 16: gather_width(out, source, set, 16); break;
    default: break;
    }
}

/* The validity of up to 64 rows from position `at`. Higher bits mean nothing. */
static ALWAYS_INLINE uint64_t validity_word(const Vector *source, RowSet set, size_t at, size_t count) {
    const uint64_t *bits = source->validity;
    if (source->form == VECTOR_CONSTANT) {
        return -(bits[0] & 1);
    }
    if (!set.rows) {
        size_t word = (set.first + at) / 64, shift = (set.first + at) % 64;
        return bits[word] >> shift | (shift + count > 64 ? bits[word + 1] << (64 - shift) : 0);
    }
    uint64_t valid = 0;
#pragma GCC unroll 4
    for (size_t bit = 0; bit < count; bit++) {
        valid |= (uint64_t)bitmap_get(bits, set.rows[at + bit]) << bit;
    }
    return valid;
}

static ALWAYS_INLINE bool clear_null_bits_body(uint64_t *validity, size_t offset, const Vector *source, RowSet set) {
    uint64_t any = 0;
    size_t shift = offset % 64;
    for (size_t at = 0; at < set.count; at += 64) {
        size_t count = MIN(set.count - at, 64), word = (offset + at) / 64;
        uint64_t nulls = ~validity_word(source, set, at, count) & UINT64_MAX >> (64 - count);
        validity[word] &= ~(nulls << shift);
        if (shift + count > 64) {
            validity[word + 1] &= ~(nulls >> (64 - shift));
        }
        any |= nulls;
    }
    return any;
}
SIMD_FUNCTION(bool, clear_null_bits, (uint64_t * validity, size_t offset, const Vector *source, RowSet set),
              (validity, offset, source, set))

/* The source's bitmap is copied where it is small, since it need not be followed by the padding that is then read. */
static bool clear_looked_up_bits(uint64_t *validity, size_t offset, const Vector *source, RowSet set) {
    enum { SMALL_WORDS = 64 };
    uint64_t padded[SMALL_WORDS + ARENA_PADDING / sizeof(uint64_t)] = {0}, found[GATHER_PIECE_ROWS / 64];
    size_t words = bitmap_words(source->count);
    const uint64_t *table =
        words > SMALL_WORDS ? source->validity : memcpy(padded, source->validity, words * sizeof(uint64_t));
    bool any = false;
    for (size_t at = 0; at < set.count; at += GATHER_PIECE_ROWS) {
        RowSet piece = row_set_piece(set, at);
        mask_look_up(found, table, words, piece.rows, piece.count);
        Vector looked_up = {.count = piece.count, .validity = found};
        any |= clear_null_bits(validity, offset + at, &looked_up, (RowSet){.count = piece.count});
    }
    return any;
}

bool gather_nulls(uint64_t *validity, size_t offset, const Vector *source, RowSet set) {
    if (source->validity && source->form != VECTOR_CONSTANT && set.rows && set.count >= 64) {
        return clear_looked_up_bits(validity, offset, source, set);
    }
    return source->validity && clear_null_bits(validity, offset, source, set);
}

const uint32_t *gather_slots(uint32_t *room, const Vector *source, RowSet set) {
    if (source->form == VECTOR_CONSTANT) {
        return memset(room, 0, set.count * sizeof(uint32_t));
    }
    if (source->form == VECTOR_FLAT) {
        for (uint32_t at = 0; !set.rows && at < set.count; at++) {
            room[at] = set.first + at;
        }
        return set.rows ? set.rows : room;
    }
    if (!set.rows) {
        return source->indexes + set.first;
    }
    const uint32_t *indexes = source->indexes;
#pragma GCC unroll 4
    for (size_t at = 0; at < set.count; at++) {
        room[at] = indexes[set.rows[at]];
    }
    return room;
}

size_t gather_borrowed_size(const StringView *views, size_t count) {
    size_t size = 0;
    for (size_t at = 0; at < count; at++) {
        size += view_is_inline(&views[at]) ? 0 : views[at].size;
    }
    return size;
}

void gather_borrowed_bytes(StringView *views, size_t count, char *room) {
    for (StringView *view = views; view < views + count; view++) {
        if (!view_is_inline(view)) {
            size_t size = view->size;
            gather_copy_long(room, view->pointer, size);
            view->pointer = room;
            room += size;
        }
    }
}

void gather_zero_nulls(void *values, size_t width, size_t count, const uint64_t *validity, size_t offset) {
    for (size_t at = 0; validity && at < count; at++) {
        if (!bitmap_get(validity, offset + at)) {
            memset((char *)values + at * width, 0, width);
        }
    }
}
