/* row_buffer.c: a vector builder for each column. */
#include "dataframe/row_buffer.h"

RowBuffer row_buffer_new(Arena *arena, const Type *schema) {
    RowBuffer buffer = {
        .arena = arena, .schema = schema, .columns = ARENA_ARRAY(arena, VectorBuilder *, schema->fields.count)};
    for (size_t at = 0; at < schema->fields.count; at++) {
        buffer.columns[at] = builder_new(arena, type_child(schema, at));
    }
    return buffer;
}

bool row_buffer_append(void *buffer, const Batch *batch, Error *err) {
    RowBuffer *rows = buffer;
    ASSERT(batch->column_count == rows->schema->fields.count);
    rows->row_count += batch->rows;
    for (size_t at = 0; at < batch->column_count; at++) {
        if (!builder_append_range(rows->columns[at], batch->columns[at], 0, batch->rows, err)) {
            return false;
        }
    }
    return true;
}

Batch row_buffer_batch(const RowBuffer *buffer) {
    Batch rows = batch_new(buffer->arena, buffer->schema->fields.count, (uint32_t)buffer->row_count);
    for (size_t at = 0; at < rows.column_count; at++) {
        rows.columns[at] = builder_vector(buffer->columns[at]);
    }
    return rows;
}
