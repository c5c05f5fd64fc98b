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

/* The names and values of a struct's fields in turn, and the condition under which it is not NULL, if it can be. */
typedef struct StructParts {
    ExprList parts;
    const Expr *test;
} StructParts;

/* A chain of updates edits one struct. To read each field from the one before would multiply it at every step. */
static bool take_apart(FrameBuilder *builder, const Expr *record, bool is_in_nullable, StructParts *taken) {
    const Expr *earlier = rebuilt_struct(record, &taken->test);
    if (earlier) {
        taken->parts = earlier->children;
        return true;
    }
    const Expr *resolved = frame_builder_resolve(builder, record);
    if (!resolved) {
        return false;
    }
    const Type *type = resolved->type;
    if (type->id != TYPE_STRUCT) {
        return frame_builder_refuse(builder, ERR_INVALID_EXTRACT_BASE_FIELD_TYPE,
                                    param_expr(&builder->analyzer, "base", record), param_type("other", type));
    }
    *taken = (StructParts){.test = is_in_nullable || resolved->nullable ? CALL(builder, "isnotnull", record) : NULL};
    for (size_t at = 0; at < type->fields.count; at++) {
        Str name = type->fields.items[at].name;
        list_push(builder->arena, &taken->parts, make_string(builder->arena, name));
        list_push(builder->arena, &taken->parts, unresolved_field(builder, record, name));
    }
    return true;
}

static const Expr *update(FrameBuilder *builder, const Expr *record, bool is_in_nullable, StrList path,
                          const Expr *value) {
    Arena *arena = builder->arena;
    StructParts old;
    if (!take_apart(builder, record, is_in_nullable, &old)) {
        return record;
    }
    const Expr *test = old.test;
    ExprList parts = {.items = arena_allocate(arena, (old.parts.count + 2) * sizeof(const Expr *))};
    bool found = false;
    for (size_t at = 0; at < old.parts.count; at += 2) {
        const Expr *name = old.parts.items[at], *part = old.parts.items[at + 1];
        if (frame_builder_same_name(builder, vector_str_at(expr_value(name), 0), path.items[0])) {
            StrList rest = {.items = path.items + 1, .count = path.count - 1};
            name = make_string(arena, path.items[0]);
            part = rest.count ? update(builder, part, is_in_nullable || test, rest, value) : value;
            found = true;
        }
        if (part) {
            parts.items[parts.count++] = name;
            parts.items[parts.count++] = part;
        }
    }
    if (!found && path.count > 1) {
        const Expr *resolved = frame_builder_resolve(builder, record);
        if (resolved) {
            frame_builder_refuse(builder, ERR_FIELD_NOT_FOUND, param_id("fieldName", path.items[0]),
                                 param_names(&builder->analyzer, "fields", resolved->type->fields));
        }
    } else if (!found && value) {
        parts.items[parts.count++] = make_string(arena, path.items[0]);
        parts.items[parts.count++] = value;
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
    StrList parts = unresolved_column(builder, path)->reference.parts;
    const Expr *updated = update(builder, record, false, parts, value);
    if (builder->failed) {
        return record;
    }
    const Expr *test;
    bool is_rebuilt = rebuilt_struct(record, &test);
    Str base = column_name_given(is_rebuilt ? written : record);
    bool is_chained = is_rebuilt && str_starts_with(base, STR("update_fields("));
    if (!base.data) {
        const Expr *resolved = frame_builder_resolve(builder, record);
        base = resolved ? expr_text(arena, resolved) : STR("");
    }
    return unresolved_alias(builder, updated, updated_name(arena, base, is_chained, parts, value));
}
