/* Reducing by key:
 *
 *     parent -narrow- partial reduce => [shuffle] -wide- sort -narrow- reduce
 *
 * Both steps line up the rows of each key in their order, and combine neighbours in pairs, many pairs in one call,
 * until no such pair is left. */
#include "api/callbacks.h"
#include "api/columns.h"
#include "api/keys.h"
#include "base/memory/growable.h"
#include "function/aggregate/table/group_table.h"
#include "rdd/block/block_store.h"

enum {
    LEAST_FOLDED_ROWS = 1 << 14,
    MOST_PARTIAL_KEYS = 1 << 17,
    LEAST_REDUCTION = 2,
    MOST_PAIRS_IN_CALL = BATCH_ROWS / 2,
};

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

static bool combine_pairs(Reducer *reducer, const uint32_t *lefts, const uint32_t *rights, uint32_t count, Error *err) {
    Arena *scratch = arena_child(reducer->scratch);
    uint32_t wanted = builder_count(reducer->values.builders[0]) + count;
    Batch left = columns_copy(scratch, reducer->values, (Selection){.rows = lefts, .count = count});
    Batch right = columns_copy(scratch, reducer->values, (Selection){.rows = rights, .count = count});
    bool ok = callback_task_call_pair(&reducer->task, scratch, &left, &right) &&
              (reducer->task.self->task->partition_satisfied ||
               api_require(builder_count(reducer->values.builders[0]) == wanted,
                           "`combine` must emit one row for each pair", err));
    arena_free(scratch);
    return ok;
}

static bool combine_neighbours(Reducer *reducer, Survivors *rows, Error *err) {
    Arena *scratch = reducer->scratch;
    uint32_t *lefts = arena_allocate(scratch, rows->count / 2 * sizeof(uint32_t));
    uint32_t *rights = arena_allocate(scratch, rows->count / 2 * sizeof(uint32_t));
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
    for (uint32_t first = 0; first < pairs; first += MOST_PAIRS_IN_CALL) {
        if (!combine_pairs(reducer, lefts + first, rights + first, MIN(pairs - first, MOST_PAIRS_IN_CALL), err)) {
            return false;
        }
    }
    return true;
}

static bool combine_all(Reducer *reducer, Survivors *rows, Error *err) {
    for (uint32_t before = 0; before != rows->count;) {
        before = rows->count;
        if (!combine_neighbours(reducer, rows, err)) {
            return false;
        }
    }
    return true;
}

/* The caller frees the arena of its task. */
static void reducer_begin(Reducer *reducer, Operator *self, uint32_t partition, Consumer *out, Error *err) {
    const Reduction *reduction = self->rdd->parameters;
    FieldList fields = self->rdd->schema->fields;
    size_t keys = reduction->key_count;
    reducer->combined.consume = take_combined;
    reducer->task = callback_task_begin(self, &reduction->callback, partition, &reducer->combined, err);
    reducer->out = out;
    Arena *arena = reducer->task.arena;
    reducer->keys = columns_new(arena, fields.items, keys);
    reducer->values = columns_new(arena, fields.items + keys, fields.count - keys);
    reducer->scratch = arena_child(arena);
}

/* ---- Over sorted rows. The last row of a batch may have more to come, so it is carried into the next. ---- */

static Survivors find_keys(const Reducer *reducer) {
    Arena *scratch = reducer->scratch;
    uint32_t count = builder_count(reducer->values.builders[0]);
    Survivors rows = {
        .keys = ARENA_ARRAY(scratch, uint32_t, count), .values = ARENA_ARRAY(scratch, uint32_t, count), .count = count};
    Batch keys = columns_batch(scratch, reducer->keys);
    keys.rows = count;
    const uint8_t *repeats = columns_find_repeats(scratch, &keys);
    for (uint32_t row = 1; row < count; row++) {
        rows.keys[row] = repeats[row] ? rows.keys[row - 1] : row;
        rows.values[row] = row;
    }
    return rows;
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
    if (!combine_all(reducer, &rows, err)) {
        return false;
    }
    Batch reduced = surviving_rows(reducer, rows),
          finished = batch_slice(reducer->scratch, &reduced, 0, reduced.rows - 1);
    columns_clear(reducer->keys);
    columns_clear(reducer->values);
    return reducer_add(reducer, &reduced, reduced.rows - 1, err) &&
           task_push(task, reducer->scratch, &finished, reducer->out, err);
}

