/* expressions.c: a client's expressions as unresolved ones. */
#include "connect/translate/translate.h"
#include "dataframe/struct_fields.h"
#include "sql/grammar.h"

enum { MAX_DEPTH = 5000 };

const Expr *translate_name(FrameBuilder *builder, const char *text) {
    return unresolved_column(builder, str_from(text ? text : ""));
}

ColumnReference translate_column_reference(const Wire__ColumnName *message) {
    return (ColumnReference){
        .text = str_from(message->text), .has_plan_id = message->has_plan_id, .plan_id = message->plan_id};
}

static const Expr *translate_text(FrameBuilder *builder, const Wire__ExpressionText *message) {
    Parser parser = frame_builder_parser(builder, wire_bytes(message->text));
    const Expr *expr = parse_named_expression(&parser);
    frame_builder_parsed(builder, &parser);
    return expr;
}

static const Expr *translate_alias(FrameBuilder *builder, const Wire__Alias *message) {
    Expr alias = {.kind = EXPR_ALIAS, .alias.names = wire_strs(builder->arena, message->names, message->n_names)};
    alias.children = EXPR_LIST(builder->arena, expr_unaliased(translate_expression(builder, message->value)));
    if (alias.alias.names.count == 1) {
        alias.name = alias.alias.names.items[0];
        alias.alias.names = (StrList){0};
    }
    return expr_make(builder->arena, alias);
}

static const Expr *translate_cast(FrameBuilder *builder, const Wire__Cast *message) {
    const Type *type = message->type ? translate_type(builder, message->type)
                                     : translate_type_text(builder, str_from(message->type_text));
    const Expr *value = translate_expression(builder, message->value);
    Expr cast = *unresolved_cast(builder, expr_unaliased(value), type);
    cast.cast.mode = message->mode == WIRE__CAST_MODE__CAST_TRY ? CAST_TRY : cast.cast.mode;
    const Expr *result = expr_make(builder->arena, cast);
    return value->kind == EXPR_ALIAS && value->name.data ? unresolved_alias(builder, result, value->name) : result;
}

static const Expr *translate_sort_key(FrameBuilder *builder, const Wire__SortOrder *message) {
    Expr key = *unresolved_ascending(builder, translate_expression(builder, message->value));
    key.sort_key.descending = message->direction == WIRE__DIRECTION__DESCENDING;
    key.sort_key.nulls_first =
        message->nulls ? message->nulls == WIRE__NULL_ORDER__NULLS_FIRST : !key.sort_key.descending;
    return expr_make(builder->arena, key);
}

ExprList translate_sort_keys(FrameBuilder *builder, Wire__SortOrder *const *messages, size_t count) {
    ExprList keys = {0};
    for (size_t at = 0; at < count; at++) {
        list_push(builder->arena, &keys, translate_sort_key(builder, messages[at]));
    }
    return keys;
}

/* A field is named `a.b`, and a map's value `a[b]`. Inside a lambda the type is not known, and no name shows. */
static const Expr *translate_extract(FrameBuilder *builder, const Wire__Extract *message) {
    const Expr *value = translate_expression(builder, message->value),
               *key = translate_expression(builder, message->key);
    if (builder->failed || key->kind != EXPR_LITERAL || key->type->id != TYPE_STRING || key->nullable ||
        value->height > TYPE_MAX_DEPTH) {
        return NODE(builder, EXPR_EXTRACT, value, key);
    }
    const Expr *resolved = frame_builder_resolve(builder, value);
    builder->failed = false;
    return resolved && resolved->type->id != TYPE_MAP
               ? unresolved_field(builder, value, vector_str_at(expr_value(key), 0))
               : NODE(builder, EXPR_EXTRACT, value, key);
}

static const Expr *translate_update_field(FrameBuilder *builder, const Wire__UpdateField *message) {
    const Expr *record = translate_expression(builder, message->record);
    const Expr *value = message->value ? translate_expression(builder, message->value) : NULL;
    return struct_fields_update(builder, record, str_from(message->path ? message->path : ""), value);
}

