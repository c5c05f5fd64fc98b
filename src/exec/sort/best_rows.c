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
                     .bound_arena = arena_child(arena),
                     .bound = {.key_count = sort->sort.keys.count - 1, .wanted = (uint32_t)sort->sort.top_rows}};
    for (size_t column = 0; column < columns.count; column++) {
        best.kept[column] = builder_new(arena, columns.items[column]->type);
        best.spare[column] = builder_new(arena, columns.items[column]->type);
    }
    return best;
}

void best_rows_hand_over(BestRows *best) {
    for (size_t column = 0; column < best->columns.count; column++) {
        builder_clear(best->kept[column]);
    }
}

void best_rows_clear(BestRows *best) {
    best_rows_hand_over(best);
    best->bound.last_keys = NULL;
    best->bound.next_place = 0;
}

size_t best_rows_size(const BestRows *best) {
    size_t size = 0;
    for (size_t column = 0; column < best->columns.count; column++) {
        size += builder_size(best->kept[column]);
    }
    return size;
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
    if (all.rows < best->wanted) {
        return true;
    }
    const OrderKey *keys = order_keys(best->scratch, best->keys, best->columns, &all);
    const uint32_t *order = row_order_sort(best->scratch, keys, best->keys.count, all.rows, best->cancel, err);
    if (!order) {
        return false;
    }
    uint32_t last = order[best->wanted - 1];
    arena_reset(best->bound_arena);
    row_bound_set(&best->bound, best->bound_arena, keys, last,
                  VECTOR_AT(uint64_t, all.columns[all.column_count - 1], last));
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

/* Where most of a batch is within the bound, as rows in the opposite order are, only its own best are worth copying. */
static bool choose_best_of_batch(BestRows *best, OrderKey *keys, uint32_t *rows, uint32_t count, Error *err) {
    for (size_t key = 0; key < best->bound.key_count; key++) {
        keys[key].values = vector_select(best->scratch, keys[key].values, (Selection){.rows = rows, .count = count});
    }
    const uint32_t *order = row_order_sort(best->scratch, keys, best->bound.key_count, count, best->cancel, err);
    const uint32_t *offered = arena_copy(best->scratch, rows, count * sizeof(*rows));
    for (size_t at = 0; order && at < best->wanted; at++) {
        rows[at] = offered[order[at]];
    }
    return order;
}

bool best_rows_take(BestRows *best, const Batch *batch, Error *err) {
    enum { SPARE_ROWS = 8 };
    arena_reset(best->scratch);
    ExprList own_keys = {.items = best->keys.items, .count = best->bound.key_count};
    OrderKey *keys = order_keys(best->scratch, own_keys, best->columns, batch);
    uint32_t rows[BATCH_ROWS];
    uint32_t count = row_bound_select(&best->bound, keys, own_keys.count, batch->rows, rows);
    if (count == 0) {
        return true;
    }
    if (count > 2 * best->wanted) {
        if (!choose_best_of_batch(best, keys, rows, count, err)) {
            return false;
        }
        count = best->wanted;
    }
    for (size_t column = 0; column < batch->column_count; column++) {
        if (!builder_append(best->kept[column], batch->columns[column], (Selection){.rows = rows, .count = count},
                            err)) {
            return false;
        }
    }
    Vector *places = vector_new(best->scratch, type_of(TYPE_BIGINT), count);
    for (size_t at = 0; at < count; at++) {
        ((uint64_t *)places->values)[at] = best->bound.next_place++;
    }
    uint32_t enough = best->bound.last_keys ? 2 * best->wanted + SPARE_ROWS : best->wanted;
    return builder_append_range(best->kept[batch->column_count], places, 0, count, err) &&
           (builder_count(best->kept[0]) < enough || keep_only_best(best, err));
}

bool best_rows_tighten(BestRows *best, Error *err) {
    arena_reset(best->scratch);
    return builder_count(best->kept[0]) <= best->wanted + best->wanted / 8 || keep_only_best(best, err);
}

bool best_rows_finish(BestRows *best, Batch *rows, Error *err) {
    arena_reset(best->scratch);
    bool ok = keep_only_best(best, err);
    *rows = kept_rows(best);
    return ok;
}
