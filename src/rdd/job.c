/* Planning a job.
 *
 * The graph is copied from the result back, with the partitions that are wanted of each RDD. At a lineage the copying
 * stops, and leaves an RDD to be filled in later. Lineages are then visited from the youngest to the oldest, so that
 * all of one's readers have said what they want before its turn, and a long chain of them needs no recursion. */
#include "rdd/job.h"

#include "base/memory/node_map.h"
#include "rdd/block/stage_output.h"
#include "rdd/lineage_private.h"

/* What its readers want of an RDD. */
typedef struct Demand {
    bool wants_all;
    PartitionNumbers partitions; /* otherwise these, in any order and perhaps repeated */
    uint32_t weight;             /* of the RDDs above it in the same task */
} Demand;

typedef struct Visit {
    Lineage *lineage;
    Demand demand;
    Rdd *rows;              /* what readers have as their parent */
    JobStage *materialized; /* NULL unless its rows are materialized, for this job or for its cache */
} Visit;

typedef struct Planner {
    Arena *arena;
    NodeMap copies;           /* the JobStage of each Stage */
    LIST_OF(Visit *) waiting; /* from the oldest; only the first `waiting_count` */
    size_t waiting_count;
    bool is_in_lineage; /* the graph in hand is shared with other jobs */
} Planner;

static JobStage *job_stage_new(Arena *arena, Stage stage) {
    JobStage *copy = ARENA_NEW(arena, JobStage);
    copy->stage = stage;
    return copy;
}

/* ---- Reaching a lineage. ---- */

/* A parent is seldom much older than the others that wait, so the search starts from the young end. */
static Visit *visit_of(Planner *planner, Lineage *lineage) {
    size_t at = planner->waiting_count;
    while (at > 0 && planner->waiting.items[at - 1]->lineage->age > lineage->age) {
        at--;
    }
    if (at > 0 && planner->waiting.items[at - 1]->lineage == lineage) {
        return planner->waiting.items[at - 1];
    }
    if (planner->waiting_count == planner->waiting.count) {
        list_push(planner->arena, &planner->waiting, NULL);
    }
    for (size_t moved = planner->waiting_count++; moved > at; moved--) {
        planner->waiting.items[moved] = planner->waiting.items[moved - 1];
    }
    Visit *visit = planner->waiting.items[at] = ARENA_NEW(planner->arena, Visit);
    *visit = (Visit){.lineage = lineage, .rows = ARENA_NEW(planner->arena, Rdd)};
    *visit->rows = (Rdd){
        .kind = &shape_rdd, .schema = lineage_schema(lineage), .partition_count = lineage_partition_count(lineage)};
    return visit;
}

static Visit *ask_lineage(Planner *planner, Lineage *lineage, Demand demand) {
    Visit *visit = visit_of(planner, lineage);
    visit->demand.wants_all |= demand.wants_all;
    visit->demand.weight = MAX(visit->demand.weight, demand.weight);
    list_append(planner->arena, &visit->demand.partitions, demand.partitions);
    return visit;
}

/* The one stage of the job that materializes the lineage. Its visit says what the stage computes. */
static JobStage *materialize_lineage(Arena *arena, Visit *visit) {
    if (!visit->materialized) {
        visit->materialized = job_stage_new(arena, (Stage){.rdd = rdd_make(arena, *visit->rows),
                                                           .sink = &materialize_sink,
                                                           .bucket_count = visit->rows->partition_count,
                                                           .task_per_partition = true,
                                                           .output = stage_output_new(arena)});
    }
    return visit->materialized;
}

/* ---- Copying. ---- */

static const Rdd *copy_rdd(Planner *planner, const Rdd *rdd, Demand demand);

/* A lineage's stage gets an output of its own, unless it has one that is to last. */
static void find_output_in_lineage(Arena *arena, Stage *copy) {
    const StageOutput *original = copy->output;
    /* A stage can have run before its graph became a lineage, to measure a join's build side. */
    copy->keep = original->complete && copy->kept;
    if (copy->keep) {
        return;
    }
    copy->output = stage_output_new(arena);
    if (original->complete) {
        copy->output->blocks = original->blocks;
        copy->output->complete = copy->output->borrowed = true;
        return;
    }
    BlockSet *set = copy->kept ? kept_output_get(copy->kept, 0) : NULL;
    if (set) {
        list_push(arena, &copy->output->sets, set);
        stage_complete_from_sets(copy);
    }
}

