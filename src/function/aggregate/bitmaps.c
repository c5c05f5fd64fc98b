/* bitmaps.c: counting different integers exactly, with a bitmap for each bucket of 32,768 of them. */
#include "base/os/simd.h"
#include "function/aggregate/aggregate.h"
#include "function/registry.h"
#include "function/row_kernel.h"

enum { BITMAP_BYTES = 4096, BITMAP_BITS = 8 * BITMAP_BYTES };

static inline bool bucket_row(Row *row) {
    int64_t value = ROW_ARGUMENT(int64_t, row, 0);
    return ROW_RETURN(int64_t, row, value > 0 ? 1 + (value - 1) / BITMAP_BITS : value / BITMAP_BITS);
}
ROW_KERNEL(bucket)

static inline bool position_row(Row *row) {
    int64_t value = ROW_ARGUMENT(int64_t, row, 0);
    return ROW_RETURN(int64_t, row, value > 0 ? (value - 1) % BITMAP_BITS : -(value % BITMAP_BITS));
}
ROW_KERNEL(position)

static ALWAYS_INLINE int64_t count_ones_body(Str bitmap) {
    int64_t count = 0;
    size_t at = 0;
    for (uint64_t word; at + sizeof(word) <= bitmap.size; at += sizeof(word)) {
        memcpy(&word, bitmap.data + at, sizeof(word));
        count += __builtin_popcountll(word);
    }
    for (; at < bitmap.size; at++) {
        count += __builtin_popcount((unsigned char)bitmap.data[at]);
    }
    return count;
}
SIMD_FUNCTION(int64_t, count_ones, (Str bitmap), (bitmap))

static inline bool count_bits_row(Row *row) {
    Str bitmap = row_str(row, 0);
    return ROW_RETURN(int64_t, row, count_ones(bitmap));
}
ROW_KERNEL(count_bits)

/* A state starts as zeroes, so that of an AND is kept inverted: the row's variant is what inverts it. */
static uint8_t *state_of(void *states, size_t group) { return (uint8_t *)states + group * BITMAP_BYTES; }

static bool set_bits(UNUSED Call *call, void *states, const Vector *const *args, Groups groups, Error *err) {
    for (size_t row = 0; row < groups.rows; row++) {
        int64_t bit = ((const int64_t *)args[0]->values)[row];
        if (bit < 0 || bit >= BITMAP_BITS) {
            return error_set(err, ERR_INVALID_BITMAP_POSITION, param_int("bitPosition", bit));
        }
        state_of(states, groups.ids[row])[bit / 8] |= (uint8_t)(1 << bit % 8);
    }
    return true;
}

static bool merge_bitmaps(Call *call, void *states, const Vector *const *args, Groups groups, UNUSED Error *err) {
    for (size_t row = 0; row < groups.rows; row++) {
        Str bitmap = vector_str_at(args[0], row);
        uint8_t *state = state_of(states, groups.ids[row]);
        size_t size = MIN(bitmap.size, BITMAP_BYTES);
        uint8_t inversion = (uint8_t)call->function->variant;
        for (size_t at = 0; at < size; at++) {
            state[at] |= (uint8_t)bitmap.data[at] ^ inversion;
        }
        if (inversion) {
            memset(state + size, inversion, BITMAP_BYTES - size);
        }
    }
    return true;
}

static void combine(UNUSED const Call *call, void *states, const void *later, Groups groups) {
    for (size_t row = 0; row < groups.rows; row++) {
        uint8_t *state = state_of(states, groups.ids[row]);
        for (size_t at = 0; at < BITMAP_BYTES; at++) {
            state[at] |= ((const uint8_t *)later)[row * BITMAP_BYTES + at];
        }
    }
}

static bool finish(Call *call, const void *states, uint32_t first, Vector *out, UNUSED Error *err) {
    size_t size = (size_t)out->count * BITMAP_BYTES;
    char *bytes = arena_copy(call->scratch, (const char *)states + (size_t)first * BITMAP_BYTES, size);
    for (size_t at = 0; at < size; at++) {
        bytes[at] = (char)(bytes[at] ^ call->function->variant);
    }
    for (size_t row = 0; row < out->count; row++) {
        ((StringView *)out->values)[row] = view_make((Str){.data = bytes + row * BITMAP_BYTES, .size = BITMAP_BYTES});
    }
    return true;
}

static const Aggregate of_bits = {.state_size = BITMAP_BYTES,
                                  .ignores_repeats = true,
                                  .rejects_values = true,
                                  .update = set_bits,
                                  .combine = combine,
                                  .finish = finish};
static const Aggregate of_bitmaps = {
    .state_size = BITMAP_BYTES, .ignores_repeats = true, .update = merge_bitmaps, .combine = combine, .finish = finish};

static bool bind_bitmap(Binding *binding, Error *err) {
    return binding->types[0]->id == TYPE_BINARY || binding_wrong_type(binding, 0, "\"BINARY\"", err);
}

static const Function functions[] = {
    {.name = "bitmap_bucket_number",
     .signature = "bigint -> bigint",
     .summary = "The bucket of an integer.",
     .flags = FUNCTION_NEVER_FAILS,
     .kernel = bucket},
    {.name = "bitmap_bit_position",
     .signature = "bigint -> bigint",
     .summary = "The bit of an integer in its bucket.",
     .flags = FUNCTION_NEVER_FAILS,
     .kernel = position},
    {.name = "bitmap_count",
     .signature = "any -> bigint",
     .summary = "The number of bits that are set in a bitmap.",
     .flags = FUNCTION_NEVER_FAILS,
     .bind = bind_bitmap,
     .kernel = count_bits},
    {.name = "bitmap_construct_agg",
     .signature = "bigint -> binary",
     .summary = "The bitmap with the given bits set.",
     .flags = FUNCTION_NEVER_NULL,
     .aggregate = &of_bits},
    {.name = "bitmap_or_agg",
     .signature = "any -> binary",
     .summary = "The union of bitmaps.",
     .flags = FUNCTION_NEVER_NULL,
     .bind = bind_bitmap,
     .aggregate = &of_bitmaps},
    {.name = "bitmap_and_agg",
     .signature = "any -> binary",
     .summary = "The intersection of bitmaps.",
     .flags = FUNCTION_NEVER_NULL,
     .variant = 0xff,
     .bind = bind_bitmap,
     .aggregate = &of_bitmaps},
};
FUNCTION_FAMILY(bitmaps, functions);
