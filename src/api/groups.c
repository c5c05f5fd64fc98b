/* Grouping by key. It reads the output of a sort by the key, which spills for it. */
#include "api/columns.h"
#include "api/keys.h"
#include "rdd/task.h"
#include "vector/compare.h"

enum { GROUPED_ROWS_PER_BATCH = 1 << 16 };

static bool keys_equal(size_t count, const Vector *const *a, size_t a_row, const Vector *const *b, size_t b_row) {
    for (size_t at = 0; at < count; at++) {
        if (!vector_rows_equal(a[at], a_row, b[at], b_row)) {
            return false;
        }
    }
    return true;
}

typedef struct Grouper {
    Consumer consumer;
    Operator *self;
    Consumer *out;
    Columns keys, values;
    ListEntry *groups; /* the last is open */
    uint32_t group_count;
    Arena *scratch;
} Grouper;

static bool push_groups(Grouper *grouper, Error *err) {
    Arena *scratch = arena_child(grouper->scratch);
    const Type *type = type_child(grouper->self->rdd->schema, grouper->keys.count);
    Batch values = columns_batch(scratch, grouper->values), keys = columns_batch(scratch, grouper->keys);
    const Vector *records = &(Vector){.type = type_child(type, 0), .count = values.rows, .children = values.columns};
    const Vector *lists =
        &(Vector){.type = type, .count = grouper->group_count, .values = grouper->groups, .children = &records};
    Batch groups =
        api_batch_beside(scratch, &keys, &(Batch){.rows = grouper->group_count, .column_count = 1, .columns = &lists});
    bool ok = task_push(grouper->self->task, scratch, &groups, grouper->out, err);
    arena_free(scratch);
    columns_clear(grouper->keys);
    columns_clear(grouper->values);
    grouper->group_count = 0;
    return ok;
}

static bool open_group(Grouper *grouper, const Batch *batch, uint32_t row, Error *err) {
    bool full =
        grouper->group_count == BATCH_ROWS || builder_count(grouper->values.builders[0]) >= GROUPED_ROWS_PER_BATCH;
    if (full && !push_groups(grouper, err)) {
        return false;
    }
    grouper->groups[grouper->group_count++] =
        (ListEntry){.offset = builder_count(grouper->values.builders[0]), .size = 0};
    return columns_append(grouper->keys, batch->columns, row, 1, err);
}

static bool grouper_consume(Consumer *self, const Batch *batch, Error *err) {
    Grouper *grouper = (Grouper *)self;
    size_t keys = grouper->keys.count;
    arena_reset(grouper->scratch);
    bool continues = grouper->group_count && keys_equal(keys, columns_batch(grouper->scratch, grouper->keys).columns,
                                                        grouper->group_count - 1, batch->columns, 0);
    const uint8_t *repeats = columns_find_repeats(
        grouper->scratch, &(Batch){.rows = batch->rows, .column_count = keys, .columns = batch->columns});
    for (uint32_t first = 0, end = 0; first < batch->rows; first = end, continues = false) {
        do {
            end++;
        } while (end < batch->rows && repeats[end]);
        if ((!continues && !open_group(grouper, batch, first, err)) ||
            !columns_append(grouper->values, batch->columns + keys, first, end - first, err)) {
            return false;
        }
        grouper->groups[grouper->group_count - 1].size += end - first;
    }
    return true;
}

static bool group_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    size_t keys = self->rdd->schema->fields.count - 1;
    FieldList fields = self->rdd->dependencies.items[0].parent->schema->fields;
    Arena *arena = arena_child(self->arena);
    Grouper grouper = {.consumer = {.consume = grouper_consume},
                       .self = self,
                       .out = out,
                       .keys = columns_new(arena, fields.items, keys),
                       .values = columns_new(arena, fields.items + keys, fields.count - keys),
                       .groups = ARENA_ARRAY(arena, ListEntry, BATCH_ROWS),
                       .scratch = arena_child(arena)};
    bool ok = operator_compute_parent(self, 0, partition, &grouper.consumer, err) && push_groups(&grouper, err);
    arena_free(arena);
    return ok;
}

fst_rdd *fst_rdd_group_by_key(fst_rdd *rdd, size_t keys, uint32_t partitions, fst_error **error) {
    static const RddKind kind = {.name = "group", .compute = group_compute};
    RddBuilder building;
    if (rdd_builder_from(&building, rdd) && rdd_builder_check_keys(&building, keys, partitions) &&
        rdd_builder_check_values(&building, keys)) {
        Arena *arena = building.arena;
        const Type *input = building.rdd.schema;
        const Type *record = type_struct(arena, api_fields_from(arena, (FieldList){0}, input, keys));
        FieldList fields = {.items = input->fields.items, .count = keys};
        list_push(arena, &fields, (Field){.name = STR("values"), .type = type_array(arena, record, false)});
        KeyedRows rows = keyed_rows(&building, lineage_rdd(rdd->lineage), input, keys);
        building.rdd.kind = &kind;
        building.rdd.schema = type_struct(arena, fields);
        building.rdd.dependencies = keyed_rows_sorted(&building, rows, keyed_rows_shuffle(&building, rows));
    }
    return rdd_builder_finish(&building, error);
}
