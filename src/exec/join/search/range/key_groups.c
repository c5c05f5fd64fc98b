/* key_groups.c: a group table numbers the keys, and a join's index over one row of each looks them up. */
#include "exec/join/search/range/key_groups.h"

#include "function/aggregate/table/group_table.h"
#include "vector/compare.h"

/* Also writes the first row of each group. */
static bool number_rows(Arena *scratch, const Batch *keys, Selection rows, uint32_t *row_groups, uint32_t *first_rows,
                        uint32_t *group_count, Error *err) {
    TypeList types = {0};
    for (size_t at = 0; at < keys->column_count; at++) {
        list_push(scratch, &types, keys->columns[at]->type);
    }
    GroupTable *table = group_table_new(scratch, types);
    Arena *slice_scratch = arena_child(scratch);
    for (uint32_t first = 0; first < rows.count; first += BATCH_ROWS) {
        Selection slice = {.rows = rows.rows + first, .count = MIN(rows.count - first, (uint32_t)BATCH_ROWS)};
        arena_reset(slice_scratch);
        Batch chosen = batch_select(slice_scratch, keys, slice);
        Groups groups;
        if (!group_table_find(table, &chosen, &groups, err)) {
            return false;
        }
        for (uint32_t at = 0; at < slice.count; at++) {
            row_groups[first + at] = groups.ids[at];
        }
        Selection new_rows = group_table_new_rows(table);
        for (uint32_t at = 0; at < new_rows.count; at++) {
            uint32_t row = selection_at(new_rows, at);
            first_rows[groups.ids[row]] = slice.rows[row];
        }
    }
    *group_count = group_table_count(table);
    return true;
}

bool key_groups_build(Arena *arena, const Batch *keys, Selection rows, ThreadPool *pool, KeyGroups *groups,
                      uint32_t *row_groups, Error *err) {
    Arena *scratch = arena_child(arena);
    uint32_t *first_rows = arena_try(scratch, rows.count, sizeof(uint32_t), err);
    uint32_t count;
    if (!first_rows || !number_rows(scratch, keys, rows, row_groups, first_rows, &count, err)) {
        return false;
    }
    const Vector **columns = ARENA_ARRAY(arena, const Vector *, keys->column_count);
    for (size_t at = 0; at < keys->column_count; at++) {
        columns[at] = vector_gather(arena, keys->columns[at], (Selection){.rows = first_rows, .count = count});
    }
    arena_free(scratch);
    groups->keys = (JoinKeys){.columns = columns,
                              .null_safe = ARENA_ARRAY(arena, bool, keys->column_count),
                              .count = keys->column_count,
                              .rows = count};
    return key_filter_build_exact(arena, columns[0], 0, pool, &groups->filter, err) &&
           join_index_build(arena, groups->keys, &groups->filter, pool, &groups->index, err);
}

/* Tries for each candidate the next key in its slot that has its tag, and keeps the candidates that were not it. */
static void try_next_keys(const KeyGroups *groups, const Batch *keys, Candidates *found, uint32_t *row_groups) {
    const JoinIndex *index = &groups->index;
    uint32_t tried[BATCH_ROWS], count = 0;
    for (uint32_t at = 0; at < found->count; at++) {
        uint32_t next = found->next[at];
        while (next < found->end[at] && index->tags[next] != found->tags[at]) {
            next++;
        }
        if (next < found->end[at]) {
            tried[count] = index->order[next];
            candidates_move(found, at, count);
            found->next[count++] = next + 1;
        }
    }
    uint8_t equal[BATCH_ROWS];
    memset(equal, 1, count);
    for (size_t key = 0; key < keys->column_count; key++) {
        vector_match(keys->columns[key], found->rows, groups->keys.columns[key], tried, count, equal);
    }
    found->count = 0;
    for (uint32_t at = 0; at < count; at++) {
        if (equal[at]) {
            row_groups[found->rows[at]] = tried[at];
        } else {
            candidates_move(found, at, found->count++);
        }
    }
}

void key_groups_find(const KeyGroups *groups, const Batch *keys, Arena *scratch, uint32_t *row_groups) {
    const JoinIndex *index = &groups->index;
    Candidates *found = arena_allocate(scratch, sizeof(Candidates));
    JoinKeys wanted = groups->keys;
    wanted.columns = keys->columns;
    wanted.rows = keys->rows;
    join_index_find(index, wanted, found);
    memset(row_groups, 0xff, keys->rows * sizeof(uint32_t));
    if (join_index_is_exact(index)) {
        for (uint32_t at = 0; at < found->count; at++) {
            row_groups[found->rows[at]] = index->order ? index->order[found->next[at]] : found->next[at];
        }
        return;
    }
    while (found->count) {
        try_next_keys(groups, keys, found, row_groups);
    }
}
