/* planner.h: one call of commit_plan, as the files that take part in it see it. Private to this folder. */
#pragma once

#include "table/hive/commit/commit.h"

typedef struct CommitPlanner {
    Commit *commit;
    Arena *arena;
    CommitProtocol *protocol;
    PartitionList written; /* sorted, and in the order of commit->partitions */
    PartitionList listed;  /* sorted: at least those of the catalog's that are written or cleared */
    bool *is_placed;       /* for each written one: whether it arrives with a whole prefix */
    bool root_is_placed;
    CatalogEdit edit;
} CommitPlanner;

static inline bool planner_writes(const CommitPlanner *planner, Str partition) {
    return partitions_find(planner->written, partition);
}
static inline bool planner_keeps(const CommitPlanner *planner, Str partition) {
    return names_contain(planner->commit->kept, partition);
}

/* plan.c */

/* The real path of a partition: where the catalog has it, or else in its usual place. */
MUST_USE bool planner_target_of(const CommitPlanner *planner, Str name, Str *target, Error *err);
/* As removal_check, for the rows under a prefix. */
MUST_USE bool planner_check_removal(const CommitPlanner *planner, Str partition, Str folder, Error *err);

/* staged_tree.c */

/* What is staged under one folder. */
typedef struct StagedTree {
    Str folder;
    StrList files;         /* paths */
    StrList empty_folders; /* paths */
} StagedTree;

/* It has no partition until one is included. That of the whole target has the success mark. */
StagedTree staged_tree_at(const CommitPlanner *planner, Str prefix);
void staged_tree_include(const CommitPlanner *planner, StagedTree *tree, const StagedPartition *partition);
/* In the place of all that is at `target`, or beside it. Each moves the whole folder where it can. */
MUST_USE bool staged_tree_replace(const CommitPlanner *planner, const StagedTree *tree, Str target, Error *err);
MUST_USE bool staged_tree_add(const CommitPlanner *planner, const StagedTree *tree, Str target, Error *err);
/* One by one. `is_emptied` says that no name is taken there. */
MUST_USE bool staged_tree_move_files(const CommitPlanner *planner, const StagedTree *tree, Str target, bool is_emptied,
                                     Error *err);

/* entries.c */

/* Before the steps: checks the table's definition, sets `listed`, and forgets the statistics of what will change. */
MUST_USE bool entries_list(CommitPlanner *planner, Error *err);
/* After them: puts the written partitions into `edit`. The second adds that to `*edits` if it changes anything. */
MUST_USE bool entries_put(CommitPlanner *planner, Error *err);
void entries_add_edit(CommitPlanner *planner, CatalogEdits *edits);

/* kept.c */

bool kept_any_under(const Commit *commit, Str prefix);
/* Everything under the prefix goes but the kept partitions, and the written ones, which are then replaced one by one.
 */
MUST_USE bool kept_clear_around(CommitPlanner *planner, Str prefix, Error *err);
/* Where there are no partition columns, the folder's own files are kept. A reader could take a subfolder for a
 * partition, so those go. */
MUST_USE bool kept_clear_subfolders(const CommitPlanner *planner, Error *err);
