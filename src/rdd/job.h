/* job.h: the stages that one action must run.
 *
 * A job is a private copy of the part of a graph that has yet to run. It ends wherever an output is complete or kept,
 * and each lineage that it reaches is replaced by that lineage's graph, or by a stage that holds its rows. So the
 * scheduler, executors and profiles see only plain RDDs and stages, and any number of jobs can read one lineage. */
#pragma once

#include "rdd/lineage.h"

typedef struct JobStage JobStage;
typedef LIST_OF(JobStage *) JobStages;

/* Every stage in a job's graph is one of these. */
struct JobStage {
    Stage stage;
    JobStages inputs;          /* each once; none if the stage was complete */
    size_t unfinished_readers; /* the stages that have it as an input */

    /* For ordering. */
    const JobStage *last_reader; /* that was counted */
    bool is_ordered;
};

typedef struct Job {
    Arena *arena;
    JobStage *result;
    /* Those that must run, each after its inputs. Errors and stage numbers follow this order, however they overlap. */
    JobStages order;
} Job;

/* The job that completes `stage`. The copy of each stage that is no lineage's shares the original's output. */
MUST_USE Job *job_of_stage(Arena *arena, const Cancel *cancel, Stage *stage, Error *err);
/* The job whose result holds the wanted partitions of a lineage: with NULL items, all. */
MUST_USE Job *job_of_lineage(Arena *arena, const Cancel *cancel, Lineage *lineage, PartitionNumbers wanted, Error *err);
