/* accumulator.c: feeds an aggregate only the rows that count, and turns its states into vectors and back. */
#include "function/aggregate/accumulator.h"

#include "base/memory/growable.h"
#include "vector/mask.h"

/* A state of up to this size is saved as numbers, which blocks can narrow. A larger one is saved as a binary value. */
enum { LARGEST_STATE_IN_WORDS = 128 };

struct Accumulator {
    const Aggregate *aggregate;
    Call call;
    const Type *saved_type;
    Growable states;
    size_t empty_size; /* of call.arena, when it had no states */
    bool has_all_rows;
};

static bool saves_bytes(const Aggregate *aggregate) {
    return aggregate->combine && aggregate->state_size > LARGEST_STATE_IN_WORDS;
}

static size_t state_words(const Aggregate *aggregate) { return aggregate->state_size / sizeof(uint64_t); }

/* A word is saved with its top bit last. Then a fold's word, in which that bit is flipped, is as small a number as the
 * value that it stands for, and a block can keep it in as few bytes. */
static ALWAYS_INLINE uint64_t word_as_saved(uint64_t word) { return word << 1 | word >> 63; }
static ALWAYS_INLINE uint64_t word_from_saved(uint64_t saved) { return saved >> 1 | saved << 63; }

const Type *accumulator_saved_type(Arena *arena, const Call *call) {
    const Aggregate *aggregate = aggregate_of(call->function, call->types);
    if (!aggregate_saves_states(aggregate)) {
        return NULL;
    }
    if (aggregate->packing) {
        return aggregate->packing->type(arena);
    }
    if (saves_bytes(aggregate)) {
        return type_of(TYPE_BINARY);
    }
    FieldList fields = {0};
    for (size_t at = 0; at < (aggregate->save ? call->count : state_words(aggregate)); at++) {
        list_push(arena, &fields,
                  (Field){.name = STR("part"),
                          .type = aggregate->save ? call->types[at] : type_of(TYPE_BIGINT),
                          .nullable = true});
    }
    return type_struct(arena, fields);
}

Accumulator *accumulator_new(const Call *call) {
    ASSERT(aggregate_of(call->function, call->types)->state_size % sizeof(uint64_t) == 0);
    Accumulator *accumulator = ARENA_NEW(call->arena, Accumulator);
    *accumulator = (Accumulator){.aggregate = aggregate_of(call->function, call->types),
                                 .call = *call,
                                 .saved_type = accumulator_saved_type(call->arena, call)};
    accumulator->call.arena = arena_child(call->arena);
    growable_init(&accumulator->states, call->arena);
    return accumulator;
}

Accumulator *accumulator_for_large_group(const Call *call) {
    Accumulator *accumulator = accumulator_new(call);
    if (accumulator->aggregate->for_large_group) {
        accumulator->aggregate = accumulator->aggregate->for_large_group;
    }
    return accumulator;
}

void accumulator_clear(Accumulator *accumulator) {
    accumulator->states.size = 0;
    accumulator->call.state = NULL;
    accumulator->has_all_rows = false;
    arena_reset(accumulator->call.arena);
    accumulator->empty_size = arena_size(accumulator->call.arena);
}

size_t accumulator_group_size(const Call *call) {
    const Aggregate *aggregate = aggregate_of(call->function, call->types);
    return aggregate->state_size + (aggregate->group_size ? aggregate->group_size(call) : 0);
}

size_t accumulator_held_size(const Accumulator *accumulator) {
    const Call *call = &accumulator->call;
    size_t size = arena_size(call->arena) - accumulator->empty_size;
    return size + (call->state && accumulator->aggregate->held_size ? accumulator->aggregate->held_size(call) : 0);
}

static bool cover_groups(Accumulator *accumulator, size_t count, Error *err) {
    return growable_zero_to(&accumulator->states, count * accumulator->aggregate->state_size, err);
}

void *accumulator_states(Accumulator *accumulator, uint32_t count, Error *err) {
    return cover_groups(accumulator, count, err) ? accumulator->states.data : NULL;
}

