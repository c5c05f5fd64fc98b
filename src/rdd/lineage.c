/* The life of a lineage: made, cached, cut off from its parents, freed. */
#include "rdd/lineage_private.h"

#include "base/memory/node_map.h"
#include "rdd/scheduler.h"

/* Its parameter is the lineage. It has no `compute`, because a job puts a copy of the lineage's graph in its place. */
static const RddKind lineage_kind = {.name = "RDD"};

const Rdd *lineage_rdd(const Lineage *lineage) { return &lineage->rdd; }

Lineage *lineage_of_rdd(const Rdd *rdd) { return rdd->kind == &lineage_kind ? (Lineage *)rdd->parameters : NULL; }

/* ---- Making one. ---- */

typedef struct ParentSearch {
    Lineage *lineage;
    NodeMap seen_stages;
} ParentSearch;

static bool is_one_to_one(const Dependency *dependency, const Rdd *child) {
    return dependency->kind == DEPENDENCY_NARROW && dependency->rule == NARROW_SHIFT && dependency->operand == 0 &&
           dependency->parent->partition_count == child->partition_count;
}

/* How the lineage reads the parent behind `inner`, given how it reads `rdd`, which has that dependency. Where no one
 * narrow rule says it, any partition may be read. */
static Dependency compose(Dependency outer, const Rdd *graph, const Rdd *rdd, const Dependency *inner) {
    if (is_one_to_one(&outer, graph)) {
        return *inner;
    }
    if (!is_one_to_one(inner, rdd)) {
        outer.kind = DEPENDENCY_WIDE;
    }
    outer.parent = inner->parent;
    return outer;
}

/* `reached` is how the lineage reads `rdd`. */
static void find_parents(ParentSearch *search, const Rdd *rdd, Dependency reached, bool is_in_last_stage) {
    Lineage *lineage = search->lineage;
    for (size_t at = 0; at < rdd->dependencies.count; at++) {
        const Dependency *dependency = &rdd->dependencies.items[at];
        Stage *stage = dependency->stage;
        Lineage *parent = lineage_of_rdd(dependency->parent);
        if (stage && is_in_last_stage && !stage->kept && !dependency_materializes_lineage(dependency)) {
            stage->kept = kept_output_for_stage(lineage->arena);
            list_push(lineage->arena, &lineage->kept_stages, stage);
        }
        if (stage && node_map_get(&search->seen_stages, stage)) {
            continue;
        }
        if (stage) {
            node_map_put(&search->seen_stages, stage, stage);
        }
        Dependency onward = compose(reached, lineage->graph, rdd, dependency);
        if (parent) {
            lineage_retain(parent);
            list_push(lineage->arena, &lineage->parents, onward);
        } else {
            find_parents(search, dependency->parent, onward, is_in_last_stage && !stage);
        }
    }
}

Lineage *lineage_new(Arena *arena, const Rdd *graph) {
    static atomic_uint_fast64_t next_age;

    ASSERT(!lineage_of_rdd(graph));
    Lineage *lineage = ARENA_NEW(arena, Lineage);
    *lineage = (Lineage){.arena = arena,
                         .references = 1,
                         .age = ++next_age,
                         .rdd = {.kind = &lineage_kind,
                                 .parameters = lineage,
                                 .schema = graph->schema,
                                 .partition_count = graph->partition_count},
                         .cache = kept_output_for_cache(arena, graph->partition_count),
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .graph = graph};
    Arena *scratch = arena_child(arena);
    ParentSearch search = {.lineage = lineage, .seen_stages = {.arena = scratch}};
    find_parents(&search, graph, dependency_one_to_one(graph), true);
    arena_free(scratch);
    return lineage;
}

Lineage *lineage_new_source(Arena *arena, const Rdd *graph, const Type *schema) {
    Lineage *lineage = lineage_new(arena, graph);
    lineage->rdd.schema = schema;
    lineage->hides_parents = true;
    return lineage;
}

/* ---- References. ---- */

Lineage *lineage_retain(Lineage *lineage) {
    ASSERT(lineage->references > 0);
    lineage->references++;
    return lineage;
}

/* Gives up a reference. If it was the last, the lineage joins the list `dead`, which takes the place of recursion. */
static void drop_reference(Lineage *lineage, Lineage **dead) {
    if (lineage && --lineage->references == 0) {
        lineage->next_dead = *dead;
        *dead = lineage;
    }
}

static void drop_graph(Lineage *lineage, Lineage **dead) {
    for (size_t at = 0; at < lineage->kept_stages.count; at++) {
        kept_output_set_persistence(lineage->kept_stages.items[at]->kept, PERSIST_NONE);
    }
    for (size_t at = 0; at < lineage->parents.count; at++) {
        drop_reference(lineage_of_rdd(lineage->parents.items[at].parent), dead);
    }
    lineage->parents = (DependencyList){0};
    lineage->graph = NULL;
}

static void free_dead(Lineage *dead) {
    while (dead) {
        Lineage *lineage = dead;
        dead = lineage->next_dead;
        drop_graph(lineage, &dead);
        drop_reference(lineage->source, &dead);
        kept_output_set_persistence(lineage->cache, PERSIST_NONE);
        arena_free(lineage->arena);
    }
}

