/* local_rows.c: the rows become a PLAN_LOCAL, with each column as one array literal. */
#include "dataframe/steps/local_rows.h"

#include "arrow/ipc.h"
#include "dataframe/unresolved.h"

#include <jansson.h>

bool local_rows_add(RowBuffer *rows, Arena *scratch, Str bytes, Error *err) {
    ArrowTable table;
    if (!arrow_read_stream(scratch, bytes, rows->schema, &table, err)) {
        return false;
    }
    if (!rows->schema) {
        *rows = row_buffer_new(rows->arena, type_copy(rows->arena, table.schema));
    }
    for (size_t at = 0; at < table.batches.count; at++) {
        if (!row_buffer_append(rows, &table.batches.items[at], err)) {
            return false;
        }
    }
    return rows->row_count <= INT32_MAX || error_limit(err, "The number of a local DataFrame's rows", INT32_MAX);
}

/* Whether the vectors of one type are also those of the other. */
static bool same_layout(const Type *a, const Type *b) {
    bool same =
        a->id == b->id && a->precision == b->precision && a->scale == b->scale && a->fields.count == b->fields.count;
    for (size_t at = 0; same && at < a->fields.count; at++) {
        same = same_layout(type_child(a, at), type_child(b, at));
    }
    return same;
}

static const Vector *retyped(Arena *arena, const Vector *source, const Type *type) {
    Vector *vector = arena_copy(arena, source, sizeof(Vector));
    vector->type = type;
    vector->children = ARENA_ARRAY(arena, const Vector *, type->fields.count);
    for (size_t at = 0; at < type->fields.count; at++) {
        vector->children[at] = retyped(arena, source->children[at], type_child(type, at));
    }
    return vector;
}

static bool adopt_rows(FrameBuilder *builder, const RowBuffer *rows, const Type *declared) {
    Arena *arena = builder->arena;
    FieldList found = rows->schema ? rows->schema->fields : declared->fields;
    FieldList wanted = declared ? declared->fields : found;
    if (wanted.count != found.count) {
        return frame_builder_invalid(builder, "the rows and their schema have different numbers of columns");
    }
    Plan local = {.kind = PLAN_LOCAL, .local.row_count = (int64_t)rows->row_count};
    local.local.slices = (uint32_t)MAX(MIN((int64_t)rows->row_count, builder->analysis.default_parallelism), 1);
    ExprList columns = {0};
    bool casts = false;
    for (size_t at = 0; at < found.count; at++) {
        bool fits = same_layout(found.items[at].type, wanted.items[at].type);
        const Type *type = type_copy(arena, fits ? wanted.items[at].type : found.items[at].type);
        const Vector *values = rows->schema ? builder_vector(rows->columns[at]) : vector_new_nulls(arena, type, 0);
        Vector *list = vector_new(arena, type_array(arena, type, true), 1);
        *(ListEntry *)list->values = (ListEntry){.offset = 0, .size = values->count};
        list->children[0] = retyped(arena, vector_copy(arena, values), type);
        const Expr *column = expr_new_column(arena, arena_str(arena, wanted.items[at].name), type,
                                             wanted.items[at].nullable || (values->validity && values->count));
        list_push(arena, &local.local.arrays, expr_literal(arena, list));
        list_push(arena, &local.output, column);
        list_push(arena, &columns, fits ? column : unresolved_cast(builder, column, wanted.items[at].type));
        casts |= !fits;
    }
    return frame_builder_adopt(builder, plan_make(arena, local)) &&
           (!casts || frame_builder_analyze_select(builder, builder->frame->relation, columns));
}

/* The schema's JSON has more of each column than a type keeps. */
static void note_declared_metadata(FrameBuilder *builder, Str text) {
    json_t *schema = strstr(text.data, "\"metadata\":{\"") ? json_loadb(text.data, text.size, 0, NULL) : NULL;
    ExprList columns = relation_columns(builder->arena, builder->frame->relation);
    for (size_t at = 0; schema && at < columns.count; at++) {
        json_t *metadata = json_object_get(json_array_get(json_object_get(schema, "fields"), at), "metadata");
        char *dumped = json_object_size(metadata) ? json_dumps(metadata, JSON_COMPACT) : NULL;
        frame_builder_note_metadata(builder, columns.items[at], dumped);
        free(dumped);
    }
    json_decref(schema);
}

bool local_rows_to_frame(FrameBuilder *builder, const RowBuffer *rows, const Type *declared, Str declared_text) {
    Arena *arena = builder->arena;
    if (builder->failed || (!declared && !rows->schema)) {
        return frame_builder_invalid(builder, "local rows need a schema");
    }
    if (!declared) {
        return adopt_rows(builder, rows, NULL);
    }
    declared = type_without_lengths(arena, declared);
    if (declared->id != TYPE_STRUCT) {
        FieldList fields = {0};
        list_push(arena, &fields, (Field){.name = STR("value"), .type = declared, .nullable = true});
        declared = type_struct(arena, fields);
    }
    if (!adopt_rows(builder, rows, declared)) {
        return false;
    }
    note_declared_metadata(builder, arena_str(rows->arena, declared_text));
    return true;
}
