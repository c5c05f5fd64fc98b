/* Notes on a disk: whole or absent, private, apart for each target, bounded, and gone with their table. */
#include "table/notes.h"

#include <fcntl.h>
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "../sql_session.h"

static Arena *arena_of(void **state) { return ((SqlSession *)*state)->rows.arena; }

static Str in_warehouse(void **state, const char *path) {
    return arena_format(arena_of(state), "%s/warehouse/%s", ((SqlSession *)*state)->folder, path);
}

static const Source *source_at(void **state, const char *path) {
    Source *source = ARENA_NEW(arena_of(state), Source);
    source->provider = table_provider_find(STR("parquet"), &source->format, &(Error){0});
    source->location = in_warehouse(state, path);
    return source;
}

static Notes *open_at(void **state, const char *path, const char *topic) {
    return notes_open(arena_of(state), source_at(state, path), str_from(topic));
}

static const char *read_at(void **state, const char *path, const char *topic, const char *name) {
    Str bytes = notes_read(open_at(state, path, topic), arena_of(state), str_from(name));
    return bytes.data ? arena_str(arena_of(state), bytes).data : "(absent)";
}

/* Leaves the topic with this one note. */
static void put(void **state, const char *path, const char *topic, const char *name, Str bytes, bool is_only_topic) {
    Notes *notes = open_at(state, path, topic);
    Str kept = str_from(name);
    assert_true(notes_write(notes, kept, bytes));
    notes_tidy(notes, (StrList){.items = &kept, .count = 1}, is_only_topic);
}

static StrList files_like(void **state, const char *topic_and_name) {
    glob_t found = {0};
    StrList paths = {0};
    Str pattern =
        arena_format(arena_of(state), "%s/*/%s", in_warehouse(state, ".t.firesteel/notes").data, topic_and_name);
    (void)glob(pattern.data, 0, NULL, &found);
    for (size_t at = 0; at < found.gl_pathc; at++) {
        list_push(arena_of(state), &paths, arena_str(arena_of(state), str_from(found.gl_pathv[at])));
    }
    globfree(&found);
    return paths;
}

static int start(void **state) {
    *state = sql_session_start(NULL);
    RUN("CREATE TABLE t USING parquet PARTITIONED BY (day) AS SELECT id, id AS day FROM range(2)");
    return 0;
}

static void a_note_outlasts_commits_and_is_private(void **state) {
    assert_string_equal(read_at(state, "t", "one", "a"), "(absent)");
    put(state, "t", "one", "a", STR("first"), false);
    put(state, "t", "one", "a", STR("second"), false);
    put(state, "t", "two", "a", STR(""), false);
    RUN("INSERT INTO t VALUES (5, 5)");
    assert_string_equal(read_at(state, "t", "one", "a"), "second");
    assert_string_equal(read_at(state, "t", "two", "a"), "");
    struct stat facts;
    assert_int_equal(stat(files_like(state, "one/a").items[0].data, &facts), 0);
    assert_int_equal(facts.st_mode & ALLPERMS, 0600);
}

static void a_note_that_is_cut_or_moved_is_absent(void **state) {
    put(state, "t", "one", "a", STR("first"), false);
    put(state, "t", "two", "a", STR("other"), false);
    Str path = files_like(state, "one/a").items[0];
    assert_int_equal(rename(files_like(state, "two/a").items[0].data, path.data), 0);
    assert_string_equal(read_at(state, "t", "one", "a"), "(absent)");
    for (off_t size = 0; size < 21; size++) {
        put(state, "t", "one", "a", STR("first"), false);
        assert_int_equal(truncate(path.data, size), 0);
        assert_string_equal(read_at(state, "t", "one", "a"), "(absent)");
    }
}

static void tidying_keeps_to_its_own_target(void **state) {
    put(state, "t/day=0", "one", "a", STR("of day 0"), true);
    put(state, "t/day=1", "one", "a", STR("of day 1"), true);
    put(state, "t", "one", "a", STR("old"), false);
    put(state, "t", "two", "a", STR("old"), false);
    put(state, "t", "two", "b", STR("new"), false);
    assert_string_equal(read_at(state, "t", "two", "a"), "(absent)");
    assert_string_equal(read_at(state, "t", "one", "a"), "old");
    put(state, "t", "two", "b", STR("new"), true);
    assert_int_equal(files_like(state, "one").count, 2);
    assert_string_equal(read_at(state, "t", "two", "b"), "new");
    assert_string_equal(read_at(state, "t/day=0", "one", "a"), "of day 0");
    assert_string_equal(read_at(state, "t/day=1", "one", "a"), "of day 1");
}

/* Sparse files stand for large notes, and without `usage` the next writer looks at them all. */
static void the_oldest_topics_go_when_there_is_no_room(void **state) {
    static const char *const topics[] = {"c", "a", "b"};
    for (size_t at = 0; at < COUNT_OF(topics); at++) {
        put(state, "t", topics[at], "a", STR("small"), false);
        Str path = files_like(state, arena_format(arena_of(state), "%s/a", topics[at]).data).items[0];
        struct timespec times[2] = {{.tv_sec = 1}, {.tv_sec = (time_t)at + 1}};
        assert_int_equal(truncate(path.data, 90 << 20), 0);
        assert_int_equal(utimensat(AT_FDCWD, path.data, times, 0), 0);
    }
    assert_int_equal(unlink(in_warehouse(state, ".t.firesteel/notes/usage").data), 0);
    put(state, "t", "d", "a", STR("new"), false);
    assert_int_equal(files_like(state, "[abd]/a").count, 3);
    assert_int_equal(files_like(state, "c").count, 0);
}

static void notes_go_with_their_table_or_on_request(void **state) {
    put(state, "t/day=0", "one", "a", STR("x"), false);
    assert_true(notes_remove_all(arena_of(state), source_at(state, "t"), &(Error){0}));
    assert_int_equal(files_like(state, "*").count, 0);
    put(state, "t", "one", "a", STR("x"), false);
    RUN("DROP TABLE t PURGE");
    assert_false(notes_write(open_at(state, "t", "one"), STR("a"), STR("x")));
    assert_int_not_equal(access(in_warehouse(state, ".t.firesteel").data, F_OK), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_note_outlasts_commits_and_is_private, start, sql_session_stop),
        cmocka_unit_test_setup_teardown(a_note_that_is_cut_or_moved_is_absent, start, sql_session_stop),
        cmocka_unit_test_setup_teardown(tidying_keeps_to_its_own_target, start, sql_session_stop),
        cmocka_unit_test_setup_teardown(the_oldest_topics_go_when_there_is_no_room, start, sql_session_stop),
        cmocka_unit_test_setup_teardown(notes_go_with_their_table_or_on_request, start, sql_session_stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
