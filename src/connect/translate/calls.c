/* calls.c: the calls that a client spells otherwise than SQL does, and Column.withField and dropFields. */
#include "connect/translate/translate.h"

#include "analyze/call/calls.h"
#include "analyze/call/python_calls.h"
#include "analyze/naming/column_names.h"
#include "analyze/naming/messages.h"
#include "function/registry.h"
#include "function/signature.h"

/* What SQL writes with keywords, a client sends as a call. */
static const struct {
    const char *name;
    size_t least_arguments;
    ExprKind kind;
} keywords[] = {
    {.name = "and", .least_arguments = 2, .kind = EXPR_AND},
    {.name = "or", .least_arguments = 2, .kind = EXPR_OR},
    {.name = "in", .least_arguments = 1, .kind = EXPR_IN},
    {.name = "when", .least_arguments = 2, .kind = EXPR_CASE},
};

/* NULL if the call is not one of those. */
static const Expr *translate_syntax(FrameBuilder *builder, Str name, ExprList arguments) {
    if (str_is(name, "==") && arguments.count >= 2) {
        return unresolved_call(builder, "=", arguments);
    }
    if (str_is(name, "in") && arguments.count == 1) { /* an empty list */
        return expr_boolean(builder->arena, false);
    }
    for (size_t at = 0; at < COUNT_OF(keywords); at++) {
        if (str_is(name, keywords[at].name) && arguments.count >= keywords[at].least_arguments) {
            return unresolved_node(builder, keywords[at].kind, arguments);
        }
    }
    return NULL;
}

static bool is_true(const Expr *expr) {
    return expr->kind == EXPR_LITERAL && expr->type->id == TYPE_BOOLEAN && !expr->nullable &&
           vector_integer_at(expr_value(expr), 0);
}

/* A client sends IGNORE NULLS as one more argument than the window function has. */
static void take_null_treatment(const Function *function, Expr *call) {
    size_t most = signature_parse(function->signature).most;
    if (call->children.count == most + 1) {
        call->call.ignore_nulls = is_true(call->children.items[most]);
        call->children = (ExprList){.items = call->children.items, .count = most};
    }
}

const Expr *translate_call(FrameBuilder *builder, const Wire__FunctionCall *message) {
    Arena *arena = builder->arena;
    Expr call = {.kind = EXPR_FUNCTION,
                 .name = arena_lower(arena, str_from(message->name)),
                 .children = translate_expressions(builder, message->arguments, message->n_arguments),
                 .call.is_distinct = message->distinct};
    const Expr *syntax = translate_syntax(builder, call.name, call.children);
    if (syntax) {
        return syntax;
    }
    const Function *function = function_for_call(call.name, call.children.count);
    if (function && function->window && (function->flags & FUNCTION_MAY_IGNORE_NULLS)) {
        take_null_treatment(function, &call);
    }
    call.call.is_implicit = function && (function->flags & FUNCTION_OF_DATAFRAMES) && call.children.count;
    Expr as_written = call;
    as_written.name = wire_str(arena, message->name);
    return expr_make(arena, python_function_find(&builder->analyzer, &as_written) ? as_written : call);
}

/* `record` with the field at `path` set to `value`, or left out if that is NULL. */
static const Expr *update(FrameBuilder *builder, const Expr *record, const Type *type, bool nullable, StrList path,
                          const Expr *value) {
    Arena *arena = builder->arena;
    ExprList parts = {0};
    bool found = false;
    if (type->id != TYPE_STRUCT) {
        frame_builder_refuse(builder, ERR_INVALID_EXTRACT_BASE_FIELD_TYPE,
                             param_expr(&builder->analyzer, "base", record), param_type("other", type));
        return record;
    }
    for (const Field *field = type->fields.items; field < type->fields.items + type->fields.count; field++) {
        bool meant = semantics_same_name(builder->command.semantics, field->name, path.items[0]);
        const Expr *part = unresolved_field(builder, record, field->name);
        if (meant) {
            StrList rest = {.items = path.items + 1, .count = path.count - 1};
            part = rest.count ? update(builder, part, field->type, nullable || field->nullable, rest, value) : value;
        }
        if (part) {
            list_append(arena, &parts, EXPR_LIST(arena, make_string(arena, meant ? path.items[0] : field->name), part));
        }
        found |= meant;
    }
    if (!found && path.count > 1) {
        frame_builder_refuse(builder, ERR_FIELD_NOT_FOUND, param_id("fieldName", path.items[0]),
                             param_names(&builder->analyzer, "fields", type->fields));
    } else if (!found && value) {
        list_append(arena, &parts, EXPR_LIST(arena, make_string(arena, path.items[0]), value));
    } else if (!parts.count) {
        frame_builder_refuse(builder, ERR_CANNOT_DROP_ALL_FIELDS);
    }
    const Expr *rebuilt = unresolved_call(builder, "named_struct", parts);
    return nullable ? NODE(builder, EXPR_CASE, CALL(builder, "isnotnull", record), rebuilt) : rebuilt;
}

const Expr *translate_update_field(FrameBuilder *builder, const Wire__UpdateField *message) {
    Arena *arena = builder->arena;
    const Expr *record = expr_unaliased(translate_expression(builder, message->record));
    const Expr *value = message->value ? translate_expression(builder, message->value) : NULL;
    const Expr *resolved = frame_builder_resolve(builder, record);
    if (!resolved) {
        return record;
    }
    const Expr *updated = update(builder, record, resolved->type, resolved->nullable,
                                 translate_name(builder, message->path)->reference.parts, value);
    Str change = value ? arena_format(arena, "WithField(%s)", expr_text(arena, value).data) : STR("dropfield()");
    Str base = column_name_given(record).data ? column_name_given(record) : expr_text(arena, resolved);
    return unresolved_alias(builder, updated,
                            arena_format(arena, "update_fields(%.*s, %s)", STR_ARG(base), change.data));
}
