/* session_values.c: functions whose value is fixed when the statement starts. The analyzer makes each a literal. */
#include "function/function.h"

#define TODAY(sql_name)                                                                                                \
    .name = sql_name, .signature = "-> date", .summary = "The date on which the statement started.",                   \
    .variant = TYPE_DATE, .rule = RULE_CLOCK, .column.name = "current_date"
#define NOW(sql_name)                                                                                                  \
    .name = sql_name, .signature = "-> timestamp", .summary = "The time at which the statement started.",              \
    .variant = TYPE_TIMESTAMP, .rule = RULE_CLOCK

static const Function functions[] = {
    {TODAY("current_date"), .flags = FUNCTION_NEEDS_NO_BRACKETS},
    {TODAY("curdate")},
    {NOW("current_timestamp"), .flags = FUNCTION_NEEDS_NO_BRACKETS},
    {NOW("now")},
    {.name = "localtimestamp",
     .signature = "-> timestamp_ntz",
     .summary = "What the session's clock showed when the statement started.",
     .variant = TYPE_TIMESTAMP_NTZ,
     .rule = RULE_CLOCK},
    {.name = "current_schema",
     .aliases = WORDS("current_database"),
     .signature = "-> string",
     .summary = "The current database.",
     .rule = RULE_CURRENT_DATABASE,
     .column.name = "current_schema"},
    {.name = "current_catalog",
     .signature = "-> string",
     .summary = "The current catalog.",
     .rule = RULE_CURRENT_CATALOG},
    {.name = "current_timezone",
     .signature = "-> string",
     .summary = "The session's time zone.",
     .rule = RULE_CURRENT_TIMEZONE},
    {.name = "current_user",
     .aliases = WORDS("session_user", "user"),
     .signature = "-> string",
     .summary = "The user who runs the engine.",
     .flags = FUNCTION_NEEDS_NO_BRACKETS,
     .rule = RULE_CURRENT_USER},
    {.name = "version",
     .signature = "-> string",
     .summary = "The version of Spark whose results the engine gives, and the engine's name.",
     .rewrite = "'4.1.2 firesteel'"},
};
FUNCTION_FAMILY(session_values, functions);