static JobStage *copy_stage(Planner *planner, const Stage *stage) {
    JobStage *copy = node_map_get(&planner->copies, stage);
    if (copy) {
        return copy;
    }
    copy = job_stage_new(planner->arena, *stage);
    node_map_put(&planner->copies, stage, copy);
    if (planner->is_in_lineage) {
        find_output_in_lineage(planner->arena, &copy->stage);
    }
    if (!copy->stage.output->complete) {
        /* As in Spark, the user's own code has a task for each partition. */
        copy->stage.task_per_partition |= lineage_of_rdd(stage->rdd) != NULL;
        copy->stage.rdd =
            copy_rdd(planner, stage->rdd, (Demand){.wants_all = !stage->chosen.items, .partitions = stage->chosen});
    }
    return copy;
}

/* What `demand` on `child` asks of the parent behind one of its narrow dependencies. */
static Demand demand_on_parent(Arena *arena, const Rdd *child, const Dependency *dependency, Demand demand) {
    Demand onward = {.weight = demand.weight + MAX(child->kind->weight, 1)};
    if (demand.wants_all && child->partition_count > 0 && dependency->rule != NARROW_LISTED) {
        onward.wants_all = true;
        return onward;
    }
    size_t count = demand.wants_all ? child->partition_count : demand.partitions.count;
    for (uint32_t at = 0; at < count; at++) {
        PartitionRange range = dependency_partitions(dependency, demand.wants_all ? at : demand.partitions.items[at]);
        for (uint32_t step = 0; step < range.count; step++) {
            list_push(arena, &onward.partitions, partition_range_at(range, step));
        }
    }
    return onward;
}

static void copy_dependency(Planner *planner, const Rdd *child, Dependency *dependency, Demand demand) {
    Arena *arena = planner->arena;
    if (dependency_materializes_lineage(dependency)) {
        Visit *visit = ask_lineage(planner, lineage_of_rdd(dependency->parent),
                                   demand_on_parent(arena, child, dependency, demand));
        dependency->stage = &materialize_lineage(arena, visit)->stage;
        dependency->parent = visit->rows;
    } else if (dependency->stage) {
        dependency->stage = &copy_stage(planner, dependency->stage)->stage;
        dependency->parent = dependency->stage->rdd;
    } else {
        dependency->parent = copy_rdd(planner, dependency->parent, demand_on_parent(arena, child, dependency, demand));
    }
}

static const Rdd *copy_rdd(Planner *planner, const Rdd *rdd, Demand demand) {
    if (lineage_of_rdd(rdd)) {
        return ask_lineage(planner, lineage_of_rdd(rdd), demand)->rows;
    }
    Rdd copy = *rdd;
    copy.dependencies = (DependencyList){.items = ARENA_ARRAY(planner->arena, Dependency, rdd->dependencies.count),
                                         .count = rdd->dependencies.count};
    for (size_t at = 0; at < rdd->dependencies.count; at++) {
        copy.dependencies.items[at] = rdd->dependencies.items[at];
        copy_dependency(planner, rdd, &copy.dependencies.items[at], demand);
    }
    return rdd_make(planner->arena, copy);
}

/* ---- Visiting a lineage. ---- */

/* Gives `stage` the sets of the wanted partitions that are cached, and returns the demand for the others. */
static Demand take_from_cache(Arena *arena, Stage *stage, Demand demand) {
    Demand missing = {0};
    size_t count = demand.wants_all ? stage->bucket_count : demand.partitions.count;
    for (uint32_t at = 0; at < count; at++) {
        uint32_t partition = demand.wants_all ? at : demand.partitions.items[at];
        BlockSet *set = kept_output_get(stage->kept, partition);
        if (set) {
            list_push(arena, &stage->output->sets, set);
        } else {
            list_push(arena, &missing.partitions, partition);
        }
    }
    return missing;
}

/* As in Spark, a shuffle behind a lineage runs even if none of its partitions is wanted, unless all are cached. */
static bool reaches_graph(const Visit *visit, Demand missing) {
    if (missing.wants_all || missing.partitions.count > 0) {
        return true;
    }
    bool is_wanted = visit->demand.wants_all || visit->demand.partitions.count > 0;
    return !is_wanted && !kept_output_is_full(visit->lineage->cache);
}

