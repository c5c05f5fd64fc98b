/* The build side of a join: its rows end to end, with their keys, filters and index. */
#include "exec/join/filters.h"
#include "exec/join/join.h"
#include "exec/join/search/search_table.h"
#include "rdd/materialize.h"
#include "vector/concatenate.h"

/* Below this, waking other threads costs more than it saves. */
enum { PARALLEL_BUILD_ROWS = 1 << 15 };
/* An index is not in proportion to the size of the rows. The budget allows for a few times these. */
enum { INDEX_BYTES_PER_ROW = 8, SEARCH_BYTES_PER_ROW = 24 };
enum { MOST_DICTIONARY_ROWS = 1 << 17, LEAST_USES_OF_ROW = 4 };

ExprList join_key_sides(Arena *arena, const Plan *join, size_t side) {
    ExprList sides = {0};
    for (size_t key = 0; key < join->join.keys.count; key++) {
        list_push(arena, &sides, join->join.keys.items[key]->children.items[side]);
    }
    return sides;
}

static const bool *null_safe_keys(Arena *arena, const Plan *join) {
    bool *null_safe = ARENA_ARRAY(arena, bool, join->join.keys.count);
    for (size_t key = 0; key < join->join.keys.count; key++) {
        null_safe[key] = join_key_is_null_safe(join->join.keys.items[key]);
    }
    return null_safe;
}

static size_t key_position(const Plan *join, size_t key) {
    return expr_find_column(plan_child(join, 1)->output, join->join.keys.items[key]->children.items[1]->id);
}

static bool any_is_null(const Vector *vector) {
    size_t whole_words = vector->count / 64;
    uint64_t valid = UINT64_MAX;
    for (size_t word = 0; vector->validity && word < whole_words; word++) {
        valid &= vector->validity[word];
    }
    for (size_t row = whole_words * 64; row < vector->count; row++) {
        valid &= vector_is_valid(vector, row) ? UINT64_MAX : 0;
    }
    return valid != UINT64_MAX;
}

/* A lone key's bitmap also serves as the index. */
static bool build_filter(Arena *arena, const Plan *join, const JoinTable *table, size_t key, ThreadPool *pool,
                         KeyFilter *filter, Error *err) {
    const Vector *values = table->keys.columns[key];
    bool is_sent = table->is_whole && join_sends_filter(join, key);
    double tests = table->is_whole ? plan_child(join, 0)->estimated_rows : 0;
    if ((is_sent || table->keys.count == 1) && !key_filter_build_exact(arena, values, tests, pool, filter, err)) {
        return false;
    }
    return !is_sent || filter->exact || key_filter_add_bloom(arena, values, pool, filter, err);
}

static bool index_keys(Arena *arena, const Plan *join, ThreadPool *pool, JoinTable *table, Error *err) {
    size_t count = join->join.keys.count;
    const Vector **keys = ARENA_ARRAY(arena, const Vector *, count);
    KeyFilter *filters = ARENA_ARRAY(arena, KeyFilter, count);
    table->keys = (JoinKeys){
        .columns = keys, .null_safe = null_safe_keys(arena, join), .count = count, .rows = table->build_side.rows};
    table->filters = filters;
    for (size_t key = 0; key < count; key++) {
        keys[key] = table->build_side.columns[key_position(join, key)];
        if (!build_filter(arena, join, table, key, pool, &filters[key], err)) {
            return false;
        }
    }
    table->has_null_key = join->join.is_null_aware && any_is_null(keys[0]);
    return join_index_build(arena, table->keys, filters, pool, &table->index, err);
}

/* Where each right row is given many times, the operators above can then do their work on its strings only once. */
static const uint64_t *name_dictionaries(Arena *arena, const Plan *join, const Batch *rows) {
    uint64_t *ids = ARENA_ARRAY(arena, uint64_t, rows->column_count);
    bool rows_repeat = rows->rows <= MOST_DICTIONARY_ROWS && join->estimated_rows >= LEAST_USES_OF_ROW * rows->rows;
    for (size_t at = 0; rows_repeat && at < rows->column_count; at++) {
        const Vector *column = rows->columns[at];
        ids[at] =
            column->form == VECTOR_FLAT && column->type->storage == STORAGE_STRING ? vector_new_dictionary_id() : 0;
    }
    return ids;
}

const JoinTable *join_table_build(const Plan *join, const ShareRequest *request, bool is_whole, Error *err) {
    Arena *arena = request->arena;
    uint64_t rows = blocks_rows(request->blocks);
    if (rows >= INT32_MAX) {
        error_limit(err, "The number of rows on the smaller side of a join", INT32_MAX - 1);
        return NULL;
    }
    ThreadPool *pool = rows >= PARALLEL_BUILD_ROWS ? request->pool : NULL;
    JoinTable *table = ARENA_NEW(arena, JoinTable);
    table->is_whole = is_whole;
    BatchList batches;
    if (!blocks_read(request->blocks, arena, &batches, err) ||
        !batches_concatenate_on(pool, arena, expr_schema(arena, plan_child(join, 1)->output), batches.items,
                                batches.count, &table->build_side, err) ||
        !index_keys(arena, join, pool, table, err)) {
        return NULL;
    }
    table->dictionary_ids = name_dictionaries(arena, join, &table->build_side);
    table->group_size = join->join.condition || join->join.ranking ? join_index_group_size(&table->index, pool) : 0;
    return search_table_build(join, &table->build_side, table->group_size, request, &table->search, err) ? table : NULL;
}

size_t join_table_size(const Plan *join, BlockList right) {
    if (!right.count) {
        return 0;
    }
    /* A block keeps a constant or a dictionary's entry once, and a table has a slot for it in each row. */
    size_t row_size = 0, rows = blocks_rows(right);
    const Type *schema = block_schema(right.items[0]);
    for (size_t at = 0; at < schema->fields.count; at++) {
        row_size += type_child(schema, at)->width;
    }
    bool may_be_searched = !join->join.keys.count || join->join.condition;
    return MAX(blocks_size(right), rows * row_size) +
           rows * (may_be_searched ? SEARCH_BYTES_PER_ROW : INDEX_BYTES_PER_ROW);
}

static const void *table_share(const ShareRequest *request, Error *err) {
    return join_table_build(request->stage->parameters, request, true, err);
}

const SinkKind join_table_sink = {.name = "join table",
                                  .codec = &plan_parameters,
                                  .open = materialize_open,
                                  .start_partition = materialize_start_partition,
                                  .finish = materialize_finish,
                                  .share = table_share};

Stage *lower_join_table(const Lowering *lowering, const Plan *join, const Rdd *right) {
    Arena *arena = lowering->arena;
    const Plan *source = plan_child(join, 1);
    ExprList key_columns;
    right = lower_with_columns(lowering, &source, right, join_key_sides(arena, join, 1), &key_columns);
    Plan build = *join;
    build.join.keys = (ExprList){0};
    build.children = PLAN_LIST(arena, plan_child(join, 0), source);
    for (size_t at = 0; at < join->join.keys.count; at++) {
        Expr key = *join->join.keys.items[at];
        key.children = EXPR_LIST(arena, key.children.items[0], key_columns.items[at]);
        list_push(arena, &build.join.keys, expr_make(arena, key));
    }
    return stage_new(arena, right, &join_table_sink, lower_parameters(lowering, &build), 1);
}