/* ---- Choosing rows. Each `room` has space for BATCH_ROWS of them. ---- */

static Selection passing_rows(const Vector *filter, uint32_t rows, uint32_t *room) {
    return filter ? (Selection){.rows = room, .count = vector_true_rows(filter, room)}
                  : (Selection){.rows = NULL, .count = rows};
}

static uint32_t valid_rows(const Vector *vector, uint32_t rows, uint32_t *room) {
    uint32_t whole_words = rows / 64;
    uint32_t count = mask_to_rows(vector->validity, whole_words, 0, room);
    for (uint32_t row = whole_words * 64; row < rows; row++) {
        room[count] = row;
        count += bitmap_get(vector->validity, row);
    }
    return count;
}

/* Narrows `selection` to the rows at which `vector` is not NULL. `room` may be the selection's own rows. */
static Selection drop_nulls(const Vector *vector, Selection selection, uint32_t *room) {
    if (!vector->validity) {
        return selection;
    }
    uint32_t kept = 0;
    if (vector->form == VECTOR_CONSTANT) {
        kept = vector_is_valid(vector, 0) ? selection.count : 0;
    } else if (!selection.rows) {
        kept = valid_rows(vector, selection.count, room);
    } else {
        for (uint32_t at = 0; at < selection.count; at++) {
            uint32_t row = selection.rows[at];
            room[kept] = row;
            kept += bitmap_get(vector->validity, row);
        }
    }
    return kept == selection.count ? selection : (Selection){.rows = room, .count = kept};
}

/* The groups of the chosen rows, whose own array `room` may be. */
static Groups groups_of_chosen(Arena *scratch, Groups groups, Selection chosen, uint32_t *room) {
    if (chosen.count == groups.rows) {
        return groups;
    }
    int64_t *times = groups.times ? arena_allocate(scratch, chosen.count * sizeof(int64_t)) : NULL;
    for (uint32_t at = 0; times && at < chosen.count; at++) {
        times[at] = groups.times[chosen.rows[at]];
    }
    /* With one group, the first ids are as good as any. */
    for (uint32_t at = 0; groups.count > 1 && at < chosen.count; at++) {
        room[at] = groups.ids[chosen.rows[at]];
    }
    return (Groups){
        .ids = groups.count > 1 ? room : groups.ids, .rows = chosen.count, .count = groups.count, .times = times};
}

static const Vector *flat_rows(Arena *scratch, const Vector *vector, Selection chosen, Groups groups) {
    return chosen.count == groups.rows ? vector_flatten(scratch, vector) : vector_gather(scratch, vector, chosen);
}

/* ---- Taking rows ---- */

/* `room` is the selection's own array if it has one. */
static bool update_chosen(Accumulator *accumulator, const Vector *const *args, Selection chosen, uint32_t *room,
                          Groups groups, Error *err) {
    ASSERT(groups.rows <= BATCH_ROWS && (!groups.times || accumulator->aggregate->takes_counts));
    Call *call = &accumulator->call;
    for (size_t at = 0; at < call->count && !(call->function->flags & FUNCTION_SEES_NULLS); at++) {
        chosen = drop_nulls(args[at], chosen, room);
    }
    if (chosen.count == 0 || accumulator->has_all_rows) {
        return true;
    }
    const Vector **flat = ARENA_ARRAY(call->scratch, const Vector *, call->count);
    for (size_t at = 0; at < call->count && !accumulator->aggregate->ignores_values; at++) {
        flat[at] = flat_rows(call->scratch, args[at], chosen, groups);
    }
    groups = groups_of_chosen(call->scratch, groups, chosen, room);
    return cover_groups(accumulator, groups.count, err) &&
           accumulator->aggregate->update(call, accumulator->states.data, flat, groups, err);
}

bool accumulator_update(Accumulator *accumulator, const Vector *const *args, const Vector *filter, Groups groups,
                        Error *err) {
    uint32_t room[BATCH_ROWS];
    return update_chosen(accumulator, args, passing_rows(filter, groups.rows, room), room, groups, err);
}

