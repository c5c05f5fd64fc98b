/* picks.c: aggregates that pick one of a group's rows, of any type: first, last, min_by and the like.
 *
 * A batch first settles which of its rows win, and only those are copied. The copies that later rows have beaten are
 * dropped when they outnumber the live ones. */
#include "function/aggregate/picks.h"

#include "function/aggregate/accumulator.h"
#include "vector/builder.h"
#include "vector/compare.h"

enum { MOST_ARGUMENTS = 2, SPARE_BYTES = 1 << 16 };

/* Each is a row plus one, or 0. */
typedef struct PickedValue {
    uint32_t kept;
    uint32_t leading; /* in the batch being taken */
} PickedValue;

typedef struct KeptRows {
    Arena *arena;
    VectorBuilder *columns[MOST_ARGUMENTS];
    size_t live;
} KeptRows;

/* The groups that a batch has a new pick for. */
typedef struct Winners {
    uint32_t count;
    uint32_t groups[BATCH_ROWS];
} Winners;

static KeptRows kept_rows_new(const Call *call) {
    KeptRows kept = {.arena = arena_child(call->arena)};
    for (size_t at = 0; at < call->count; at++) {
        kept.columns[at] = builder_new(kept.arena, call->types[at]);
    }
    return kept;
}

static KeptRows *kept_rows(Call *call) {
    if (!call->state) {
        KeptRows kept = kept_rows_new(call);
        call->state = arena_copy(call->arena, &kept, sizeof(kept));
    }
    return call->state;
}

static bool drop_beaten_rows(Call *call, PickedValue *picks, uint32_t group_count, Error *err) {
    KeptRows *kept = kept_rows(call);
    size_t count = builder_count(kept->columns[0]);
    size_t size = builder_size(kept->columns[0]) + (call->count > 1 ? builder_size(kept->columns[1]) : 0);
    if (count <= 2 * kept->live || size < SPARE_BYTES + group_count * sizeof(PickedValue)) {
        return true;
    }
    uint32_t *rows = arena_try(kept->arena, kept->live, sizeof(uint32_t), err);
    if (!rows) {
        return false;
    }
    KeptRows compact = kept_rows_new(call);
    for (uint32_t group = 0; group < group_count; group++) {
        if (picks[group].kept) {
            rows[compact.live++] = picks[group].kept - 1;
            picks[group].kept = (uint32_t)compact.live;
        }
    }
    for (size_t at = 0; at < call->count; at++) {
        Selection live = {.rows = rows, .count = (uint32_t)compact.live};
        if (!builder_append(compact.columns[at], builder_vector(kept->columns[at]), live, err)) {
            return false;
        }
    }
    arena_free(kept->arena);
    *kept = compact;
    return true;
}

static bool keep_winners(Call *call, PickedValue *picks, const Vector *const *args, Winners *winners, Error *err) {
    KeptRows *kept = kept_rows(call);
    uint32_t first = builder_count(kept->columns[0]);
    uint32_t *rows = winners->groups;
    for (uint32_t at = 0; at < winners->count; at++) {
        PickedValue *pick = &picks[winners->groups[at]];
        rows[at] = pick->leading - 1;
        kept->live += !pick->kept;
        *pick = (PickedValue){.kept = first + at + 1, .leading = 0};
    }
    for (size_t at = 0; at < call->count && winners->count; at++) {
        if (!builder_append(kept->columns[at], args[at], (Selection){.rows = rows, .count = winners->count}, err)) {
            return false;
        }
    }
    return true;
}

static ALWAYS_INLINE void take_lead(PickedValue *picks, uint32_t group, uint32_t row, Winners *winners) {
    if (!picks[group].leading) {
        winners->groups[winners->count++] = group;
    }
    picks[group].leading = row + 1;
}

/* ---- By position ---- */

static bool position_update(Call *call, void *states, const Vector *const *args, Groups groups, Error *err) {
    PickedValue *picks = states;
    PickRule rule = (PickRule)call->function->variant;
    bool skips_nulls = call->count > 1 && VECTOR_AT(uint8_t, args[1], 0);
    Winners winners;
    winners.count = 0;
    for (uint32_t row = 0; row < groups.rows; row++) {
        PickedValue pick = picks[groups.ids[row]];
        if (rule == PICK_LAST || !(pick.kept | pick.leading)) {
            if (!skips_nulls || vector_is_valid(args[0], row)) {
                take_lead(picks, groups.ids[row], row, &winners);
            }
        }
    }
    return keep_winners(call, picks, args, &winners, err) && drop_beaten_rows(call, picks, groups.count, err);
}

/* ---- By the order of the last argument ---- */

#define COMPARE_AS(T) ((VALUE(T, a, a_row) > VALUE(T, b, b_row)) - (VALUE(T, a, a_row) < VALUE(T, b, b_row)))
#define VALUE(T, vector, row) (((const T *)(vector)->values)[row])

static ALWAYS_INLINE int compare(const Vector *a, size_t a_row, const Vector *b, size_t b_row, Storage storage) {
    switch (storage) {
    case STORAGE_INT32: return COMPARE_AS(int32_t);
    case STORAGE_INT64: return COMPARE_AS(int64_t);
    case STORAGE_INT128: return COMPARE_AS(Int128);
    case STORAGE_STRING: return view_compare(&VALUE(StringView, a, a_row), &VALUE(StringView, b, b_row));
    default: return vector_compare_rows(a, a_row, b, b_row);
    }
}

