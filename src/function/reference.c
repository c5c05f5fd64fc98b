/* reference.c: listing and describing functions. */
#include "function/reference.h"

#include "function/registry.h"

#include <stdlib.h>

#define CAST(type)                                                                                                     \
    { type, "any -> " type, "A cast to this type." }

/* Functions with no row of their own, because the analyzer turns them into other expressions or into plan nodes. */
static const Function forms[] = {
    {"and", "boolean, boolean -> boolean", "Whether both are true."},
    {"or", "boolean, boolean -> boolean", "Whether either is true."},
    {"in", "T, T... -> boolean", "Whether a value equals one of a list."},
    {"between", "T, T, T -> boolean", "Whether a value lies between two others, both included."},
    {"case", "boolean, T, any... -> T", "CASE WHEN condition THEN value ... ELSE value END."},
    {"when", "boolean, T, any... -> T", "CASE WHEN condition THEN value ... ELSE value END."},
    {"if", "boolean, T, T -> T", "The second argument if the first is true, else the third."},
    {"coalesce", "T, T... -> T", "The first argument that is not NULL."},
    {"nvl", "T, T -> T", "The first argument, or the second if that is NULL."},
    {"ifnull", "T, T -> T", "The first argument, or the second if that is NULL."},
    {"nvl2", "any, T, T -> T", "The second argument, or the third if the first is NULL."},
    {"nullif", "T, T -> T", "NULL if the two are equal, else the first."},
    {"nullifzero", "T -> T", "NULL for zero, else the number."},
    {"zeroifnull", "T -> T", "Zero for NULL, else the number."},
    {"decode", "any, any, T, any... -> T",
     "The result after the first search value that equals the first argument, or a default."},
    {"struct", "any... -> struct", "A struct of the values, named as their columns are."},
    {"typeof", "any -> string", "The name of a value's type."},
    {"cast", "any -> ?", "CAST(value AS type)."},
    CAST("boolean"),
    CAST("tinyint"),
    CAST("smallint"),
    CAST("int"),
    CAST("bigint"),
    CAST("float"),
    CAST("double"),
    CAST("decimal"),
    CAST("string"),
    CAST("binary"),
    CAST("date"),
    CAST("timestamp"),
    {"current_date", "-> date", "The date on which the statement started."},
    {"curdate", "-> date", "The date on which the statement started."},
    {"current_timestamp", "-> timestamp", "The time at which the statement started."},
    {"now", "-> timestamp", "The time at which the statement started."},
    {"localtimestamp", "-> timestamp_ntz", "What the session's clock showed when the statement started."},
    {"current_database", "-> string", "The current database."},
    {"current_schema", "-> string", "The current database."},
    {"current_catalog", "-> string", "The current catalog."},
    {"current_timezone", "-> string", "The session's time zone."},
    {"current_user", "-> string", "The user who runs the engine."},
    {"session_user", "-> string", "The user who runs the engine."},
    {"user", "-> string", "The user who runs the engine."},
    {"version", "-> string", "The version of Spark whose results the engine gives, and the engine's name."},
    {"window", "timestamp, string, [string], [string] -> struct",
     "The start and end of each time window that a row lies in, by a length, a slide and an offset."},
    {"explode", "any -> ?", "A row for each item of an array or entry of a map."},
    {"explode_outer", "any -> ?", "As explode, with a row of NULLs where there is no item."},
    {"posexplode", "any -> ?", "As explode, with each item's position."},
    {"posexplode_outer", "any -> ?", "As posexplode, with a row of NULLs where there is no item."},
    {"inline", "array -> ?", "A row for each struct of an array, with its fields as columns."},
    {"inline_outer", "array -> ?", "As inline, with a row of NULLs where there is no struct."},
    {"json_tuple", "string, string... -> ?", "A column for each named member of a JSON object."},
    {"stack", "int, any... -> ?", "Lays the values out in some number of rows."},
    {"range", "bigint, [bigint], [bigint], [int] -> ?",
     "In FROM: the integers up to an end, or from a start by a step, in some number of partitions."},
    {"grouping", "any -> tinyint", "1 if a grouping set leaves the column out, else 0."},
    {"grouping_id", "any... -> bigint", "The bits of grouping for each column."},
};

/* NULL past the last. */
static const Function *entry_at(size_t number) {
    size_t rows = function_count();
    return number < rows ? function_at(number) : number - rows < COUNT_OF(forms) ? &forms[number - rows] : NULL;
}

static int compare_names(const void *a, const void *b) { return str_compare(*(const Str *)a, *(const Str *)b); }

StrList function_names(Arena *arena) {
    Str *all = ARENA_ARRAY(arena, Str, function_count() + COUNT_OF(forms));
    size_t count = 0;
    const Function *entry;
    for (size_t number = 0; (entry = entry_at(number)); number++) {
        all[count] = str_from(entry->name);
        count += !(entry->flags & FUNCTION_INTERNAL);
    }
    qsort(all, count, sizeof(Str), compare_names);
    StrList names = {0};
    for (size_t at = 0; at < count; at++) {
        if (!at || !str_equal(all[at], all[at - 1])) {
            list_push(arena, &names, all[at]);
        }
    }
    return names;
}

StrList function_usage(Arena *arena, Str name) {
    StrList lines = {0};
    const Function *entry;
    for (size_t number = 0; (entry = entry_at(number)); number++) {
        if (str_is_fold(name, entry->name) && !(entry->flags & FUNCTION_INTERNAL)) {
            const char *arrow = strstr(entry->signature, "->");
            Str parameters = str_trim((Str){entry->signature, (size_t)(arrow - entry->signature)});
            list_push(arena, &lines,
                      arena_format(arena, "%s(%.*s)%s%s - %s", entry->name, STR_ARG(parameters),
                                   strchr(arrow, '?') ? "" : " ", strchr(arrow, '?') ? "" : arrow, entry->summary));
        }
    }
    return lines;
}
