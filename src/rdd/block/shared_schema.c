/* shared_schema.c: each shard's counted copies of the schemas of its blocks. */
#include "rdd/block/store_private.h"

/* A schema that is not among the last few that were used is copied again, which costs less than a long search. */
enum { MOST_SEARCHED = 16 };

struct SharedSchema {
    Arena *arena;
    Str encoded;
    const Type *type;
    size_t users;
    SharedSchema *previous, *next;
};

static void link_first(StoreShard *shard, SharedSchema *schema) {
    schema->previous = NULL;
    schema->next = shard->schemas;
    if (schema->next) {
        schema->next->previous = schema;
    }
    shard->schemas = schema;
}

static void unlink_schema(StoreShard *shard, const SharedSchema *schema) {
    *(schema->previous ? &schema->previous->next : &shard->schemas) = schema->next;
    if (schema->next) {
        schema->next->previous = schema->previous;
    }
}

static SharedSchema *find_schema(StoreShard *shard, Str encoded) {
    SharedSchema *found = NULL;
    pthread_mutex_lock(&shard->lock);
    SharedSchema *schema = shard->schemas;
    for (size_t searched = 0; !found && schema && searched < MOST_SEARCHED; searched++, schema = schema->next) {
        found = str_equal(schema->encoded, encoded) ? schema : NULL;
    }
    if (found) {
        found->users++;
        unlink_schema(shard, found);
        link_first(shard, found);
    }
    pthread_mutex_unlock(&shard->lock);
    return found;
}

static SharedSchema *add_schema(StoreShard *shard, const Type *type, Str encoded, Error *err) {
    Arena *arena = arena_create(shard->store->budget, err);
    if (!arena) {
        return NULL;
    }
    SharedSchema *schema = ARENA_NEW(arena, SharedSchema);
    *schema = (SharedSchema){
        .arena = arena, .encoded = arena_str(arena, encoded), .type = type_copy(arena, type), .users = 1};
    if (!arena_check(arena, err)) {
        arena_free(arena);
        return NULL;
    }
    shard->store->users++;
    pthread_mutex_lock(&shard->lock);
    link_first(shard, schema);
    pthread_mutex_unlock(&shard->lock);
    return schema;
}

bool shared_schema_acquire(Block *block, const Type *type, Error *err) {
    Arena *scratch = arena_child(block->arena);
    Buffer encoded = {.arena = scratch};
    type_encode(type, &encoded);
    Str bytes = buffer_str(&encoded);
    SharedSchema *schema = find_schema(block->shard, bytes);
    if (!schema) {
        schema = add_schema(block->shard, type, bytes, err);
    }
    arena_free(scratch);
    block->shared_schema = schema;
    block->schema = schema ? schema->type : NULL;
    return schema;
}

bool shared_schema_release(StoreShard *shard, SharedSchema *schema) {
    pthread_mutex_lock(&shard->lock);
    bool is_last = --schema->users == 0;
    if (is_last) {
        unlink_schema(shard, schema);
    }
    pthread_mutex_unlock(&shard->lock);
    if (is_last) {
        arena_free(schema->arena);
    }
    return is_last;
}
