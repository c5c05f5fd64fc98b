/* The log of reuse across attempts that fail. */
#include "../property.h"
#include "incremental/reuse_log.h"

static void add(ReuseLog *log, const char *subject, bool is_cache, size_t computed) {
    reuse_log_add(
        log,
        (Reuse){
            .subject = str_from(subject), .is_cache = is_cache, .unit = "files", .reused = 1, .computed = computed});
}

static const char *lines_of(Arena *arena, const ReuseLog *log) {
    ReuseList entries = reuse_log_entries(log);
    Buffer text = {.arena = arena};
    for (size_t at = 0; at < entries.count; at++) {
        buffer_format(&text, "%s\n", reuse_line(arena, entries.items[at], REUSE_DONE).data);
    }
    return buffer_str(&text).data;
}

static void a_retry_has_each_write_and_cache_once(void **state) {
    ReuseLog *log = reuse_log_new(*state);
    add(log, "earlier", false, 1);
    size_t first = reuse_log_count(log);
    add(log, "target", false, 2);
    add(log, "filled_once", true, 3);
    add(log, "filled_again", true, 4);
    reuse_log_abandon(log, first);
    add(log, "filled_again", true, 5);
    add(log, "target", false, 6);
    assert_string_equal(lines_of(*state, log), "Write to earlier: reused 1 of 2 files, computed 1\n"
                                               "Cache filled_once: reused 1 of 4 files, computed 3\n"
                                               "Cache filled_again: reused 1 of 6 files, computed 5\n"
                                               "Write to target: reused 1 of 7 files, computed 6\n");
}

static void two_caches_of_one_name_have_two_entries(void **state) {
    ReuseLog *log = reuse_log_new(*state);
    add(log, "DataFrame", true, 1);
    add(log, "DataFrame", true, 2);
    assert_int_equal(reuse_log_count(log), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {PROPERTY(a_retry_has_each_write_and_cache_once),
                                       PROPERTY(two_caches_of_one_name_have_two_entries)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
