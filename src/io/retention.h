/* retention.h: how long the files that a commit replaces stay on a disk, and giving them up when that is full.
 *
 * A statement's FileScope carries this, so that whatever writes to a disk can ask for room without knowing of tables.
 * The zero value keeps nothing and frees nothing. */
#pragma once

#include "base/text/str.h"

typedef struct Retention Retention;
struct Retention {
    int64_t versions;     /* the most replaced versions of one table that stay */
    int64_t microseconds; /* for which each stays after it was replaced */
    Str warehouse;        /* where tables are looked for, besides next to the one that is written */
    /* Deletes some kept files on the disk of `path`, and says whether another attempt is worth while. Any thread may
     * call it, whatever locks it holds. */
    bool (*make_room)(const Retention *retention, Str path);
};

/* For a system call on `path` that has just failed: whether that was for lack of room, and some has now been made.
 * errno is kept. */
bool retention_make_room(const char *path);
