/* gather.c: keeps every row of every group, and brings each group's together. */
#include "function/aggregate/gather.h"

#include "function/aggregate/table/row_group_list.h"
#include "vector/builder.h"

typedef struct Gatherer {
    VectorBuilder *columns[GATHER_MOST_ARGUMENTS];
    RowGroupList groups;
    uint32_t *sorted; /* NULL until the rows are */
    const uint32_t *starts;
} Gatherer;

static Gatherer *gatherer_of(Call *call) {
    ASSERT(call->count <= GATHER_MOST_ARGUMENTS);
    if (!call->state) {
        Gatherer *gatherer = call->state = ARENA_NEW(call->arena, Gatherer);
        row_group_list_init(&gatherer->groups, call->arena);
        for (size_t at = 0; at < call->count; at++) {
            gatherer->columns[at] = at == 0 || !call->constants[at] ? builder_new(call->arena, call->types[at]) : NULL;
        }
    }
    return call->state;
}

bool gather_update(Call *call, UNUSED void *states, const Vector *const *args, Groups groups, Error *err) {
    Gatherer *gatherer = gatherer_of(call);
    ASSERT(!gatherer->sorted); /* no update follows a finish */
    for (size_t at = 0; at < call->count; at++) {
        if (gatherer->columns[at] && !builder_append_range(gatherer->columns[at], args[at], 0, groups.rows, err)) {
            return false;
        }
    }
    return row_group_list_add(&gatherer->groups, groups, err);
}

size_t gather_size(const Call *call) {
    const Gatherer *gatherer = call->state;
    size_t size = (size_t)gatherer->groups.row_count * sizeof(uint32_t);
    for (size_t at = 0; at < call->count; at++) {
        size += gatherer->columns[at] ? builder_size(gatherer->columns[at]) : 0;
    }
    return 2 * size;
}

const Vector *gather_as_given(Call *call) { return builder_vector(gatherer_of(call)->columns[0]); }

bool gather_rows(Call *call, uint32_t first, uint32_t count, GatheredRows *gathered, Error *err) {
    Gatherer *gatherer = gatherer_of(call);
    if (!gatherer->starts) {
        gatherer->starts = row_group_list_order(&gatherer->groups, call->arena, &gatherer->sorted, err);
    }
    if (!gatherer->starts) {
        return false;
    }
    uint32_t begin = gatherer->starts[MIN(first, gatherer->groups.group_count)];
    uint32_t *starts = arena_allocate(call->scratch, ((size_t)count + 1) * sizeof(uint32_t));
    for (uint32_t at = 0; at <= count; at++) {
        starts[at] = gatherer->starts[MIN(first + at, gatherer->groups.group_count)] - begin;
    }
    *gathered = (GatheredRows){.rows = gatherer->sorted + begin, .starts = starts};
    for (size_t at = 0; at < call->count; at++) {
        gathered->args[at] = gatherer->columns[at] ? builder_vector(gatherer->columns[at]) : NULL;
    }
    return true;
}
