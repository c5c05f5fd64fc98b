/* profile.c: meters, and the copy of a stage that holds them. */
#include "rdd/profile/profile.h"

#include "rdd/block/block_store.h"
#include "rdd/block/stage_output.h"
#include "rdd/task.h"

#include <time.h>

enum { MAX_STAGES = 500, MAX_OPERATORS = 500, MAX_SPANS = 256 };

struct Profile {
    Arena *arena;
    Progress progress;
    StageProfiles stages;
    LIST_OF(const StageOutput *) outputs; /* beside `stages`, to know one again */
};

int64_t profile_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* ---- Meters. ---- */

typedef struct MeterParameters {
    OperatorProfile *measured;
    OperatorProfile *reader;
    StageProfile *stage; /* only at the root of a stage */
} MeterParameters;

typedef struct Cost {
    int64_t nanoseconds;
    int64_t spilled_bytes;
    int64_t pairs_examined;
} Cost;

typedef struct Meter {
    Consumer consumer;
    Consumer *out;
    const Task *task;
    uint64_t rows;
    Cost downstream;
} Meter;

static Cost cost_so_far(const Task *task) {
    return (Cost){.nanoseconds = profile_clock(),
                  .spilled_bytes = (int64_t)block_store_spilled_by_thread(),
                  .pairs_examined = (int64_t)task->pairs_examined};
}

static Cost cost_add(Cost first, Cost second, int sign) {
    return (Cost){.nanoseconds = first.nanoseconds + sign * second.nanoseconds,
                  .spilled_bytes = first.spilled_bytes + sign * second.spilled_bytes,
                  .pairs_examined = first.pairs_examined + sign * second.pairs_examined};
}

static void charge(OperatorProfile *figures, Cost cost, int sign) {
    atomic_fetch_add(&figures->nanoseconds, sign * cost.nanoseconds);
    atomic_fetch_add(&figures->spilled_bytes, sign * cost.spilled_bytes);
    atomic_fetch_add(&figures->pairs_examined, sign * cost.pairs_examined);
}

static bool meter_consume(Consumer *self, const Batch *batch, Error *err) {
    Meter *meter = (Meter *)self;
    Cost start = cost_so_far(meter->task);
    bool ok = meter->out->consume(meter->out, batch, err);
    meter->downstream = cost_add(meter->downstream, cost_add(cost_so_far(meter->task), start, -1), 1);
    meter->rows += batch->rows;
    return ok;
}

static void count_partition(OperatorProfile *figures, uint64_t rows) {
    atomic_fetch_add(&figures->rows, rows);
    atomic_fetch_add(&figures->partitions_run, 1);
    uint_fast64_t most = atomic_load(&figures->most_rows);
    while (most < rows && !atomic_compare_exchange_weak(&figures->most_rows, &most, rows)) {
    }
}

void profile_end_partitions(StageProfile *stage, TaskSpan span, uint64_t count) {
    uint64_t done = atomic_fetch_add(&stage->partitions_done, count);
    if (done < MIN(stage->width, MAX_SPANS)) {
        stage->spans[done] = span;
    }
    if (stage->progress.report) {
        stage->progress.report(stage->progress.context, stage->number, done + count, stage->width);
    }
}

/* An operator is charged for all that happens below its meter, and then excused what happens below its inputs'. */
static bool meter_compute(Operator *self, uint32_t partition, Consumer *out, Error *err) {
    const MeterParameters *parameters = self->rdd->parameters;
    Meter meter = {
        .consumer = {.consume = meter_consume, .only_borrows = out->only_borrows}, .out = out, .task = self->task};
    Cost start = cost_so_far(self->task);
    bool ok = operator_compute_parent(self, 0, partition, &meter.consumer, err);
    Cost whole = cost_add(cost_so_far(self->task), start, -1);
    Cost below = cost_add(whole, meter.downstream, -1);
    charge(parameters->measured, below, 1);
    charge(parameters->reader, below, -1);
    count_partition(parameters->measured, meter.rows);
    if (parameters->stage) {
        charge(parameters->reader, whole, 1);
        count_partition(parameters->reader, meter.rows);
        profile_end_partitions(parameters->stage,
                               (TaskSpan){.start = start.nanoseconds,
                                          .end = start.nanoseconds + whole.nanoseconds,
                                          .partition = partition},
                               1);
    }
    return ok;
}

static const RddKind meter_rdd = {.name = "meter", .compute = meter_compute};

/* ---- Describing a stage, and copying it with meters. ---- */

static Str label_of(Arena *arena, const Rdd *rdd) {
    return arena_str(arena, rdd->label.data ? rdd->label : str_from(rdd->kind->name));
}

