/* ray_cluster.h: Ray as a cluster. A Python child of this process, firesteel.cluster.host, is Ray's driver, and Ray's
 * workers load the engine as a library (ray_worker.h). */
#pragma once

#include "base/options.h"
#include "base/os/simd.h"
#include "cluster/cluster.h"
#include "rdd/block/block_store.h"

typedef struct RaySettings {
    Str master; /* ray, or ray://HOST:PORT */
    Str name;
    Str warehouse;       /* ends in a NUL */
    Options engine;      /* all of the engine's settings, for those of object stores */
    Str program;         /* the command's path on the nodes; absent if it is as here */
    int64_t timeout;     /* for connecting, in seconds */
    uint32_t attempts;   /* of a task whose process or node dies */
    SpillSettings spill; /* a `task_memory` of 0 takes a core's share of the smallest node */
    SimdLevel highest_simd;
} RaySettings;

static inline bool master_is_ray(Str master) { return str_is(master, "ray") || str_starts_with(master, STR("ray://")); }

/* Connects, and checks that every node has the engine and reaches the warehouse. Freeing `arena` disconnects. */
MUST_USE Cluster *ray_connect(Arena *arena, const RaySettings *settings, const Warnings *warnings, Error *err);
