/* Reducing and grouping by key. Both read the output of a sort by the key, which spills for them. */
#include "api/callbacks.h"
#include "api/keys.h"
#include "vector/builder.h"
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

typedef struct Columns {
    VectorBuilder **builders;
    size_t count;
} Columns;

static Columns columns_new(Arena *arena, const Field *fields, size_t count) {
    Columns columns = {.builders = ARENA_ARRAY(arena, VectorBuilder *, count), .count = count};
    for (size_t at = 0; at < count; at++) {
        columns.builders[at] = builder_new(arena, fields[at].type);
    }
    return columns;
}

static bool columns_append(Columns columns, const Vector *const *vectors, uint32_t first, uint32_t count, Error *err) {
    for (size_t at = 0; at < columns.count; at++) {
        if (!builder_append_range(columns.builders[at], vectors[at], first, count, err)) {
            return false;
        }
    }
    return true;
}

/* Valid until the columns are next changed. */
static Batch columns_batch(Arena *arena, Columns columns) {
    Batch batch = batch_new(arena, columns.count, columns.count ? builder_count(columns.builders[0]) : 0);
    for (size_t at = 0; at < columns.count; at++) {
        batch.columns[at] = builder_vector(columns.builders[at]);
    }
    return batch;
}

static Batch columns_copy(Arena *arena, Columns columns, Selection rows) {
    Batch all = columns_batch(arena, columns), chosen = batch_select(arena, &all, rows);
    for (size_t at = 0; at < chosen.column_count; at++) {
        chosen.columns[at] = vector_copy(arena, chosen.columns[at]);
    }
    return chosen;
}

static void columns_clear(Columns columns) {
    for (size_t at = 0; at < columns.count; at++) {
        builder_clear(columns.builders[at]);
    }
}

/* ---- Reducing. Neighbours with one key are combined in pairs, all in one call, until no such pair is left. The last
 * row of a batch may have more to come, so it is carried into the next. ---- */

typedef struct Reduction {
    Callback callback;
    size_t key_count;
} Reduction;

typedef struct Reducer {
    Consumer consumer;
    Consumer combined; /* takes what the callback emits */
    fst_task task;
    Consumer *out;
    Columns keys, values;
    Arena *scratch;
} Reducer;

/* The rows that are left: for each, the first row of `keys` that has its key, and its row of `values`. */
typedef struct Survivors {
    uint32_t *keys;
    uint32_t *values;
    uint32_t count;
} Survivors;

static bool take_combined(Consumer *self, const Batch *batch, Error *err) {
    Reducer *reducer = (Reducer *)((char *)self - offsetof(Reducer, combined));
    return columns_append(reducer->values, batch->columns, 0, batch->rows, err);
}

static Survivors find_keys(const Reducer *reducer) {
    Arena *scratch = reducer->scratch;
    uint32_t count = builder_count(reducer->values.builders[0]);
    Survivors rows = {
        .keys = ARENA_ARRAY(scratch, uint32_t, count), .values = ARENA_ARRAY(scratch, uint32_t, count), .count = count};
    Batch keys = columns_batch(scratch, reducer->keys);
    for (uint32_t row = 1; row < count; row++) {
        rows.keys[row] =
            keys_equal(keys.column_count, keys.columns, row - 1, keys.columns, row) ? rows.keys[row - 1] : row;
        rows.values[row] = row;
    }
    return rows;
}

static bool combine_neighbours(Reducer *reducer, Survivors *rows, Error *err) {
    Arena *scratch = reducer->scratch;
    uint32_t *lefts = ARENA_ARRAY(scratch, uint32_t, rows->count),
             *rights = ARENA_ARRAY(scratch, uint32_t, rows->count);
    uint32_t pairs = 0, kept = 0, next_value = builder_count(reducer->values.builders[0]);
    for (uint32_t at = 0; at < rows->count; at++, kept++) {
        uint32_t value = rows->values[at];
        if (at + 1 < rows->count && rows->keys[at] == rows->keys[at + 1]) {
            lefts[pairs] = value;
            rights[pairs] = rows->values[++at];
            value = next_value + pairs++;
        }
        rows->keys[kept] = rows->keys[at];
        rows->values[kept] = value;
    }
    rows->count = kept;
    if (pairs == 0) {
        return true;
    }
    Batch left = columns_copy(scratch, reducer->values, (Selection){.rows = lefts, .count = pairs});
    Batch right = columns_copy(scratch, reducer->values, (Selection){.rows = rights, .count = pairs});
    return callback_task_call_pair(&reducer->task, scratch, &left, &right) &&
           (reducer->task.self->task->partition_satisfied ||
            api_require(builder_count(reducer->values.builders[0]) == next_value + pairs,
                        "`combine` must emit one row for each pair", err));
}

static Batch surviving_rows(const Reducer *reducer, Survivors rows) {
    Batch keys = columns_copy(reducer->scratch, reducer->keys, (Selection){.rows = rows.keys, .count = rows.count});
    Batch values =
        columns_copy(reducer->scratch, reducer->values, (Selection){.rows = rows.values, .count = rows.count});
    return api_batch_beside(reducer->scratch, &keys, &values);
}

static bool reducer_add(Reducer *reducer, const Batch *batch, uint32_t first, Error *err) {
    return columns_append(reducer->keys, batch->columns, first, batch->rows - first, err) &&
           columns_append(reducer->values, batch->columns + reducer->keys.count, first, batch->rows - first, err);
}