static OperatorProfile *add_operator(Arena *arena, StageProfile *stage, Str label, uint32_t partition_count) {
    OperatorProfile *figures = ARENA_NEW(arena, OperatorProfile);
    figures->label = label;
    figures->partition_count = partition_count;
    list_push(arena, &stage->operators, figures);
    return figures;
}

static ProfiledInput earlier_input(const Profile *profile, const Dependency *dependency) {
    size_t found = dependency->stage && !dependency->stage->output->borrowed ? profile->outputs.count : 0;
    while (found > 0 && profile->outputs.items[found - 1] != dependency->stage->output) {
        found--;
    }
    return (ProfiledInput){
        .shape = {.kind = dependency->kind, .rule = dependency->rule, .operand = dependency->operand},
        .materialized = dependency->stage && dependency->kind == DEPENDENCY_NARROW,
        .partition_count = dependency->parent->partition_count,
        .stage = found - 1,
        .label = found ? (Str){0} : label_of(profile->arena, dependency->parent)};
}

static const Rdd *add_meters(Profile *profile, Arena *scratch, StageProfile *stage, const Dependency *edge,
                             OperatorProfile *reader) {
    Arena *arena = profile->arena;
    const Rdd *rdd = edge->parent;
    ProfiledInput input = earlier_input(profile, edge);
    if (edge->stage || stage->operators.count >= MAX_OPERATORS) {
        list_push(arena, &reader->inputs, input);
        return rdd;
    }
    input.stage = profile->stages.count;
    input.position = stage->operators.count;
    list_push(arena, &reader->inputs, input);
    MeterParameters *parameters = ARENA_NEW(scratch, MeterParameters);
    *parameters = (MeterParameters){.measured = add_operator(arena, stage, input.label, rdd->partition_count),
                                    .reader = reader,
                                    .stage = input.position == 1 ? stage : NULL};
    Rdd copy = *rdd;
    copy.dependencies = (DependencyList){0};
    for (size_t at = 0; at < rdd->dependencies.count; at++) {
        Dependency dependency = rdd->dependencies.items[at];
        dependency.parent = add_meters(profile, scratch, stage, &dependency, parameters->measured);
        list_push(scratch, &copy.dependencies, dependency);
    }
    return rdd_make(scratch,
                    (Rdd){.kind = &meter_rdd,
                          .parameters = parameters,
                          .label = rdd->label,
                          .schema = rdd->schema,
                          .partition_count = rdd->partition_count,
                          .dependencies = dependency_list(scratch, dependency_one_to_one(rdd_make(scratch, copy)))});
}

StageProfile *profile_add_stage(Profile *profile, Arena *scratch, const Stage *stage, const Rdd **metered) {
    *metered = stage->rdd;
    if (profile->stages.count == MAX_STAGES) {
        return NULL;
    }
    Arena *arena = profile->arena;
    StageProfile *figures = ARENA_NEW(arena, StageProfile);
    *figures = (StageProfile){.number = profile->stages.count + 1,
                              .spans = ARENA_ARRAY(arena, TaskSpan, MIN(stage_width(stage), MAX_SPANS)),
                              .progress = profile->progress,
                              .width = stage_width(stage)};
    OperatorProfile *sink = add_operator(arena, figures, str_from(stage->sink->name), stage->rdd->partition_count);
    Dependency root = dependency_one_to_one(stage->rdd);
    *metered = add_meters(profile, scratch, figures, &root, sink);
    list_push(arena, &profile->stages, figures);
    list_push(arena, &profile->outputs, stage->output);
    return figures;
}

void profile_drop_after(Profile *profile, const StageProfile *last) {
    profile->stages.count = profile->outputs.count = last->number;
}

void profile_start_stage(StageProfile *stage) {
    for (size_t at = 0; at < stage->operators.count; at++) {
        OperatorProfile *figures = stage->operators.items[at];
        *figures = (OperatorProfile){
            .label = figures->label, .partition_count = figures->partition_count, .inputs = figures->inputs};
    }
    stage->partitions_done = 0;
    stage->start = profile_clock();
}

void profile_end_stage(StageProfile *stage, bool failed) {
    stage->end = profile_clock();
    stage->failed = failed;
    stage->span_count = MIN(atomic_load(&stage->partitions_done), MIN(stage->width, MAX_SPANS));
}

Profile *profile_new(Arena *arena, Progress progress) {
    Profile *profile = ARENA_NEW(arena, Profile);
    *profile = (Profile){.arena = arena, .progress = progress};
    return profile;
}

StageProfiles profile_stages(const Profile *profile) { return profile->stages; }

double operator_skew(const OperatorProfile *figures) {
    return figures->rows ? (double)figures->most_rows * (double)figures->partitions_run / (double)figures->rows : 1;
}