static void visit_materialized_lineage(Planner *planner, Visit *visit, const Rdd *graph, bool is_cached) {
    Arena *arena = planner->arena;
    Stage *stage = &materialize_lineage(arena, visit)->stage;
    Demand missing = visit->demand;
    missing.weight = 0;
    if (is_cached) {
        stage->kept = visit->lineage->cache;
        missing = take_from_cache(arena, stage, missing);
    }
    if (reaches_graph(visit, missing)) {
        ASSERT(graph); /* a checkpoint's cache is full, and stays so */
        stage->rdd = copy_rdd(planner, graph, missing);
        if (!missing.wants_all) {
            /* NULL items would mean all. */
            stage->chosen = missing.partitions;
            stage->chosen.items = missing.partitions.count ? missing.partitions.items : ARENA_NEW(arena, uint32_t);
        }
    } else if (is_cached) {
        stage_complete_from_sets(stage);
    } else {
        stage->output->complete = true;
    }
    Dependency materialized = dependency_one_to_one(stage->rdd);
    materialized.stage = stage;
    visit->rows->kind = &materialized_rdd;
    visit->rows->schema = stage->rdd->schema;
    visit->rows->dependencies = dependency_list(arena, materialized);
}

static void visit_lineage(Planner *planner, Visit *visit) {
    Demand *demand = &visit->demand;
    demand->wants_all &= lineage_partition_count(visit->lineage) > 0;
    demand->partitions = demand->wants_all ? (PartitionNumbers){0} : partitions_in_order_once(demand->partitions);
    const Rdd *graph = lineage_pin_graph(planner->arena, visit->lineage);
    bool is_cached = kept_output_persistence(visit->lineage->cache) != PERSIST_NONE;
    ASSERT(graph || is_cached);
    if (is_cached || visit->materialized || demand->weight + MAX(graph->kind->weight, 1) > RDD_MAX_WEIGHT) {
        visit_materialized_lineage(planner, visit, graph, is_cached);
    } else if (reaches_graph(visit, *demand)) {
        *visit->rows = *copy_rdd(planner, graph, *demand);
    }
}

/* ---- Ordering. ---- */

static void find_inputs(Arena *arena, Arena *scratch, JobStage *reader) {
    arena_reset(scratch);
    DependencyList dependencies = stage_inputs(scratch, &reader->stage);
    for (size_t at = 0; at < dependencies.count; at++) {
        JobStage *input = (JobStage *)dependencies.items[at].stage;
        if (input->last_reader != reader) {
            input->last_reader = reader;
            input->unfinished_readers++;
            list_push(arena, &reader->inputs, input);
        }
    }
}

/* A step on the path from the result to the stage in hand. */
typedef struct PathStep {
    JobStage *stage;
    size_t next_input;
    struct PathStep *reader;
} PathStep;

/* Depth first, so that when stages run one at a time, few outputs wait for their readers. */
static JobStages order_stages(Arena *arena, JobStage *result) {
    JobStages order = {0};
    if (result->stage.output->complete) {
        return order;
    }
    Arena *scratch = arena_child(arena);
    find_inputs(arena, scratch, result);
    result->is_ordered = true;
    for (PathStep *step = arena_copy(arena, &(PathStep){.stage = result}, sizeof(PathStep)); step;) {
        if (step->next_input == step->stage->inputs.count) {
            list_push(arena, &order, step->stage);
            step = step->reader;
            continue;
        }
        JobStage *input = step->stage->inputs.items[step->next_input++];
        if (!input->is_ordered && !input->stage.output->complete) {
            input->is_ordered = true;
            find_inputs(arena, scratch, input);
            step = arena_copy(arena, &(PathStep){.stage = input, .reader = step}, sizeof(PathStep));
        }
    }
    arena_free(scratch);
    return order;
}

static Job *finish_planning(Planner *planner, const Cancel *cancel, JobStage *result, Error *err) {
    Arena *arena = planner->arena;
    planner->is_in_lineage = true;
    while (planner->waiting_count > 0) {
        visit_lineage(planner, planner->waiting.items[--planner->waiting_count]);
        if (!cancel_check(cancel, err) || !arena_check(arena, err)) {
            return NULL;
        }
    }
    Job *job = ARENA_NEW(arena, Job);
    *job = (Job){.arena = arena, .result = result, .order = order_stages(arena, result)};
    return arena_check(arena, err) ? job : NULL;
}

Job *job_of_stage(Arena *arena, const Cancel *cancel, Stage *stage, Error *err) {
    Planner planner = {.arena = arena, .copies = {.arena = arena}};
    return finish_planning(&planner, cancel, copy_stage(&planner, stage), err);
}

Job *job_of_lineage(Arena *arena, const Cancel *cancel, Lineage *lineage, PartitionNumbers wanted, Error *err) {
    Planner planner = {.arena = arena, .copies = {.arena = arena}};
    lineage_keep(arena, lineage);
    Visit *visit = ask_lineage(&planner, lineage, (Demand){.wants_all = !wanted.items, .partitions = wanted});
    return finish_planning(&planner, cancel, materialize_lineage(arena, visit), err);
}
