/* work_log.h: how much processor time could be divided among threads, and among how many.
 *
 * If FIRESTEEL_WORK_LOG names a file, each piece of work appends a line to it as it ends: its thread's nanoseconds, the
 * number of pieces that could have run beside one another, and a name, with tabs between them. A piece inside another
 * is not counted in the outer one. Whatever else the process takes is serial. bench/scaling.py reads the file.
 *
 * Without the variable, a piece costs a test of one pointer. Every call is safe from any thread. */
#pragma once

#include "base/common.h"

typedef struct WorkPiece {
    const char *name;
    const char *detail; /* may be NULL */
    size_t width;       /* the pieces of its job, which could all run at once */

    int64_t nanoseconds;
    struct WorkPiece *outer;
} WorkPiece;

/* Both are called on the same thread, and pieces nest. */
void work_log_begin(WorkPiece *piece);
void work_log_end(WorkPiece *piece);
