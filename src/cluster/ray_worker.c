/* ray_worker.c: a task server with a budget of its own. */
#include "cluster/ray_worker.h"

#include "base/os/simd.h"
#include "cluster/task_server.h"
#include "io/file_scope.h"
#include "io/file_system.h"
#include "rdd/block/block_store.h"
#include "worker/interpreter.h"

struct RayWorker {
    Budget *budget;
    TaskServer *server;
    Cancel cancel;
};

const char *ray_worker_version(void) { return FIRESTEEL_VERSION; }

RayWorker *ray_worker_start(const char *program, const char *spill_folder, size_t memory, bool always_spills,
                            SimdLevel highest_simd) {
    Error err;
    Budget *budget = budget_create(memory);
    Arena *arena = budget ? arena_create(budget, &err) : NULL;
    if (!arena ||
        !block_store_start(
            arena, (SpillSettings){.folder = str_from(spill_folder), .threads = 1, .always = always_spills}, &err)) {
        arena_free(arena);
        budget_free(budget);
        return NULL;
    }
    simd_limit(highest_simd);
    interpreter_set_program(arena_str(arena, str_from(program)).data);
    RayWorker *worker = ARENA_NEW(arena, RayWorker);
    *worker = (RayWorker){.budget = budget, .server = task_server_new(arena)};
    return worker;
}

bool ray_worker_reaches(RayWorker *worker, const Str *access, const char *path, char message[ERROR_MESSAGE_SIZE]) {
    Error err;
    ByteReader in = bytes_reader(*access);
    Arena *arena = arena_create(worker->budget, &err);
    FileScope scope = {.access = arena ? file_access_decode(&in, arena, &err) : NULL};
    const FileScope *outer = file_scope_enter(&scope);
    bool reaches = scope.access && path_status(path, &(FileStatus){0}, &err);
    arena_free(arena);
    file_scope_enter(outer);
    if (!reaches) {
        error_message(&err, message);
    }
    return reaches;
}

RayAnswer *ray_worker_run(RayWorker *worker, const Str *arguments, size_t argument_count, uint32_t object_count) {
    Arena *arena = arena_create(worker->budget, &(Error){0});
    if (!arena) {
        task_server_forget(worker->server);
        return NULL;
    }
    TaskRequest request = {.stage = arguments[0],
                           .task = arguments[1],
                           .objects = {.items = (Str *)arguments + 2, .count = argument_count - 2},
                           .object_count = object_count,
                           .cancel = &worker->cancel};
    TaskAnswer answer = task_server_run(worker->server, &request, arena);
    return arena_copy(
        arena,
        &(RayAnswer){.arena = arena, .failed = answer.failed, .report = answer.report, .objects = answer.objects},
        sizeof(RayAnswer));
}

void ray_worker_free_answer(RayAnswer *answer) { arena_free(answer->arena); }
void ray_worker_set_cancelled(RayWorker *worker, bool cancelled) { worker->cancel.requested = cancelled; }
void ray_worker_forget(RayWorker *worker) { task_server_forget(worker->server); }
