/* reference.c: listing and describing functions. */
#include "function/reference.h"

#include "function/rows.h"

#include <stdlib.h>

static bool is_listed(const Function *row) { return row->summary && !(row->flags & FUNCTION_INTERNAL); }

static int compare_names(const void *a, const void *b) { return str_compare(*(const Str *)a, *(const Str *)b); }

StrList function_names(Arena *arena) {
    Str *all = ARENA_ARRAY(arena, Str, function_count());
    size_t count = 0;
    for (size_t number = 0; number < function_count(); number++) {
        all[count] = str_from(function_at(number)->name);
        count += is_listed(function_at(number));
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
    FunctionRows rows = function_rows(name);
    for (const Function *row; (row = function_rows_next(&rows));) {
        if (is_listed(row)) {
            const char *arrow = strstr(row->signature, "->");
            Str parameters = str_trim((Str){.data = row->signature, .size = (size_t)(arrow - row->signature)});
            list_push(arena, &lines,
                      arena_format(arena, "%s(%.*s)%s%s - %s", row->name, STR_ARG(parameters),
                                   strchr(arrow, '?') ? "" : " ", strchr(arrow, '?') ? "" : arrow, row->summary));
        }
    }
    return lines;
}
