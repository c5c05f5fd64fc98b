/* The cursor of a server's operation: its order, its replay, and the bounds on its memory. */
#include "property.h"
#include "server/cursor.h"

enum { CHUNK_SIZE = 1000, FOOTPRINT = sizeof(ResultChunk) + CHUNK_SIZE };

/* Each chunk begins with its own number. */
static void append(ResultCursor *cursor, size_t size) {
    ResultChunk *chunk = cursor_new_chunk(cursor, size, &(Error){0});
    assert_non_null(chunk);
    memcpy(chunk->bytes, &(int64_t){cursor->count + 1}, sizeof(int64_t));
    cursor_append(cursor, chunk);
}

/* 0 if there is no chunk to read. */
static int64_t read_number(ResultCursor *cursor) {
    int64_t number = 0;
    ResultChunk *chunk = cursor_read(cursor);
    if (chunk) {
        memcpy(&number, chunk->bytes, sizeof(number));
        cursor_end_read(cursor, chunk);
    }
    return number;
}

static void reads_follow_the_position_through_any_seeks_and_releases(void **state) {
    ResultCursor cursor = {.budget = arena_budget(*state), .replay_limit = SIZE_MAX};
    size_t used_before = budget_used(cursor.budget);
    int64_t position = 0, released = 0, count = 0;
    for (int step = 0; step < 5000; step++) {
        int64_t action = draw_between(0, 9);
        if (action < 4) {
            append(&cursor, CHUNK_SIZE);
            count++;
        } else if (action < 8) {
            int64_t expected = position < count ? ++position : 0;
            assert_int_equal(read_number(&cursor), expected);
        } else if (action == 8) {
            position = draw_between(released, count);
            cursor_seek(&cursor, position);
        } else {
            int64_t last = draw_between(released - 2, count + 2);
            cursor_release(&cursor, last);
            last = MIN(last, count);
            released = MAX(released, last);
            position = MAX(position, released);
        }
        assert_int_equal(cursor.unread_size, (count - position) * FOOTPRINT);
        assert_int_equal(cursor.replay_size, (position - released) * FOOTPRINT);
    }
    cursor_release(&cursor, INT64_MAX);
    assert_int_equal(budget_used(cursor.budget), used_before);
}

static void a_full_cursor_wants_more_once_half_is_read(void **state) {
    ResultCursor cursor = {.budget = arena_budget(*state), .unread_limit = (size_t)10 * FOOTPRINT};
    while (!cursor_is_full(&cursor)) {
        append(&cursor, CHUNK_SIZE);
    }
    assert_int_equal(cursor.count, 11);
    while (!cursor_wants_more(&cursor)) {
        read_number(&cursor);
    }
    assert_int_equal(cursor.position, 6);
    cursor_release(&cursor, INT64_MAX);
}

static void a_reader_that_never_releases_keeps_only_the_replay_limit(void **state) {
    ResultCursor cursor = {.budget = arena_budget(*state), .replay_limit = (size_t)3 * FOOTPRINT};
    for (int64_t number = 1; number <= 100; number++) {
        append(&cursor, number < 100 ? CHUNK_SIZE : 50 * CHUNK_SIZE);
        assert_int_equal(read_number(&cursor), number);
    }
    /* The large last chunk has not pushed out the three before it. */
    assert_int_equal(cursor.released, 96);
    cursor_seek(&cursor, cursor.released);
    assert_int_equal(read_number(&cursor), 97);
    cursor_release(&cursor, INT64_MAX);
}

static void a_chunk_outlives_its_release_while_it_is_being_sent(void **state) {
    ResultCursor cursor = {.budget = arena_budget(*state)};
    size_t used_before = budget_used(cursor.budget);
    append(&cursor, CHUNK_SIZE);
    ResultChunk *chunk = cursor_read(&cursor);
    cursor_release(&cursor, 1);
    assert_true(budget_used(cursor.budget) > used_before);
    cursor_end_read(&cursor, chunk);
    assert_int_equal(budget_used(cursor.budget), used_before);
}

int main(void) {
    const struct CMUnitTest tests[] = {PROPERTY(reads_follow_the_position_through_any_seeks_and_releases),
                                       PROPERTY(a_full_cursor_wants_more_once_half_is_read),
                                       PROPERTY(a_reader_that_never_releases_keeps_only_the_replay_limit),
                                       PROPERTY(a_chunk_outlives_its_release_while_it_is_being_sent)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