bool accumulator_update_runs(Accumulator *accumulator, const Vector *const *args, Groups groups, const GroupRuns *runs,
                             Error *err) {
    const Aggregate *aggregate = accumulator->aggregate;
    Call *call = &accumulator->call;
    if (!aggregate->prefers_runs || call->count > 1 || (call->count == 1 && args[0]->validity)) {
        return accumulator_update(accumulator, args, NULL, groups, err);
    }
    Selection by_group = {.rows = runs->rows, .count = groups.rows};
    const Vector *values = aggregate->ignores_values ? NULL : vector_gather(call->scratch, args[0], by_group);
    bool ok = cover_groups(accumulator, groups.count, err);
    for (uint32_t group = 0; ok && group < groups.count; group++) {
        uint32_t rows = runs->starts[group + 1] - runs->starts[group];
        if (rows) {
            const Vector *run = values ? vector_slice(call->scratch, values, runs->starts[group], rows) : NULL;
            void *state = (char *)accumulator->states.data + group * aggregate->state_size;
            ok = aggregate->update(call, state, &run, groups_of_one(rows), err);
        }
    }
    return ok;
}

bool accumulator_settle(Accumulator *accumulator, Error *err) {
    const Aggregate *aggregate = accumulator->aggregate;
    return !aggregate->settle || accumulator->has_all_rows || aggregate->settle(&accumulator->call, err);
}

bool accumulator_end_pass(Accumulator *accumulator, bool *again, Error *err) {
    const Aggregate *aggregate = accumulator->aggregate;
    bool wants_rows = false;
    if (aggregate->end_pass && !accumulator->has_all_rows &&
        !aggregate->end_pass(&accumulator->call, &wants_rows, err)) {
        return false;
    }
    accumulator->has_all_rows = !wants_rows;
    *again |= wants_rows;
    return true;
}

/* ---- Taking and giving states ---- */

static void combine_words(Accumulator *accumulator, const Vector *saved, Groups groups) {
    const Aggregate *aggregate = accumulator->aggregate;
    size_t words = state_words(aggregate);
    uint64_t *later = arena_allocate(accumulator->call.scratch, groups.rows * aggregate->state_size);
    for (size_t word = 0; word < words; word++) {
        const uint64_t *column = saved->children[word]->values;
        for (size_t row = 0; row < groups.rows; row++) {
            later[row * words + word] = word_from_saved(column[row]);
        }
    }
    aggregate->combine(&accumulator->call, accumulator->states.data, later, groups);
}

/* Each is copied first, to align it. */
static void combine_bytes(Accumulator *accumulator, const Vector *saved, Groups groups) {
    const Aggregate *aggregate = accumulator->aggregate;
    void *later = arena_allocate(accumulator->call.scratch, aggregate->state_size);
    for (size_t row = 0; row < groups.rows; row++) {
        Str bytes = vector_str_at(saved, row);
        ASSERT(bytes.size == aggregate->state_size);
        memcpy(later, bytes.data, aggregate->state_size);
        aggregate->combine(&accumulator->call, accumulator->states.data, later,
                           (Groups){.ids = groups.ids + row, .rows = 1, .count = groups.count});
    }
}

bool accumulator_merge_where(Accumulator *accumulator, const Vector *saved, const Vector *filter, Groups groups,
                             Error *err) {
    ASSERT(accumulator->saved_type);
    const Aggregate *aggregate = accumulator->aggregate;
    Arena *scratch = accumulator->call.scratch;
    uint32_t room[BATCH_ROWS];
    Selection chosen = drop_nulls(saved, passing_rows(filter, groups.rows, room), room);
    if (chosen.count == 0) {
        return true;
    }
    if (aggregate->save) {
        return update_chosen(accumulator, vector_flatten(scratch, saved)->children, chosen, room, groups, err);
    }
    saved = flat_rows(scratch, saved, chosen, groups);
    groups = groups_of_chosen(scratch, groups, chosen, room);
    if (!cover_groups(accumulator, groups.count, err)) {
        return false;
    }
    if (aggregate->packing) {
        return aggregate->packing->merge(&accumulator->call, accumulator->states.data, saved, groups, err);
    }
    (saves_bytes(aggregate) ? combine_bytes : combine_words)(accumulator, saved, groups);
    return true;
}

