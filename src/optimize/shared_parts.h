/* shared_parts.h: what becomes of the subplans that a statement reads several times. Private to src/optimize.
 *
 * Usually each use gets a copy, which is optimized for that use alone. But a chain of steps that each read the last one
 * twice stands for a tree that is too large to write out. Such a plan is cut into parts instead. Each part is optimized
 * once and computed once, and its readers are PLAN_SHARED leaves, which have no child until the end:
 *
 *   1. shared_parts_cut makes the parts. A rewrite that reads its input twice may add more.
 *   2. From the statement's own plan down, each part is narrowed to the columns and rows that its readers want, and its
 *      filters and columns are pushed down in turn.
 *   3. From the bottom up, each is given its estimates and its join order, and is attached to its readers. */
#pragma once

#include "optimize/rewrites.h"

struct SharedPart {
    uint64_t id; /* of its readers */
    const Plan *plan;
    size_t first_step; /* the early steps before this one have been applied to it already */
    ExprList columns;  /* what it gave before it was narrowed, which its readers' `columns` stand for by position */
    PlanList readers;  /* those that have been noted. With none, the part is never computed */
    bool *is_read;     /* for each of `columns`, once it is narrowed */
};

/* A plan of up to this many operators is always written out. */
enum { MAX_CHEAP_SIZE = 2000 };

/* The plan with no PLAN_REFERENCE left. */
const Plan *shared_parts_cut(Optimizer *optimizer, const Plan *plan);
/* As build_shared, for an early step that has finished with `plan`. A large plan becomes a part, so that the step can
 * copy its readers, however often it does so to its own results. */
const Plan *shared_parts_share(Optimizer *optimizer, const Plan *plan);

/* Adds the leaves of `plan` to the readers of their parts. */
void shared_parts_note_readers(Optimizer *optimizer, const Plan *plan);
/* The part's plan, without the columns and rows that none of its readers wants. */
const Plan *shared_part_narrow(Optimizer *optimizer, SharedPart *part);
/* The plan with each part as the child of its readers. */
const Plan *shared_parts_attach(Optimizer *optimizer, const Plan *plan);

/* The part that a node reads, or NULL if it is no such reader. */
SharedPart *shared_part_of(const Optimizer *optimizer, const Plan *plan);
