/* Gathers a partition and joins its batches. */
#include "exec/whole_partition.h"

#include "column/concatenate.h"

typedef struct Gatherer {
    Consumer consumer;
    Block *block;
} Gatherer;

static bool gather_consume(Consumer *self, const Batch *batch, Error *err) {
    return block_append(((Gatherer *)self)->block, batch, (Selection){.count = batch->rows}, err);
}

static void free_block(void *block) { block_free(block); }

static bool read_batches(Operator *self, uint32_t partition, const Type *schema, Arena *arena, BatchList *batches,
                         Error *err) {
    if (self->rdd->dependencies.items[0].stage) {
        return blocks_read(operator_bucket(self, 0, partition), arena, batches, err);
    }
    Gatherer gatherer = {{gather_consume}, block_create(arena_budget(arena), schema, (BlockTag){0}, err)};
    if (!gatherer.block) {
        return false;
    }
    arena_defer(arena, free_block, gatherer.block);
    return operator_compute_parent(self, 0, partition, &gatherer.consumer, err) && block_seal(gatherer.block, err) &&
           block_read(gatherer.block, arena, batches, err);
}

bool whole_partition_read(Operator *self, uint32_t partition, const Type *schema, Arena *arena, Batch *whole,
                          Error *err) {
    BatchList batches;
    if (!read_batches(self, partition, schema, arena, &batches, err)) {
        return false;
    }
    *whole = batch_new(arena, schema->fields.count, 0);
    for (size_t at = 0; at < batches.count; at++) {
        whole->rows += batches.items[at].rows;
    }
    for (size_t column = 0; column < whole->column_count; column++) {
        whole->columns[column] =
            vector_concatenate(arena, type_child(schema, column), batches.items, batches.count, column, err);
        if (!whole->columns[column]) {
            return false;
        }
    }
    return true;
}
