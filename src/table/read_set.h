/* read_set.h: what one attempt at a statement has seen, and whether that is still so.
 *
 * Each listing of a statement that can write is noted. A commit then goes through only if those that cover its target
 * would find the same files again, whoever has written since, Firesteel or another program. Otherwise it fails with
 * CONCURRENT_WRITE, and the statement can be run again. Other tables stay as they were when read.
 *
 * Paths are real. Every call takes a NULL set for an empty one, and notes nothing in it. */
#pragma once

#include "table/provider.h"

/* It lives in `arena`. Until that is freed, each of `catalogs`, which may be NULL, also notes the partitions that are
 * relied on. */
ReadSet *read_set_new(Arena *arena, const CatalogRegistry *catalogs);

void read_set_note_listing(ReadSet *reads, const ListRequest *request, const Listing *listing);
/* Rows were taken from a cache, which holds those of this version. The session's transaction notes that too. */
void read_set_note_version(ReadSet *reads, TableVersion version);
/* The statement will replace rows at `target`. */
void read_set_note_replaced(ReadSet *reads, Str target);
/* Whether it will do so at, above or under `root`. */
bool read_set_is_replaced(const ReadSet *reads, Str root);
/* Fails with CONCURRENT_WRITE if two looks at one table saw different versions. The roots `exempt` are left out. */
MUST_USE bool read_set_check_one_moment(const ReadSet *reads, StrList exempt, Error *err);

/* ---- For a provider's commit. ---- */

typedef struct CommitTarget {
    Str location;
    Str root;
    uint64_t version; /* of `root`, before the commit */
} CommitTarget;

/* Whether anything that was read is at the target. */
bool read_set_covers(const ReadSet *reads, CommitTarget target);
/* Lists those things again. The target's lock must be held. */
MUST_USE bool read_set_check_target(const TableContext *context, CommitTarget target, Error *err);
/* Fails if some input apart from the target had vanished when it was listed. */
MUST_USE bool read_set_check_inputs(const ReadSet *reads, CommitTarget target, Error *err);
