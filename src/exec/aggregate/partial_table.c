/* partial_table.c: a group table, with states or counts. */
#include "exec/aggregate/partial_table.h"

enum { RECENT_ROWS = 4 * BATCH_ROWS, BYTES_SENT_AT_ONCE = 1 << 20 };

PartialTable *partial_table_new(Arena *parent, Arena *scratch, const AggregateLayout *layout,
                                const StreamLayout *stream) {
    Arena *arena = arena_child(parent);
    TypeList types = stream->kind == STREAM_STATES ? layout->key_types : stream_types(stream, arena);
    /* A counted stream keeps 0.0 and -0.0 apart, so its table takes floating-point arguments as their bits. */
    for (size_t at = layout->key_types.count; stream->kind == STREAM_COUNTED && at < types.count; at++) {
        if (type_is_floating(types.items[at])) {
            types.items[at] = type_of(types.items[at]->id == TYPE_FLOAT ? TYPE_INT : TYPE_BIGINT);
        }
    }
    PartialTable *table = ARENA_NEW(arena, PartialTable);
    *table = (PartialTable){
        .arena = arena, .scratch = scratch, .stream = stream, .types = types, .groups = group_table_new(arena, types)};
    table->accumulators = stream->kind == STREAM_STATES ? stream_new_accumulators(stream, arena, scratch) : NULL;
    growable_init(&table->counts, arena);
    return table;
}

size_t partial_table_size(const PartialTable *table) {
    size_t size = group_table_size(table->groups) + table->counts.size;
    uint32_t groups = group_table_count(table->groups);
    return size + (table->accumulators ? stream_states_size(table->stream, table->accumulators, groups) : 0);
}

static const Vector *with_type(Arena *scratch, const Vector *vector, const Type *type) {
    if (vector->type->storage == type->storage) {
        return vector;
    }
    Vector *copy = arena_copy(scratch, vector_flatten(scratch, vector), sizeof(Vector));
    copy->type = type;
    return copy;
}

static bool count_rows(PartialTable *table, Groups groups, Error *err) {
    if (!growable_zero_to(&table->counts, groups.count * sizeof(int64_t), err)) {
        return false;
    }
    int64_t *counts = table->counts.data;
    for (size_t row = 0; row < groups.rows; row++) {
        counts[groups.ids[row]]++;
    }
    return true;
}

bool partial_table_take(PartialTable *table, const Batch *batch, Error *err) {
    Batch keys = batch_new(table->scratch, table->types.count, batch->rows);
    for (size_t at = 0; at < keys.column_count; at++) {
        keys.columns[at] = with_type(table->scratch, batch->columns[at], table->types.items[at]);
    }
    Groups groups;
    if (!group_table_find(table->groups, &keys, &groups, err)) {
        return false;
    }
    table->rows += batch->rows;
    double weight = (double)batch->rows / (double)MIN(table->rows, RECENT_ROWS);
    double novelty = (double)group_table_new_rows(table->groups).count / batch->rows;
    table->recent_novelty += weight * (novelty - table->recent_novelty);
    switch (table->stream->kind) {
    case STREAM_STATES: return stream_update(table->stream, table->accumulators, table->scratch, batch, groups, err);
    case STREAM_COUNTED: return count_rows(table, groups, err);
    default: return true;
    }
}

static bool save_groups(PartialTable *table, const Type *schema, uint32_t first, uint32_t count, Batch *saved,
                        Error *err) {
    Batch keys = table->stream->kind == STREAM_COUNTED
                     ? group_table_first_keys(table->groups, table->scratch, first, count)
                     : group_table_keys(table->groups, table->scratch, first, count);
    *saved = batch_new(table->scratch, schema->fields.count, count);
    for (size_t at = 0; at < saved->column_count; at++) {
        if (at < keys.column_count) {
            saved->columns[at] = with_type(table->scratch, keys.columns[at], type_child(schema, at));
        } else if (table->accumulators) {
            saved->columns[at] = accumulator_save(table->accumulators[at - keys.column_count], first, count, err);
        } else {
            Vector counts = {
                .type = type_of(TYPE_BIGINT), .count = count, .values = (int64_t *)table->counts.data + first};
            saved->columns[at] = arena_copy(table->scratch, &counts, sizeof(counts));
        }
        if (!saved->columns[at]) {
            return false;
        }
    }
    return true;
}

bool partial_table_send(PartialTable *table, Sender *sender, uint32_t partition, Error *err) {
    uint32_t groups = group_table_count(table->groups);
    if (groups == 0) {
        return true;
    }
    const Type *schema = table->stream->saved_schema ? table->stream->saved_schema : table->stream->input_schema;
    size_t within = MAX((size_t)groups * BYTES_SENT_AT_ONCE / MAX(partial_table_size(table), 1), 1);
    uint32_t step = (uint32_t)MIN(within, BATCH_ROWS);
    for (uint32_t first = 0; first < groups; first += step) {
        Batch saved;
        arena_reset(table->scratch);
        if (!save_groups(table, schema, first, MIN(groups - first, step), &saved, err) ||
            !sender_send(sender, schema, &saved, partition, err)) {
            return false;
        }
    }
    group_table_clear(table->groups);
    if (table->accumulators) {
        stream_clear(table->stream, table->accumulators);
    }
    table->counts.size = table->rows = 0;
    return true;
}