static bool reduce_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    Reducer reducer = {.consumer = {.consume = reducer_consume}};
    reducer_begin(&reducer, self, partition, out, err);
    Arena *arena = reducer.task.arena;
    bool ok = operator_compute_parent(self, 0, partition, &reducer.consumer, err);
    if (ok) {
        Batch last = surviving_rows(&reducer, find_keys(&reducer));
        ok = task_push(self->task, arena, &last, out, err);
    }
    arena_free(arena);
    return ok;
}

static const RddKind reduce_kind = {.name = "reduce", .compute = reduce_compute};

/* ---- Before the shuffle, where a key may come out more than once. A table numbers the keys, and row i of `keys` is
 * key i. When it is full it is emptied, and if it has hardly reduced the rows, the rest pass by it. ---- */

typedef struct PartialReducer {
    Reducer reducer;
    GroupTable *table;
    Growable ids; /* the key of each row of `values` */
    uint64_t rows;
    bool is_bypassed;
} PartialReducer;

/* A counting sort, which is stable. */
static Survivors line_up(const PartialReducer *partial) {
    Arena *scratch = partial->reducer.scratch;
    const uint32_t *ids = partial->ids.data;
    uint32_t count = (uint32_t)(partial->ids.size / sizeof(uint32_t)), key_count = group_table_count(partial->table);
    uint32_t *starts = ARENA_ARRAY(scratch, uint32_t, key_count + 1);
    for (uint32_t row = 0; row < count; row++) {
        starts[ids[row] + 1]++;
    }
    for (uint32_t id = 0; id < key_count; id++) {
        starts[id + 1] += starts[id];
    }
    Survivors rows = {.keys = arena_allocate(scratch, count * sizeof(uint32_t)),
                      .values = arena_allocate(scratch, count * sizeof(uint32_t)),
                      .count = count};
    for (uint32_t row = 0; row < count; row++) {
        uint32_t place = starts[ids[row]]++;
        rows.keys[place] = ids[row];
        rows.values[place] = row;
    }
    return rows;
}

/* Leaves one row of values for each key, in the order of the keys. */
static bool fold(PartialReducer *partial, Error *err) {
    Reducer *reducer = &partial->reducer;
    arena_reset(reducer->scratch);
    Survivors rows = line_up(partial);
    if (!combine_all(reducer, &rows, err)) {
        return false;
    }
    Batch kept = columns_copy(reducer->scratch, reducer->values, (Selection){.rows = rows.values, .count = rows.count});
    columns_clear(reducer->values);
    partial->ids.size = 0;
    return columns_append(reducer->values, kept.columns, 0, kept.rows, err) &&
           growable_append(&partial->ids, rows.keys, rows.count * sizeof(uint32_t), err);
}

/* After a fold. */
static bool push_keys(PartialReducer *partial, Error *err) {
    Reducer *reducer = &partial->reducer;
    Batch keys = columns_batch(reducer->scratch, reducer->keys);
    Batch values = columns_batch(reducer->scratch, reducer->values);
    Batch rows = api_batch_beside(reducer->scratch, &keys, &values);
    bool ok = task_push(reducer->task.self->task, reducer->scratch, &rows, reducer->out, err);
    partial->is_bypassed = partial->rows < (uint64_t)LEAST_REDUCTION * keys.rows;
    partial->rows = partial->ids.size = 0;
    group_table_clear(partial->table);
    columns_clear(reducer->keys);
    columns_clear(reducer->values);
    return ok;
}

