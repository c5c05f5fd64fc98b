/* moves.c: sorted events, so that following a path costs a search for each folder above it. */
#include "table/hive/history/moves.h"

#include <stdlib.h>

static int compare_events(const void *a, const void *b) {
    const PathEvent *first = a, *second = b;
    int order = str_compare(first->path, second->path);
    return order ? order : (first->step > second->step) - (first->step < second->step);
}

void path_events_sort(PathEvents events) {
    if (events.count > 1) {
        qsort(events.items, events.count, sizeof(PathEvent), compare_events);
    }
}

static size_t first_from(PathEvents events, Str path, size_t step) {
    PathEvent wanted = {.path = path, .step = step};
    size_t low = 0, high = events.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_events(&events.items[middle], &wanted) < 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

PathEvents path_events_between(PathEvents events, Str path, size_t first, size_t end) {
    size_t low = first_from(events, path, first);
    if (low == events.count || !str_equal(events.items[low].path, path)) {
        return (PathEvents){0};
    }
    return (PathEvents){.items = events.items + low, .count = first_from(events, path, end) - low};
}

MoveIndex move_index_new(Arena *arena, Moves moves) {
    MoveIndex index = {.moves = moves};
    for (size_t step = 0; step < moves.count; step++) {
        list_push(arena, &index.ends, (PathEvent){.path = moves.items[step].to, .step = step});
        if (moves.items[step].from.data) {
            list_push(arena, &index.ends, (PathEvent){.path = moves.items[step].from, .step = step});
        }
    }
    path_events_sort(index.ends);
    return index;
}

size_t move_index_next(const MoveIndex *index, Str path, size_t step) {
    size_t next = index->moves.count;
    for (; path.size; path = path_above(path)) {
        PathEvents found = path_events_between(index->ends, path, step, next);
        next = found.count ? found.items[0].step : next;
    }
    return next;
}

Str move_apply(Arena *arena, Move move, Str path) {
    if (!move.from.data || !path_is_within(path, move.from)) {
        return (Str){0};
    }
    return arena_format(arena, "%.*s%.*s", STR_ARG(move.to), STR_ARG(str_slice(path, move.from.size, path.size)));
}

Str move_index_follow(Arena *arena, const MoveIndex *index, Str path) {
    size_t step = move_index_next(index, path, 0);
    while (step < index->moves.count) {
        path = move_apply(arena, index->moves.items[step], path);
        step = move_index_next(index, path, step + 1);
    }
    return path;
}