void lineage_release(Lineage *lineage) {
    Lineage *dead = NULL;
    drop_reference(lineage, &dead);
    free_dead(dead);
}

static void release_deferred(void *lineage) { lineage_release(lineage); }

void lineage_keep(Arena *arena, Lineage *lineage) { arena_defer(arena, release_deferred, lineage_retain(lineage)); }

const Rdd *lineage_pin_graph(Arena *arena, Lineage *lineage) {
    pthread_mutex_lock(&lineage->lock);
    const Rdd *graph = lineage->graph;
    for (size_t at = 0; at < lineage->parents.count; at++) {
        lineage_keep(arena, lineage_of_rdd(lineage->parents.items[at].parent));
    }
    pthread_mutex_unlock(&lineage->lock);
    return graph;
}

/* ---- Parents. ---- */

/* The lock is held. */
static size_t shown_parent_count(const Lineage *lineage) { return lineage->hides_parents ? 0 : lineage->parents.count; }

size_t lineage_parent_count(Lineage *lineage) {
    pthread_mutex_lock(&lineage->lock);
    size_t count = shown_parent_count(lineage);
    pthread_mutex_unlock(&lineage->lock);
    return count;
}

bool lineage_parent_is_wide(Lineage *lineage, size_t parent) {
    pthread_mutex_lock(&lineage->lock);
    bool is_wide = parent < shown_parent_count(lineage) && lineage->parents.items[parent].kind != DEPENDENCY_NARROW;
    pthread_mutex_unlock(&lineage->lock);
    return is_wide;
}

PartitionRange lineage_parent_partitions(Lineage *lineage, size_t parent, uint32_t child) {
    PartitionRange range = {0};
    pthread_mutex_lock(&lineage->lock);
    if (parent < shown_parent_count(lineage) && child < lineage->rdd.partition_count) {
        range = dependency_partitions(&lineage->parents.items[parent], child);
    }
    pthread_mutex_unlock(&lineage->lock);
    return range;
}

/* ---- What is kept. ---- */

void lineage_persist(Lineage *lineage, Persistence persistence) {
    pthread_mutex_lock(&lineage->lock);
    if (lineage->graph) {
        kept_output_set_persistence(lineage->cache, persistence);
    }
    pthread_mutex_unlock(&lineage->lock);
}

/* Turns the cache on. Once it is full, the graph is no longer needed. */
static bool drop_graph_if_cached(Lineage *lineage) {
    Lineage *dead = NULL;
    pthread_mutex_lock(&lineage->lock);
    if (kept_output_persistence(lineage->cache) == PERSIST_NONE) {
        kept_output_set_persistence(lineage->cache, PERSIST_IN_MEMORY);
    }
    bool is_full = kept_output_is_full(lineage->cache);
    if (is_full) {
        drop_graph(lineage, &dead);
    }
    pthread_mutex_unlock(&lineage->lock);
    free_dead(dead);
    return is_full;
}

/* It collects more than once only if another thread emptied the cache meanwhile. */
bool lineage_checkpoint(const Run *run, Lineage *lineage, Error *err) {
    Arena *arena = arena_create(run->budget, err);
    bool ok = arena;
    while (ok && !drop_graph_if_cached(lineage)) {
        ok = lineage_collect(arena, run, lineage, (PartitionNumbers){0}, err);
    }
    arena_free(arena);
    return ok;
}

bool lineage_replace(Lineage *lineage, Lineage *source) {
    pthread_mutex_lock(&source->lock);
    const Rdd *graph = source->parents.count == 0 ? source->graph : NULL;
    pthread_mutex_unlock(&source->lock);
    if (!graph || source == lineage || graph->partition_count != lineage_partition_count(lineage)) {
        return false;
    }
    Lineage *dead = NULL;
    pthread_mutex_lock(&lineage->lock);
    if (lineage->graph && !lineage->source) {
        drop_graph(lineage, &dead);
        lineage->source = lineage_retain(source);
        lineage->graph = graph;
    }
    pthread_mutex_unlock(&lineage->lock);
    free_dead(dead);
    return true;
}

void lineage_forget_shuffles(Lineage *lineage) {
    for (size_t at = 0; at < lineage->kept_stages.count; at++) {
        kept_output_clear(lineage->kept_stages.items[at]->kept);
    }
}

const Stage *lineage_collect(Arena *arena, const Run *run, Lineage *lineage, PartitionNumbers wanted, Error *err) {
    uint32_t count = lineage_partition_count(lineage);
    for (size_t at = 0; at < wanted.count; at++) {
        if (wanted.items[at] >= count) {
            error_set(err, ERR_NO_SUCH_PARTITION, param_int("partition", wanted.items[at]), param_int("count", count));
            return NULL;
        }
    }
    Job *job = job_of_lineage(arena, run->cancel, lineage, wanted, err);
    return job && scheduler_run_job(run, job, err) ? &job->result->stage : NULL;
}
