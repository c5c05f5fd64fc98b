/* file_scope.c: the settings that a statement brings to an object store, and the buckets that it has met. */
#include "io/file_scope.h"

#include "config/hadoop_settings.h"
#include "io/file_driver.h"
#include "io/s3/bucket.h"
#include "io/s3/credentials.h"
#include "io/s3/request.h"

#include <pthread.h>

struct FileAccess {
    atomic_size_t references;
    Options settings;
    int umask;
    pthread_mutex_t lock; /* guards the rest */
    Arena *arena;
    Options environment; /* empty until it is needed */
    LIST_OF(Bucket *) buckets;
};

static void release_access(void *resource) {
    FileAccess *access = resource;
    if (atomic_fetch_sub(&access->references, 1) == 1) {
        pthread_mutex_destroy(&access->lock);
        arena_free(access->arena);
    }
}

void file_access_keep(Arena *arena, FileAccess *access) {
    atomic_fetch_add(&access->references, 1);
    arena_defer(arena, release_access, access);
}

/* As in Spark, a key outranks the same one with the prefix, so those with it are taken first. */
static Options choose_settings(Arena *arena, Options all) {
    Options chosen = {0};
    for (int prefixed = true; prefixed >= false; prefixed--) {
        for (size_t at = 0; at < all.count; at++) {
            const Option *setting = &all.items[at];
            Str name = hadoop_setting_name(setting->key);
            if (file_systems_read_setting(name) && str_starts_with(setting->key, STR(HADOOP_PREFIX)) == prefixed) {
                chosen =
                    options_with(arena, chosen, arena_str(arena, name), arena_str(arena, str_trim(setting->value)));
            }
        }
    }
    return chosen;
}

FileAccess *file_access_new(Arena *arena, Options settings, Error *err) {
    Arena *own = arena_create(arena_budget(arena), err);
    if (!own) {
        return NULL;
    }
    FileAccess *access = ARENA_NEW(own, FileAccess);
    access->arena = own;
    access->settings = choose_settings(own, settings);
    pthread_mutex_init(&access->lock, NULL);
    file_access_keep(arena, access);
    bool ok = umask_parse(hadoop_setting(settings, STR(SETTING_UMASK)), &access->umask, err) && arena_check(own, err);
    return ok ? access : NULL;
}

int file_access_umask(const FileAccess *access) { return access ? access->umask : UMASK_OF_PROCESS; }

/* The lock is held. */
static Options environment_of(FileAccess *access) {
    if (!access->environment.count) {
        access->environment = s3_environment(access->arena, access->settings);
    }
    return access->environment;
}

void file_access_encode(FileAccess *access, Buffer *out) {
    buffer_put_number(out, (uint64_t)(file_access_umask(access) - UMASK_OF_PROCESS));
    if (!access || !s3_is_in_use()) {
        options_encode((Options){0}, out);
        options_encode((Options){0}, out);
        return;
    }
    options_encode(access->settings, out);
    pthread_mutex_lock(&access->lock);
    options_encode(environment_of(access), out);
    pthread_mutex_unlock(&access->lock);
}

FileAccess *file_access_decode(ByteReader *in, Arena *arena, Error *err) {
    int mask = (int)(bytes_get_number(in) % 01000) + UMASK_OF_PROCESS;
    FileAccess *access = file_access_new(arena, options_decode(in, arena), err);
    if (access) {
        access->umask = mask;
        access->environment = options_decode(in, access->arena);
    }
    return access;
}

const FileScope *file_scope(void) {
    static const FileScope none;
    return thread_scope ? thread_scope : &none;
}

const FileScope *file_scope_enter(const FileScope *scope) {
    const FileScope *outer = thread_scope;
    thread_scope = scope;
    return outer;
}

Bucket *file_scope_bucket(Str path, Error *err) {
    FileAccess *access = file_scope()->access;
    if (!access) {
        error_internal(err, "an object store is used outside a statement");
        return NULL;
    }
    Str name = object_bucket(path);
    Bucket *bucket = NULL;
    pthread_mutex_lock(&access->lock);
    for (size_t at = 0; !bucket && at < access->buckets.count; at++) {
        bucket = str_equal(access->buckets.items[at]->name, name) ? access->buckets.items[at] : NULL;
    }
    if (!bucket && (bucket = bucket_configure(access->arena, name, access->settings, environment_of(access), err))) {
        list_push(access->arena, &access->buckets, bucket);
    }
    pthread_mutex_unlock(&access->lock);
    return bucket;
}
