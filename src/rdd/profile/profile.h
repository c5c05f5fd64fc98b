/* profile.h: what the stages of a statement did: rows, time, spill and skew for each operator, and when tasks ran.
 *
 * The scheduler fills the profile of its Run. It runs a copy of each stage that has a meter between every two
 * operators, so a run that is not profiled pays nothing. On a cluster each task has a profile of its own, which the
 * executor adds up. */
#pragma once

#include "rdd/executor.h"

/* An input of an operator: another operator of its stage, an earlier stage, or rows from before the statement. */
typedef struct ProfiledInput {
    Dependency shape; /* only its kind, rule and operand */
    bool materialized;
    uint32_t partition_count;
    size_t stage;    /* SIZE_MAX for rows from before */
    size_t position; /* of the operator in that stage */
    Str label;       /* of rows from before */
} ProfiledInput;

typedef struct OperatorProfile {
    Str label;
    uint32_t partition_count;
    LIST_OF(ProfiledInput) inputs;
    atomic_uint_fast64_t rows;
    atomic_uint_fast64_t most_rows; /* of one partition */
    atomic_uint_fast64_t partitions_run;
    atomic_int_fast64_t nanoseconds;   /* its own, on all threads */
    atomic_int_fast64_t spilled_bytes; /* to make room for it */
    /* By a join that has a condition or no keys: the pairs that it took one by one, to test them or to give them. */
    atomic_int_fast64_t pairs_examined;
} OperatorProfile;

/* One partition, in nanoseconds of profile_clock. */
typedef struct TaskSpan {
    int64_t start;
    int64_t end;
    uint32_t partition;
} TaskSpan;

/* Of a stage on a cluster. */
typedef struct StageTraffic {
    size_t task_count;
    size_t node_count;
    uint64_t read_bytes;    /* of the blocks that its tasks were given */
    uint64_t foreign_bytes; /* of those that another node made */
} StageTraffic;

/* Told, from any thread, each time that a partition ends. */
typedef struct Progress {
    void (*report)(void *context, size_t stage, uint64_t done, uint64_t total);
    void *context;
} Progress;

struct StageProfile {
    size_t number; /* from 1 */
    int64_t start;
    int64_t end;
    bool failed;
    LIST_OF(OperatorProfile *) operators; /* the first stands for the sink; inputs come after their readers */
    TaskSpan *spans;                      /* the first that ended */
    size_t span_count;
    StageTraffic traffic;
    Progress progress;
    uint64_t width;
    atomic_uint_fast64_t partitions_done;
};

typedef LIST_OF(StageProfile *) StageProfiles;

int64_t profile_clock(void);

/* One thread runs jobs with it at a time, and that thread owns `arena`. */
Profile *profile_new(Arena *arena, Progress progress);

/* ---- For the scheduler and executors. ---- */

/* Numbers a stage that is yet to run, after its inputs. `metered` is set to the RDD, in `scratch`, that its tasks are
 * to compute. Once the profile is full it returns NULL, and gives the stage's own RDD. */
StageProfile *profile_add_stage(Profile *profile, Arena *scratch, const Stage *stage, const Rdd **metered);
/* Forgets the stages that were added after this one. */
void profile_drop_after(Profile *profile, const StageProfile *last);
/* A stage that starts again loses its earlier figures. */
void profile_start_stage(StageProfile *stage);
void profile_end_stage(StageProfile *stage, bool failed);
/* `count` of the stage's partitions have ended. `span` is the first one's; there are more only past the last span that
 * a stage keeps. */
void profile_end_partitions(StageProfile *stage, TaskSpan span, uint64_t count);

/* ---- For readers. ---- */

/* Only the first few hundred are kept. */
StageProfiles profile_stages(const Profile *profile);
/* The rows of the largest partition over those of the average one. */
double operator_skew(const OperatorProfile *figures);
/* As EXPLAIN ANALYZE shows it. */
void profile_print(const Profile *profile, Buffer *out);
