/* settings.c: checking a session's settings against the table, and reading their values. */
#include "session/settings/settings.h"

#include "config/hadoop_settings.h"
#include "config/values.h"
#include "session/settings/protection.h"

#include <utf8proc.h>

Str settings_current_name(Str key) {
    bool counts_reducers = str_is(key, "mapred.reduce.tasks") || str_is(key, "mapreduce.job.reduces");
    return counts_reducers ? STR(SETTING_SHUFFLE_PARTITIONS) : key;
}

/* ---- Checking names and values. ---- */

/* The offset of the first space or invisible character from `at` on, or the size of `key`. */
static size_t find_blank(Str key, size_t at) {
    while (at < key.size) {
        utf8proc_int32_t code;
        utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)key.data + at, (ptrdiff_t)(key.size - at), &code);
        utf8proc_category_t category = size > 0 ? utf8proc_category(code) : UTF8PROC_CATEGORY_CN;
        if (category == UTF8PROC_CATEGORY_ZS || category == UTF8PROC_CATEGORY_CF) {
            return at;
        }
        at += (size_t)MAX(size, 1);
    }
    return key.size;
}

bool settings_check_name(Str key, Error *err) {
    const char *fault = NULL;
    if (str_starts_with(key, STR("--"))) {
        fault = "is a command-line option";
    } else if (str_starts_with(key, STR("\"")) || str_starts_with(key, STR("'"))) {
        fault = "is in quotes";
    } else if (find_blank(key, 0) < key.size) {
        fault = "contains a space or an invisible character";
    }
    /* What follows a blank may be the value, and a secret. */
    return !fault || error_set(err, ERR_MALFORMED_SETTING_NAME, param_str("key", str_slice(key, 0, find_blank(key, 1))),
                               param_text("fault", fault));
}

static bool refuse_removed(const Setting *setting, Error *err) {
    if (!setting->successor) {
        return error_set(err, ERR_SETTING_REMOVED, param_text("configName", setting->key));
    }
    return error_set(err, ERR_SETTING_REPLACED, param_text("configName", setting->key),
                     param_text("successor", setting->successor));
}

static bool check_is_implemented(const Setting *setting, Str key, Str value, Error *err) {
    if (setting->flags & SETTING_CHECKED_AT_USE || setting_accepts(setting, value)) {
        return true;
    }
    if (setting->treatment == SETTING_REMOVED) {
        return refuse_removed(setting, err);
    }
    return error_unsupported(err, "the setting %.*s=%.*s", STR_ARG(key), STR_ARG(value));
}

bool settings_check(Str key, Str value, Error *err) {
    value = str_trim(value);
    const Setting *setting = setting_classify(key);
    if (!setting) {
        return str_starts_with(key, STR("spark.firesteel."))
                   ? error_set(err, ERR_SQL_CONF_NOT_FOUND, param_str("sqlConf", key))
                   : protection_check_setting(key, value, err);
    }
    if (setting->kind == SETTING_ZONE && !zone_find(value, err)) {
        return error_set(err, ERR_CONF_TIME_ZONE, param_str("confName", key), param_str("confValue", value));
    }
    return setting_check_form(setting, value, err) && check_is_implemented(setting, key, value, err) &&
           protection_check_setting(key, value, err);
}

bool settings_check_stored(Options settings, Error *err) {
    for (size_t at = 0; at < settings.count; at++) {
        Option stored = settings.items[at];
        const Setting *setting = setting_find(stored.key);
        if (setting && setting->flags & SETTING_KEPT_BY_VIEW &&
            !check_is_implemented(setting, stored.key, str_trim(stored.value), err)) {
            return false;
        }
    }
    return true;
}

bool settings_check_changeable(Str key, Error *err) {
    const Setting *setting = setting_classify(key);
    if (!setting || !(setting->flags & SETTING_AT_START)) {
        return true;
    }
    return error_set(err, setting_is_of_sql(setting) ? ERR_CANNOT_MODIFY_STATIC_CONFIG : ERR_CANNOT_MODIFY_CONFIG,
                     param_str("key", key));
}

bool settings_check_change(Options settings, Str key, Str value, Error *err) {
    bool tunes_cluster = str_starts_with(key, STR("spark.driver.")) || str_starts_with(key, STR("spark.executor.")) ||
                         str_starts_with(key, STR("spark.dynamicAllocation."));
    bool is_let_pass =
        tunes_cluster && settings_is(settings, "spark.sql.legacy.setCommandRejectsSparkCoreConfs", "false");
    return (is_let_pass || settings_check_changeable(key, err)) && settings_check(key, value, err);
}

/* ---- Reading values. ---- */

Str settings_get(Options settings, Str key) {
    Str given = settings_given(settings, key);
    const Setting *setting = given.data ? NULL : setting_find(key);
    if (!setting) {
        return given;
    }
    return setting->kind == SETTING_ZONE ? zone_name(zone_system()) : str_from(setting->initial);
}

