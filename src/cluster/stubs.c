/* stubs.c: the driver reads blocks in the order of their objects, so it keeps the one that it fetched last. */
#include "cluster/stubs.h"

#include "base/memory/counted.h"
#include "cluster/shuffle_object.h"

#include <pthread.h>

typedef struct Fetched {
    Counted counted;
    ShuffleObjectId id;
    OpenShuffleObject *object;
} Fetched;

struct ObjectStore {
    Cluster *cluster;
    Budget *budget;
    pthread_mutex_t lock;
    Fetched *latest;
};

ObjectStore *stubs_new_store(Arena *arena, Cluster *cluster) {
    ObjectStore *store = ARENA_NEW(arena, ObjectStore);
    *store = (ObjectStore){.cluster = cluster, .budget = arena_budget(arena), .lock = PTHREAD_MUTEX_INITIALIZER};
    return store;
}

static void forget_fetched(ObjectStore *store, ShuffleObjectId id) {
    pthread_mutex_lock(&store->lock);
    if (store->latest && store->latest->id == id) {
        counted_release(store->latest);
        store->latest = NULL;
    }
    pthread_mutex_unlock(&store->lock);
}

static Fetched *fetch(const ShuffleObject *object, Error *err) {
    ObjectStore *store = object->store;
    Fetched *fetched = counted_new(store->budget, sizeof(Fetched), err);
    Str bytes;
    if (fetched && store->cluster->fetch(store->cluster, object->id, fetched->counted.arena, &bytes, err)) {
        fetched->id = object->id;
        fetched->object = shuffle_object_open(fetched->counted.arena, bytes, object->fingerprint, err);
    }
    if (fetched && !fetched->object) {
        counted_release(fetched);
        return NULL;
    }
    return fetched;
}

/* It lasts as long as `arena`. */
static OpenShuffleObject *open_object(const ShuffleObject *object, Arena *arena, Error *err) {
    ObjectStore *store = object->store;
    pthread_mutex_lock(&store->lock);
    Fetched *fetched = store->latest && store->latest->id == object->id ? store->latest : NULL;
    if (fetched) {
        counted_keep(arena, fetched);
    }
    pthread_mutex_unlock(&store->lock);
    if (!fetched && (fetched = fetch(object, err))) {
        counted_keep(arena, fetched);
        pthread_mutex_lock(&store->lock);
        counted_release(store->latest);
        store->latest = fetched;
        pthread_mutex_unlock(&store->lock);
    }
    return fetched ? fetched->object : NULL;
}

static bool read_block(BlockHome *home, uint32_t position, const Type *schema, Arena *arena, BatchList *batches,
                       Error *err) {
    const ShuffleObject *object = (const ShuffleObject *)home;
    OpenShuffleObject *open = open_object(object, arena, err);
    if (open && position + 1 == open->entries.count) {
        forget_fetched(object->store, object->id);
    }
    return open && open->home.read(&open->home, position, schema, arena, batches, err);
}

static void release_object(BlockHome *home) {
    ShuffleObject *object = (ShuffleObject *)home;
    ObjectStore *store = object->store;
    if (--object->references == 0) {
        forget_fetched(store, object->id);
        store->cluster->release(store->cluster, object->id);
        memory_free(store->budget, object, sizeof(*object));
    }
}

static bool is_lost(BlockHome *home) {
    const ShuffleObject *object = (const ShuffleObject *)home;
    return object->store->cluster->node_is_lost(object->store->cluster, object->node);
}

bool stubs_make(ObjectStore *store, ShuffleObject object, Str contents, Arena *arena, BlockList *blocks, Error *err) {
    ShuffleObject *kept = memory_allocate(store->budget, sizeof(ShuffleObject), err);
    if (!kept) {
        store->cluster->release(store->cluster, object.id);
        return false;
    }
    *kept = (ShuffleObject){.home = {.read = read_block, .release = release_object, .is_lost = is_lost},
                            .store = store,
                            .references = 1,
                            .id = object.id,
                            .bucket_group = object.bucket_group,
                            .fingerprint = object.fingerprint,
                            .size = object.size,
                            .node = object.node};
    ByteReader in = bytes_reader(contents);
    Arena *scratch = arena_child(arena);
    ShuffleObjectEntries entries = shuffle_object_read_contents(&in, scratch);
    bool ok = true;
    for (uint32_t at = 0; ok && at < entries.count; at++) {
        Block *stub = block_create_away(store->budget, entries.items[at].block, &kept->home, at, err);
        ok = stub;
        if (stub) {
            kept->references++;
            list_push(arena, blocks, stub);
        }
    }
    arena_free(scratch);
    release_object(&kept->home);
    return ok;
}
