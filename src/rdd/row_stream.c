/* A queue of partitions, each with a queue of blocks, between a sink and a reader. */
#include "rdd/row_stream.h"

#include "rdd/block/block_store.h"
#include "rdd/block/stage_output.h"
#include "rdd/materialize.h"
#include "rdd/profile/profile.h"
#include "rdd/scheduler.h"

#include <time.h>

enum {
    NANOSECONDS = 1000000000,
    LINGER = 50000000, /* how long few rows wait for more, and how often a wait looks for cancellation */
    STALL = LINGER,    /* a reader that is away for this long has stopped */
    BUSY_RATIO = 4,    /* one that is away this many times as long as it waits sets the pace */
    MOST_READ_SIZE = 1 << 20,
    QUEUED_READS = 4,
    AHEAD_BUDGET_DIVISOR = 4,
};

typedef struct QueuedBlock {
    struct QueuedBlock *next;
    Block *block;
} QueuedBlock;

/* A partition that has started, and that the reader has not passed. Only the reader frees it. */
typedef struct Part {
    struct Part *next;
    uint32_t partition;
    bool has_ended;
    QueuedBlock *first;
    QueuedBlock *last;
    size_t queued_size;
    pthread_mutex_t filling_lock; /* over `filling`, which the reader may take. It is taken before the stream's */
    Block *filling;
} Part;

struct RowStream {
    Run run;
    Cancel cancel;
    Arena *job_arena;
    Stage *stage;
    DeepThread *thread;
    size_t read_size;
    size_t next_held; /* the reader's place among the blocks of a stage that does not stream */

    pthread_mutex_t lock; /* over the rest, and the parts */
    pthread_cond_t has_news;
    pthread_cond_t has_room;
    Part *parts; /* rising */
    Part *last_part;
    uint32_t reading; /* the reader's partition */
    uint32_t first_failed;
    size_t queued_size; /* of all parts, themselves included */
    bool is_over;
    bool succeeded;
    Error failure;
    /* The reader's times, from its first rows on. */
    int64_t waiting_time;
    int64_t away_time;
    int64_t away_since; /* 0 while it waits */
};

static void linger(RowStream *stream, pthread_cond_t *event) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += (until.tv_nsec + LINGER) / NANOSECONDS;
    until.tv_nsec = (until.tv_nsec + LINGER) % NANOSECONDS;
    pthread_cond_timedwait(event, &stream->lock, &until);
}

/* The lock is held. NULL if the reader's partition has not started. */
static Part *part_being_read(const RowStream *stream) {
    return stream->parts && stream->parts->partition == stream->reading ? stream->parts : NULL;
}

/* The part's filling lock is held. */
static bool queue_filling(RowStream *stream, Part *part, Error *err) {
    Block *block = part->filling;
    part->filling = NULL;
    QueuedBlock *queued = block_seal(block, err) ? memory_allocate(stream->run.budget, sizeof(QueuedBlock), err) : NULL;
    if (!queued) {
        block_free(block);
        return false;
    }
    *queued = (QueuedBlock){.block = block};
    pthread_mutex_lock(&stream->lock);
    *(part->first ? &part->last->next : &part->first) = queued;
    part->last = queued;
    part->queued_size += block_size(block);
    stream->queued_size += block_size(block);
    if (part == stream->parts && stream->queued_size >= stream->read_size) {
        pthread_cond_signal(&stream->has_news);
    }
    pthread_mutex_unlock(&stream->lock);
    return true;
}

static bool flush_part(RowStream *stream, Part *part, Error *err) {
    pthread_mutex_lock(&part->filling_lock);
    bool ok = !part->filling || queue_filling(stream, part, err);
    pthread_mutex_unlock(&part->filling_lock);
    return ok;
}

/* ---- Tasks. ---- */

typedef struct StreamSink {
    Sink sink;
    RowStream *stream;
    Task *task;
    Part *part;
} StreamSink;

static bool reader_sets_pace(const RowStream *stream) {
    int64_t away = stream->away_since ? profile_clock() - stream->away_since : 0;
    return away > STALL || stream->away_time + away > BUSY_RATIO * stream->waiting_time;
}

/* The lock is held. */
static bool must_pause(const RowStream *stream, const Part *part) {
    size_t short_queue = QUEUED_READS * stream->read_size;
    if (part->partition == stream->reading) {
        return part->queued_size > short_queue;
    }
    return stream->queued_size > short_queue &&
           (reader_sets_pace(stream) || stream->queued_size > budget_limit(stream->run.budget) / AHEAD_BUDGET_DIVISOR);
}

static bool is_wanted(const StreamSink *sink) {
    return sink->part->partition < sink->stream->first_failed && !cancel_is_requested(sink->task->cancel);
}

static bool wait_for_room(const StreamSink *sink, Error *err) {
    RowStream *stream = sink->stream;
    pthread_mutex_lock(&stream->lock);
    bool pauses = must_pause(stream, sink->part);
    if (pauses) {
        task_wait_begin(sink->task);
    }
    while (must_pause(stream, sink->part) && is_wanted(sink)) {
        linger(stream, &stream->has_room);
    }
    bool goes_on = is_wanted(sink);
    pthread_mutex_unlock(&stream->lock);
    if (pauses) {
        task_wait_end(sink->task);
    }
    return goes_on || error_set(err, ERR_CANCELLED);
}