bool settings_are_strict(Options settings) { return !settings_is(settings, SETTING_STRICT, "false"); }

/* No flag is on by default, so only the values that were given count. */
static uint64_t compatibility_flags_of(Options settings) {
    static const Option switches[] = {
#define COMPATIBILITY_FLAG(symbol, setting, on)                                                                        \
    [WITH_##symbol] = {.key = {.data = (setting), .size = sizeof(setting) - 1},                                        \
                       .value = {.data = (on), .size = sizeof(on) - 1}},
#include "value/compatibility_flags.def"
#undef COMPATIBILITY_FLAG
    };
    uint64_t flags = 0;
    for (size_t bit = 0; bit < COUNT_OF(switches); bit++) {
        Str given = settings_given(settings, switches[bit].key);
        if (given.data && str_equal_fold(str_trim(given), switches[bit].value)) {
            flags |= UINT64_C(1) << bit;
        }
    }
    return flags;
}

bool settings_semantics(Options settings, Semantics *semantics, Error *err) {
    Str zone = settings_text(settings, SETTING_TIME_ZONE);
    *semantics = (Semantics){
        .ansi = settings_is(settings, "spark.sql.ansi.enabled", "true"),
        .case_sensitive = settings_is(settings, "spark.sql.caseSensitive", "true"),
        .zone = zone.data ? zone_find(zone, err) : zone_system(),
        .flags = compatibility_flags_of(settings),
    };
    return semantics->zone && zone_check_system(err);
}

bool settings_stored_semantics(Options stored, Semantics statement, Semantics *semantics, Error *err) {
    uint64_t unsafe = UINT64_C(1) << WITH_UNSAFE_AS_SPARK;
    if (!settings_semantics(stored, semantics, err)) {
        return false;
    }
    semantics->flags = (semantics->flags & ~unsafe) | (statement.flags & unsafe);
    return true;
}

/* The defaults of these two differ between machines and between versions of Spark, so a view always keeps them. */
static bool is_always_kept(const char *key) {
    return !strcmp(key, SETTING_TIME_ZONE) || !strcmp(key, "spark.sql.ansi.enabled");
}

Options settings_for_view(Arena *arena, Options settings) {
    SettingTable table = setting_table();
    Options kept = {0};
    for (const Setting *row = table.rows; row < table.rows + table.count; row++) {
        Str key = row->flags & SETTING_KEPT_BY_VIEW ? str_from(row->key) : (Str){0};
        if (key.data && (is_always_kept(row->key) || settings_given(settings, key).data)) {
            settings_put(arena, &kept, key, str_trim(settings_get(settings, key)));
        }
    }
    return kept;
}

/* ---- Settings that stand for a format's options. ---- */

static Options add_option(Arena *arena, Options settings, const Setting *setting, Options options) {
    Str key = str_from(setting->key);
    Str value = setting_is_hadoops(setting) ? hadoop_setting_untrimmed(settings, key) : settings_given(settings, key);
    if (value.data && !(setting->flags & SETTING_UNTRIMMED)) {
        value = str_trim(value);
    }
    const char *option = setting->option ? setting->option : setting->key;
    if (!value.size || options_get(options, option).data) {
        return options;
    }
    bool has_codec = options_get(options, "parquet.compression").data || options_get(options, "orc.compress").data;
    if (has_codec && !strcmp(option, "compression")) {
        return options;
    }
    return options_with(arena, options, str_from(option), value);
}

static bool lists_format(const char *formats, const char *format) {
    return formats && (formats[0] == '*' || setting_list_has(formats, str_from(format)));
}

Options settings_for_reading(Arena *arena, Options settings, const char *format, Options options) {
    SettingTable table = setting_table();
    for (const Setting *row = table.rows; row < table.rows + table.count; row++) {
        if (lists_format(row->reads, format)) {
            options = add_option(arena, settings, row, options);
        }
    }
    return options;
}

/* Spark's writers of text leave the codec to Hadoop's settings, unless an option names one. */
static Options add_hadoop_codec(Arena *arena, Options settings, const char *format, Options options) {
    if (!lists_format("csv|json|text|xml", format) || options_get(options, "compression").data ||
        options_get(options, "codec").data ||
        !str_is_fold(hadoop_setting(settings, STR("mapreduce.output.fileoutputformat.compress")), "true")) {
        return options;
    }
    Str codec = hadoop_setting(settings, STR("mapreduce.output.fileoutputformat.compress.codec"));
    return options_with(arena, options, STR("compression"), codec.size ? codec : STR("deflate"));
}

Options settings_for_writing(Arena *arena, Options settings, const char *format, Options options) {
    SettingTable table = setting_table();
    for (const Setting *row = table.rows; row < table.rows + table.count; row++) {
        if (lists_format(row->writes, format)) {
            options = add_option(arena, settings, row, options);
        }
    }
    return add_hadoop_codec(arena, settings, format, options);
}