static const Expr *translate_lambda(FrameBuilder *builder, const Wire__Lambda *message) {
    Arena *arena = builder->arena;
    Expr lambda = {.kind = EXPR_LAMBDA, .children = EXPR_LIST(arena, translate_expression(builder, message->body))};
    for (size_t at = 0; at < message->n_variables; at++) {
        list_append(arena, &lambda.lambda.parameters,
                    wire_strs(arena, message->variables[at]->names, message->variables[at]->n_names));
    }
    return expr_make(arena, lambda);
}

static FrameBound translate_bound(FrameBuilder *builder, const Wire__FrameBound *message, ExprList *children) {
    list_push(builder->arena, children,
              message && message->offset ? translate_expression(builder, message->offset) : unresolved_null(builder));
    if (!message || message->unbounded) {
        return BOUND_UNBOUNDED;
    }
    return message->offset ? BOUND_OFFSET : BOUND_CURRENT_ROW;
}

static const Expr *translate_window(FrameBuilder *builder, const Wire__Window *message) {
    Arena *arena = builder->arena;
    const Wire__WindowFrame *frame = message->frame;
    Expr window = {.kind = EXPR_OVER, .over.has_default_frame = !frame};
    window.children = EXPR_LIST(arena, expr_unaliased(translate_expression(builder, message->function)));
    list_append(arena, &window.children,
                translate_expressions(builder, message->partition_keys, message->n_partition_keys));
    list_append(arena, &window.children, translate_sort_keys(builder, message->sort_keys, message->n_sort_keys));
    window.over.frame.by_range = frame && frame->unit == WIRE__FRAME_UNIT__FRAME_RANGE;
    window.over.frame.start = translate_bound(builder, frame ? frame->start : NULL, &window.children);
    window.over.frame.end = translate_bound(builder, frame ? frame->end : NULL, &window.children);
    return expr_make(arena, window);
}

static const Expr *translate_table(FrameBuilder *builder, const Wire__Relation *relation,
                                   const Wire__TableArgument *layout) {
    const FrameInput *input = translate_input(builder, relation);
    if (!input) {
        return unresolved_null(builder);
    }
    Expr table = {.kind = EXPR_SUBQUERY,
                  .subquery.kind = SUBQUERY_TABLE,
                  .subquery.plan = unresolved_leaf(builder, input->relation)};
    if (layout) {
        table.subquery.is_single_partition = layout->single_partition;
        table.children = translate_expressions(builder, layout->partition_keys, layout->n_partition_keys);
        list_append(builder->arena, &table.children,
                    translate_sort_keys(builder, layout->sort_keys, layout->n_sort_keys));
    }
    return expr_make(builder->arena, table);
}

static const Wire__Relation *find_reference(const Wire__WithRelations *references, int64_t plan_id) {
    for (size_t at = 0; references && at < references->n_references; at++) {
        if (references->references[at]->common && references->references[at]->common->plan_id == plan_id) {
            return references->references[at];
        }
    }
    return NULL;
}

static SubqueryKind subquery_kind(Wire__SubqueryKind written) {
    switch (written) {
    case WIRE__SUBQUERY_KIND__SUBQUERY_EXISTS: return SUBQUERY_EXISTS;
    case WIRE__SUBQUERY_KIND__SUBQUERY_IN: return SUBQUERY_IN;
    default: return SUBQUERY_SCALAR;
    }
}

static const Expr *translate_subquery(FrameBuilder *builder, const Wire__Subquery *message) {
    const Wire__Relation *relation = find_reference(translate_references(builder), message->plan_id);
    if (!relation) {
        frame_builder_unsupported(builder, "a DataFrame as an argument here");
        return unresolved_null(builder);
    }
    if (message->kind == WIRE__SUBQUERY_KIND__SUBQUERY_TABLE) {
        return translate_table(builder, relation, message->table);
    }
    Expr subquery = {.kind = EXPR_SUBQUERY,
                     .children = translate_expressions(builder, message->values, message->n_values),
                     .subquery.kind = subquery_kind(message->kind)};
    subquery.subquery.plan = unresolved_subquery(builder, translate_request(builder, relation));
    /* struct(a, b).isin(df) compares two columns, as (a, b) IN (...) does. */
    if (subquery.children.count == 1 && subquery.children.items[0]->kind == EXPR_FUNCTION &&
        str_is(subquery.children.items[0]->name, "struct")) {
        subquery.children = subquery.children.items[0]->children;
    }
    return expr_make(builder->arena, subquery);
}

