/* The report of a program that links the library. */
#include "../../include/firesteel.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

static size_t count_of(const char *text, const char *word) {
    size_t count = 0;
    for (const char *found = strstr(text, word); found; found = strstr(found + 1, word)) {
        count++;
    }
    return count;
}

/* The caller frees it. */
static char *read_whole(int descriptor) {
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    char *text = calloc(size + 1, 1);
    assert_int_equal(pread(descriptor, text, size, 0), size);
    return text;
}

static void each_action_is_in_the_report_with_the_stages_that_it_ran(__attribute__((unused)) void **state) {
    char path[] = "report-XXXXXX", setting[64];
    int file = mkstemp(path);
    snprintf(setting, sizeof(setting), "spark.firesteel.report=%s", path);
    fst_error *error = NULL;
    fst_session *session = fst_session_open((const char *[]){"spark.master=local[2]", setting, NULL}, &error);
    fst_rdd *numbers = fst_rdd_from_sql(session, "SELECT id FROM range(0, 9, 1, 3)", &error);
    fst_rdd *shuffled = fst_rdd_partition_by(numbers, 1, 2, &error);
    uint64_t count = 0;
    assert_true(fst_rdd_count(shuffled, &count, &error) && fst_rdd_count(shuffled, &count, &error));
    assert_int_equal(count, 9);
    fst_rdd_free(shuffled);
    fst_rdd_free(numbers);
    fst_session_free(session);

    char *page = read_whole(file);
    close(file);
    unlink(path);
    /* The second action finds the shuffle's output kept. */
    assert_int_equal(count_of(page, "\"operators\":[{\"label\":\"shuffle\""), 1);
    assert_int_equal(count_of(page, "\"operators\":[{\"label\":\"hold\""), 2);
    assert_int_equal(count_of(page, "{\"label\":\"Range start=0 end=9"), 1);
    free(page);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_action_is_in_the_report_with_the_stages_that_it_ran)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
