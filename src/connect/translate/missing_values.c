/* missing_values.c: DataFrame.na. A NaN counts as missing too. */
#include "connect/translate/translate.h"

/* The input's columns that `names` mean; all of them if there are none. */
static ExprList chosen_columns(Translation *translation, char *const *names, size_t count) {
    ExprList columns = count ? (ExprList){0} : translation_input_columns(translation);
    for (size_t at = 0; at < count; at++) {
        const Expr *column = translation_resolve(translation, translate_name(translation, names[at]));
        list_push(translation->arena, &columns, column ? column : expr_null(translation->arena, type_of(TYPE_NULL)));
    }
    return columns;
}

/* `values`, by the identities of the columns that they are for. So a name means every copy of a column that was
 * selected twice. The first value for a column counts. */
static ColumnMap by_identity(Translation *translation, ExprList columns, ExprList values) {
    ColumnMap map = {.arena = translation->arena};
    for (size_t at = columns.count; at-- > 0;) {
        column_map_put(&map, frame_input_identity(translation->frame->inputs.items, columns.items[at]),
                       values.items[at]);
    }
    return map;
}

/* Values cannot be put into the fields of a struct. */
static void refuse_fields(Translation *translation, ExprList chosen, char *const *names, size_t count) {
    for (size_t at = 0; at < count && !translation->failed; at++) {
        if (chosen.items[at]->kind != EXPR_COLUMN) {
            translation_refuse(translation, ERR_REPLACE_NESTED_COLUMN, param_id("colName", str_from(names[at])));
        }
    }
}

/* Whether a value is of the column's kind: a number, a string or a boolean. */
static bool suits(const Type *value, const Type *column) {
    return type_is_numeric(value) ? type_is_numeric(column) : value->id == column->id;
}

static const Expr *without_nan(Translation *translation, const Expr *column) {
    return type_is_floating(column->type)
               ? CALL(translation, "nanvl", column, expr_null(translation->arena, column->type))
               : column;
}

/* The client sends every integer as a BIGINT. A small one fits more columns as an INT, which keeps them NOT NULL. */
static const Expr *filler(Translation *translation, const Wire__Literal *message) {
    const Expr *value = translate_literal(translation, message);
    if (value->type->id != TYPE_BIGINT || value->nullable) {
        return value;
    }
    int64_t number = (int64_t)vector_integer_at(expr_value(value), 0);
    return number == (int32_t)number ? make_integer(translation->arena, TYPE_INT, number) : value;
}

bool frame_fill_na(Translation *translation, const Wire__Relation *message) {
    const Wire__FillNa *fill = message->fill_na;
    const FrameInput *input = translation_read_input(translation, fill->input);
    if (!input || (fill->n_values != 1 && fill->n_values != fill->n_columns)) {
        return input && wire_refuse(translation->err, "fillna needs one value, or one for each column");
    }
    ExprList items = translation_input_columns(translation),
             chosen = chosen_columns(translation, fill->columns, fill->n_columns);
    refuse_fields(translation, chosen, fill->columns, fill->n_values > 1 ? fill->n_columns : 0);
    chosen.count = fill->n_values ? chosen.count : 0;
    ExprList values = {0};
    for (size_t at = 0; at < chosen.count; at++) {
        list_push(translation->arena, &values, filler(translation, fill->values[fill->n_values > 1 ? at : 0]));
    }
    ColumnMap fillers = by_identity(translation, chosen, values);
    for (size_t at = 0; at < items.count; at++) {
        const Expr *column = items.items[at], *value = column_map_get(&fillers, frame_input_identity(input, column));
        if (!value) {
            continue;
        }
        if (fill->n_values > 1 || suits(value->type, column->type)) {
            items.items[at] = unresolved_alias(translation,
                                               NODE(translation, EXPR_COALESCE, without_nan(translation, column),
                                                    unresolved_cast(translation, value, column->type)),
                                               column->name);
        }
    }
    return translation_analyze_select(translation, input->relation, items);
}

bool frame_drop_na(Translation *translation, const Wire__Relation *message) {
    Arena *arena = translation->arena;
    const Wire__DropNa *drop = message->drop_na;
    const FrameInput *input = translation_read_input(translation, drop->input);
    if (!input) {
        return false;
    }
    ExprList chosen = chosen_columns(translation, drop->columns, drop->n_columns), tests = {0};
    const Expr *count = make_integer(arena, TYPE_INT, 0);
    for (size_t at = 0; at < chosen.count; at++) {
        list_push(arena, &tests, CALL(translation, "isnotnull", without_nan(translation, chosen.items[at])));
        count = CALL(translation, "+", count, unresolved_cast(translation, tests.items[at], type_of(TYPE_INT)));
    }
    int64_t least = drop->has_least_present ? drop->least_present : (int64_t)chosen.count;
    Plan filter = {.kind = PLAN_FILTER,
                   .filter.condition = CALL(translation, ">=", count, make_integer(arena, TYPE_INT, least))};
    if (chosen.count > 1 && (least == 1 || least == (int64_t)chosen.count)) {
        filter.filter.condition = unresolved_node(translation, least == 1 ? EXPR_OR : EXPR_AND, tests);
    }
    return translation_analyze(translation,
                               unresolved_over(translation, unresolved_leaf(translation, input->relation), filter));
}

static const Expr *replaced(Translation *translation, const Wire__Replace *message, const Expr *column) {
    Arena *arena = translation->arena;
    ExprList choices = {0};
    for (size_t at = 0; at < message->n_replacements; at++) {
        const Expr *old = translate_literal(translation, message->replacements[at]->old_value);
        if (suits(old->type, column->type)) {
            list_push(arena, &choices, CALL(translation, "=", column, old));
            list_push(arena, &choices,
                      unresolved_cast(translation, translate_literal(translation, message->replacements[at]->new_value),
                                      column->type));
        }
    }
    list_push(arena, &choices, column);
    return choices.count > 1
               ? unresolved_alias(translation, unresolved_node(translation, EXPR_CASE, choices), column->name)
               : column;
}

/* Spark finds a name in any case, but then replaces values only where the case is the column's own. A column that was
 * found by name has the spelling by which it was called. */
static ExprList spelled_exactly(Arena *arena, ExprList chosen, ExprList columns) {
    ColumnMap by_id = column_map_of(arena, columns);
    ExprList exact = {0};
    for (size_t at = 0; at < chosen.count; at++) {
        const Expr *column = column_map_get(&by_id, chosen.items[at]->id);
        if (column && str_equal(column->name, chosen.items[at]->name)) {
            list_push(arena, &exact, column);
        }
    }
    return exact;
}

bool frame_replace(Translation *translation, const Wire__Relation *message) {
    const Wire__Replace *replace = message->replace;
    const FrameInput *input = translation_read_input(translation, replace->input);
    if (!input) {
        return false;
    }
    bool all = replace->n_columns == 1 && strcmp(replace->columns[0], "*") == 0;
    ExprList items = translation_input_columns(translation),
             chosen = chosen_columns(translation, replace->columns, all ? 0 : replace->n_columns);
    refuse_fields(translation, chosen, replace->columns, all ? 0 : replace->n_columns);
    chosen = spelled_exactly(translation->arena, chosen, items);
    ColumnMap meant = by_identity(translation, chosen, chosen);
    for (size_t at = 0; at < items.count; at++) {
        if (column_map_get(&meant, frame_input_identity(input, items.items[at]))) {
            items.items[at] = replaced(translation, replace, items.items[at]);
        }
    }
    return translation_analyze_select(translation, input->relation, items);
}