static bool holds_more_than(const PartialReducer *partial, size_t size) {
    const Reducer *reducer = &partial->reducer;
    return group_table_size(partial->table) + columns_size(reducer->keys) + columns_size(reducer->values) > size;
}

static bool partial_consume(Consumer *self, const Batch *batch, Error *err) {
    PartialReducer *partial = (PartialReducer *)self;
    Reducer *reducer = &partial->reducer;
    if (partial->is_bypassed) {
        return reducer->out->consume(reducer->out, batch, err);
    }
    Batch keys = {.rows = batch->rows, .column_count = reducer->keys.count, .columns = batch->columns};
    Groups groups;
    if (!group_table_find(partial->table, &keys, &groups, err) ||
        !columns_append_chosen(reducer->keys, keys.columns, group_table_new_rows(partial->table), err) ||
        !columns_append(reducer->values, batch->columns + keys.column_count, 0, batch->rows, err) ||
        !growable_append(&partial->ids, groups.ids, batch->rows * sizeof(uint32_t), err)) {
        return false;
    }
    partial->rows += batch->rows;
    /* A fold takes a few times the room of its rows. */
    size_t room = memory_working_size(arena_budget(reducer->scratch)) / 2;
    size_t waiting = builder_count(reducer->values.builders[0]) - groups.count;
    bool is_full = groups.count > MOST_PARTIAL_KEYS;
    if (!is_full && waiting < MAX(groups.count, LEAST_FOLDED_ROWS) && !holds_more_than(partial, room)) {
        return true;
    }
    return fold(partial, err) && (!(is_full || holds_more_than(partial, room / 2)) || push_keys(partial, err));
}

static bool partial_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    PartialReducer partial = {.reducer = {.consumer = {.consume = partial_consume}}};
    reducer_begin(&partial.reducer, self, partition, out, err);
    Arena *arena = partial.reducer.task.arena;
    TypeList key_types = {0};
    for (size_t at = 0; at < partial.reducer.keys.count; at++) {
        list_push(arena, &key_types, type_child(self->rdd->schema, at));
    }
    partial.table = group_table_new(arena, key_types);
    growable_init(&partial.ids, arena);
    bool ok = operator_compute_parent(self, 0, partition, &partial.reducer.consumer, err) &&
              (!partial.rows || (fold(&partial, err) && push_keys(&partial, err)));
    arena_free(arena);
    return ok;
}

static const RddKind partial_kind = {.name = "partial reduce", .compute = partial_compute};

/* ---- Building. ---- */

/* Sets all of the builder's RDD but its dependency. */
static bool build_reduction(RddBuilder *building, size_t keys, fst_pair_fn *combine, void *data) {
    if (rdd_builder_require(building, combine, "the callback is NULL") && rdd_builder_check_values(building, keys)) {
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

/* Each partition is reduced before the shuffle too, so that few rows cross it. */
fst_rdd *fst_rdd_reduce_by_key(fst_rdd *rdd, size_t keys, uint32_t partitions, fst_pair_fn *combine, void *data,
                               fst_error **error) {
    RddBuilder building;
    if (rdd_builder_from(&building, rdd) && rdd_builder_check_keys(&building, keys, partitions) &&
        build_reduction(&building, keys, combine, data)) {
        KeyedRows rows = keyed_rows(&building, lineage_rdd(rdd->lineage), building.rdd.schema, keys);
        Rdd partial = building.rdd;
        partial.partition_count = rows.rdd->partition_count;
        partial.kind = &partial_kind;
        partial.dependencies = dependency_list(building.arena, dependency_one_to_one(rows.rdd));
        rows.rdd = rdd_make(building.arena, partial);
        building.rdd.dependencies = keyed_rows_sorted(&building, rows, keyed_rows_shuffle(&building, rows));
    }
    return rdd_builder_finish(&building, error);
}
