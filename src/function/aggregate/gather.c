/* gather.c: keeps every row of every group, and a counting sort that brings each group's together. */
#include "function/aggregate/gather.h"

#include "base/memory/growable.h"
#include "vector/builder.h"

typedef struct Gatherer {
    VectorBuilder *columns[GATHER_MOST_ARGUMENTS];
    Growable groups; /* of each row */
    uint32_t group_count;
    uint32_t *sorted; /* NULL until the rows are */
    uint32_t *starts;
} Gatherer;

static Gatherer *gatherer_of(Call *call) {
    ASSERT(call->count <= GATHER_MOST_ARGUMENTS);
    if (!call->state) {
        Gatherer *gatherer = call->state = ARENA_NEW(call->arena, Gatherer);
        growable_init(&gatherer->groups, call->arena);
        for (size_t at = 0; at < call->count; at++) {
            gatherer->columns[at] = at == 0 || !call->constants[at] ? builder_new(call->arena, call->types[at]) : NULL;
        }
    }
    return call->state;
}

bool gather_update(Call *call, UNUSED void *states, const Vector *const *args, Groups groups, Error *err) {
    Gatherer *gatherer = gatherer_of(call);
    ASSERT(!gatherer->sorted); /* no update follows a finish */
    gatherer->group_count = groups.count;
    for (size_t at = 0; at < call->count; at++) {
        if (gatherer->columns[at] && !builder_append_range(gatherer->columns[at], args[at], 0, groups.rows, err)) {
            return false;
        }
    }
    return growable_append(&gatherer->groups, groups.ids, groups.rows * sizeof(uint32_t), err);
}

static bool sort_by_group(Gatherer *gatherer, Arena *arena, Error *err) {
    const uint32_t *groups = gatherer->groups.data;
    size_t rows = gatherer->groups.size / sizeof(uint32_t);
    size_t bounds = (size_t)gatherer->group_count + 1;
    uint32_t *starts = arena_try(arena, bounds + rows, sizeof(uint32_t), err);
    if (!starts) {
        return false;
    }
    memset(starts, 0, bounds * sizeof(uint32_t));
    for (size_t row = 0; row < rows; row++) {
        starts[groups[row]]++;
    }
    for (size_t group = 1; group < bounds; group++) {
        starts[group] += starts[group - 1];
    }
    /* Each group's entry is now its end. Placing rows from the last moves it back to the start. */
    gatherer->starts = starts;
    gatherer->sorted = starts + bounds;
    for (size_t row = rows; row-- > 0;) {
        gatherer->sorted[--starts[groups[row]]] = (uint32_t)row;
    }
    growable_release(&gatherer->groups);
    return true;
}

bool gather_rows(Call *call, uint32_t first, uint32_t count, GatheredRows *gathered, Error *err) {
    Gatherer *gatherer = gatherer_of(call);
    if (!gatherer->sorted && !sort_by_group(gatherer, call->arena, err)) {
        return false;
    }
    uint32_t begin = gatherer->starts[MIN(first, gatherer->group_count)];
    uint32_t *starts = arena_allocate(call->scratch, ((size_t)count + 1) * sizeof(uint32_t));
    for (uint32_t at = 0; at <= count; at++) {
        starts[at] = gatherer->starts[MIN(first + at, gatherer->group_count)] - begin;
    }
    *gathered = (GatheredRows){.rows = gatherer->sorted + begin, .starts = starts};
    for (size_t at = 0; at < call->count; at++) {
        gathered->args[at] = gatherer->columns[at] ? builder_vector(gatherer->columns[at]) : NULL;
    }
    return true;
}
