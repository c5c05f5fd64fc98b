/* lineage_private.h: the inside of a lineage, for lineage.c, which keeps it, and job.c, which plans its runs. */
#pragma once

#include "rdd/lineage.h"
#include "rdd/materialize.h"

struct Lineage {
    Arena *arena;
    atomic_size_t references;
    uint64_t age; /* greater than any parent's */
    Rdd rdd;
    KeptOutput *cache;
    StageList kept_stages;
    bool hides_parents;
    Lineage *next_dead;

    pthread_mutex_t lock;   /* over the rest, and over changes to the cache's persistence */
    const Rdd *graph;       /* NULL in a checkpoint, whose cache is full */
    DependencyList parents; /* each on the node of a lineage, to which it has a reference */
    Lineage *source;        /* that the graph is borrowed from; may be NULL */
};

/* Its graph as it is now, which stays valid as long as both `arena` and the lineage. NULL for a checkpoint. */
const Rdd *lineage_pin_graph(Arena *arena, Lineage *lineage);

/* Whether it only materializes a lineage. Such rows last for one job, in which all of that lineage's readers share
 * them.
 */
static inline bool dependency_materializes_lineage(const Dependency *dependency) {
    return dependency->kind == DEPENDENCY_NARROW && dependency->stage && dependency->stage->sink == &materialize_sink &&
           lineage_of_rdd(dependency->parent);
}
