/* The table of settings against itself, and against the flags that are derived from it. */
#include "config/settings.h"
#include "config/values.h"
#include "property.h"

static void every_default_is_of_its_settings_type(UNUSED void **state) {
    SettingTable table = setting_table();
    for (const Setting *row = table.rows; row < table.rows + table.count; row++) {
        if (row->initial && !setting_check_form(row, str_from(row->initial), &(Error){0})) {
            fail_msg("%s has the default %s", row->key, row->initial);
        }
    }
}

/* The flags are read from the given values alone, so this is what keeps them in step with the defaults. */
static void every_compatibility_flag_is_off_at_the_default_of_an_honoured_setting(UNUSED void **state) {
    static const struct {
        const char *key;
        const char *on;
    } flags[] = {
#define COMPATIBILITY_FLAG(symbol, setting, value) {.key = (setting), .on = (value)},
#include "value/compatibility_flags.def"
#undef COMPATIBILITY_FLAG
    };
    for (size_t at = 0; at < COUNT_OF(flags); at++) {
        const Setting *row = setting_find(str_from(flags[at].key));
        if (!row || row->treatment != SETTING_HONOURED ||
            !setting_check_form(row, str_from(flags[at].on), &(Error){0}) ||
            settings_is((Options){0}, flags[at].key, flags[at].on)) {
            fail_msg("%s=%s", flags[at].key, flags[at].on);
        }
    }
}

static void a_given_value_is_trimmed_and_outranks_the_default(void **state) {
    Options settings = {0};
    assert_int_equal(settings_integer(settings, "spark.sql.shuffle.partitions"), 200);
    settings_put(*state, &settings, STR("spark.sql.shuffle.partitions"), STR(" 7 "));
    assert_int_equal(settings_integer(settings, "spark.sql.shuffle.partitions"), 7);
    settings_remove(&settings, STR("spark.sql.shuffle.partitions"));
    assert_int_equal(settings_integer(settings, "spark.sql.shuffle.partitions"), 200);
}

static void a_setting_takes_the_value_of_its_older_name_until_it_is_given(void **state) {
    static const char key[] = "spark.sql.parquet.datetimeRebaseModeInRead";
    Options settings = {0};
    settings_put(*state, &settings, STR("spark.sql.legacy.parquet.datetimeRebaseModeInRead"), STR("legacy"));
    assert_true(settings_is(settings, key, "LEGACY"));
    settings_put(*state, &settings, str_from(key), STR("EXCEPTION"));
    assert_true(settings_is(settings, key, "EXCEPTION"));
}

int main(void) {
    const struct CMUnitTest tests[] = {PROPERTY(every_default_is_of_its_settings_type),
                                       PROPERTY(every_compatibility_flag_is_off_at_the_default_of_an_honoured_setting),
                                       PROPERTY(a_given_value_is_trimmed_and_outranks_the_default),
                                       PROPERTY(a_setting_takes_the_value_of_its_older_name_until_it_is_given)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
