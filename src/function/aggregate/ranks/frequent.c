/* frequent.c: a group's most frequent values: mode and approx_top_k, which is exact.
 *
 * One table numbers the pairs of a group and a value, and each pair has a count. */
#include "function/aggregate/table/group_table.h"
#include "function/aggregate/table/row_group_list.h"
#include "function/registry.h"
#include "value/utf8.h"
#include "vector/compare.h"

typedef enum FrequentKind { MODE, ORDERED_MODE, TOP_K } FrequentKind;
enum { GROUP, VALUE, DEFAULT_TOP = 5 };

typedef struct Tally {
    GroupTable *pairs;
    Growable counts;
    uint32_t group_count;
    uint32_t most;         /* values that a result has */
    bool prefers_greatest; /* among values that are equally frequent */
    /* Once it is ranked. Each group's best pairs stand first among its own, from the best on. */
    const Vector *values;
    const uint32_t *starts;
    uint32_t *order;
} Tally;

static Tally *tally_of(Call *call) {
    if (!call->state) {
        const Type *types[] = {[GROUP] = type_of(TYPE_INT), [VALUE] = call->types[0]};
        Tally *tally = call->state = ARENA_NEW(call->arena, Tally);
        tally->pairs = group_table_new(call->arena,
                                       (TypeList){.items = arena_copy(call->arena, types, sizeof(types)), .count = 2});
        growable_init(&tally->counts, call->arena);
    }
    return call->state;
}

static size_t tally_size(const Call *call) {
    const Tally *tally = call->state;
    return group_table_size(tally->pairs) + 2 * tally->counts.size;
}

static bool count_pairs(Tally *tally, const Vector *values, Groups groups, Error *err) {
    Vector ids = {.type = type_of(TYPE_INT), .count = groups.rows, .values = (void *)groups.ids};
    const Vector *columns[] = {[GROUP] = &ids, [VALUE] = values};
    Groups pairs;
    if (!group_table_find(tally->pairs, &(Batch){.rows = groups.rows, .column_count = 2, .columns = columns}, &pairs,
                          err) ||
        !growable_zero_to(&tally->counts, pairs.count * sizeof(int64_t), err)) {
        return false;
    }
    int64_t *counts = tally->counts.data;
    for (size_t row = 0; row < groups.rows; row++) {
        counts[pairs.ids[row]] += groups.times ? groups.times[row] : 1;
    }
    tally->group_count = groups.count;
    return true;
}

/* Spark's approx_top_k counts strings as Java's, in which invalid bytes are all alike. */
static const Vector *with_valid_text(Arena *arena, const Vector *source) {
    Vector *values = vector_gather(arena, source, (Selection){.rows = NULL, .count = source->count});
    for (size_t row = 0; row < values->count; row++) {
        if (vector_is_valid(values, row)) {
            ((StringView *)values->values)[row] = view_make(utf8_valid(arena, vector_str_at(values, row)));
        }
    }
    return values;
}

static bool tally_update(Call *call, UNUSED void *states, const Vector *const *args, Groups groups, Error *err) {
    Tally *tally = tally_of(call);
    ASSERT(!tally->starts); /* no update follows a finish */
    const Vector *values = args[0];
    tally->most = 1;
    tally->prefers_greatest = call->function->variant == ORDERED_MODE && VECTOR_AT(uint8_t, args[1], 0);
    if (call->function->variant == TOP_K) {
        tally->most = call->count > 1 ? (uint32_t)vector_integer_at(args[1], 0) : DEFAULT_TOP;
        values = values->type->id == TYPE_STRING ? with_valid_text(call->scratch, values) : values;
    }
    return count_pairs(tally, values, groups, err);
}

/* ---- Ranking ---- */

static ALWAYS_INLINE bool is_better(const Tally *tally, uint32_t a, uint32_t b) {
    const int64_t *counts = tally->counts.data;
    if (counts[a] != counts[b]) {
        return counts[a] > counts[b];
    }
    return (vector_compare_rows(tally->values, a, tally->values, b) > 0) == tally->prefers_greatest;
}

