/* departures.h: the files and folders that a commit moves aside: noticing a late change to them, and keeping them as
 * private as they were. Private to table/hive.
 *
 * Other programs take no lock, so they can add a file until the very rename. */
#pragma once

#include "io/file_system.h"

typedef struct Departure {
    Str path;
    Str retired;
    bool is_watched;
    uint64_t fingerprint; /* that it must then have once it has moved. That of an empty folder is 0 */
} Departure;

typedef LIST_OF(Departure) Departures;

/* Before the moves: watches all of them, as they are now. */
MUST_USE bool departures_watch(Arena *scratch, Departures departures, Error *err);
/* After the moves: fails with CONCURRENT_WRITE if one that is watched has changed. */
MUST_USE bool departures_check(Arena *scratch, Departures departures, Error *err);

/* Before the moves: shuts out of `generation` whoever could not reach them in the table at `root`. */
void departures_protect(Arena *scratch, Departures departures, Str generation, Str root);
