/* cluster_executor.c: sends a stage's task descriptors, and turns the reports into the stage's output. */
#include "cluster/stubs.h"
#include "cluster/task_descriptor.h"
#include "cluster/task_report.h"
#include "exec/error_codec.h"
#include "rdd/block/stage_output.h"

typedef struct ClusterExecutor {
    Executor executor;
    Cluster *cluster;
    ObjectStore *store;
    atomic_uint_fast64_t next_object;
} ClusterExecutor;

typedef struct ClusterStageRun {
    ClusterExecutor *executor;
    const Run *run;
    StageProfile *figures; /* may be NULL */
    Arena *arena;
    TaskPartitions tasks;
    ShuffleLayout layout;
    StageDescriptor descriptor;
    BlockList *blocks; /* of each task */
    bool *has_stubs;   /* for each object */
    PartitionNumbers nodes;
    size_t reports;
    size_t failed_task; /* the earliest, or SIZE_MAX */
    Error failure;
} ClusterStageRun;

static bool take_objects(ClusterStageRun *running, size_t task, uint32_t node, ByteReader *in, Arena *scratch,
                         Error *err) {
    const StageDescriptor *descriptor = &running->descriptor;
    while (in->next < in->end && !in->failed) {
        uint64_t number = bytes_get_number(in), position = task * descriptor->object_count + number;
        bool is_own = number == 0 && running->layout.own_buckets > 0;
        ShuffleObject object = {.id = descriptor->first_object + position,
                                .bucket_group = descriptor->first_object + (is_own ? position : number),
                                .node = node};
        object.size = bytes_get_number(in);
        object.fingerprint = bytes_get_number(in);
        running->has_stubs[position] = true;
        if (!stubs_make(running->executor->store, object, bytes_get_str(in, scratch), running->arena,
                        &running->blocks[task], err)) {
            return false;
        }
    }
    return !in->failed || error_internal(err, "A task's report ends early");
}

static void count_traffic(ClusterStageRun *running, size_t task, uint32_t node) {
    StageProfile *figures = running->figures;
    if (!figures) {
        return;
    }
    const TaskDescriptor *own = &running->descriptor.tasks[task];
    for (size_t at = 0; at < own->objects.count; at++) {
        const ShuffleObjectUse *object = &own->objects.items[at];
        figures->traffic.read_bytes += object->size;
        figures->traffic.foreign_bytes += object->node == node ? 0 : object->size;
    }
    list_push(running->arena, &running->nodes, node);
    running->nodes = partitions_in_order_once(running->nodes);
    figures->traffic.node_count = running->nodes.count;
    figures->traffic.task_count++;
}

static void receive(void *context, size_t task, uint32_t node, Str report) {
    ClusterStageRun *running = context;
    Arena *scratch = arena_child(running->arena);
    ByteReader in = bytes_reader(report);
    Error err;
    bool ok = task_report_deliver(&in, running->run, running->figures, running->tasks.items[task].count, scratch, &err);
    if (ok && bytes_get_number(&in)) {
        error_decode(&in, scratch, &err);
        ok = false;
    }
    if (!(ok && take_objects(running, task, node, &in, scratch, &err)) && task < running->failed_task) {
        running->failed_task = task;
        running->failure = err;
    }
    count_traffic(running, task, node);
    running->reports++;
    arena_free(scratch);
}

static bool run_descriptors(ClusterStageRun *running, Stage *stage, Error *err) {
    Cluster *cluster = running->executor->cluster;
    StageDescriptor *descriptor = &running->descriptor;
    size_t object_count = descriptor->task_count * descriptor->object_count;
    running->blocks = ARENA_ARRAY(running->arena, BlockList, descriptor->task_count);
    running->has_stubs = ARENA_ARRAY(running->arena, bool, object_count);
    descriptor->first_object = atomic_fetch_add(&running->executor->next_object, object_count);
    bool ok = cluster->run(cluster, descriptor, running->arena, err);
    for (size_t task = 0; task < descriptor->task_count; task++) {
        stage_add_blocks(stage, running->blocks[task]);
    }
    for (size_t at = 0; at < object_count; at++) {
        if (!running->has_stubs[at]) {
            cluster->release(cluster, descriptor->first_object + at);
        }
    }
    if (!cancel_check(descriptor->cancel, err)) {
        return false;
    }
    if (running->failed_task != SIZE_MAX) {
        *err = running->failure;
        return false;
    }
    return ok && (running->reports == descriptor->task_count || error_internal(err, "A task gave no report"));
}

static bool check_inputs_are_stubs(Arena *arena, const Stage *stage, Error *err) {
    DependencyList inputs = stage_inputs(arena, stage);
    for (size_t at = 0; at < inputs.count; at++) {
        BlockList blocks = inputs.items[at].stage->output->blocks;
        for (size_t block = 0; block < blocks.count; block++) {
            if (!stub_object(blocks.items[block])) {
                return error_unsupported(err, "sending the driver's own rows to another process");
            }
        }
    }
    return true;
}

static bool run_stage(Executor *self, const Run *run, Stage *stage, StageProfile *figures, Error *err) {
    Arena *arena = arena_child(stage->output->arena);
    ClusterStageRun running = {
        .executor = (ClusterExecutor *)self, .run = run, .figures = figures, .arena = arena, .failed_task = SIZE_MAX};
    bool ok = check_inputs_are_stubs(arena, stage, err);
    if (ok && stage_width(stage) > 0) {
        running.tasks = division_of_stage(arena, stage, self->parallelism);
        /* The next stage is likely to have as many tasks as this one, and one for each core at least. */
        running.layout = shuffle_layout_of(stage, (uint32_t)round_up(running.tasks.count, self->parallelism));
        running.descriptor = (StageDescriptor){.object_count = shuffle_layout_object_count(running.layout),
                                               .cancel = run->cancel,
                                               .receive = receive,
                                               .context = &running};
        ok = task_descriptors_write(arena, run, stage, figures != NULL, running.tasks, running.layout,
                                    &running.descriptor, err) &&
             run_descriptors(&running, stage, err);
    }
    arena_free(arena);
    return ok;
}

static bool carry(Executor *self, Str folder, Error *err) {
    Cluster *cluster = ((ClusterExecutor *)self)->cluster;
    return !cluster->carry || cluster->carry(cluster, folder, err);
}

Executor *executor_on_cluster(Arena *arena, Cluster *cluster, ThreadPool *pool) {
    ClusterExecutor *executor = ARENA_NEW(arena, ClusterExecutor);
    *executor = (ClusterExecutor){.executor = {.parallelism = cluster->parallelism,
                                               .core_count = cluster->parallelism,
                                               .pool = pool,
                                               .is_remote = true,
                                               .run_stage = run_stage,
                                               .carry = carry},
                                  .cluster = cluster,
                                  .store = stubs_new_store(arena, cluster),
                                  .next_object = 1};
    return &executor->executor;
}
