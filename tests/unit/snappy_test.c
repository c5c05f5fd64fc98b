/* Snappy blocks against themselves, whole and damaged. The tests of Parquet compare them with other programs'. */
#include "base/os/simd.h"
#include "io/compression/snappy.h"
#include "property.h"

#include <stdlib.h>

enum { TRIALS = 400 };

/* Numbers of 8 bytes that rise, or are of a few bits. */
static void draw_numbers(char *bytes, size_t size) {
    uint64_t number = 0, range = (uint64_t)1 << draw_between(1, 30), rises = draw() % 2;
    for (size_t at = 0; at < size; at += sizeof(number)) {
        number = rises ? number + draw() % (1 + range % 61) : draw() % range;
        memcpy(bytes + at, &number, MIN(sizeof(number), size - at));
    }
}

/* Random stretches, and repeats of every length at near and far offsets. */
static void draw_stretches(char *bytes, size_t size) {
    uint64_t rarity = draw() % 2 ? 4 : 1000; /* of long ones */
    for (size_t at = 0; at < size;) {
        size_t length = (size_t)draw_between(1, draw() % rarity ? 12 : 400);
        int64_t farthest = draw() % 2 ? 20 : 3000 << draw() % 6;
        size_t offset = draw() % 2 ? 0 : (size_t)draw_between(1, farthest);
        for (size_t end = MIN(at + length, size); at < end; at++) {
            bytes[at] = (char)(offset && offset <= at ? bytes[at - offset] : (char)draw());
        }
    }
}

/* Allocated exactly, for the sanitizer. */
static Str draw_input(void) {
    size_t size = (size_t)draw_between(1, draw() % 8 ? 6000 : 200000);
    char *bytes = malloc(size);
    (draw() % 2 ? draw_numbers : draw_stretches)(bytes, size);
    return (Str){.data = bytes, .size = size};
}

static Str encode_exactly(Str input) {
    char *block = malloc(snappy_bound(input.size));
    size_t size = snappy_encode(input, block);
    return (Str){.data = realloc(block, size), .size = size};
}

static void blocks_decode_to_their_input(UNUSED void **state) {
    for (int trial = 0; trial < TRIALS; trial++) {
        Str input = draw_input(), block = encode_exactly(input);
        char *output = malloc(input.size);
        size_t size = input.size, too_little = input.size - 1;
        assert_false(snappy_decode(block, output, &too_little));
        assert_true(snappy_decode(block, output, &size));
        assert_true(str_equal((Str){.data = output, .size = size}, input));
        free(output);
        free((void *)block.data);
        free((void *)input.data);
    }
}

/* Also with the lowest level of instructions, which must agree. */
static void decode_damaged(Str block, char *output, size_t room) {
    char *plain_output = malloc(room);
    size_t size = room, plain_size = room;
    simd_limit(SIMD_PORTABLE);
    bool is_sound = snappy_decode(block, plain_output, &plain_size);
    simd_limit(SIMD_AVX512);
    assert_int_equal(snappy_decode(block, output, &size), is_sound);
    assert_true(!is_sound || (size <= room && size == plain_size && !memcmp(output, plain_output, size)));
    free(plain_output);
}

static void damaged_blocks_stay_within_their_room(UNUSED void **state) {
    for (int trial = 0; trial < TRIALS; trial++) {
        Str input = draw_input(), block = encode_exactly(input);
        char *output = malloc(input.size);
        size_t size = input.size;
        assert_false(snappy_decode(str_slice(block, 0, draw() % block.size), output, &size));
        for (int hit = 0; hit < 10; hit++) {
            ((char *)block.data)[draw() % block.size] = (char)draw();
            decode_damaged(block, output, input.size);
        }
        free(output);
        free((void *)block.data);
        free((void *)input.data);
    }
}

static void a_copy_may_have_an_offset_of_four_bytes(UNUSED void **state) {
    char output[7];
    size_t size = sizeof(output);
    assert_true(snappy_decode(STR("\x07\x04xy\x13\x02\x00\x00\x00"), output, &size));
    assert_memory_equal(output, "xyxyxyx", sizeof(output));
}

int main(void) {
    const struct CMUnitTest tests[] = {PROPERTY(blocks_decode_to_their_input),
                                       PROPERTY(damaged_blocks_stay_within_their_room),
                                       PROPERTY(a_copy_may_have_an_offset_of_four_bytes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