static bool stream_consume(Consumer *self, const Batch *batch, Error *err) {
    StreamSink *sink = (StreamSink *)self;
    RowStream *stream = sink->stream;
    Part *part = sink->part;
    sink->task->cannot_repeat = true;
    pthread_mutex_lock(&part->filling_lock);
    if (!part->filling) {
        part->filling = block_create(stream->run.budget, stream->stage->rdd->schema, (BlockTag){0}, err);
    }
    bool ok = part->filling && block_append(part->filling, batch, (Selection){.count = batch->rows}, err);
    bool is_full = ok && block_size(part->filling) >= stream->read_size;
    if (is_full) {
        ok = queue_filling(stream, part, err);
    } else if (!ok) {
        block_free(part->filling); /* some of its columns may have the rows */
        part->filling = NULL;
    }
    pthread_mutex_unlock(&part->filling_lock);
    return ok && (!is_full || wait_for_room(sink, err));
}

static bool end_part(Sink *self, Error *err) {
    StreamSink *sink = (StreamSink *)self;
    RowStream *stream = sink->stream;
    sink->task->cannot_repeat = true;
    if (!flush_part(stream, sink->part, err)) {
        return false;
    }
    pthread_mutex_lock(&stream->lock);
    sink->part->has_ended = true;
    if (sink->part == stream->parts && stream->queued_size >= stream->read_size) {
        pthread_cond_signal(&stream->has_news);
    }
    pthread_mutex_unlock(&stream->lock);
    return true;
}

/* The lock is held. Where the partition's part is, or belongs. Partitions start all but in order. */
static Part **find_part(RowStream *stream, uint32_t partition) {
    bool is_last = stream->parts && stream->last_part->partition < partition;
    Part **link = is_last ? &stream->last_part->next : &stream->parts;
    while (*link && (*link)->partition < partition) {
        link = &(*link)->next;
    }
    return link;
}

/* A task that was short of memory before its first row may run again, and then finds its part. */
static Part *start_part(RowStream *stream, uint32_t partition, Error *err) {
    Part *spare = memory_allocate(stream->run.budget, sizeof(Part), err);
    if (!spare) {
        return NULL;
    }
    pthread_mutex_lock(&stream->lock);
    Part **link = find_part(stream, partition);
    if (!*link || (*link)->partition != partition) {
        *spare = (Part){.next = *link, .partition = partition, .filling_lock = PTHREAD_MUTEX_INITIALIZER};
        if (!*link) {
            stream->last_part = spare;
        }
        *link = spare;
        spare = NULL;
        stream->queued_size += sizeof(Part);
    }
    Part *part = *link;
    pthread_mutex_unlock(&stream->lock);
    memory_free(stream->run.budget, spare, sizeof(Part));
    return part;
}

/* Each partition has a task of its own. */
static Sink *stream_open(Task *task, const Stage *stage, Error *err) {
    RowStream *stream = (RowStream *)stage->parameters;
    StreamSink *sink = ARENA_NEW(task->arena, StreamSink);
    *sink = (StreamSink){.sink = {.consumer = {.consume = stream_consume}},
                         .stream = stream,
                         .task = task,
                         .part = start_part(stream, task->partition, err)};
    return sink->part && wait_for_room(sink, err) ? &sink->sink : NULL;
}

/* Its part never ends, so the reader stops there. */
static void note_failure(const Stage *stage, uint32_t partition) {
    RowStream *stream = (RowStream *)stage->parameters;
    pthread_mutex_lock(&stream->lock);
    stream->first_failed = MIN(stream->first_failed, partition);
    pthread_cond_broadcast(&stream->has_room);
    pthread_mutex_unlock(&stream->lock);
}

/* To people it is the sink that EXPLAIN shows. */
static const SinkKind stream_sink = {
    .name = "hold", .open = stream_open, .finish = end_part, .note_failure = note_failure};

/* ---- The reader. ---- */

static void free_block(void *block) { block_free(block); }

typedef struct Reading {
    Arena *arena; /* owns the blocks */
    BlockList blocks;
    size_t size;
} Reading;

static Block *take_block(RowStream *stream, Part *part) {
    QueuedBlock *queued = part->first;
    Block *block = queued->block;
    part->first = queued->next;
    part->queued_size -= block_size(block);
    stream->queued_size -= block_size(block);
    memory_free(stream->run.budget, queued, sizeof(QueuedBlock));
    return block;
}

static void free_first_part(RowStream *stream) {
    Part *part = stream->parts;
    while (part->first) {
        block_free(take_block(stream, part));
    }
    block_free(part->filling);
    stream->parts = part->next;
    stream->queued_size -= sizeof(Part);
    memory_free(stream->run.budget, part, sizeof(Part));
}

