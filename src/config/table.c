/* table.c: the rows, and an index of them that is built at the first lookup. */
#include "config/table.h"

#include "base/hash.h"
#include "config/hadoop_settings.h"

#include <pthread.h>

/* The rows' short names. */
enum {
    AT_START = SETTING_AT_START,
    KEPT_BY_VIEW = SETTING_KEPT_BY_VIEW,
    POSITIVE = SETTING_POSITIVE,
    NOT_NEGATIVE = SETTING_NOT_NEGATIVE,
    FROM_SITE = SETTING_FROM_SITE,
    CHECKED_AT_USE = SETTING_CHECKED_AT_USE,
    UNTRIMMED = SETTING_UNTRIMMED,
};

#define LEGACY_POLICIES "EXCEPTION|LEGACY|CORRECTED"
#define LOG_LEVELS "ERROR|WARN|INFO|DEBUG|TRACE"
#define HIVE_TEXT_FORMATS "hivetext|opencsv|hivejson"

#define ROW(name, how, type, ...) {.key = (name), .treatment = (how), .kind = (type), .initial = __VA_ARGS__},
#define HONOURED(name, type, ...) ROW(name, SETTING_HONOURED, SETTING_##type, __VA_ARGS__)
#define HARMLESS(name, type, ...) ROW(name, SETTING_HARMLESS, SETTING_##type, __VA_ARGS__)
#define REFUSED(name, type, ...) ROW(name, SETTING_REFUSED, SETTING_##type, __VA_ARGS__)
#define REMOVED(name, ...) ROW(name, SETTING_REMOVED, SETTING_TEXT, NULL, .accepted = __VA_ARGS__)

static const Setting rows[] = {
#include "config/table/all.def"
};

/* Open addressing. A slot holds a row's number plus one. A family is entered under its key without the `*`. */
enum { SLOT_COUNT = 4096 };
_Static_assert(COUNT_OF(rows) <= SLOT_COUNT / 2, "the index must stay half empty");
static uint16_t slots[SLOT_COUNT];
static pthread_once_t indexed = PTHREAD_ONCE_INIT;

SettingTable setting_table(void) { return (SettingTable){.rows = rows, .count = COUNT_OF(rows)}; }

bool setting_is_family(const Setting *setting) { return str_ends_with(str_from(setting->key), STR("*")); }

bool setting_is_hadoops(const Setting *setting) { return !str_starts_with(str_from(setting->key), STR("spark.")); }

bool setting_is_of_sql(const Setting *setting) {
    Str key = str_from(setting->key);
    return str_starts_with(key, STR("spark.sql.")) || str_starts_with(key, STR("spark.connect."));
}

static Str stem_of(const Setting *setting) {
    Str key = str_from(setting->key);
    return str_slice(key, 0, key.size - setting_is_family(setting));
}

static void build_index(void) {
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        Str stem = stem_of(&rows[row]);
        size_t slot = hash_bytes(stem.data, stem.size) % SLOT_COUNT;
        while (slots[slot]) {
            slot = (slot + 1) % SLOT_COUNT;
        }
        slots[slot] = (uint16_t)(row + 1);
    }
}

static const Setting *find_stem(Str stem) {
    if (!stem.size) {
        return NULL;
    }
    pthread_once(&indexed, build_index);
    for (size_t slot = hash_bytes(stem.data, stem.size) % SLOT_COUNT; slots[slot]; slot = (slot + 1) % SLOT_COUNT) {
        const Setting *setting = &rows[slots[slot] - 1];
        if (str_equal(stem_of(setting), stem)) {
            return setting;
        }
    }
    return NULL;
}

const Setting *setting_find(Str key) {
    const Setting *setting = find_stem(key);
    return setting && !setting_is_family(setting) ? setting : NULL;
}

/* Of the families that hold `key`, the narrowest. Only a family's stem ends in a dot. */
static const Setting *find_family(Str key) {
    enum { LONGEST_STEM = 64 };
    for (size_t size = MIN(key.size, (size_t)LONGEST_STEM); size > 0; size--) {
        const Setting *family = key.data[size - 1] == '.' ? find_stem(str_slice(key, 0, size)) : NULL;
        if (family) {
            return family;
        }
    }
    return NULL;
}

const Setting *setting_classify(Str key) {
    const Setting *setting = setting_find(key);
    if (setting) {
        return setting;
    }
    Str name = hadoop_setting_name(key);
    setting = setting_find(name);
    if (!setting) {
        setting = find_family(name);
    }
    /* Spark reads none of its own settings from among Hadoop's. */
    bool is_misplaced = setting && !setting_is_hadoops(setting) && !str_equal(name, key);
    return is_misplaced ? NULL : setting;
}

bool setting_list_has(const char *list, Str word) {
    for (const char *next = list; next && *next; next += *next == '|') {
        size_t size = strcspn(next, "|");
        if (str_equal_fold(word, (Str){.data = next, .size = size})) {
            return true;
        }
        next += size;
    }
    return false;
}
