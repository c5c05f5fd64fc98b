/* settings.h: the settings of an engine, a session or a view: checking them, and what they mean for a statement.
 *
 * config/table.h says what the engine does about each, and config/settings.h reads single values. */
#pragma once

#include "config/settings.h"
#include "value/semantics.h"

#define SETTING_TIME_ZONE "spark.sql.session.timeZone"
#define SETTING_SHUFFLE_PARTITIONS "spark.sql.shuffle.partitions"
#define SETTING_OLD_COMMAND_COLUMNS "spark.sql.legacy.keepCommandOutputSchema"
#define SETTING_REPORT "spark.firesteel.report"
#define SETTING_STRICT "spark.firesteel.strict"
#define SETTING_WAREHOUSE "spark.sql.warehouse.dir"

/* Refuses a key that was spoiled on its way into a file or a command line, such as one with a no-break space. */
MUST_USE bool settings_check_name(Str key, Error *err);
/* Refuses a value that is malformed, or that would change results in a way that is not implemented. */
MUST_USE bool settings_check(Str key, Str value, Error *err);
/* Refuses those of a view that Spark made which would give its text a meaning that is not implemented. */
MUST_USE bool settings_check_stored(Options settings, Error *err);
/* Refuses a key that only counts when the engine starts. */
MUST_USE bool settings_check_changeable(Str key, Error *err);
/* Refuses to give `key` this value in a session that has `settings`. */
MUST_USE bool settings_check_change(Options settings, Str key, Str value, Error *err);
/* The name that Spark now has for `key`. */
Str settings_current_name(Str key);

/* For any key that a user asks about: the value that was given, else Spark's default if the table knows it or it is the
 * machine's time zone, else absent. */
Str settings_get(Options settings, Str key);
/* As semantics_is_strict, where there is no statement. */
bool settings_are_strict(Options settings);

MUST_USE bool settings_semantics(Options settings, Semantics *semantics, Error *err);
/* For the `stored` settings of a view or a function. Whether to be strict is for the statement that uses it to say. */
MUST_USE bool settings_stored_semantics(Options stored, Semantics statement, Semantics *semantics, Error *err);

/* Those that a view keeps, because they decide what its text means. */
Options settings_for_view(Arena *arena, Options settings);
/* `options` of the format `format`, with the settings that stand for options which it lacks. */
Options settings_for_reading(Arena *arena, Options settings, const char *format, Options options);
Options settings_for_writing(Arena *arena, Options settings, const char *format, Options options);
