/* view_schema.c: the schema modes of views. */
#include "session/views/view_schema.h"

Str view_schema_mode(const Table *view) {
    Str mode = options_get(view->view_settings, VIEW_SCHEMA_MODE);
    return mode.data ? mode : STR("COMPENSATION");
}

/* The query's column that stood at `position` when the view was made. A `*` may have gained columns since, and if one
 * of those has the same name, nothing tells the two apart. */
static const Expr *find_view_column(Semantics semantics, const Object *view, const Plan *query, size_t position,
                                    Error *err) {
    StrList names = view->table->view_query_columns;
    if (!names.count && position < query->output.count) {
        return query->output.items[position];
    }
    Str name = names.count ? names.items[position] : view->table->data_schema->fields.items[position].name;
    size_t earlier = 0, expected = 0, actual = 0;
    for (size_t at = 0; at < names.count; at++) {
        bool is_namesake = semantics_same_name(semantics, names.items[at], name);
        earlier += is_namesake && at < position;
        expected += is_namesake;
    }
    const Expr *found = NULL;
    for (size_t at = 0; at < query->output.count; at++) {
        if (semantics_same_name(semantics, query->output.items[at]->name, name) && actual++ == earlier) {
            found = query->output.items[at];
        }
    }
    if (found && (actual == expected || !names.count)) {
        return found;
    }
    error_set(err, ERR_INCOMPATIBLE_VIEW_SCHEMA_CHANGE, param_object("viewName", view->name),
              param_id("colName", name));
    return NULL;
}

/* Spark's "up-cast", which moves only towards the wider type. */
static bool widens(const Type *from, const Type *to) {
    static const int digits[] = {[TYPE_TINYINT] = 3, [TYPE_SMALLINT] = 5, [TYPE_INT] = 10, [TYPE_BIGINT] = 20};
    if (type_is_nested(from)) {
        bool all = from->id == to->id && from->fields.count == to->fields.count;
        for (size_t at = 0; all && at < from->fields.count; at++) {
            all = widens(type_child(from, at), type_child(to, at));
        }
        return all;
    }
    if (to->id == TYPE_DECIMAL && (from->id == TYPE_DECIMAL || type_is_integral(from))) {
        int whole = from->id == TYPE_DECIMAL ? from->precision - from->scale : digits[from->id];
        return to->scale >= from->scale && to->precision - to->scale >= whole;
    }
    if (type_is_numeric(from) && type_is_numeric(to)) {
        return from->id <= to->id && to->id != TYPE_DECIMAL;
    }
    return from->id == to->id || from->id == TYPE_NULL || to->id == TYPE_STRING ||
           (type_is_datetime(from) && type_is_datetime(to) && to->id != TYPE_DATE);
}

const Plan *view_schema_fit(Arena *arena, Semantics semantics, const Object *view, const Plan *query, Error *err) {
    Str mode = view_schema_mode(view->table);
    FieldList fields = view->table->data_schema->fields;
    ExprList columns = {0};
    for (size_t at = 0; str_is(mode, "EVOLUTION") && at < query->output.count; at++) {
        list_push(arena, &columns, expr_alias(arena, query->output.items[at], query->output.items[at]->name));
    }
    for (size_t at = 0; !str_is(mode, "EVOLUTION") && at < fields.count; at++) {
        const Expr *column = find_view_column(semantics, view, query, at, err);
        if (!column) {
            return NULL;
        }
        const Type *type = str_is(mode, "TYPE EVOLUTION") ? column->type : fields.items[at].type;
        if (!type_equal(column->type, type) && (!cast_is_allowed(column->type, type, CAST_ANSI) ||
                                                (str_is(mode, "BINDING") && !widens(column->type, type)))) {
            error_set(err, ERR_VIEW_COLUMN_CHANGED_TYPE, param_id("expression", column->name),
                      param_type("sourceType", column->type), param_type("targetType", type));
            return NULL;
        }
        list_push(arena, &columns,
                  expr_alias(arena, expr_cast(arena, column, type, CAST_ANSI, semantics), fields.items[at].name));
    }
    return plan_project(arena, query, columns);
}
