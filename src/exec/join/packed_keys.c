/* packed_keys.c: numbers in a mixed radix. */
#include "exec/join/packed_keys.h"

#include "base/os/simd.h"
#include "vector/mask.h"

static uint64_t radix_of(const KeyDigit *digit) { return digit->span + 1 + digit->null_safe; }

const KeyPacking *key_packing_new(Arena *arena, const KeySlices *slices, const bool *null_safe, uint64_t most) {
    for (size_t key = 0; key < slices->key_count; key++) {
        if (!key_is_integer(slices->vectors[key]->type)) {
            return NULL;
        }
    }
    KeyDigit *digits = ARENA_ARRAY(arena, KeyDigit, slices->key_count);
    KeyPacking packing = {.digits = digits, .count = slices->key_count, .limit = 1};
    for (size_t key = 0; key < slices->key_count; key++) {
        KeyRange range = key_slices_range(arena, slices, key);
        uint64_t span = range.minimum > range.maximum ? 0 : (uint64_t)range.maximum - (uint64_t)range.minimum;
        digits[key] = (KeyDigit){.minimum = range.minimum, .span = span, .null_safe = null_safe[key]};
        if (span >= most || __builtin_mul_overflow(packing.limit, radix_of(&digits[key]), &packing.limit) ||
            packing.limit > most) {
            return NULL;
        }
    }
    return arena_copy(arena, &packing, sizeof(packing));
}

static ALWAYS_INLINE void add_digits_body(KeyDigit digit, const int64_t *restrict values, size_t count,
                                          uint64_t *restrict numbers, uint8_t *restrict within) {
    uint64_t radix = radix_of(&digit);
    for (size_t row = 0; row < count; row++) {
        uint64_t distance = (uint64_t)values[row] - (uint64_t)digit.minimum;
        numbers[row] = numbers[row] * radix + distance;
        within[row] &= distance <= digit.span;
    }
}
SIMD_WIDE_PROCEDURE(add_digits,
                    (KeyDigit digit, const int64_t *values, size_t count, uint64_t *numbers, uint8_t *within),
                    (digit, values, count, numbers, within))

static void add_digits_and_nulls(KeyDigit digit, const Vector *key, const int64_t *values, uint64_t *numbers,
                                 uint8_t *within) {
    for (size_t row = 0; row < key->count; row++) {
        bool is_valid = vector_is_valid(key, row);
        uint64_t distance = (uint64_t)values[row] - (uint64_t)digit.minimum;
        numbers[row] = numbers[row] * radix_of(&digit) + (is_valid ? distance : digit.span + 1);
        within[row] &= !is_valid | (distance <= digit.span);
    }
}

void key_packing_apply(const KeyPacking *packing, const Vector *const *keys, uint64_t *numbers, uint64_t *matchable) {
    size_t count = keys[0]->count;
    int64_t room[BATCH_ROWS];
    uint8_t within[BATCH_ROWS];
    memset(numbers, 0, count * sizeof(*numbers));
    memset(within, 1, count);
    for (size_t key = 0; key < packing->count; key++) {
        const int64_t *values = key_integers(keys[key], room);
        if (packing->digits[key].null_safe && keys[key]->validity) {
            add_digits_and_nulls(packing->digits[key], keys[key], values, numbers, within);
        } else {
            add_digits(packing->digits[key], values, count, numbers, within);
        }
    }
    uint64_t mask[BATCH_ROWS / 64];
    mask_from_bytes(mask, within, count);
    for (size_t word = 0; word < bitmap_words(count); word++) {
        matchable[word] &= mask[word];
    }
}

/* Within any number of bits, both a product with an odd number and an exclusive or with the high half can be undone. */
static ALWAYS_INLINE void mix_numbers_body(uint64_t *numbers, size_t count, int bits) {
    int spare = 64 - bits, half = (bits + 1) / 2;
    uint64_t first = 0x9e3779b97f4a7c15U >> spare | 1, second = 0xd6e8feb86659fd93U >> spare | 1;
    for (size_t row = 0; row < count; row++) {
        uint64_t mixed = numbers[row] * first << spare >> spare;
        numbers[row] = (mixed ^ mixed >> half) * second << spare;
    }
}
SIMD_WIDE_PROCEDURE(mix_numbers, (uint64_t * numbers, size_t count, int bits), (numbers, count, bits))

void key_packing_hash(const KeyPacking *packing, uint64_t *numbers, size_t count) {
    mix_numbers(numbers, count, 64 - __builtin_clzll((packing->limit - 1) | 1));
}
