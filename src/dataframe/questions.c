/* questions.c: walks over a frame's plan, and calls to the cache. */
#include "dataframe/questions.h"

#include "base/hash.h"
#include "command/dml/cache_writes.h"
#include "command/utility/cache.h"
#include "dataframe/checkpoints.h"
#include "session/query.h"

typedef struct FileSearch {
    Arena *arena;
    StrList uris;
} FileSearch;

static bool add_files(const Plan *plan, void *context) {
    FileSearch *search = context;
    for (size_t at = 0; plan_listing(plan) && at < plan_listing(plan)->files.count; at++) {
        Str path = plan_listing(plan)->files.items[at].path;
        const char *scheme = path_has(path, FILES_ARE_LOCAL) ? "file://" : "";
        list_push(search->arena, &search->uris, arena_format(search->arena, "%s%.*s", scheme, STR_ARG(path)));
    }
    return false;
}

bool dataframe_input_files(FrameBuilder *request, const Frame *frame, StrList *uris) {
    PreparedQuery query;
    if (!query_prepare_to_explain(request->request, frame_plan(request->arena, frame), &query, request->err)) {
        return false;
    }
    FileSearch search = {.arena = request->arena};
    plan_any(query.plan, add_files, &search);
    *uris = search.uris;
    return true;
}

/* Plans that give the same result have the same leaves and types. */
static uint64_t hash_of_leaf(const Plan *plan) {
    switch (plan->kind) {
    case PLAN_SCAN: return hash_bytes(plan->scan.source->location.data, plan->scan.source->location.size);
    case PLAN_RANGE: return hash_integer((uint64_t)plan->range.end);
    case PLAN_VALUES: return hash_integer((uint64_t)plan->values.row_count);
    case PLAN_LOCAL: return hash_integer((uint64_t)plan->local.row_count);
    default: return 0;
    }
}

static bool add_to_hash(const Plan *plan, void *context) {
    uint64_t *hash = context;
    *hash += hash_of_leaf(plan);
    *hash += plan->kind == PLAN_PROJECT || plan->kind == PLAN_VIEW || plan->kind == PLAN_REFERENCE
                 ? 0
                 : hash_integer(plan->kind);
    return false;
}

uint64_t dataframe_semantic_hash(FrameBuilder *request, const Frame *frame) {
    uint64_t hash = 0;
    plan_any(frame_plan(request->arena, frame), add_to_hash, &hash);
    return hash;
}

/* ---- Caching. ---- */

bool dataframe_persist(FrameBuilder *request, Frame *frame, Str name, StorageLevel level) {
    Command *command = request->request;
    const Plan *plan = frame_plan(request->arena, frame);
    command->text = STR("persist()");
    checkpoints_pin(request->store, plan);
    frame->was_cached = true;
    if (settings_is(command->session->settings, SETTING_CACHE_SNAPSHOT, "true") &&
        !cache_holds(command->session->engine->cache, request->arena, plan, NULL)) {
        return checkpoint_snapshot(request, frame, name, level);
    }
    CacheRequest cache = {.name = name, .kind = CACHE_PLAIN, .level = level};
    return command_cache(command, plan, cache, true, request->err);
}

void dataframe_unpersist(FrameBuilder *request, const Frame *frame) {
    const Plan *plan = frame_plan(request->arena, frame);
    request->request->text = STR("unpersist()");
    if (!checkpoint_is_root(request->store, plan)) { /* a checkpoint's rows cannot be computed again */
        command_uncache(request->request, plan);
    }
}

StorageLevel dataframe_storage_level(FrameBuilder *request, const Frame *frame) {
    StorageLevel level = {.replication = 1};
    cache_holds(request->command.session->engine->cache, request->arena, frame_plan(request->arena, frame), &level);
    return level;
}
