/* union_index.c: the index of a disjunction: one for each branch, with a pair that several find given once. */
#include "exec/join/search/index.h"

typedef struct Branch {
    const Search *search;
    const IndexKind *kind;
    void *state; /* its index in the union's index, and its cursor in the union's cursor */
} Branch;

typedef struct UnionIndex {
    LIST_OF(Branch) branches;
    uint32_t row_count;
} UnionIndex;

typedef struct UnionCursor {
    UnionIndex all;
    IndexProbe *probes;
    uint32_t *found;    /* by one branch */
    uint8_t *is_listed; /* for each right row; all clear between calls */
} UnionCursor;

const IndexKind *index_kind_of(const Search *search) {
    static const IndexKind *const kinds[] = {
#define METHOD(constant, name, label) [constant] = &name##_index,
#include "plan/search/methods.def"
#undef METHOD
        [SEARCH_UNION] = &union_index};
    return kinds[search->method];
}

/* The first `count` columns of `rest`, which moves past them. */
static Batch take_operands(Batch *rest, size_t count) {
    Batch taken = {.rows = rest->rows, .column_count = count, .columns = rest->columns};
    rest->columns += count;
    rest->column_count -= count;
    return taken;
}

static const void *union_build(const IndexRequest *request, Error *err) {
    const SearchList *searches = request->search->details;
    UnionIndex *index = ARENA_NEW(request->arena, UnionIndex);
    Batch operands = request->operands;
    index->row_count = operands.rows;
    for (size_t at = 0; at < searches->count; at++) {
        IndexRequest own = *request;
        own.search = searches->items[at];
        own.operands = take_operands(&operands, own.search->operands[1].count);
        Branch branch = {.search = own.search, .kind = index_kind_of(own.search)};
        branch.state = (void *)branch.kind->build(&own, err);
        if (!branch.state) {
            return NULL;
        }
        list_push(request->arena, &index->branches, branch);
    }
    return index;
}

static double union_cost(const void *self) {
    const UnionIndex *index = self;
    double cost = 0;
    for (size_t at = 0; at < index->branches.count; at++) {
        cost += index->branches.items[at].kind->cost(index->branches.items[at].state);
    }
    return cost;
}

static void *union_open(const void *self, Arena *arena, Error *err) {
    const UnionIndex *index = self;
    UnionCursor *cursor = ARENA_NEW(arena, UnionCursor);
    cursor->probes = ARENA_ARRAY(arena, IndexProbe, index->branches.count);
    cursor->found = arena_try(arena, (size_t)index->row_count + INDEX_SPARE_ROOM, sizeof(uint32_t), err);
    cursor->is_listed = cursor->found ? arena_try(arena, index->row_count, 1, err) : NULL;
    if (!cursor->is_listed) {
        return NULL;
    }
    memset(cursor->is_listed, 0, index->row_count);
    for (size_t at = 0; at < index->branches.count; at++) {
        Branch branch = index->branches.items[at];
        branch.state = branch.kind->open(branch.state, arena, err);
        if (!branch.state) {
            return NULL;
        }
        list_push(arena, &cursor->all.branches, branch);
    }
    return cursor;
}

static bool union_start(void *self, const IndexProbe *probe, Error *err) {
    UnionCursor *cursor = self;
    Batch operands = probe->operands;
    for (size_t at = 0; at < cursor->all.branches.count; at++) {
        const Branch *branch = &cursor->all.branches.items[at];
        cursor->probes[at] = *probe;
        cursor->probes[at].operands = take_operands(&operands, branch->search->operands[0].count);
        if (!branch->kind->start(branch->state, &cursor->probes[at], err)) {
            return false;
        }
    }
    return true;
}

static uint32_t union_find(void *self, uint32_t row, uint32_t *found) {
    UnionCursor *cursor = self;
    uint32_t count = 0, limit = cursor->probes[0].limit;
    for (size_t at = 0; at < cursor->all.branches.count && count < limit; at++) {
        const Branch *branch = &cursor->all.branches.items[at];
        uint32_t own_count = branch->kind->find(branch->state, row, cursor->found);
        for (uint32_t own = 0; own < own_count; own++) {
            uint32_t right = cursor->found[own];
            found[count] = right;
            count += !cursor->is_listed[right];
            cursor->is_listed[right] = 1;
        }
    }
    for (uint32_t at = 0; at < count; at++) {
        cursor->is_listed[found[at]] = 0;
    }
    return MIN(count, limit);
}

const IndexKind union_index = {
    .build = union_build, .cost = union_cost, .open = union_open, .start = union_start, .find = union_find};
