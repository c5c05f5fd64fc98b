/* table.h: every setting of Spark 4.1, Hadoop and Hive, with its type, its default and what this engine does about it.
 *
 * The rows are in table/, by topic: TREATMENT(key, kind, default, other fields by name). A key that ends in `*` is a
 * family: it stands for all keys with that start which have no row of their own. A key that no row covers is read by
 * no code of Spark's, so it is a user's variable. tests/config/test_settings.py fails if one of Spark's has no row. */
#pragma once

#include "base/error.h"
#include "base/memory/list.h"

typedef enum SettingTreatment {
    SETTING_HONOURED,
    SETTING_HARMLESS, /* changes no rows: it tunes Spark, or belongs to a feature that is refused where it is used */
    SETTING_REFUSED,  /* at any value but its default and those in `accepted` */
    SETTING_REMOVED,  /* Spark itself fails at any value but the one in `accepted` */
} SettingTreatment;

typedef enum SettingKind {
    SETTING_TEXT,
    SETTING_BOOLEAN,
    SETTING_INT,
    SETTING_LONG,
    SETTING_DOUBLE,
    SETTING_BYTES,  /* such as 10MB or -1 */
    SETTING_MEMORY, /* such as 4g; a bare number is mebibytes */
    SETTING_TIME,   /* such as 30s */
    SETTING_CHOICE,
    SETTING_ZONE,
} SettingKind;

enum {
    SETTING_AT_START = 1 << 0,     /* cannot change once the engine has started */
    SETTING_KEPT_BY_VIEW = 1 << 1, /* decides what SQL text means */
    SETTING_POSITIVE = 1 << 2,
    SETTING_NOT_NEGATIVE = 1 << 3,
    SETTING_FROM_SITE = 1 << 4,      /* Spark takes it from Hadoop's settings, and so from the site's XML files too */
    SETTING_CHECKED_AT_USE = 1 << 5, /* refused by the work that it would change, and not when it is set */
    SETTING_UNTRIMMED = 1 << 6,      /* blanks are part of its value */
};

/* Lists in a row have bars between their items. */
typedef struct Setting {
    const char *key;
    SettingTreatment treatment;
    SettingKind kind;
    unsigned flags;
    const char *initial; /* NULL if it has no default, or if that depends on the machine */
    const char *choices;
    const char *accepted;
    const char *fallback;  /* the setting, often an older name, that gives the value when this one is not set */
    const char *successor; /* of one that was removed */
    const char *since;     /* the version of Spark that brought it; NULL for one that SET -v does not list */
    const char *reads;     /* the formats that get it as an option for reading, or "*" for all */
    const char *writes;
    const char *option; /* the name of that option, if it is not the key */
} Setting;

typedef struct SettingTable {
    const Setting *rows;
    size_t count;
} SettingTable;

SettingTable setting_table(void);

/* The row with exactly this key, or NULL. */
const Setting *setting_find(Str key);
/* The row that covers `key`: its own, that of the Hadoop key for which it stands, or its family's. Else NULL. */
const Setting *setting_classify(Str key);

/* Whether it is Hadoop's or Hive's, and so has the other spellings of hadoop_settings.h. */
bool setting_is_hadoops(const Setting *setting);
/* Whether Spark's SQL layer declares it, and not its core. */
bool setting_is_of_sql(const Setting *setting);
bool setting_is_family(const Setting *setting);
/* Whether `word` is an item of a row's `list`, ignoring case. The list may be NULL. */
bool setting_list_has(const char *list, Str word);
