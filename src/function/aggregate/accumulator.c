/* accumulator.c: feeds an aggregate only the rows that count, and turns its states into vectors and back. */
#include "function/aggregate/accumulator.h"

#include "base/memory/growable.h"

struct Accumulator {
    const Aggregate *aggregate;
    Call call;
    const Type *saved_type;
    Growable states;
};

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

void accumulator_clear(Accumulator *accumulator) {
    accumulator->states.size = 0;
    accumulator->call.state = NULL;
    arena_reset(accumulator->call.arena);
}

static bool cover_groups(Accumulator *accumulator, size_t count, Error *err) {
    return growable_zero_to(&accumulator->states, count * accumulator->aggregate->state_size, err);
}

void *accumulator_states(Accumulator *accumulator, uint32_t count, Error *err) {
    return cover_groups(accumulator, count, err) ? accumulator->states.data : NULL;
}

/* Narrows `selection` to the rows at which `vector` is not NULL. `room` may be the selection's own rows. */
static Selection drop_nulls(const Vector *vector, Selection selection, uint32_t *room) {
    if (!vector->validity) {
        return selection;
    }
    uint32_t kept = 0;
    for (uint32_t at = 0; at < selection.count; at++) {
        uint32_t row = selection_at(selection, at);
        room[kept] = row;
        kept += vector_is_valid(vector, row);
    }
    return kept == selection.count ? selection : (Selection){.rows = room, .count = kept};
}

/* `rows` is the selection's own array if it has one, and becomes the groups of the chosen rows. */
static bool update_chosen(Accumulator *accumulator, const Vector *const *args, Selection chosen, uint32_t *rows,
                          Groups groups, Error *err) {
    ASSERT(groups.rows <= BATCH_ROWS);
    Call *call = &accumulator->call;
    for (size_t at = 0; at < call->count && !(call->function->flags & FUNCTION_SEES_NULLS); at++) {
        chosen = drop_nulls(args[at], chosen, rows);
    }
    if (chosen.count == 0) {
        return true;
    }
    bool all = chosen.count == groups.rows;
    const Vector **flat = ARENA_ARRAY(call->scratch, const Vector *, call->count);
    for (size_t at = 0; at < call->count && !accumulator->aggregate->ignores_values; at++) {
        flat[at] = all ? vector_flatten(call->scratch, args[at]) : vector_gather(call->scratch, args[at], chosen);
    }
    if (!all) {
        for (uint32_t at = 0; at < chosen.count; at++) {
            rows[at] = groups.ids[rows[at]];
        }
        groups = (Groups){.ids = rows, .rows = chosen.count, .count = groups.count};
    }
    return cover_groups(accumulator, groups.count, err) &&
           accumulator->aggregate->update(call, accumulator->states.data, flat, groups, err);
}

bool accumulator_update(Accumulator *accumulator, const Vector *const *args, const Vector *filter, Groups groups,
                        Error *err) {
    uint32_t rows[BATCH_ROWS];
    Selection chosen = filter ? (Selection){.rows = rows, .count = vector_true_rows(filter, rows)}
                              : (Selection){.rows = NULL, .count = groups.rows};
    return update_chosen(accumulator, args, chosen, rows, groups, err);
}

bool accumulator_merge(Accumulator *accumulator, const Vector *saved, Groups groups, Error *err) {
    ASSERT(accumulator->saved_type);
    const Aggregate *aggregate = accumulator->aggregate;
    saved = vector_flatten(accumulator->call.scratch, saved);
    if (aggregate->save) {
        uint32_t rows[BATCH_ROWS];
        Selection present = drop_nulls(saved, (Selection){.rows = NULL, .count = groups.rows}, rows);
        return update_chosen(accumulator, saved->children, present, rows, groups, err);
    }
    if (!cover_groups(accumulator, groups.count, err)) {
        return false;
    }
    if (aggregate->packing) {
        return aggregate->packing->merge(&accumulator->call, accumulator->states.data, saved, groups, err);
    }
    size_t words = state_words(aggregate);
    uint64_t *later = arena_allocate(accumulator->call.scratch, groups.rows * aggregate->state_size);
    for (size_t word = 0; word < words; word++) {
        const uint64_t *column = saved->children[word]->values;
        for (size_t row = 0; row < groups.rows; row++) {
            later[row * words + word] = word_from_saved(column[row]);
        }
    }
    aggregate->combine(&accumulator->call, accumulator->states.data, later, groups);
    return true;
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
    for (size_t word = 0; word < words; word++) {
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
