/* task.c: writing a task's files in the staging folder. */
#include "table/hive/write/task.h"

#include "base/os/uuid.h"
#include "table/hive/details.h"
#include "table/hive/provider.h"

#include <limits.h>
#include <unistd.h>

/* WriteTask.state. */
typedef struct HiveTask {
    Str attempt;
    Str folder;     /* of this attempt's files */
    File *unsynced; /* the last file whose sync was put off, still open */
} HiveTask;

/* FileWriter.state. */
typedef struct NewFile {
    const Format *format;
    Str name;
    File *file; /* NULL once the task has taken it over */
} NewFile;

Str staged_partition_folder(Arena *arena, Str folder, Str partition) {
    return partition.size ? path_join(arena, folder, partition) : arena_str(arena, folder);
}

/* A node that lacks the driver's folder would write to a disk of its own. */
static bool check_is_shared(Arena *arena, Str location, Error *err) {
    FileStatus status = {.exists = true};
    if (path_has(location, FILES_ARE_LOCAL) && !path_status(arena_str(arena, location).data, &status, err)) {
        return false;
    }
    char node[HOST_NAME_MAX + 1] = "";
    (void)gethostname(node, HOST_NAME_MAX);
    return status.exists || error_set(err, ERR_PATH_NOT_SHARED, param_text("node", node), param_str("path", location),
                                      param_text("reason", "the folder that the driver made is not there"));
}

static void close_unsynced(void *task) { file_close(((HiveTask *)task)->unsynced); }

bool hive_open_task(WriteTask *task, Error *err) {
    Arena *arena = task->arena;
    HiveTask *state = task->state = ARENA_NEW(arena, HiveTask);
    state->folder = task->target->location;
    arena_defer(arena, close_unsynced, state);
    if (!task->may_repeat) {
        return true;
    }
    if (!check_is_shared(arena, state->folder, err) || !uuid_random(arena, &state->attempt, err)) {
        return false;
    }
    state->folder = path_join(arena, path_join(arena, state->folder, STR(ATTEMPTS_FOLDER)), state->attempt);
    return true;
}

bool hive_finish_task(WriteTask *task, Error *err) {
    const HiveTask *state = task->state;
    return !state->unsynced || file_sync_all(state->unsynced, err);
}

static void close_file(void *file) { file_close(((NewFile *)file)->file); }

typedef struct MadeFile {
    const bool *succeeded;
    Str path;
} MadeFile;

/* The task may run again, and must not find its own files, nor leave them to be committed. */
static void remove_if_failed(void *resource) {
    const MadeFile *made = resource;
    if (!*made->succeeded) {
        UNUSED bool removed = path_remove(made->path.data, &(Error){0});
    }
}

bool hive_open_file_writer(FileWriter *file, Error *err) {
    const WriteTask *task = file->task;
    Arena *arena = file->arena;
    const Source *target = source_of_partition(task->target, file->partition);
    const Format *format = target->format;
    FormatContext context = {.options = target->options, .semantics = target->semantics, .warnings = task->warnings};
    char separator = task->target->partition_schema->fields.count ? '.' : '-'; /* as in Spark */
    NewFile *state = file->state = ARENA_NEW(arena, NewFile);
    state->format = format;
    state->name = arena_format(arena, "part-%05u-%.*s%cc%03u%.*s", file->task_number, STR_ARG(task->write_id),
                               separator, file->sequence, STR_ARG(format->file_suffix(arena, &context)));

    Str folder = staged_partition_folder(arena, ((const HiveTask *)task->state)->folder, file->partition);
    MadeFile made = {.succeeded = task->succeeded, .path = path_join(task->arena, folder, state->name)};
    state->file = folder_create(folder.data, err) ? file_create(made.path.data, err) : NULL;
    if (!state->file) {
        return false;
    }
    arena_defer(arena, close_file, state);
    arena_defer(task->arena, remove_if_failed, arena_copy(task->arena, &made, sizeof(made)));

    const HiveDetails *details = hive_details(task->target);
    WriteRequest request = {.context = context,
                            .file = state->file,
                            .schema = target->data_schema,
                            .declared_schema = details->declared_schema,
                            .is_table = details->is_table};
    file->writer = format->open_writer(arena, &request, err);
    file->write = format->write;
    file->buffered_size = format->buffered_size;
    file->flush = format->flush;
    return file->writer;
}

bool hive_finish_file_writer(FileWriter *file, Str *message, Error *err) {
    HiveTask *task = file->task->state;
    NewFile *state = file->state;
    if (!state->format->finish(file->writer, err) ||
        !(file->is_one_of_many ? file_sync_later : file_sync)(state->file, err)) {
        return false;
    }
    if (file->is_one_of_many) {
        file_close(task->unsynced);
        task->unsynced = state->file;
        state->file = NULL;
    }
    Buffer bytes = {.arena = file->arena};
    buffer_put_str(&bytes, state->name);
    buffer_put_str(&bytes, task->attempt);
    *message = buffer_str(&bytes);
    return true;
}

StagedFile staged_file_decode(Arena *arena, WriteMessage message, Str *attempt) {
    ByteReader in = bytes_reader(message.bytes);
    StagedFile file = {.partition = message.partition,
                       .name = bytes_get_str(&in, arena),
                       .rows = message.rows,
                       .checksum = message.checksum};
    *attempt = bytes_get_str(&in, arena);
    return file;
}
