/* search_table.c: deciding which indexes are worth building, and building them. */
#include "exec/join/search/search_table.h"

/* With fewer candidates than this for a left row, testing them all costs no more than a search. */
enum { LEAST_INDEXED_ROWS = 5, LEAST_GROUP_FOR_OTHER_METHODS = 64 };
/* What it costs to put a row in a range index, in tests of a candidate. */
enum { TESTS_PER_INDEXED_ROW = 40 };
/* About how many candidates all levels give for each pair that is wanted. */
enum { CANDIDATES_PER_RANK = 24, MOST_RANKED_GROUPS = 32 };
enum { LEVEL_GROWTH = 4, FIRST_LEVEL_ROWS = 32, FIRST_LEVEL_ROWS_PER_RANK = 8 };

void search_mark_null_rows(const Batch *operands, uint8_t *flags) {
    for (size_t column = 0; column < operands->column_count; column++) {
        for (uint32_t row = 0; operands->columns[column]->validity && row < operands->rows; row++) {
            flags[row] |= !vector_is_valid(operands->columns[column], row);
        }
    }
}

static const Expr *residual_of(Arena *arena, ExprList conditions, const Search *search) {
    ExprList open = {0};
    for (size_t at = 0; at < conditions.count; at++) {
        if (!expr_list_contains(search->decided, conditions.items[at])) {
            list_push(arena, &open, conditions.items[at]);
        }
    }
    return expr_and(arena, open);
}

static BuiltSearch *plan_search(SearchTable *table, const JoinSearches *searches, const Search *search) {
    if (!search) {
        return NULL;
    }
    Arena *arena = table->operands.arena;
    BuiltSearch *built = ARENA_NEW(arena, BuiltSearch);
    built->search = search;
    built->kind = index_kind_of(search);
    built->residual = search == searches->ranking
                          ? table->hoisted.condition
                          : operands_hoist(&table->operands, residual_of(arena, searches->conditions, search));
    for (size_t side = 0; side < 2; side++) {
        uint32_t *positions = ARENA_ARRAY(arena, uint32_t, search->operands[side].count);
        for (size_t at = 0; at < search->operands[side].count; at++) {
            const Expr *operand = search->operands[side].items[at];
            bool is_bound = searches->bound && expr_equal(operand, searches->bound);
            positions[at] = is_bound ? BOUND_OPERAND : operands_add(&table->operands, side, operand);
        }
        built->operands[side] = positions;
    }
    return built;
}

static bool list_unsure_rows(Arena *arena, BuiltSearch *built, Error *err) {
    uint32_t count = 0;
    for (uint32_t row = 0; row < built->rows.count; row++) {
        count += built->is_unsure[row] != 0;
    }
    uint32_t *rows = arena_try(arena, count, sizeof(uint32_t), err);
    for (uint32_t row = 0; rows && built->unsure.count < count; row++) {
        if (built->is_unsure[row]) {
            rows[built->unsure.count++] = row;
        }
    }
    built->unsure.rows = rows;
    return rows;
}

static bool build_index(const SearchTable *table, const ShareRequest *request, Selection rows, BuiltSearch *built,
                        Error *err) {
    Arena *arena = request->arena;
    uint8_t *unsure = arena_try(arena, rows.count, 1, err);
    if (!unsure) {
        return false;
    }
    for (uint32_t at = 0; at < rows.count; at++) {
        unsure[at] = table->right.failed && table->right.failed[selection_at(rows, at)];
    }
    Batch operands = batch_new(arena, built->search->operands[1].count, rows.count);
    for (size_t at = 0; at < operands.column_count; at++) {
        const Vector *column = table->right.batch.columns[built->operands[1][at]];
        operands.columns[at] = rows.rows ? vector_gather(arena, column, rows) : vector_flatten(arena, column);
    }
    if (table->null_ranks_first) {
        search_mark_null_rows(&operands, unsure);
    }
    IndexRequest wanted = {.search = built->search,
                           .operands = operands,
                           .unsure = unsure,
                           .arena = arena,
                           .pool = request->pool,
                           .cancel = request->cancel};
    built->rows = rows;
    built->is_unsure = unsure;
    built->index = built->kind->build(arena_copy(arena, &wanted, sizeof(wanted)), err);
    return built->index && list_unsure_rows(arena, built, err) && arena_check(arena, err);
}

/* The rows whose place is from `from` up to `to`. Steps of the golden ratio spread any run of places evenly. */
static bool choose_level_rows(Arena *arena, uint32_t row_count, uint32_t from, uint32_t to, Selection *chosen,
                              Error *err) {
    const uint32_t golden_step = 0x9e3779b9;
    uint32_t *rows = NULL;
    for (int pass = 0; pass < 2; pass++) {
        chosen->count = 0;
        for (uint32_t row = 0; row < row_count; row++) {
            uint32_t place = (uint32_t)((uint64_t)(uint32_t)(row * golden_step) * row_count >> 32);
            if (rows) {
                rows[chosen->count] = row;
            }
            chosen->count += place >= from && place < to;
        }
        if (!rows && !(rows = arena_try(arena, (size_t)chosen->count + 1, sizeof(uint32_t), err))) {
            return false;
        }
    }
    chosen->rows = rows;
    return true;
}