/* Puts `pair` in the place of `at`, in a heap that has its worst pair first. */
static void sift_down(const Tally *tally, uint32_t *heap, size_t count, size_t at, uint32_t pair) {
    for (size_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && is_better(tally, heap[child], heap[child + 1]);
        if (!is_better(tally, pair, heap[child])) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = pair;
}

static void bring_best_forward(const Tally *tally, uint32_t *pairs, size_t count) {
    size_t kept = MIN(count, tally->most);
    for (size_t at = kept / 2; at-- > 0;) {
        sift_down(tally, pairs, kept, at, pairs[at]);
    }
    for (size_t at = kept; at < count; at++) {
        if (is_better(tally, pairs[at], pairs[0])) {
            sift_down(tally, pairs, kept, 0, pairs[at]);
        }
    }
    while (kept-- > 1) {
        uint32_t last = pairs[kept];
        pairs[kept] = pairs[0];
        sift_down(tally, pairs, kept, 0, last);
    }
}

static bool rank_pairs(Tally *tally, Arena *arena, Error *err) {
    Batch pairs = group_table_first_keys(tally->pairs, arena, 0, group_table_count(tally->pairs));
    RowGroupList *list = ARENA_NEW(arena, RowGroupList);
    row_group_list_init(list, arena);
    Groups groups = {.ids = pairs.columns[GROUP]->values, .rows = pairs.rows, .count = tally->group_count};
    tally->values = pairs.columns[VALUE];
    tally->starts =
        row_group_list_add(list, groups, err) ? row_group_list_order(list, arena, &tally->order, err) : NULL;
    for (size_t group = 0; tally->starts && group < tally->group_count; group++) {
        bring_best_forward(tally, tally->order + tally->starts[group], tally->starts[group + 1] - tally->starts[group]);
    }
    return tally->starts;
}

static Selection best_pairs(const Tally *tally, size_t group) {
    if (group >= tally->group_count) {
        return (Selection){.rows = tally->order, .count = 0};
    }
    return (Selection){.rows = tally->order + tally->starts[group],
                       .count = MIN(tally->starts[group + 1] - tally->starts[group], tally->most)};
}

static Vector counts_of(const Tally *tally) {
    return (Vector){.type = type_of(TYPE_BIGINT), .count = tally->values->count, .values = tally->counts.data};
}

/* Only one group is ever settled. */
static bool tally_settle(Call *call, Error *err) {
    Tally *tally = tally_of(call);
    ASSERT(tally->group_count <= 1);
    Arena *arena = arena_child(call->scratch);
    bool ok = rank_pairs(tally, arena, err);
    if (ok) {
        Selection best = best_pairs(tally, 0);
        Vector all_counts = counts_of(tally);
        const int64_t *counts = vector_gather(arena, &all_counts, best)->values;
        const Vector *values = vector_copy(arena, vector_select(arena, tally->values, best));
        group_table_clear(tally->pairs);
        tally->counts.size = 0;
        for (uint32_t first = 0; ok && first < best.count; first += BATCH_ROWS) {
            Groups groups = groups_of_one(MIN(best.count - first, BATCH_ROWS));
            groups.times = counts + first;
            ok = count_pairs(tally, vector_slice(arena, values, first, groups.rows), groups, err);
        }
    }
    tally->starts = NULL;
    arena_free(arena);
    return ok;
}

/* ---- Results ---- */

static bool mode_finish(Call *call, UNUSED const void *states, uint32_t first, Vector *out, Error *err) {
    Tally *tally = tally_of(call);
    if (!tally->starts && !rank_pairs(tally, call->arena, err)) {
        return false;
    }
    uint32_t *modes = ARENA_ARRAY(call->scratch, uint32_t, out->count);
    for (size_t group = 0; group < out->count; group++) {
        Selection best = best_pairs(tally, first + group);
        modes[group] = best.count ? best.rows[0] + 1 : 0;
    }
    *out = *aggregate_take_rows(call->scratch, tally->values, modes, out->count);
    return true;
}

static bool top_finish(Call *call, UNUSED const void *states, uint32_t first, Vector *out, Error *err) {
    Tally *tally = tally_of(call);
    if (!tally->starts && !rank_pairs(tally, call->arena, err)) {
        return false;
    }
    ListEntry *lists = out->values;
    uint32_t total = 0;
    for (size_t group = 0; group < out->count; group++) {
        lists[group] = (ListEntry){.offset = total, .size = best_pairs(tally, first + group).count};
        total += lists[group].size;
    }
    uint32_t *rows = arena_allocate(call->scratch, total * sizeof(uint32_t));
    for (size_t group = 0; group < out->count; group++) {
        memcpy(rows + lists[group].offset, best_pairs(tally, first + group).rows, lists[group].size * sizeof(uint32_t));
    }
    Vector counts = counts_of(tally);
    Vector *items = vector_new(call->scratch, type_child(out->type, 0), total);
    items->children[0] = vector_gather(call->scratch, tally->values, (Selection){.rows = rows, .count = total});
    items->children[1] = vector_gather(call->scratch, &counts, (Selection){.rows = rows, .count = total});
    out->children[0] = items;
    return true;
}

#define TALLY .takes_counts = true, .update = tally_update, .held_size = tally_size, .settle = tally_settle

static const Aggregate mode = {TALLY, .finish = mode_finish};
static const Aggregate top = {TALLY, .finish = top_finish};

static bool mode_bind(Binding *binding, Error *err) {
    return binding->count == 1 || aggregate_bind_constant(binding, "deterministic", 1, type_of(TYPE_BOOLEAN), err);
}

static bool top_bind(Binding *binding, Error *err) {
    const Type *type = binding->types[0];
    binding->result =
        aggregate_array_of_pairs(binding->arena, (Field){.name = STR("item"), .type = type, .nullable = true},
                                 (Field){.name = STR("count"), .type = type_of(TYPE_BIGINT), .nullable = false});
    if (!type_is_numeric(type) && !type_is_datetime(type) && type->id != TYPE_BOOLEAN && type->id != TYPE_STRING) {
        return error_set(err, ERR_CANNOT_COUNT_TYPE, param_call(binding), param_type("dataType", type));
    }
    return (binding->count < 2 || aggregate_require_range(binding, 1, "k", 0, 1000001, err)) &&
           (binding->count < 3 || aggregate_require_range(binding, 2, "maxItemsTracked", 0, 1000001, err));
}

static const Function functions[] = {
    {.name = "ordered_mode",
     .signature = "any, boolean -> $1",
     .summary = "mode() WITHIN GROUP.",
     .flags = FUNCTION_MAY_BE_NULL | FUNCTION_INTERNAL,
     .variant = ORDERED_MODE,
     .bind = mode_bind,
     .aggregate = &mode},
    {.name = "mode",
     .signature = "any, [boolean] -> $1",
     .summary = "The most frequent value; the least, if several are.",
     .flags = FUNCTION_MAY_BE_NULL,
     .variant = MODE,
     .bind = mode_bind,
     .aggregate = &mode,
     .rule = RULE_MODE,
     .column.hides_last_argument = true},
    {.name = "approx_top_k",
     .signature = "any, [int], [int] -> ?",
     .summary = "The most frequent values, five unless told, with their counts.",
     .flags = FUNCTION_SEES_NULLS | FUNCTION_NEVER_NULL,
     .variant = TOP_K,
     .bind = top_bind,
     .aggregate = &top,
     .defaults = WORDS("5", "10000")},
};
FUNCTION_FAMILY(aggregate_frequent, functions);
