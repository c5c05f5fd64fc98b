/* rdd.h: an RDD whose partition a Python worker computes, by a fused chain of the user's steps.
 *
 * Python's elements are opaque here: a row is one pickled list of them. The worker reads any number of inputs, one for
 * each dependency, and names the one that it wants in each READY. Input 0 streams, and its BATCH may hold several
 * pickles. The others wait in blocks, and start again after their END. python/firesteel/rdd/tasks.py is the other side.
 */
#pragma once

#include "rdd/lineage.h"

/* What each BATCH from the worker is. */
typedef enum PythonOutput {
    PYTHON_PICKLES,
    PYTHON_BUCKETS, /* a 32-bit bucket, then a pickle */
    PYTHON_ARROW,
    PYTHON_BYTES, /* a piece of a file. It becomes a row as a pickle does */
} PythonOutput;

typedef struct PythonChain {
    Str pickle;
    Str version;   /* of the Python that pickled it */
    Str artifacts; /* the folder of the session's uploads */
    PythonOutput output;
    bool idle_when_empty; /* it has one input, and gives nothing for nothing */
    const Type *schema;   /* of Arrow output */
    bool reads_pickles;   /* python_rdd_set_chain sets it */
} PythonChain;

/* The schema of an RDD of pickles. The rows of any other RDD reach a worker as Arrow. */
const Type *python_pickles_schema(void);

/* Sets all of `rdd` but its partitions and dependencies, which it must have. It copies the chain. */
void python_rdd_set_chain(Arena *arena, const PythonChain *chain, Rdd *rdd);
