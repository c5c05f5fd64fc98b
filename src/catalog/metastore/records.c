/* records.c: locations, users and parameters as Spark and Hive store them. */
#include "catalog/metastore/records.h"

#include "base/os/user.h"
#include "catalog/catalog.h"
#include "catalog/location.h"

#define NAMESPACE "catalogAndNamespace."
#define SETTINGS "sqlConfig."

Str record_user(Arena *arena) { return user_acting(arena, "firesteel"); }

Str location_from_record(Arena *arena, Str uri) {
    Str location;
    Error foreign;
    return uri.size && location_resolve(arena, uri, &location, &foreign) ? location : uri;
}

Thrift location_to_record(Arena *arena, Str location) {
    return thrift_text(location.size && location.data[0] == '/' ? arena_format(arena, "file:%.*s", STR_ARG(location))
                                                                : location);
}

/* ---- Parameters. ---- */

Options parameters_of(Arena *arena, Thrift record, int id) { return thrift_to_options(arena, thrift_get(record, id)); }

Str parameter_get(Options parameters, Str key) {
    for (size_t at = 0; at < parameters.count; at++) {
        if (str_equal(parameters.items[at].key, key)) {
            return parameters.items[at].value;
        }
    }
    return (Str){0};
}

static Str numbered(Arena *arena, Options parameters, const char *prefix, int64_t number) {
    return parameter_get(parameters, arena_format(arena, "%s%lld", prefix, (long long)number));
}

Options parameters_with(Arena *arena, Options parameters, Str key, Str value) {
    Options changed = {0};
    for (size_t at = 0; at < parameters.count; at++) {
        if (!str_equal(parameters.items[at].key, key)) {
            list_push(arena, &changed, parameters.items[at]);
        }
    }
    if (value.data) {
        list_push(arena, &changed, (Option){.key = key, .value = value});
    }
    return changed;
}

static bool has_entry(Options parameters, Option entry) {
    Str value = parameter_get(parameters, entry.key);
    return value.data && str_equal(value, entry.value);
}

Options parameters_patch(Arena *arena, Options parameters, Options before, Options after) {
    Options changes = {0}, patched = {0};
    for (size_t at = 0; at < after.count; at++) {
        if (!has_entry(before, after.items[at])) {
            list_push(arena, &changes, after.items[at]);
        }
    }
    for (size_t at = 0; at < parameters.count; at++) {
        Str key = parameters.items[at].key;
        bool is_removed = parameter_get(before, key).data && !parameter_get(after, key).data;
        if (!is_removed && !parameter_get(changes, key).data) {
            list_push(arena, &patched, parameters.items[at]);
        }
    }
    list_append(arena, &patched, changes);
    return patched;
}

void parameters_add_list(Arena *arena, Options *parameters, const char *count_key, const char *item_prefix,
                         StrList items) {
    if (items.count) {
        list_push(arena, parameters,
                  (Option){.key = str_from(count_key), .value = arena_format(arena, "%zu", items.count)});
    }
    for (size_t at = 0; at < items.count; at++) {
        list_push(arena, parameters,
                  (Option){.key = arena_format(arena, "%s%zu", item_prefix, at), .value = items.items[at]});
    }
}

bool parameters_get_list(Arena *arena, Options parameters, const char *count_key, const char *item_prefix,
                         StrList *items) {
    Str text = parameter_get(parameters, str_from(count_key));
    int64_t count = 0;
    bool ok = !text.data || str_to_int64(text, &count);
    *items = (StrList){0};
    for (int64_t at = 0; ok && at < count; at++) {
        list_push(arena, items, numbered(arena, parameters, item_prefix, at));
        ok = items->items[at].data;
    }
    return ok;
}

StrList parameter_text_in_parts(Arena *arena, Str text, size_t size) {
    enum { LONGEST_CHARACTER = 4 };
    StrList parts = {0};
    while (text.size) {
        size_t end = MIN(size, text.size);
        while (end < text.size && end + LONGEST_CHARACTER > size && (text.data[end] & 0xC0) == 0x80) {
            end--;
        }
        list_push(arena, &parts, str_slice(text, 0, end));
        text = str_slice(text, end, text.size);
    }
    return parts;
}

/* ---- Statistics. ---- */

bool parameter_is_hive_statistic(Str key) {
    return str_is(key, "COLUMN_STATS_ACCURATE") || str_is(key, "numFiles") || str_is(key, "numRows") ||
           str_is(key, "rawDataSize") || str_is(key, "totalSize") || str_is(key, "numFilesErasureCoded");
}

bool record_forget_statistics(Arena *arena, Thrift *record, int id) {
    Options parameters = parameters_of(arena, *record, id), kept = {0};
    for (size_t at = 0; at < parameters.count; at++) {
        if (!parameter_is_hive_statistic(parameters.items[at].key) &&
            !str_starts_with(parameters.items[at].key, STR(SPARK_STATISTICS))) {
            list_push(arena, &kept, parameters.items[at]);
        }
    }
    *record = thrift_with(arena, *record, id, thrift_map(arena, kept));
    return kept.count < parameters.count;
}

Thrift record_without_recount(Arena *arena) {
    return THRIFT_FIELDS(arena, [1] = thrift_map(arena, (Options){.items = &(Option){.key = STR("DO_NOT_UPDATE_STATS"),
                                                                                     .value = STR("true")},
                                                                  .count = 1}));
}

/* ---- Contexts. ---- */

void parameters_add_context(Arena *arena, Options *parameters, const char *prefix, Str database, Options settings) {
    parameters_add_list(arena, parameters, arena_format(arena, "%s" NAMESPACE "numParts", prefix).data,
                        arena_format(arena, "%s" NAMESPACE "part.", prefix).data,
                        (StrList){.items = (Str[]){STR(SESSION_CATALOG), database}, .count = 2});
    for (size_t at = 0; at < settings.count; at++) {
        Option setting = settings.items[at];
        if (str_starts_with(setting.key, STR("spark.")) && setting.value.data) {
            list_push(arena, parameters,
                      (Option){.key = arena_format(arena, "%s" SETTINGS "%.*s", prefix, STR_ARG(setting.key)),
                               .value = setting.value});
        }
    }
}

Options parameters_get_context(Arena *arena, Options parameters, const char *prefix, Str *database) {
    Str stored = numbered(arena, parameters, arena_format(arena, "%s" NAMESPACE "part.", prefix).data, 1);
    Str start = arena_format(arena, "%s" SETTINGS, prefix);
    Options settings = {0};
    *database = stored.data ? stored : *database;
    for (size_t at = 0; at < parameters.count; at++) {
        Option entry = parameters.items[at];
        if (str_starts_with(entry.key, start)) {
            list_push(arena, &settings,
                      (Option){.key = str_slice(entry.key, start.size, entry.key.size), .value = entry.value});
        }
    }
    options_sort(settings);
    return settings;
}