static bool reducer_consume(Consumer *self, const Batch *batch, Error *err) {
    Reducer *reducer = (Reducer *)self;
    Task *task = reducer->task.self->task;
    arena_reset(reducer->scratch);
    if (task->partition_satisfied || !reducer_add(reducer, batch, 0, err)) {
        return task->partition_satisfied;
    }
    Survivors rows = find_keys(reducer);
    for (uint32_t before = 0; before != rows.count;) {
        before = rows.count;
        if (!combine_neighbours(reducer, &rows, err)) {
            return false;
        }
    }
    Batch reduced = surviving_rows(reducer, rows),
          finished = batch_slice(reducer->scratch, &reduced, 0, reduced.rows - 1);
    columns_clear(reducer->keys);
    columns_clear(reducer->values);
    return reducer_add(reducer, &reduced, reduced.rows - 1, err) &&
           task_push(task, reducer->scratch, &finished, reducer->out, err);
}

static bool reduce_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    const Reduction *reduction = self->rdd->parameters;
    FieldList fields = self->rdd->schema->fields;
    size_t keys = reduction->key_count;
    Reducer reducer = {.consumer = {.consume = reducer_consume},
                       .combined = {.consume = take_combined},
                       .task = callback_task_begin(self, &reduction->callback, partition, &reducer.combined, err),
                       .out = out};
    Arena *arena = reducer.task.arena;
    reducer.keys = columns_new(arena, fields.items, keys);
    reducer.values = columns_new(arena, fields.items + keys, fields.count - keys);
    reducer.scratch = arena_child(arena);
    bool ok = operator_compute_parent(self, 0, partition, &reducer.consumer, err);
    if (ok) {
        Batch last = surviving_rows(&reducer, find_keys(&reducer));
        ok = task_push(self->task, arena, &last, out, err);
    }
    arena_free(arena);
    return ok;
}

static const RddKind reduce_kind = {.name = "reduce", .compute = reduce_compute};

static bool require_values(RddBuilder *building, size_t keys) {
    return rdd_builder_require(building, keys < building->rdd.schema->fields.count,
                               "the RDD must have a column after the key");
}

/* Sets all of the builder's RDD but its dependency. */
static bool build_reduction(RddBuilder *building, size_t keys, fst_pair_fn *combine, void *data) {
    if (rdd_builder_require(building, combine, "the callback is NULL") && require_values(building, keys)) {
        const Type *schema = building->rdd.schema = type_as_nullable(building->arena, building->rdd.schema);
        const Type *values =
            type_struct(building->arena, api_fields_from(building->arena, (FieldList){0}, schema, keys));
        Reduction reduction = {.callback = callback_emitting(building->arena, values, data), .key_count = keys};
        reduction.callback.pair = combine;
        building->rdd.kind = &reduce_kind;
        rdd_builder_parameters(building, reduction);
    }
    return building->ok;
}

fst_rdd *api_rdd_reduce_partitions(fst_rdd *rdd, fst_pair_fn *combine, void *data, fst_error **error) {
    RddBuilder building;
    if (rdd_builder_over(&building, rdd, &reduce_kind)) {
        build_reduction(&building, 0, combine, data);
    }
    return rdd_builder_finish(&building, error);
}

/* The dependencies of an RDD that reads what `input` gives of the rows, sorted by their key. */
static DependencyList on_sorted(RddBuilder *building, KeyedRows rows, Dependency input) {
    const Rdd *sorted = api_sorted(building, keyed_rows_order(building, rows, false), input);
    return dependency_list(building->arena, dependency_one_to_one(sorted));
}

/* Each partition is reduced before the shuffle too, so that few rows cross it. */
fst_rdd *fst_rdd_reduce_by_key(fst_rdd *rdd, size_t keys, uint32_t partitions, fst_pair_fn *combine, void *data,
                               fst_error **error) {
    RddBuilder building;
    if (rdd_builder_from(&building, rdd) && rdd_builder_check_keys(&building, keys, partitions) &&
        build_reduction(&building, keys, combine, data)) {
        KeyedRows rows = keyed_rows(&building, lineage_rdd(rdd->lineage), building.rdd.schema, keys);
        Rdd partial = building.rdd;
        partial.partition_count = rows.rdd->partition_count;
        partial.dependencies = on_sorted(&building, rows, dependency_one_to_one(rows.rdd));
        rows.rdd = rdd_make(building.arena, partial);
        building.rdd.dependencies = on_sorted(&building, rows, keyed_rows_shuffle(&building, rows));
    }
    return rdd_builder_finish(&building, error);
}

/* ---- Grouping. ---- */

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
    for (uint32_t first = 0, end = 0; first < batch->rows; first = end, continues = false) {
        do {
            end++;
        } while (end < batch->rows && keys_equal(keys, batch->columns, first, batch->columns, end));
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
        require_values(&building, keys)) {
        Arena *arena = building.arena;
        const Type *input = building.rdd.schema;
        const Type *record = type_struct(arena, api_fields_from(arena, (FieldList){0}, input, keys));
        FieldList fields = {.items = input->fields.items, .count = keys};
        list_push(arena, &fields, (Field){.name = STR("values"), .type = type_array(arena, record, false)});
        KeyedRows rows = keyed_rows(&building, lineage_rdd(rdd->lineage), input, keys);
        building.rdd.kind = &kind;
        building.rdd.schema = type_struct(arena, fields);
        building.rdd.dependencies = on_sorted(&building, rows, keyed_rows_shuffle(&building, rows));
    }
    return rdd_builder_finish(&building, error);
}