/* The lock is held. */
static void take_ready_blocks(RowStream *stream, Reading *reading) {
    size_t queued_size = stream->queued_size;
    for (Part *part; (part = part_being_read(stream)) && reading->size < stream->read_size;) {
        if (part->first) {
            Block *block = take_block(stream, part);
            arena_defer(reading->arena, free_block, block);
            list_push(reading->arena, &reading->blocks, block);
            reading->size += block_size(block);
        } else if (part->has_ended) {
            free_first_part(stream);
            stream->reading++;
        } else {
            break;
        }
    }
    if (stream->queued_size < queued_size) {
        pthread_cond_broadcast(&stream->has_room);
    }
}

/* The lock is held, except while the rows of a block that is not full are fetched. */
static bool wait_for_blocks(RowStream *stream, Reading *reading, Error *err) {
    for (int64_t start = profile_clock();; linger(stream, &stream->has_news)) {
        bool is_over = stream->is_over;
        bool is_due = is_over || profile_clock() - start >= LINGER;
        take_ready_blocks(stream, reading);
        Part *part = part_being_read(stream);
        if (is_due && part && reading->size < stream->read_size) {
            pthread_mutex_unlock(&stream->lock);
            bool flushed = flush_part(stream, part, err);
            pthread_mutex_lock(&stream->lock);
            if (!flushed) {
                return false;
            }
            take_ready_blocks(stream, reading);
        }
        if (is_over || reading->size >= stream->read_size || (is_due && reading->blocks.count)) {
            return true;
        }
    }
}

static bool next_blocks(RowStream *stream, Reading *reading, Error *err) {
    pthread_mutex_lock(&stream->lock);
    int64_t start = profile_clock(), away_since = stream->away_since;
    stream->away_since = 0;
    bool ok = wait_for_blocks(stream, reading, err);
    stream->away_since = profile_clock();
    if (away_since) {
        stream->away_time += start - away_since;
        stream->waiting_time += stream->away_since - start;
    }
    pthread_mutex_unlock(&stream->lock);
    if (!ok || reading->blocks.count) {
        return ok;
    }
    /* The job is over. */
    if (!stream->succeeded) {
        *err = stream->failure;
        return false;
    }
    ASSERT(!stream->parts);
    BlockList held = stream->stage->output->blocks;
    for (; stream->next_held < held.count && reading->size < stream->read_size; stream->next_held++) {
        list_push(reading->arena, &reading->blocks, held.items[stream->next_held]);
        reading->size += block_size(held.items[stream->next_held]);
    }
    return true;
}

bool row_stream_next(RowStream *stream, Arena *arena, BatchList *batches, Error *err) {
    Reading reading = {.arena = arena};
    return cancel_check(stream->cancel.parent, err) && next_blocks(stream, &reading, err) &&
           blocks_read(reading.blocks, arena, batches, err);
}

/* ---- The job. ---- */

static void run_job(void *context) {
    RowStream *stream = context;
    bool succeeded = scheduler_run(&stream->run, stream->stage, &stream->failure);
    pthread_mutex_lock(&stream->lock);
    stream->succeeded = succeeded;
    stream->is_over = true;
    pthread_cond_signal(&stream->has_news);
    pthread_mutex_unlock(&stream->lock);
}

void row_stream_stop(RowStream *stream) {
    if (stream->thread) {
        pthread_mutex_lock(&stream->lock);
        stream->cancel.requested = true;
        pthread_cond_broadcast(&stream->has_room);
        pthread_mutex_unlock(&stream->lock);
        thread_join_deep(stream->thread);
        stream->thread = NULL;
    }
    while (stream->parts) {
        free_first_part(stream);
    }
}

static void free_stream(void *resource) {
    RowStream *stream = resource;
    row_stream_stop(stream);
    arena_free(stream->job_arena);
    pthread_cond_destroy(&stream->has_news);
    pthread_cond_destroy(&stream->has_room);
}

RowStream *row_stream_start(Arena *arena, const Run *run, const Rdd *rdd, Error *err) {
    Arena *job_arena = arena_create(run->budget, err);
    if (!job_arena) {
        return NULL;
    }
    RowStream *stream = ARENA_NEW(arena, RowStream);
    *stream = (RowStream){.run = *run,
                          .cancel = {.parent = run->cancel},
                          .job_arena = job_arena,
                          .read_size = MIN(block_full_size(run->budget, 1), (size_t)MOST_READ_SIZE),
                          .lock = PTHREAD_MUTEX_INITIALIZER,
                          .has_news = PTHREAD_COND_INITIALIZER,
                          .has_room = PTHREAD_COND_INITIALIZER,
                          .first_failed = UINT32_MAX};
    stream->run.cancel = &stream->cancel;
    bool may_run_twice = run->executor->is_remote || run->executor->retries > 0;
    stream->stage = may_run_twice ? stage_new(job_arena, rdd, &materialize_sink, NULL, rdd->partition_count)
                                  : stage_new(job_arena, rdd, &stream_sink, stream, rdd->partition_count);
    stream->stage->task_per_partition = !may_run_twice;
    arena_defer(arena, free_stream, stream);
    stream->thread = thread_start_deep(run_job, stream, err);
    return stream->thread ? stream : NULL;
}
