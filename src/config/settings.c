/* settings.c: a linear search, since a list has only the settings that were given. */
#include "config/settings.h"

#include "config/values.h"

static Option *find_value(Options settings, Str key) {
    for (size_t at = 0; at < settings.count; at++) {
        if (str_equal(settings.items[at].key, key)) {
            return &settings.items[at];
        }
    }
    return NULL;
}

void settings_put(Arena *arena, Options *settings, Str key, Str value) {
    Option *found = find_value(*settings, key);
    if (found) {
        found->value = arena_str(arena, value);
    } else {
        list_push(arena, settings, (Option){.key = arena_str(arena, key), .value = arena_str(arena, value)});
    }
}

void settings_remove(Options *settings, Str key) {
    Option *found = find_value(*settings, key);
    if (found) {
        *found = settings->items[--settings->count];
    }
}

Str settings_given(Options settings, Str key) {
    const Option *found = find_value(settings, key);
    if (found) {
        return found->value;
    }
    const Setting *setting = setting_find(key);
    return setting && setting->fallback ? settings_given(settings, str_from(setting->fallback)) : (Str){0};
}

Str settings_default(const char *key) {
    const Setting *setting = setting_find(str_from(key));
    ASSERT(setting);
    return str_from(setting->initial);
}

Str settings_text(Options settings, const char *key) {
    Str given = settings_given(settings, str_from(key));
    return given.data ? str_trim(given) : settings_default(key);
}

bool settings_is(Options settings, const char *key, const char *choice) {
    return str_is_fold(settings_text(settings, key), choice);
}

static bool is_of_kind(const char *key, SettingKind kind) { return setting_find(str_from(key))->kind == kind; }

int64_t settings_integer(Options settings, const char *key) {
    ASSERT(is_of_kind(key, SETTING_INT) || is_of_kind(key, SETTING_LONG));
    int64_t value;
    Str text = settings_text(settings, key);
    return text.data && str_to_int64(text, &value) ? value : 0;
}

size_t settings_bytes(Options settings, const char *key) {
    ASSERT(is_of_kind(key, SETTING_MEMORY));
    size_t bytes;
    Str text = settings_text(settings, key);
    return text.data && setting_parse_memory(text, &bytes) ? bytes : 0;
}
