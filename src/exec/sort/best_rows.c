/* best_rows.c: gathers the rows that may be among the best, and sorts them whenever they are twice too many. */
#include "exec/sort/best_rows.h"

#include "exec/sort/row_order.h"

Plan best_rows_with_place(Arena *arena, Plan sort) {
    const Expr *place = expr_new_column(arena, STR("place"), type_of(TYPE_BIGINT), false);
    const Expr *key = expr_make(arena, (Expr){.kind = EXPR_SORT_KEY,
                                              .type = place->type,
                                              .children = EXPR_LIST(arena, place),
                                              .sort_key.nulls_first = true});
    ExprList columns = plan_child(&sort, 0)->output;
    list_push(arena, &columns, place);
    list_push(arena, &sort.sort.keys, key);
    sort.children = PLAN_LIST(arena, plan_empty(arena, columns));
    return sort;
}

BestRows best_rows_make(Arena *arena, const Plan *sort, const Cancel *cancel) {
    ExprList columns = plan_child(sort, 0)->output;
    BestRows best = {.keys = sort->sort.keys,
                     .columns = columns,
                     .wanted = (uint32_t)sort->sort.top_rows,
                     .cancel = cancel,
                     .scratch = arena_child(arena),
                     .kept = ARENA_ARRAY(arena, VectorBuilder *, columns.count),
                     .spare = ARENA_ARRAY(arena, VectorBuilder *, columns.count),
                     .worst_rank = UINT64_MAX};
    for (size_t column = 0; column < columns.count; column++) {
        best.kept[column] = builder_new(arena, columns.items[column]->type);
        best.spare[column] = builder_new(arena, columns.items[column]->type);
    }
    return best;
}

void best_rows_clear(BestRows *best) {
    for (size_t column = 0; column < best->columns.count; column++) {
        builder_clear(best->kept[column]);
    }
    best->worst_rank = UINT64_MAX;
    best->place = 0;
}

static Batch kept_rows(BestRows *best) {
    Batch batch = batch_new(best->scratch, best->columns.count, builder_count(best->kept[0]));
    for (size_t column = 0; column < batch.column_count; column++) {
        batch.columns[column] = builder_vector(best->kept[column]);
    }
    return batch;
}

static bool keep_only_best(BestRows *best, Error *err) {
    Batch all = kept_rows(best);
    if (all.rows <= best->wanted) {
        return true;
    }
    const OrderKey *keys = order_keys(best->scratch, best->keys, best->columns, &all);
    const uint32_t *order = row_order_sort(best->scratch, keys, best->keys.count, all.rows, best->cancel, err);
    if (!order) {
        return false;
    }
    row_order_ranks(keys, (Selection){.rows = order + best->wanted - 1, .count = 1}, &best->worst_rank);
    for (size_t column = 0; column < all.column_count; column++) {
        builder_clear(best->spare[column]);
        if (!builder_append(best->spare[column], all.columns[column], (Selection){.rows = order, .count = best->wanted},
                            err)) {
            return false;
        }
    }
    VectorBuilder **sorted = best->spare;
    best->spare = best->kept;
    best->kept = sorted;
    return true;
}

bool best_rows_take(BestRows *best, const Batch *batch, Error *err) {
    arena_reset(best->scratch);
    ExprList first_key = {.items = best->keys.items, .count = 1};
    uint64_t ranks[BATCH_ROWS];
    row_order_ranks(order_keys(best->scratch, first_key, best->columns, batch), (Selection){.count = batch->rows},
                    ranks);
    uint32_t rows[BATCH_ROWS], count = 0;
    for (uint32_t row = 0; row < batch->rows; row++) {
        rows[count] = row;
        count += ranks[row] <= best->worst_rank;
    }
    if (count == 0) {
        return true;
    }
    for (size_t column = 0; column < batch->column_count; column++) {
        if (!builder_append(best->kept[column], batch->columns[column], (Selection){.rows = rows, .count = count},
                            err)) {
            return false;
        }
    }
    Vector *places = vector_new(best->scratch, type_of(TYPE_BIGINT), count);
    for (size_t at = 0; at < count; at++) {
        ((uint64_t *)places->values)[at] = best->place++;
    }
    return builder_append_range(best->kept[batch->column_count], places, 0, count, err) &&
           (builder_count(best->kept[0]) < 2 * best->wanted + BATCH_ROWS / 2 || keep_only_best(best, err));
}

bool best_rows_finish(BestRows *best, Batch *rows, Error *err) {
    arena_reset(best->scratch);
    bool ok = keep_only_best(best, err);
    *rows = kept_rows(best);
    return ok;
}
