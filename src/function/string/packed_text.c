/* packed_text.c: sizes first, then one request for room, then the bytes. */
#include "function/string/packed_text.h"

#include "function/collection/picker.h"

/* Turns the sizes of the rows into their ends. */
static bool add_up(size_t *ends, const Vector *out, Error *err) {
    size_t total = 0, longest = 0;
    for (size_t row = 0, count = out->count; row < count; row++) {
        size_t size = vector_is_valid(out, row) ? ends[row] : 0;
        longest |= size;
        ends[row] = total += size;
    }
    return longest <= VIEW_MAX_SIZE || error_limit(err, "The size of a string", VIEW_MAX_SIZE);
}

bool packed_text_new(const Call *call, const Vector *const *columns, size_t column_count, const Vector *out,
                     PackedText *packed, Error *err) {
    size_t count = out->count;
    size_t *ends = ARENA_ARRAY(call->scratch, size_t, count);
    const StringView **views = ARENA_ARRAY(call->scratch, const StringView *, column_count);
    for (size_t column = 0; column < column_count; column++) {
        const StringView *own = views[column] = columns[column]->values;
        for (size_t row = 0; row < count; row++) {
            ends[row] += own[row].size;
        }
    }
    char *next = add_up(ends, out, err) ? arena_try(call->scratch, ends[count - 1] + ROW_TEXT_SLACK, 1, err) : NULL;
    if (!next) {
        return false;
    }
    *packed = (PackedText){.data = next, .size = ends[count - 1], .ends = ends};
    const uint64_t *validity = out->validity;
    for (size_t row = 0; row < count; row++) {
        for (size_t column = 0; column < column_count && (!validity || bitmap_get(validity, row)); column++) {
            next = packed_text_copy_view(next, &views[column][row]);
        }
    }
    memset(next, 0, ROW_TEXT_SLACK);
    return true;
}

void packed_text_give(const PackedText *packed, Vector *out) {
    StringView *views = out->values;
    const char *data = packed->data;
    const size_t *ends = packed->ends;
    for (size_t row = 0, start = 0, count = out->count; row < count; start = ends[row++]) {
        views[row] = view_make_padded(data + start, (uint32_t)(ends[row] - start));
    }
}

static ALWAYS_INLINE void replace_bytes_body(char *bytes, size_t size, char from, char to) {
    for (size_t at = 0; at < size; at++) {
        bytes[at] = (char)(bytes[at] == from ? to : bytes[at]);
    }
}
SIMD_PROCEDURE(replace_bytes, (char *bytes, size_t size, char from, char to), (bytes, size, from, to))

void packed_text_replace(const PackedText *packed, char from, char to) {
    replace_bytes(packed->data, packed->size, from, to);
}

/* ---- Splitting. ---- */

/* The separators among 64 bytes, and how many lie before those. */
typedef struct SeparatorBlock {
    uint64_t bits;
    size_t before;
} SeparatorBlock;

static ALWAYS_INLINE size_t find_separators_body(Str text, char separator, SeparatorBlock *blocks) {
    size_t count = 0;
    for (size_t at = 0; at <= text.size; at += 64) {
        uint64_t bits = bytes_equal_mask(text.data + at, text.data + text.size, separator);
        blocks[at / 64] = (SeparatorBlock){.bits = bits, .before = count};
        count += (size_t)__builtin_popcountll(bits);
    }
    return count;
}
SIMD_FUNCTION(size_t, find_separators, (Str text, char separator, SeparatorBlock *blocks), (text, separator, blocks))

static ALWAYS_INLINE void write_parts_body(PackedText packed, const SeparatorBlock *blocks, StringView *parts,
                                           Vector *out) {
    for (size_t at = 0, start = 0; at < packed.size; at += 64) {
        for (uint64_t bits = blocks[at / 64].bits; bits; bits &= bits - 1) {
            size_t end = at + (size_t)__builtin_ctzll(bits);
            *parts++ = view_make_padded(packed.data + start, (uint32_t)(end - start));
            start = end + 1;
        }
    }
    ListEntry *lists = out->values;
    for (size_t row = 0, first = 0, count = out->count; row < count; row++) {
        SeparatorBlock block = blocks[packed.ends[row] / 64];
        size_t end = block.before + (size_t)__builtin_popcountll(block.bits & ~(UINT64_MAX << packed.ends[row] % 64));
        lists[row] = (ListEntry){.offset = (uint32_t)first, .size = (uint32_t)(end - first)};
        first = end;
    }
}
SIMD_PROCEDURE(write_parts, (PackedText packed, const SeparatorBlock *blocks, StringView *parts, Vector *out),
               (packed, blocks, parts, out))

bool packed_text_split(const Call *call, const PackedText *packed, char separator, Vector *out, Error *err) {
    SeparatorBlock *blocks = arena_try(call->scratch, packed->size / 64 + 1, sizeof(SeparatorBlock), err);
    if (!blocks) {
        return false;
    }
    size_t count = find_separators((Str){.data = packed->data, .size = packed->size}, separator, blocks);
    Vector *parts = items_new(call->scratch, type_of(TYPE_STRING), count, err);
    if (parts) {
        write_parts(*packed, blocks, parts->values, out);
        out->children[0] = parts;
    }
    return parts;
}
