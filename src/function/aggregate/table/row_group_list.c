/* row_group_list.c: the counting sort. */
#include "function/aggregate/table/row_group_list.h"

void row_group_list_init(RowGroupList *list, Arena *arena) {
    *list = (RowGroupList){0};
    growable_init(&list->ids, arena);
}

bool row_group_list_add(RowGroupList *list, Groups groups, Error *err) {
    size_t earlier = list->row_count;
    if (__builtin_add_overflow(list->row_count, groups.rows, &list->row_count)) {
        return error_limit(err, "The number of values in one column", UINT32_MAX);
    }
    list->group_count = MAX(list->group_count, groups.count);
    return list->group_count <= 1 || (growable_zero_to(&list->ids, earlier * sizeof(uint32_t), err) &&
                                      growable_append(&list->ids, groups.ids, groups.rows * sizeof(uint32_t), err));
}

const uint32_t *row_group_list_sort(RowGroupList *list, Arena *arena, Error *err) {
    size_t bounds = (size_t)list->group_count + 1;
    uint32_t *starts = arena_try(arena, bounds, sizeof(uint32_t), err);
    if (!starts) {
        return NULL;
    }
    memset(starts, 0, bounds * sizeof(uint32_t));
    starts[list->group_count] = list->row_count;
    if (list->group_count <= 1) {
        return starts;
    }
    uint32_t *ids = list->ids.data;
    size_t rows = list->row_count;
    for (size_t row = 0; row < rows; row++) {
        starts[ids[row]]++;
    }
    for (size_t group = 1; group < bounds - 1; group++) {
        starts[group] += starts[group - 1];
    }
    /* Each group's entry is now its end. Placing rows from the last moves it back to the start. */
    for (size_t row = rows; row-- > 0;) {
        ids[row] = --starts[ids[row]];
    }
    return starts;
}

const uint32_t *row_group_list_order(RowGroupList *list, Arena *arena, uint32_t **rows, Error *err) {
    const uint32_t *starts = row_group_list_sort(list, arena, err);
    uint32_t *order = *rows = starts ? arena_try(arena, list->row_count, sizeof(uint32_t), err) : NULL;
    if (!order) {
        return NULL;
    }
    const uint32_t *places = list->group_count > 1 ? list->ids.data : NULL;
    for (uint32_t row = 0, count = list->row_count; row < count; row++) {
        order[places ? places[row] : row] = row;
    }
    growable_release(&list->ids);
    return starts;
}