/* The levels for the first `place_count` places. */
static bool build_levels(SearchTable *table, const ShareRequest *request, BuiltSearch level, uint32_t rank_limit,
                         uint32_t place_count, Error *err) {
    bool is_first = place_count <= MAX((uint64_t)rank_limit * FIRST_LEVEL_ROWS_PER_RANK, FIRST_LEVEL_ROWS);
    uint32_t earlier = is_first ? 0 : place_count / LEVEL_GROWTH;
    if ((!is_first && !build_levels(table, request, level, rank_limit, earlier, err)) ||
        !choose_level_rows(request->arena, table->right.batch.rows, earlier, place_count, &level.rows, err)) {
        return false;
    }
    if (is_first) {
        level.kind = NULL;
    } else if (level.rows.count && !build_index(table, request, level.rows, &level, err)) {
        return false;
    }
    if (level.rows.count) {
        list_push(request->arena, &table->levels, level);
    }
    return true;
}

static void drop_needless_searches(const Plan *join, uint32_t rows, double group_size, JoinSearches *searches) {
    if (join->join.index_use == INDEX_ALWAYS) {
        return;
    }
    if (rows < LEAST_INDEXED_ROWS) {
        searches->range = searches->other = searches->ranking = NULL;
    }
    if (join->join.keys.count && group_size < LEAST_GROUP_FOR_OTHER_METHODS) {
        searches->other = NULL;
    }
    /* A ranking's search knows nothing of the keys, so it finds the best of every group. */
    double groups = rows / group_size;
    if (join->join.keys.count &&
        (groups > MOST_RANKED_GROUPS || group_size < groups * join->join.rank_limit * CANDIDATES_PER_RANK)) {
        searches->ranking = NULL;
    }
}

static bool may_gain(const Plan *join, uint32_t rows, double group_size) {
    if (join->join.index_use == INDEX_NEVER || !plan_node_is_deterministic(join) ||
        (!join->join.condition && !join->join.ranking)) {
        return false;
    }
    if (join->join.index_use == INDEX_ALWAYS) {
        return rows > 0;
    }
    double tests_saved = MAX(plan_child(join, 0)->estimated_rows, rows) * (group_size - LEAST_INDEXED_ROWS);
    return join->join.keys.count ? tests_saved > (double)rows * TESTS_PER_INDEXED_ROW : rows > 1;
}

bool search_table_build(const Plan *join, const Batch *right, double group_size, const ShareRequest *request,
                        const SearchTable **result, Error *err) {
    Arena *arena = request->arena;
    *result = NULL;
    if (!may_gain(join, right->rows, group_size)) {
        return true;
    }
    JoinSearches searches = join_searches(arena, join);
    drop_needless_searches(join, right->rows, group_size, &searches);
    if (join->join.keys.count && !searches.range && !searches.ranking) {
        return true;
    }
    SearchTable *table = ARENA_NEW(arena, SearchTable);
    const Expr *ranking = join->join.ranking;
    ExprList written = join->join.keys;
    list_append(arena, &written, expr_conjuncts(arena, join->join.condition));
    table->operands = operands_new(arena, join);
    table->written =
        (PairExpressions){.condition = expr_and(arena, written), .ranking = ranking ? expr_child(ranking, 0) : NULL};
    table->hoisted =
        (PairExpressions){.condition = operands_hoist(&table->operands, expr_and(arena, searches.conditions)),
                          .ranking = operands_hoist(&table->operands, table->written.ranking)};
    table->null_ranks_first =
        searches.ranking && ranking && ranking->sort_key.nulls_first && join->join.rank_rule != RANK_EXACTLY_FIRST;
    BuiltSearch *range = plan_search(table, &searches, searches.range);
    BuiltSearch *other = plan_search(table, &searches, searches.other);
    const BuiltSearch *level = plan_search(table, &searches, searches.ranking);
    table->range = range;
    table->other = other;
    table->sides = operands_join(&table->operands);
    *result = table;
    Selection all = {.count = right->rows};
    Evaluator *evaluator;
    return extended_rows_open(&table->operands, 1, arena, &evaluator, err) &&
           extended_rows_compute(&table->operands, 1, evaluator, right, arena, request->cancel, &table->right, err) &&
           (!range || build_index(table, request, all, range, err)) &&
           (!other || build_index(table, request, all, other, err)) &&
           (!level || build_levels(table, request, *level, join->join.rank_limit, right->rows, err));
}
