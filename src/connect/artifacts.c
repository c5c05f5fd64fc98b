/* artifacts.c: AddArtifacts and ArtifactStatus. */
#include "connect/artifacts.h"

#include "connect/methods.h"

#include <errno.h>
#include <fcntl.h>
#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool fail(const char *name, const char *reason, Error *err) {
    return error_set(err, ERR_INVALID_ARTIFACT, param_text("name", name), param_text("reason", reason));
}

static char *path_of(const Client *client, Arena *arena, const char *name, Error *err) {
    Str enclosed = arena_format(arena, "/%s/", name);
    if (strstr(enclosed.data, "/../") || strstr(enclosed.data, "//")) {
        fail(name, "its name must be a relative path that stays in its folder", err);
        return NULL;
    }
    return (char *)arena_format(arena, "%s/%s", client->folder.data, name).data;
}

bool artifact_read_cached(const Client *client, Arena *arena, const char *hash, Str *bytes, Error *err) {
    const char *path = path_of(client, arena, arena_format(arena, "cache/%s", hash).data, err);
    FILE *file = path ? fopen(path, "rbe") : NULL;
    if (!file) {
        return path && fail(hash, strerror(errno), err);
    }
    struct stat status = {0};
    fstat(fileno(file), &status);
    char *data = arena_try(arena, (size_t)status.st_size + 1, 1, err);
    *bytes = (Str){.data = data, .size = data ? fread(data, 1, (size_t)status.st_size, file) : 0};
    fclose(file);
    return data && (bytes->size == (size_t)status.st_size || fail(hash, "it cannot be read", err));
}

typedef struct Artifact {
    const char *name;
    int64_t size;
    LIST_OF(const Wire__Chunk *) chunks;
} Artifact;

typedef LIST_OF(Artifact) ArtifactList;

static void begin_artifact(Arena *arena, ArtifactList *artifacts, Artifact artifact, const Wire__Chunk *chunk) {
    list_push(arena, &artifact.chunks, chunk);
    list_push(arena, artifacts, artifact);
}

static bool read_artifacts(const Request *request, ArtifactList *artifacts, Error *err) {
    Arena *arena = request->arena;
    for (size_t index = 0; index < request->grpc->messages.count; index++) {
        const Wire__ArtifactRequest *message =
            wire_read(arena, &wire__artifact_request__descriptor, request->grpc->messages.items[index], err);
        if (!message) {
            return false;
        }
        for (size_t at = 0; message->small && at < message->small->n_artifacts; at++) {
            const Wire__SmallArtifact *small = message->small->artifacts[at];
            begin_artifact(arena, artifacts, (Artifact){.name = small->name, .size = (int64_t)small->chunk->data.len},
                           small->chunk);
        }
        if (message->large) {
            begin_artifact(arena, artifacts, (Artifact){.name = message->large->name, .size = message->large->size},
                           message->large->chunk);
        }
        if (message->more && artifacts->count) {
            list_push(arena, &artifacts->items[artifacts->count - 1].chunks, message->more);
        }
    }
    return true;
}

static bool is_intact(const Artifact *artifact) {
    int64_t size = 0;
    bool intact = true;
    for (size_t at = 0; at < artifact->chunks.count; at++) {
        Str data = wire_bytes(artifact->chunks.items[at]->data);
        intact &= libdeflate_crc32(0, data.data, data.size) == artifact->chunks.items[at]->crc;
        size += (int64_t)data.size;
    }
    return intact && size == artifact->size;
}

/* It is written under another name first, so that a reader never sees a part. */
static bool store(const Request *request, const Artifact *artifact, Error *err) {
    char *path = path_of(request->client, request->arena, artifact->name, err);
    if (!path || !is_intact(artifact)) {
        return path && fail(artifact->name, "its size or checksum does not match its contents", err);
    }
    for (char *slash = path + request->client->folder.size; slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    struct stat folder;
    if (lstat(request->client->folder.data, &folder) == 0 && folder.st_uid != geteuid()) {
        return fail(artifact->name, "the session's temporary folder belongs to another user", err);
    }
    char *staged = (char *)arena_format(request->arena, "%s/.XXXXXX", request->client->folder.data).data;
    int descriptor = mkostemp(staged, O_CLOEXEC);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    bool written = file;
    for (size_t at = 0; written && at < artifact->chunks.count; at++) {
        Str data = wire_bytes(artifact->chunks.items[at]->data);
        written = fwrite(data.data, 1, data.size, file) == data.size;
    }
    written = file && fclose(file) == 0 && written && rename(staged, path) == 0;
    Executor *executor = request->client->clients->engine->executor;
    return (written || fail(artifact->name, strerror(errno), err)) &&
           (!executor->carry || executor->carry(executor, request->client->folder, err));
}

static bool warn_of_jar(Command *command, void *name, UNUSED Error *err) {
    warnings_report(command->warnings, "%.*s is ignored: there is no JVM.", STR_ARG(*(Str *)name));
    return true;
}

bool method_add_artifacts(Request *request, Error *err) {
    ArtifactList artifacts = {0};
    if (!read_artifacts(request, &artifacts, err)) {
        return false;
    }
    Wire__ArtifactResponse response = WIRE__ARTIFACT_RESPONSE__INIT;
    response.artifacts = ARENA_ARRAY(request->arena, Wire__ArtifactSummary *, artifacts.count);
    for (const Artifact *artifact = artifacts.items; artifact < artifacts.items + artifacts.count; artifact++) {
        Str name = str_from(artifact->name);
        if (str_starts_with(name, STR("forward_to_fs/"))) {
            return error_unsupported(err, "copyFromLocalToFs");
        }
        bool is_jar = str_starts_with(name, STR("jars/"));
        if (is_jar ? !client_run(request->client, warn_of_jar, &name, NULL, err) : !store(request, artifact, err)) {
            return false;
        }
        Wire__ArtifactSummary *summary = WIRE_NEW(request->arena, artifact_summary);
        summary->name = (char *)artifact->name;
        summary->is_intact = true;
        response.artifacts[response.n_artifacts++] = summary;
    }
    return request_reply(request, &response);
}

bool method_artifact_status(Request *request, Error *err) {
    const Wire__ArtifactStatusRequest *message = request_read(request, &wire__artifact_status_request__descriptor, err);
    if (!message) {
        return false;
    }
    Wire__ArtifactStatusResponse response = WIRE__ARTIFACT_STATUS_RESPONSE__INIT;
    response.statuses = ARENA_ARRAY(request->arena, Wire__ArtifactStatus *, message->n_names);
    for (; response.n_statuses < message->n_names; response.n_statuses++) {
        Wire__ArtifactStatus *status = response.statuses[response.n_statuses] =
            WIRE_NEW(request->arena, artifact_status);
        status->name = message->names[response.n_statuses];
        const char *path = path_of(request->client, request->arena, status->name, err);
        status->exists = wire_flag(request->arena, path && access(path, F_OK) == 0);
    }
    return request_reply(request, &response);
}
