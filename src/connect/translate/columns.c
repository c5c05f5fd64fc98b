/* columns.c: the relations that choose, add and rename columns. */
#include "analyze/naming/column_names.h"
#include "connect/translate/translate.h"

static void note_metadata(FrameBuilder *builder, const Wire__Alias *alias) {
    if (alias->n_names) {
        dataframe_with_metadata(builder, str_from(alias->names[0]), alias->metadata);
    }
}

/* df["a.b"] is resolved to a field, which has no name of its own. It is called after the last part of its text. */
static ExprList select_list(FrameBuilder *builder, const Wire__Project *project) {
    ExprList items = {0};
    for (size_t at = 0; at < project->n_expressions; at++) {
        const Wire__Expression *written = project->expressions[at];
        ExprList translated = translate_expressions(builder, project->expressions + at, 1);
        if (written->kind_case == WIRE__EXPRESSION__KIND_COLUMN && !column_name_given(translated.items[0]).data) {
            Str name = column_name_given(translate_name(builder, written->column->text));
            translated.items[0] = unresolved_alias(builder, translated.items[0], name);
        }
        list_append(builder->arena, &items, translated);
    }
    return items;
}

bool translate_project(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Project *project = message->project;
    if (!project->input) {
        return dataframe_select(builder, translate_expressions(builder, project->expressions, project->n_expressions));
    }
    if (!translate_input(builder, project->input) || !dataframe_select(builder, select_list(builder, project))) {
        return false;
    }
    for (size_t at = 0; at < project->n_expressions; at++) {
        if (project->expressions[at]->kind_case == WIRE__EXPRESSION__KIND_ALIAS) {
            note_metadata(builder, project->expressions[at]->alias);
        }
    }
    return true;
}

bool translate_with_columns(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__WithColumns *with = message->with_columns;
    if (!translate_input(builder, with->input)) {
        return false;
    }
    ExprList aliases = {0};
    for (size_t at = 0; at < with->n_columns; at++) {
        const Wire__Alias *alias = with->columns[at];
        const Expr *value = expr_unaliased(translate_expression(builder, alias->value));
        Str name = wire_str(builder->arena, alias->n_names ? alias->names[0] : "");
        list_push(builder->arena, &aliases, unresolved_alias(builder, value, name));
    }
    if (!dataframe_with_columns(builder, aliases)) {
        return false;
    }
    for (size_t at = 0; at < with->n_columns; at++) {
        note_metadata(builder, with->columns[at]);
    }
    return true;
}

bool translate_drop(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Drop *drop = message->drop;
    if (!translate_input(builder, drop->input)) {
        return false;
    }
    ExprList columns = {0};
    for (size_t at = 0; !builder->failed && at < drop->n_columns; at++) {
        const Expr *column = dataframe_column_to_drop(builder, translate_expression(builder, drop->columns[at]));
        if (column) {
            list_push(builder->arena, &columns, column);
        }
    }
    return dataframe_drop(builder, columns, wire_strs(builder->arena, drop->names, drop->n_names));
}

bool translate_to_df(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__Columns *to_df = message->to_df;
    return translate_input(builder, to_df->input) &&
           dataframe_to_df(builder, wire_strs(builder->arena, to_df->names, to_df->n_names));
}

bool translate_rename(FrameBuilder *builder, const Wire__Relation *message) {
    Arena *arena = builder->arena;
    const Wire__Rename *rename = message->rename;
    Options renamings = {0}; /* not by wire_options, since a key may repeat */
    for (size_t at = 0; at < rename->n_renames; at++) {
        const Wire__KeyValue *pair = rename->renames[at];
        list_push(
            arena, &renamings,
            (Option){.key = wire_str(arena, pair->key), .value = wire_str(arena, pair->value ? pair->value : "")});
    }
    return translate_input(builder, rename->input) && dataframe_rename(builder, renamings);
}

bool translate_relation_alias(FrameBuilder *builder, const Wire__Relation *message) {
    return translate_input(builder, message->alias->input) &&
           dataframe_alias(builder, wire_str(builder->arena, message->alias->name));
}

bool translate_to_schema(FrameBuilder *builder, const Wire__Relation *message) {
    return translate_input(builder, message->to_schema->input) &&
           dataframe_to_schema(builder, translate_type(builder, message->to_schema->schema));
}
