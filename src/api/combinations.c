/* The narrow steps that bring partitions together: union, coalesce, zip and the cartesian product. */
#include "api/callbacks.h"
#include "exec/join/join.h"
#include "exec/sort/external_sort.h"

fst_rdd *fst_rdd_union(fst_rdd *left, fst_rdd *right, fst_error **error) {
    RddBuilder building;
    uint32_t first = fst_rdd_partition_count(left), second = fst_rdd_partition_count(right);
    if (rdd_builder_from_two(&building, left, right) &&
        rdd_builder_require(&building, type_same_shape(building.rdd.schema, lineage_schema(right->lineage)),
                            "the RDDs of a union must have the same types") &&
        rdd_builder_require(&building, first + second <= INT32_MAX, "an RDD must have fewer than 2^31 partitions")) {
        DependencyList parents = dependency_list(building.arena, dependency_one_to_one(lineage_rdd(left->lineage)));
        list_push(building.arena, &parents, (Dependency){.parent = lineage_rdd(right->lineage), .operand = first});
        building.rdd =
            rdd_concatenating(type_as_nullable(building.arena, building.rdd.schema), first + second, parents);
    }
    return rdd_builder_finish(&building, error);
}

fst_rdd *fst_rdd_coalesce(fst_rdd *rdd, uint32_t partitions, fst_error **error) {
    RddBuilder building;
    if (rdd_builder_from(&building, rdd) &&
        rdd_builder_require(&building, partitions > 0, "the number of partitions must be positive")) {
        DependencyList parents = {0};
        uint32_t count = MIN(partitions, building.rdd.partition_count);
        list_push(building.arena, &parents,
                  (Dependency){.parent = lineage_rdd(rdd->lineage), .rule = NARROW_SHARE, .operand = count});
        building.rdd = rdd_concatenating(building.rdd.schema, count, parents);
    }
    return rdd_builder_finish(&building, error);
}

static void add_columns_of(RddBuilder *building, const fst_rdd *right) {
    FieldList both = api_fields_from(building->arena, building->rdd.schema->fields, lineage_schema(right->lineage), 0);
    building->rdd.schema = type_struct(building->arena, both);
}

/* ---- Zip. The right partition waits in blocks while the left one is pushed. ---- */

typedef struct Zipper {
    Consumer consumer;
    Task *task;
    Consumer *out;
    BlockList blocks; /* those not yet read */
    Arena *block_arena;
    BatchList batches; /* those not yet finished */
    uint32_t taken;    /* of the first */
    uint64_t rows_left;
    Arena *scratch;
} Zipper;

static bool zip_reach_rows(Zipper *zip, Error *err) {
    while (!zip->batches.count || zip->taken == zip->batches.items[0].rows) {
        zip->taken = 0;
        if (zip->batches.count) {
            zip->batches = (BatchList){.items = zip->batches.items + 1, .count = zip->batches.count - 1};
            continue;
        }
        arena_reset(zip->block_arena);
        if (!block_read(zip->blocks.items[0], zip->block_arena, &zip->batches, err)) {
            return false;
        }
        zip->blocks = (BlockList){.items = zip->blocks.items + 1, .count = zip->blocks.count - 1};
    }
    return true;
}

static bool refuse_lengths(Error *err) {
    return error_set(err, ERR_CANNOT_ZIP, param_text("what", "rows in a partition"));
}

static bool zip_consume(Consumer *self, const Batch *batch, Error *err) {
    Zipper *zip = (Zipper *)self;
    if (batch->rows > zip->rows_left) {
        return refuse_lengths(err);
    }
    zip->rows_left -= batch->rows;
    for (uint32_t first = 0, count; first < batch->rows; first += count) {
        if (!zip_reach_rows(zip, err)) {
            return false;
        }
        count = MIN(batch->rows - first, zip->batches.items[0].rows - zip->taken);
        arena_reset(zip->scratch);
        Batch left = batch_slice(zip->scratch, batch, first, count);
        Batch right = batch_slice(zip->scratch, zip->batches.items, zip->taken, count);
        Batch both = api_batch_beside(zip->scratch, &left, &right);
        zip->taken += count;
        if (!task_push(zip->task, zip->scratch, &both, zip->out, err)) {
            return false;
        }
    }
    return true;
}

static bool zip_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    Arena *arena = arena_child(self->arena);
    BlockChain *right = block_chain_new(arena, self->rdd->dependencies.items[1].parent->schema);
    bool ok = operator_compute_parent(self, 1, partition, &right->consumer, err) && block_chain_seal(right, err);
    Zipper zip = {.consumer = {.consume = zip_consume},
                  .task = self->task,
                  .out = out,
                  .blocks = right->blocks,
                  .block_arena = arena_child(arena),
                  .rows_left = blocks_rows(right->blocks),
                  .scratch = arena_child(arena)};
    ok = ok && operator_compute_parent(self, 0, partition, &zip.consumer, err) &&
         (zip.rows_left == 0 || self->task->partition_satisfied || refuse_lengths(err));
    arena_free(zip.block_arena);
    arena_free(arena);
    return ok;
}

