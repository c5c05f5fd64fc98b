/* keywords.c: sql_keywords(), the words of Spark's grammar. */
#include "sql/keywords.h"
#include "analyze/call/calls.h"
#include "analyze/naming/messages.h"
#include "analyze/relations.h"

const Plan *resolve_sql_keywords(const Analyzer *analyzer, const Plan *call) {
    Arena *arena = analyzer->arena;
    if (call->table_function.arguments.count) {
        analyzer_fail_argument_count(analyzer, call->table_function.name, "0", call->table_function.arguments.count);
        return NULL;
    }
    Plan rows = {.kind = PLAN_VALUES,
                 .output = EXPR_LIST(arena, expr_new_column(arena, STR("keyword"), type_of(TYPE_STRING), true),
                                     expr_new_column(arena, STR("reserved"), type_of(TYPE_BOOLEAN), true))};
    StrList words = keywords_all(arena);
    for (size_t at = 0; at < words.count; at++, rows.values.row_count++) {
        list_push(arena, &rows.values.cells, make_string(arena, words.items[at]));
        list_push(arena, &rows.values.cells,
                  expr_boolean(arena, keyword_is_reserved(analyzer->semantics, words.items[at])));
    }
    return plan_make(arena, rows);
}
