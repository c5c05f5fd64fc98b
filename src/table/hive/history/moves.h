/* moves.h: following a path through a sequence of renames. Private to table/hive. */
#pragma once

#include "table/hive/paths.h"

typedef struct Move {
    Str from; /* absent for a file or folder that is new */
    Str to;
    /* Of a file that leaves the table's sight: its FileStatus.changed, which the move overwrites. Else 0. */
    int64_t changed;
} Move;

typedef LIST_OF(Move) Moves;

/* Says that something happens to `path` at the move numbered `step`. */
typedef struct PathEvent {
    Str path;
    size_t step;
    size_t item; /* the caller's own */
} PathEvent;

typedef LIST_OF(PathEvent) PathEvents;

void path_events_sort(PathEvents events);
/* Of sorted events, those of `path` whose steps are from `first` up to but not including `end`. */
PathEvents path_events_between(PathEvents events, Str path, size_t first, size_t end);

typedef struct MoveIndex {
    Moves moves;
    PathEvents ends; /* both ends of every move */
} MoveIndex;

/* It borrows `moves`. */
MoveIndex move_index_new(Arena *arena, Moves moves);
/* The first move from `step` on that takes `path` or a folder above it away, or puts one there; else their count. */
size_t move_index_next(const MoveIndex *index, Str path, size_t step);
/* Where that move leaves what was at `path`. Absent if nothing can have been there, since the move put it there. */
Str move_apply(Arena *arena, Move move, Str path);
/* The same for all the moves. */
Str move_index_follow(Arena *arena, const MoveIndex *index, Str path);
