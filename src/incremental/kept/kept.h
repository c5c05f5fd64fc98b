/* kept.h: what is kept of a plan's run for the next one: the rows or states of each part (plan/division.h), and the
 * *units* that they were computed from, which are files or the values of a key.
 *
 * By file, each unit and each block belongs to a group. A group is one file, or a short run of them (exec/reduction.h),
 * where the blocks could be traced to files, and else all that were computed together.
 *
 *     files    dt=1/a  dt=2/a  dt=3/a  dt=3/b        dt=2 is overwritten:    dt=1/a  dt=2/c  dt=3/a  dt=3/b
 *     group       0       1       2       3                                     0    wanted     1       2
 *     blocks    [ ][ ]   [ ]             [ ]                                  [ ][ ]                   [ ]
 *
 * The groups of states are gathered in *spans* of about the root of their number, whose states are also kept combined.
 * So a change to one of n files merges about 2 * sqrt(n) sets of states, and not n.
 *
 * By key, all is in group 0, and each row has its key.
 *
 * A Kept never changes once it has been computed. */
#pragma once

#include "base/memory/counted.h"
#include "incremental/plan/division.h"
#include "table/changes.h"

typedef struct GroupedBlock {
    const StoredBlock *stored;
    uint32_t group;
} GroupedBlock;

typedef LIST_OF(GroupedBlock) GroupedBlocks;

/* The group of a unit that is yet to be computed. */
#define GROUP_WANTED UINT32_MAX
/* The span of a group that is yet to be combined. */
#define SPAN_NONE UINT32_MAX

typedef struct Span {
    Str id; /* unique */
    StoredRows combined;
    bool is_in_note; /* its groups' blocks are not among the part's, but in a note (kept_notes.h) */
} Span;

typedef struct KeptPart {
    PartMethod method;
    uint64_t shape;
    StrList locations;
    uint64_t other_stamps; /* the sum for the files that the part reads elsewhere */
    FileStamps units;
    uint32_t *groups;                  /* of each unit */
    LIST_OF(uint32_t) spans_of_groups; /* one for each group */
    GroupedBlocks blocks;
    LIST_OF(Span) spans;
} KeptPart;

typedef struct Kept {
    Counted counted;
    Shapes too_large; /* as in DivisionRequest */
    LIST_OF(KeptPart *) parts;
    bool is_merged;
    /* The plan's own rows, if they are kept. They may end in the columns of a key. */
    StoredRows rows;
    const Type *row_schema;
} Kept;

/* Empty, with one reference. */
MUST_USE Kept *kept_new(Budget *budget, Error *err);

/* Keeps the blocks for as long as `kept`. */
void kept_hold(Kept *kept, StoredRows rows);
/* Its rows, and then all that its merged parts have. */
StoredRows kept_all_blocks(Arena *arena, const Kept *kept);
/* Those of its groups, and all that it has. */
StoredRows kept_part_rows(Arena *arena, const KeptPart *part);
StoredRows kept_part_blocks(Arena *arena, const KeptPart *part);

/* The one part if it is the whole plan, by file; else NULL. */
const KeptPart *kept_rows_by_file(const Kept *kept);
/* The position of a unit, or SIZE_MAX. */
size_t kept_part_find(const KeptPart *part, Str name);

/* A copy without the groups of which some block is on disk or lost, so it must be recomputed before it is used. NULL
 * unless it has rows by file. */
Kept *kept_without_spilled(Arena *scratch, const Kept *old);
