/* picks.c: aggregates that pick one of a group's rows, of any type: first, last, min_by and the like.
 *
 * A batch first settles which of its rows win, and only those are copied. The copies that later rows have beaten are
 * dropped when they outnumber the live ones. */
#include "function/aggregate/picks.h"

#include "function/aggregate/accumulator.h"
#include "function/aggregate/ranks/order_keys.h"
#include "vector/builder.h"
#include "vector/compare.h"

enum { MOST_ARGUMENTS = 2, SPARE_BYTES = 1 << 16 };

/* Each is a row plus one, or 0. */
typedef struct PickedValue {
    uint32_t kept;
    uint32_t leading; /* in the batch being taken */
    uint64_t rank;    /* of an extreme: see rank_rows */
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

static size_t kept_size(const Call *call) {
    const KeptRows *kept = call->state;
    return builder_size(kept->columns[0]) + (call->count > 1 ? builder_size(kept->columns[1]) : 0);
}

static bool drop_beaten_rows(Call *call, PickedValue *picks, uint32_t group_count, Error *err) {
    KeptRows *kept = kept_rows(call);
    size_t count = builder_count(kept->columns[0]);
    if (count <= 2 * kept->live || kept_size(call) < SPARE_BYTES + group_count * sizeof(PickedValue)) {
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
        pick->kept = first + at + 1;
        pick->leading = 0;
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
    if (groups.count == 1 && rule == PICK_FIRST && picks->kept) {
        return true;
    }
    /* Rows are tried from the end at which the pick is. A group that has its first row needs no other. */
    uint32_t rows[BATCH_ROWS];
    uint32_t count = 0;
    for (uint32_t at = 0; at < groups.rows; at++) {
        uint32_t row = rows[count] = rule == PICK_LAST ? groups.rows - 1 - at : at;
        count += (rule == PICK_LAST || !picks[groups.ids[row]].kept) & (!skips_nulls || vector_is_valid(args[0], row));
    }
    Winners winners;
    winners.count = 0;
    for (uint32_t at = 0; at < count && winners.count < groups.count; at++) {
        /* Whether a group has had a row of this batch is too hard to predict for a branch. */
        uint32_t group = winners.groups[winners.count] = groups.ids[rows[at]];
        uint32_t is_first = picks[group].leading == 0;
        picks[group].leading |= (rows[at] + 1) & -is_first;
        winners.count += is_first;
    }
    return keep_winners(call, picks, args, &winners, err) && drop_beaten_rows(call, picks, groups.count, err);
}

/* ---- By the order of the last argument ---- */

/* Set in the rank of a string that goes on past its seven bytes. */
enum { RANK_HAS_MORE = 8 };

static ALWAYS_INLINE uint64_t string_rank(const StringView *view) {
    uint64_t head;
    memcpy(&head, view_str(view).data, sizeof(head));
    return (__builtin_bswap64(head) & ~(uint64_t)UINT8_MAX) | MIN(view->size, RANK_HAS_MORE);
}

/* Gives each row a rank, which is higher for a greater key. Returns the bits of a rank that mean, if any is set, that
 * keys of that rank may still differ. */
static uint64_t rank_rows(const Vector *keys, uint64_t *ranks) {
    if (keys->type->storage == STORAGE_STRING) {
        for (size_t row = 0; row < keys->count; row++) {
            ranks[row] = string_rank((const StringView *)keys->values + row);
        }
        return RANK_HAS_MORE;
    }
    if (!order_keys_fit_word(keys->type)) {
        memset(ranks, UINT8_MAX, keys->count * sizeof(*ranks));
        return UINT64_MAX;
    }
    order_keys_of(keys, ranks);
    for (size_t row = 0; type_is_floating(keys->type) && row < keys->count; row++) {
        ranks[row] += ranks[row] == ORDER_KEY_OF_NEGATIVE_ZERO;
    }
    return 0;
}

/* For strings of at least a word, whose first seven bytes are the same. The last word that is compared overlaps the one
 * before it. */
static ALWAYS_INLINE int compare_by_words(Str a, Str b) {
    size_t last = MIN(a.size, b.size) - sizeof(uint64_t);
    for (size_t at = MIN(sizeof(uint64_t) - 1, last);; at = MIN(at + sizeof(uint64_t), last)) {
        uint64_t left, right;
        memcpy(&left, a.data + at, sizeof(left));
        memcpy(&right, b.data + at, sizeof(right));
        if (left != right) {
            return __builtin_bswap64(left) < __builtin_bswap64(right) ? -1 : 1;
        }
        if (at == last) {
            return (a.size > b.size) - (a.size < b.size);
        }
    }
}

/* For keys of the same rank. */
static ALWAYS_INLINE int compare_with_pick(const Vector *keys, uint32_t row, const Vector *kept,
                                           const PickedValue *pick) {
    const Vector *other = pick->leading ? keys : kept;
    size_t other_row = (pick->leading ? pick->leading : pick->kept) - 1;
    if (keys->type->storage == STORAGE_STRING) {
        return compare_by_words(view_str((const StringView *)keys->values + row),
                                view_str((const StringView *)other->values + other_row));
    }
    return vector_compare_rows(keys, row, other, other_row);
}

/* A pick has the rank of its key, inverted if the least is wanted. Few rows reach their group's, and only those few
 * meet a branch. */
static void find_extremes(Call *call, PickedValue *picks, const Vector *keys, Groups groups, Winners *winners) {
    bool wants_least = call->function->variant == PICK_LEAST;
    bool later_wins_ties = call->count > 1; /* as in Spark's min_by and max_by */
    const Vector *kept = builder_vector(kept_rows(call)->columns[call->count - 1]);
    uint64_t inversion = wants_least ? UINT64_MAX : 0;
    uint64_t ranks[BATCH_ROWS];
    uint64_t undecided = rank_rows(keys, ranks);
    uint32_t rows[BATCH_ROWS];
    uint32_t count = 0;
    for (uint32_t row = 0; row < groups.rows; row++) {
        rows[count] = row;
        count += ((ranks[row] ^ inversion) >= picks[groups.ids[row]].rank) & vector_is_valid(keys, row);
    }
    for (uint32_t at = 0; at < count; at++) {
        uint32_t row = rows[at];
        PickedValue *pick = &picks[groups.ids[row]];
        uint64_t rank = ranks[row] ^ inversion;
        bool wins = rank >= pick->rank;
        if (rank == pick->rank && (pick->kept | pick->leading)) {
            int order = ranks[row] & undecided ? compare_with_pick(keys, row, kept, pick) : 0;
            wins = order == 0 ? later_wins_ties : (order < 0) == wants_least;
        }
        if (wins) {
            pick->rank = rank;
            take_lead(picks, groups.ids[row], row, winners);
        }
    }
}

static bool extreme_update(Call *call, void *states, const Vector *const *args, Groups groups, Error *err) {
    Winners winners;
    winners.count = 0;
    find_extremes(call, states, args[call->count - 1], groups, &winners);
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

#define PICK                                                                                                           \
    .state_size = sizeof(PickedValue), .ignores_repeats = true, .save = pick_save, .finish = pick_finish,              \
    .held_size = kept_size

const Aggregate aggregate_pick_extreme = {PICK, .update = extreme_update};
static const Aggregate pick_by = {PICK, .update = extreme_update, .order = ORDER_MATTERS};
static const Aggregate pick_position = {PICK, .update = position_update, .order = ORDER_MATTERS};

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