static ALWAYS_INLINE void find_extremes(Call *call, PickedValue *picks, const Vector *keys, Groups groups,
                                        Winners *winners, Storage storage) {
    const Vector *kept = builder_vector(kept_rows(call)->columns[call->count - 1]);
    bool wants_least = call->function->variant == PICK_LEAST;
    bool later_wins_ties = call->count > 1; /* as in Spark's min_by and max_by */
    for (uint32_t row = 0; row < groups.rows; row++) {
        PickedValue pick = picks[groups.ids[row]];
        if (keys->validity && !bitmap_get(keys->validity, row)) {
            continue;
        }
        if (pick.kept | pick.leading) {
            int order =
                compare(keys, row, pick.leading ? keys : kept, (pick.leading ? pick.leading : pick.kept) - 1, storage);
            if (order == 0 ? !later_wins_ties : (order < 0) != wants_least) {
                continue;
            }
        }
        take_lead(picks, groups.ids[row], row, winners);
    }
}

static bool extreme_update(Call *call, void *states, const Vector *const *args, Groups groups, Error *err) {
    const Vector *keys = args[call->count - 1];
    Winners winners;
    winners.count = 0;
    switch (keys->type->storage) {
    case STORAGE_INT32: find_extremes(call, states, keys, groups, &winners, STORAGE_INT32); break;
    case STORAGE_INT64: find_extremes(call, states, keys, groups, &winners, STORAGE_INT64); break;
    case STORAGE_INT128: find_extremes(call, states, keys, groups, &winners, STORAGE_INT128); break;
    case STORAGE_STRING: find_extremes(call, states, keys, groups, &winners, STORAGE_STRING); break;
    default: find_extremes(call, states, keys, groups, &winners, STORAGE_STRUCT); break;
    }
    return keep_winners(call, states, args, &winners, err) && drop_beaten_rows(call, states, groups.count, err);
}

/* ---- Results ---- */

/* One argument of each group's pick, NULL where it has none. */
static Vector *picked(Call *call, const PickedValue *picks, uint32_t count, size_t argument) {
    uint32_t *numbers = arena_allocate(call->scratch, count * sizeof(uint32_t));
    for (uint32_t at = 0; at < count; at++) {
        numbers[at] = picks[at].kept;
    }
    return aggregate_take_rows(call->scratch, builder_vector(kept_rows(call)->columns[argument]), numbers, count);
}

static const Vector *pick_save(Call *call, const void *states, uint32_t first, uint32_t count) {
    const PickedValue *picks = (const PickedValue *)states + first;
    Vector *saved = vector_new(call->scratch, accumulator_saved_type(call->scratch, call), count);
    for (size_t at = 0; at < call->count; at++) {
        saved->children[at] = picked(call, picks, count, at);
    }
    for (uint32_t at = 0; at < count; at++) {
        if (!picks[at].kept) {
            vector_set_null(call->scratch, saved, at);
        }
    }
    return saved;
}

static bool pick_finish(Call *call, const void *states, uint32_t first, Vector *out, UNUSED Error *err) {
    *out = *picked(call, (const PickedValue *)states + first, out->count, 0);
    return true;
}

#define PICK(updater, ...)                                                                                             \
    { .state_size = sizeof(PickedValue), .update = updater, .save = pick_save, .finish = pick_finish, __VA_ARGS__ }

const Aggregate aggregate_pick_extreme = PICK(extreme_update, .ignores_repeats = true);
static const Aggregate pick_by = PICK(extreme_update, .order = ORDER_MATTERS);
static const Aggregate pick_position = PICK(position_update, .order = ORDER_MATTERS);

static bool by_bind(Binding *binding, Error *err) { return aggregate_require_order(binding, 1, err); }

static bool position_bind(Binding *binding, Error *err) {
    const Vector *flag = binding->count > 1 ? binding->constants[1] : NULL;
    return binding->count == 1 || (flag && flag->type->id == TYPE_BOOLEAN && vector_is_valid(flag, 0)) ||
           error_set(err, ERR_IGNORE_NULLS_NOT_LITERAL, param_text("funcName", binding->function->name));
}

#define TAKES_NULLS (FUNCTION_SEES_NULLS | FUNCTION_MAY_BE_NULL)
#define BY_POSITION(sql_name, pick, sentence)                                                                          \
    .name = sql_name, .signature = "any, [any] -> $1", .summary = sentence,                                            \
    .flags = TAKES_NULLS | FUNCTION_NEVER_FAILS | FUNCTION_MAY_IGNORE_NULLS, .variant = pick, .bind = position_bind,   \
    .aggregate = &pick_position, .column.hides_last_argument = true
#define BY_ORDER(sql_name, pick, sentence)                                                                             \
    .name = sql_name, .signature = "any, any -> $1", .summary = sentence, .flags = TAKES_NULLS | FUNCTION_NEVER_FAILS, \
    .variant = pick, .bind = by_bind, .aggregate = &pick_by

static const Function functions[] = {
    {BY_POSITION("first", PICK_FIRST, "The first value, skipping NULLs if the second argument is true."),
     .aliases = WORDS("first_value")},
    {BY_POSITION("any_value", PICK_FIRST, "Some value, skipping NULLs if the second argument is true.")},
    {BY_POSITION("last", PICK_LAST, "The last value, skipping NULLs if the second argument is true."),
     .aliases = WORDS("last_value")},
    {BY_ORDER("min_by", PICK_LEAST, "The first argument in the row where the second is least.")},
    {BY_ORDER("max_by", PICK_GREATEST, "The first argument in the row where the second is greatest.")},
};
FUNCTION_FAMILY(aggregate_picks, functions);