bool accumulator_merge(Accumulator *accumulator, const Vector *saved, Groups groups, Error *err) {
    return accumulator_merge_where(accumulator, saved, NULL, groups, err);
}

/* By doubling. A state of zeroes has had no rows, so adding one changes nothing. */
bool accumulator_repeat(Accumulator *accumulator, Groups groups, const uint64_t *times, Error *err) {
    const Aggregate *aggregate = accumulator->aggregate;
    ASSERT(aggregate->combine || aggregate->ignores_repeats);
    uint64_t wanted_bits = 0;
    for (size_t group = 0; !aggregate->ignores_repeats && group < groups.count; group++) {
        wanted_bits |= times[group] - 1;
    }
    if (!wanted_bits || !cover_groups(accumulator, groups.count, err)) {
        return !wanted_bits;
    }
    size_t words = state_words(aggregate), size = groups.count * aggregate->state_size;
    uint64_t *powers = arena_copy(accumulator->call.scratch, accumulator->states.data, size);
    uint64_t *added = arena_allocate(accumulator->call.scratch, size);
    for (unsigned bit = 0; wanted_bits; bit++, wanted_bits >>= 1) {
        if (bit > 0) {
            aggregate->combine(&accumulator->call, powers, memcpy(added, powers, size), groups);
        }
        for (size_t group = 0; group < groups.count; group++) {
            uint64_t mask = 0 - ((times[group] - 1) >> bit & 1);
            for (size_t word = group * words; word < (group + 1) * words; word++) {
                added[word] = powers[word] & mask;
            }
        }
        aggregate->combine(&accumulator->call, accumulator->states.data, added, groups);
    }
    return true;
}

const Vector *accumulator_save(Accumulator *accumulator, uint32_t first, uint32_t count, Error *err) {
    ASSERT(accumulator->saved_type);
    const Aggregate *aggregate = accumulator->aggregate;
    Arena *scratch = accumulator->call.scratch;
    if (!cover_groups(accumulator, (size_t)first + count, err)) {
        return NULL;
    }
    if (aggregate->save) {
        return aggregate->save(&accumulator->call, accumulator->states.data, first, count);
    }
    if (aggregate->packing) {
        return aggregate->packing->pack(&accumulator->call, accumulator->states.data, first, count, err);
    }
    size_t words = state_words(aggregate);
    const uint64_t *states = (const uint64_t *)accumulator->states.data + first * words;
    Vector *saved = vector_new(scratch, accumulator->saved_type, count);
    for (size_t row = 0; saves_bytes(aggregate) && row < count; row++) {
        Str bytes = {.data = (const char *)(states + row * words), .size = aggregate->state_size};
        ((StringView *)saved->values)[row] = view_make(bytes);
    }
    for (size_t word = 0; word < saved->type->fields.count; word++) {
        Vector *column = vector_new_uninitialised(scratch, type_of(TYPE_BIGINT), count);
        uint64_t *values = column->values;
        for (size_t row = 0; row < count; row++) {
            values[row] = word_as_saved(states[row * words + word]);
        }
        saved->children[word] = column;
    }
    return saved;
}

const Vector *accumulator_finish(Accumulator *accumulator, const Call *as, uint32_t first, uint32_t count, Error *err) {
    if (!cover_groups(accumulator, (size_t)first + count, err)) {
        return NULL;
    }
    Call call = accumulator->call;
    call.function = as->function;
    call.result = as->result;
    call.semantics = as->semantics;
    Vector *out = vector_new(call.scratch, call.result, count);
    bool ok = accumulator->aggregate->finish(&call, accumulator->states.data, first, out, err);
    accumulator->call.state = call.state;
    return ok ? out : NULL;
}
