/* struct_fields.c: each struct along the path becomes a call of named_struct. */
#include "dataframe/struct_fields.h"

#include "analyze/call/calls.h"
#include "analyze/naming/column_names.h"
#include "analyze/naming/messages.h"
#include "dataframe/unresolved.h"

/* The named_struct that an earlier update has made of `record`, or NULL. `*test` is the condition around it, if any. */
static const Expr *rebuilt_struct(const Expr *record, const Expr **test) {
    bool is_guarded = record->kind == EXPR_CASE && record->children.count == 2;
    const Expr *call = is_guarded ? record->children.items[1] : record;
    *test = is_guarded ? record->children.items[0] : NULL;
    return call->kind == EXPR_FUNCTION && call->call.is_implicit && str_is(call->name, "named_struct") ? call : NULL;
}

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
    /* A chain of updates edits one struct. To read each field from the one before would multiply it at every step. */
    const Expr *test;
    const Expr *earlier = rebuilt_struct(record, &test);
    if (!earlier) {
        test = nullable ? CALL(builder, "isnotnull", record) : NULL;
    }
    for (size_t at = 0; at < type->fields.count; at++) {
        const Field *field = &type->fields.items[at];
        bool meant = frame_builder_same_name(builder, field->name, path.items[0]);
        const Expr *part =
            earlier ? earlier->children.items[2 * at + 1] : unresolved_field(builder, record, field->name);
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
    const Expr *rebuilt = expr_make(
        arena, (Expr){.kind = EXPR_FUNCTION, .name = STR("named_struct"), .children = parts, .call.is_implicit = true});
    return test ? NODE(builder, EXPR_CASE, test, rebuilt) : rebuilt;
}

/* As Spark shows one change to the struct `base`. */
static Str change_name(Arena *arena, Str base, StrList path, const Expr *value) {
    if (path.count == 1) {
        return value ? arena_format(arena, "WithField(%s)", expr_text(arena, value).data) : STR("dropfield()");
    }
    Str inner = arena_format(arena, "%.*s.%.*s", STR_ARG(base), STR_ARG(path.items[0]));
    StrList rest = {.items = path.items + 1, .count = path.count - 1};
    return arena_format(arena, "WithField(update_fields(%s, %s))", inner.data,
                        change_name(arena, inner, rest, value).data);
}

/* Spark lists a chain's changes in one call. There a nested change repeats the whole chain before it, which would
 * double the name at each step, so it is shown by its last part alone. */
static Str updated_name(Arena *arena, Str base, bool is_chained, StrList path, const Expr *value) {
    if (!is_chained) {
        return arena_format(arena, "update_fields(%.*s, %s)", STR_ARG(base),
                            change_name(arena, base, path, value).data);
    }
    StrList last = {.items = path.items + path.count - 1, .count = 1};
    Str unclosed = str_slice(base, 0, base.size - 1);
    return arena_format(arena, "%.*s, %s)", STR_ARG(unclosed), change_name(arena, base, last, value).data);
}

const Expr *struct_fields_update(FrameBuilder *builder, const Expr *record, Str path, const Expr *value) {
    Arena *arena = builder->arena;
    const Expr *written = record;
    record = expr_unaliased(written);
    const Expr *resolved = frame_builder_resolve(builder, record);
    if (!resolved) {
        return record;
    }
    StrList parts = unresolved_column(builder, path)->reference.parts;
    const Expr *updated = update(builder, record, resolved->type, resolved->nullable, parts, value);
    const Expr *test;
    bool is_rebuilt = rebuilt_struct(record, &test);
    Str base = column_name_given(is_rebuilt ? written : record);
    bool is_chained = is_rebuilt && str_starts_with(base, STR("update_fields("));
    base = base.data ? base : expr_text(arena, resolved);
    return unresolved_alias(builder, updated, updated_name(arena, base, is_chained, parts, value));
}