fst_rdd *fst_rdd_zip(fst_rdd *left, fst_rdd *right, fst_error **error) {
    static const RddKind kind = {.name = "zip", .compute = zip_compute};
    RddBuilder building;
    if (rdd_builder_from_two(&building, left, right)) {
        building.ok = fst_rdd_partition_count(left) == fst_rdd_partition_count(right) ||
                      error_set(&building.err, ERR_CANNOT_ZIP, param_text("what", "partitions"));
        building.rdd.kind = &kind;
        list_push(building.arena, &building.rdd.dependencies, dependency_one_to_one(lineage_rdd(left->lineage)));
        list_push(building.arena, &building.rdd.dependencies, dependency_one_to_one(lineage_rdd(right->lineage)));
        add_columns_of(&building, right);
    }
    return rdd_builder_finish(&building, error);
}

/* ---- The cartesian product. For each left batch, the materialized right partition is read again, so that it need not
 * fit in memory. Each two batches go to the user's `tile`, or else to SQL's product, which pairs their rows. ---- */

typedef struct PairProduct PairProduct;

typedef struct ProductSide {
    Consumer consumer;
    PairProduct *product;
} ProductSide;

struct PairProduct {
    Operator *self;
    ProductSide left_side, right_side;
    uint32_t right_partition;
    const Batch *left;
    Consumer *out;
    fst_task *tile_task; /* NULL where rows are paired, by the CartesianProduct that is the operator's state */
    Arena *scratch;      /* of `tile_task` */
};

static bool right_consume(Consumer *self, const Batch *batch, Error *err) {
    PairProduct *product = ((ProductSide *)self)->product;
    if (!product->tile_task) {
        return cartesian_push_pairs(product->self->state, product->left, batch, product->out, err);
    }
    arena_reset(product->scratch);
    return callback_task_call_pair(product->tile_task, product->scratch, product->left, batch);
}

static bool left_consume(Consumer *self, const Batch *batch, Error *err) {
    PairProduct *product = ((ProductSide *)self)->product;
    product->left = batch;
    return operator_compute_parent(product->self, 1, product->right_partition, &product->right_side.consumer, err);
}

static bool pair_batches(PairProduct *product, uint32_t partition, Error *err) {
    const Dependency *sides = product->self->rdd->dependencies.items;
    product->left_side = (ProductSide){.consumer = {.consume = left_consume}, .product = product};
    product->right_side = (ProductSide){.consumer = {.consume = right_consume}, .product = product};
    product->right_partition = dependency_partitions(&sides[1], partition).first;
    return operator_compute_parent(product->self, 0, dependency_partitions(&sides[0], partition).first,
                                   &product->left_side.consumer, err);
}

static bool pairs_open(Operator *self, UNUSED Error *err) {
    self->state = cartesian_new(self->task, self->arena, self->rdd->parameters);
    return true;
}

static bool pairs_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    return pair_batches(&(PairProduct){.self = self, .out = out}, partition, err);
}

static bool tiles_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    fst_task task = callback_task_begin(self, self->rdd->parameters, partition, out, err);
    PairProduct product = {.self = self, .tile_task = &task, .scratch = arena_child(task.arena)};
    bool ok = pair_batches(&product, partition, err);
    arena_free(task.arena);
    return ok;
}

static bool start_product(RddBuilder *building, fst_rdd *left, fst_rdd *right, const RddKind *kind) {
    if (rdd_builder_from_two(building, left, right)) {
        building->rdd.kind = kind;
        building->ok =
            dependency_cartesian(building->arena, lineage_rdd(left->lineage), lineage_rdd(right->lineage),
                                 &building->rdd.dependencies, &building->rdd.partition_count, &building->err);
    }
    return building->ok;
}

fst_rdd *fst_rdd_cartesian(fst_rdd *left, fst_rdd *right, fst_error **error) {
    static const RddKind kind = {.name = "cartesian", .open = pairs_open, .compute = pairs_compute};
    RddBuilder building;
    if (start_product(&building, left, right, &kind)) {
        Arena *arena = building.arena;
        const Plan *left_rows = api_leaf(arena, building.rdd.schema);
        const Plan *right_rows = api_leaf(arena, type_copy(arena, lineage_schema(right->lineage)));
        building.rdd.parameters = plan_join(arena, JOIN_INNER, left_rows, right_rows, NULL);
        add_columns_of(&building, right);
    }
    return rdd_builder_finish(&building, error);
}

fst_rdd *fst_rdd_cartesian_tiles(fst_rdd *left, fst_rdd *right, const char *columns, fst_pair_fn *tile, void *data,
                                 fst_error **error) {
    static const RddKind kind = {.name = "cartesian", .compute = tiles_compute};
    RddBuilder building;
    if (start_product(&building, left, right, &kind) && rdd_builder_require(&building, tile, "the callback is NULL") &&
        rdd_builder_columns(&building, columns)) {
        Callback callback = callback_emitting(building.arena, building.rdd.schema, data);
        callback.pair = tile;
        rdd_builder_parameters(&building, callback);
    }
    return rdd_builder_finish(&building, error);
}