static const Expr *translate_named_argument(FrameBuilder *builder, const Wire__NamedArgument *message) {
    Expr argument = *unresolved_alias(builder, translate_expression(builder, message->value),
                                      wire_str(builder->arena, message->name));
    argument.kind = EXPR_NAMED_ARGUMENT;
    return expr_make(builder->arena, argument);
}

static const Expr *translate_variable(FrameBuilder *builder, const Wire__Variable *message) {
    StrList names = wire_strs(builder->arena, message->names, message->n_names);
    return names.count ? expr_make(builder->arena, (Expr){.kind = EXPR_NAME, .reference.parts = names})
                       : unresolved_name(builder, STR(""));
}

static const Expr *translate_node(FrameBuilder *builder, const Wire__Expression *message) {
    switch (message->kind_case) {
    case WIRE__EXPRESSION__KIND_LITERAL: return translate_literal(builder, message->literal);
    case WIRE__EXPRESSION__KIND_COLUMN:
    case WIRE__EXPRESSION__KIND_REGEX:
        return column_reference_expression(builder, translate_column_reference(message->column));
    case WIRE__EXPRESSION__KIND_FUNCTION:
    case WIRE__EXPRESSION__KIND_CALL: return translate_call(builder, message->function);
    case WIRE__EXPRESSION__KIND_TEXT: return translate_text(builder, message->text);
    case WIRE__EXPRESSION__KIND_STAR: return unresolved_node(builder, EXPR_STAR, (ExprList){0});
    case WIRE__EXPRESSION__KIND_ALIAS: return translate_alias(builder, message->alias);
    case WIRE__EXPRESSION__KIND_CAST: return translate_cast(builder, message->cast);
    case WIRE__EXPRESSION__KIND_SORT_ORDER: return translate_sort_key(builder, message->sort_order);
    case WIRE__EXPRESSION__KIND_LAMBDA: return translate_lambda(builder, message->lambda);
    case WIRE__EXPRESSION__KIND_WINDOW: return translate_window(builder, message->window);
    case WIRE__EXPRESSION__KIND_EXTRACT: return translate_extract(builder, message->extract);
    case WIRE__EXPRESSION__KIND_UPDATE_FIELD: return translate_update_field(builder, message->update_field);
    case WIRE__EXPRESSION__KIND_VARIABLE: return translate_variable(builder, message->variable);
    case WIRE__EXPRESSION__KIND_USER_FUNCTION: return translate_python_call(builder, message->user_function);
    case WIRE__EXPRESSION__KIND_NAMED_ARGUMENT: return translate_named_argument(builder, message->named_argument);
    case WIRE__EXPRESSION__KIND_SUBQUERY: return translate_subquery(builder, message->subquery);
    default: builder->failed = !wire_refuse_kind(builder->err, "expression"); return unresolved_null(builder);
    }
}

const Expr *translate_expression(FrameBuilder *builder, const Wire__Expression *message) {
    if (!builder->failed && builder->depth >= MAX_DEPTH) {
        builder->failed = !error_limit(builder->err, "The depth of the expression", MAX_DEPTH);
    }
    builder->depth++;
    const Expr *expr = builder->failed ? unresolved_null(builder) : translate_node(builder, message);
    builder->depth--;
    return expr;
}

ExprList translate_expressions(FrameBuilder *builder, Wire__Expression *const *messages, size_t count) {
    ExprList list = {0};
    for (size_t at = 0; at < count; at++) {
        if (messages[at]->kind_case == WIRE__EXPRESSION__KIND_STAR) {
            column_reference_expand_star(builder, translate_column_reference(messages[at]->star), &list);
        } else if (messages[at]->kind_case == WIRE__EXPRESSION__KIND_REGEX) {
            column_reference_expand_pattern(builder, translate_column_reference(messages[at]->regex), &list);
        } else {
            list_push(builder->arena, &list, translate_expression(builder, messages[at]));
        }
    }
    return list;
}
