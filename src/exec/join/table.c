/* The build side of a join: its rows end to end, with their keys, filters and index. */
#include "exec/join/join.h"
#include "exec/join/search/search_table.h"
#include "rdd/materialize.h"
#include "vector/concatenate.h"

/* Below this, waking other threads costs more than it saves. */
enum { PARALLEL_BUILD_ROWS = 1 << 15 };
/* An index is not in proportion to the size of the rows. The budget allows for a few times this. */
enum { SEARCH_BYTES_PER_ROW = 24 };

ExprList join_key_sides(Arena *arena, const Plan *join, size_t side) {
    ExprList sides = {0};
    for (size_t key = 0; key < join->join.keys.count; key++) {
        list_push(arena, &sides, join->join.keys.items[key]->children.items[side]);
    }
    return sides;
}

static bool is_null_safe(const Expr *key) { return expr_function(key)->flags & FUNCTION_SEES_NULLS; }

static const bool *null_safe_keys(Arena *arena, const Plan *join) {
    bool *null_safe = ARENA_ARRAY(arena, bool, join->join.keys.count);
    for (size_t key = 0; key < join->join.keys.count; key++) {
        null_safe[key] = is_null_safe(join->join.keys.items[key]);
    }
    return null_safe;
}

bool join_sends_filter(const Plan *join, size_t key) {
    JoinType type = join->join.type;
    bool drops_unmatched =
        type != JOIN_LEFT_OUTER && type != JOIN_FULL_OUTER && type != JOIN_LEFT_ANTI && type != JOIN_MARK;
    return drops_unmatched && !is_null_safe(join->join.keys.items[key]);
}

/* One column of the table, which one thread joins up in an arena of its own. */
typedef struct ColumnBuild {
    Arena *arena;
    const Vector *values;
    bool is_key;
    bool wants_bloom;
    KeyFilter filter;
    bool failed;
    Error error;
} ColumnBuild;

typedef struct TableBuild {
    const Type *schema;
    BatchList batches;
    ColumnBuild *columns;
} TableBuild;

static void build_column(void *context, size_t index) {
    TableBuild *build = context;
    ColumnBuild *column = &build->columns[index];
    Error *err = &column->error;
    column->values = vector_concatenate(column->arena, type_child(build->schema, index), build->batches.items,
                                        build->batches.count, index, err);
    bool ok = column->values &&
              (!column->is_key || key_filter_build_exact(column->arena, column->values, &column->filter, err));
    if (ok && column->wants_bloom && !column->filter.exact) {
        ok = key_filter_add_bloom(column->arena, column->values, &column->filter, err);
    }
    column->failed = !ok || !arena_check(column->arena, err);
}

static void free_arena(void *arena) { arena_free(arena); }

static size_t key_position(const Plan *join, size_t key) {
    return expr_find_column(plan_child(join, 1)->output, join->join.keys.items[key]->children.items[1]->id);
}

static ColumnBuild *build_columns(const Plan *join, const ShareRequest *request, ThreadPool *pool, bool with_filters,
                                  Error *err) {
    TableBuild build = {.schema = expr_schema(request->arena, plan_child(join, 1)->output)};
    size_t count = build.schema->fields.count;
    build.columns = ARENA_ARRAY(request->arena, ColumnBuild, count);
    for (size_t at = 0; at < count; at++) {
        build.columns[at].arena = arena_create(arena_budget(request->arena), err);
        if (!build.columns[at].arena) {
            return NULL;
        }
        arena_defer(request->arena, free_arena, build.columns[at].arena);
    }
    for (size_t key = 0; key < join->join.keys.count; key++) {
        bool is_sent = with_filters && join_sends_filter(join, key);
        build.columns[key_position(join, key)].is_key |= join->join.keys.count == 1 || is_sent;
        build.columns[key_position(join, key)].wants_bloom |= is_sent;
    }
    if (!blocks_read(request->blocks, request->arena, &build.batches, err)) {
        return NULL;
    }
    thread_pool_run(pool, count, build_column, &build);
    for (size_t at = 0; at < count; at++) {
        if (build.columns[at].failed) {
            *err = build.columns[at].error;
            return NULL;
        }
    }
    return build.columns;
}

static bool any_is_null(const Vector *vector) {
    for (size_t row = 0; vector->validity && row < vector->count; row++) {
        if (!vector_is_valid(vector, row)) {
            return true;
        }
    }
    return false;
}

const JoinTable *join_table_build(const Plan *join, const ShareRequest *request, bool with_filters, Error *err) {
    Arena *arena = request->arena;
    uint64_t rows = blocks_rows(request->blocks);
    if (rows >= INT32_MAX) {
        error_limit(err, "The number of rows on the smaller side of a join", INT32_MAX - 1);
        return NULL;
    }
    ThreadPool *pool = rows >= PARALLEL_BUILD_ROWS ? request->pool : NULL;
    const ColumnBuild *columns = build_columns(join, request, pool, with_filters, err);
    if (!columns) {
        return NULL;
    }
    JoinTable *table = ARENA_NEW(arena, JoinTable);
    table->build_side = batch_new(arena, plan_child(join, 1)->output.count, (uint32_t)rows);
    for (size_t at = 0; at < table->build_side.column_count; at++) {
        table->build_side.columns[at] = columns[at].values;
    }
    const Vector **keys = ARENA_ARRAY(arena, const Vector *, join->join.keys.count);
    KeyFilter *filters = ARENA_ARRAY(arena, KeyFilter, join->join.keys.count);
    for (size_t key = 0; key < join->join.keys.count; key++) {
        keys[key] = columns[key_position(join, key)].values;
        filters[key] = columns[key_position(join, key)].filter;
    }
    table->keys = (JoinKeys){.columns = keys,
                             .null_safe = null_safe_keys(arena, join),
                             .count = join->join.keys.count,
                             .rows = (uint32_t)rows};
    table->filters = filters;
    table->has_null_key = join->join.is_null_aware && any_is_null(keys[0]);
    if (!join_index_build(arena, table->keys, filters, pool, &table->index, err)) {
        return NULL;
    }
    table->group_size = join->join.condition || join->join.ranking ? join_index_group_size(&table->index) : 0;
    return search_table_build(join, &table->build_side, table->group_size, request, &table->search, err) ? table : NULL;
}

size_t join_table_size(const Plan *join, BlockList right) {
    bool may_be_searched = !join->join.keys.count || join->join.condition;
    return blocks_size(right) + (may_be_searched ? blocks_rows(right) * SEARCH_BYTES_PER_ROW : 0);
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
