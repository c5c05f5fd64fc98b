/* cache.c: finding, filling, emptying and removing caches.
 *
 * Entries and fills are counted: the list holds one reference to each entry, an entry one to its fill, and a statement
 * one to each that it uses. The lock guards the list and each entry's `fill` and `refreshes`, and is never held while
 * rows are computed. */
#include "cache/cache.h"

#include "catalog/listing.h"

#include <pthread.h>

/* The start of what is counted. Its arena is freed with the last reference. */
typedef struct Counted {
    Arena *arena;
    atomic_size_t references;
} Counted;

typedef struct Fill {
    Counted counted;
    const StoredRows *rows;
    uint64_t *generations; /* one for each of the entry's inputs; 0 for a view */
} Fill;

typedef struct Entry Entry;
struct Entry {
    Counted counted;
    Str name;
    const Plan *plan;
    PlanList inputs; /* its scans and views, in the order of a walk */
    Fill *fill;      /* NULL while it is empty */
    uint64_t refreshes;
    Entry *next;
};

struct Cache {
    Budget *budget;
    pthread_mutex_t lock;
    Entry *first;
};

static void release(void *resource) {
    Counted *counted = resource;
    if (counted && --counted->references == 0) {
        arena_free(counted->arena);
    }
}

/* Keeps `counted` until `arena` is freed. */
static void retain(Arena *arena, Counted *counted) {
    counted->references++;
    arena_defer(arena, release, counted);
}

static void *counted_new(Budget *budget, size_t size, Error *err) {
    Arena *arena = arena_create(budget, err);
    Counted *counted = arena ? arena_zeroed(arena, size) : NULL;
    if (counted) {
        counted->arena = arena;
        counted->references = 1;
    }
    return counted;
}

static void release_fill_of(void *entry) { release(((Entry *)entry)->fill); }

static void release_rows(void *rows) { stored_rows_free(rows); }

static void release_cache(void *resource) {
    Cache *cache = resource;
    cache_clear(cache);
    pthread_mutex_destroy(&cache->lock);
}

Cache *cache_new(Arena *arena) {
    Cache *cache = ARENA_NEW(arena, Cache);
    cache->budget = arena_budget(arena);
    pthread_mutex_init(&cache->lock, NULL);
    arena_defer(arena, release_cache, cache);
    return cache;
}

/* ---- Matching. ---- */

typedef struct InputWalk {
    Arena *arena;
    PlanList inputs;
} InputWalk;

static bool note_input(const Plan *plan, void *context) {
    InputWalk *walk = context;
    if (plan->kind == PLAN_SCAN || plan->kind == PLAN_VIEW) {
        list_push(walk->arena, &walk->inputs, plan);
    }
    return false;
}

static PlanList plan_inputs(Arena *arena, const Plan *plan) {
    InputWalk walk = {arena};
    plan_any(plan, note_input, &walk);
    return walk.inputs;
}

/* Whether `plan` is the cached view, over the same definitions and sources. It can then differ only in its clock and
 * its random seeds, which each use of a view draws anew and which a cache is meant to hold still. */
static bool is_same_view(Arena *scratch, const Entry *entry, const Plan *plan) {
    if (plan->kind != PLAN_VIEW || entry->plan->kind != PLAN_VIEW || plan->shared_id != entry->plan->shared_id) {
        return false;
    }
    PlanList inputs = plan_inputs(scratch, plan);
    bool same = inputs.count == entry->inputs.count &&
                type_equal(expr_schema(scratch, plan->output), expr_schema(scratch, entry->plan->output));
    for (size_t at = 0; same && at < inputs.count; at++) {
        const Plan *a = inputs.items[at], *b = entry->inputs.items[at];
        same = a->kind == b->kind &&
               (a->kind == PLAN_VIEW ? a->shared_id == b->shared_id : source_equal(a->source, b->source));
    }
    return same;
}

static bool entry_matches(Arena *scratch, const Entry *entry, const Plan *plan) {
    return plan->output.count == entry->plan->output.count &&
           (is_same_view(scratch, entry, plan) || plan_same_result(scratch, entry->plan, plan));
}

/* The lock must be held. */
static Entry **find_link(Cache *cache, Arena *scratch, const Plan *plan) {
    Entry **link = &cache->first;
    while (*link && !entry_matches(scratch, *link, plan)) {
        link = &(*link)->next;
    }
    return link;
}

bool cache_holds(Cache *cache, Arena *scratch, const Plan *plan) {
    pthread_mutex_lock(&cache->lock);
    bool held = *find_link(cache, scratch, plan) != NULL;
    pthread_mutex_unlock(&cache->lock);
    return held;
}

bool cache_add(Cache *cache, Arena *scratch, Str name, const Plan *plan, Error *err) {
    Entry *entry = counted_new(cache->budget, sizeof(Entry), err);
    if (!entry) {
        return false;
    }
    Arena *arena = entry->counted.arena;
    entry->name = arena_str(arena, name);
    entry->plan = plan_copy(arena, plan);
    entry->inputs = plan_inputs(arena, entry->plan);
    arena_defer(arena, release_fill_of, entry);
    bool fits = arena_check(arena, err);
    pthread_mutex_lock(&cache->lock);
    Entry **link = find_link(cache, scratch, plan);
    if (fits && !*link) {
        *link = entry;
        entry = NULL;
    }
    pthread_mutex_unlock(&cache->lock);
    release(entry);
    return fits;
}

/* ---- Using and filling. ---- */

typedef LIST_OF(Entry *) EntryList;

typedef struct Use {
    Cache *cache;
    Arena *arena;
    CacheFiller filler;
    EntryList entries; /* those that may be used: a fill leaves out its own cache */
    Arena *scratch;
} Use;

static const Plan *use_caches(const Plan *plan, void *context, Error *err);

static bool read_generations(Arena *scratch, const Entry *entry, uint64_t *generations, Error *err) {
    for (size_t at = 0; at < entry->inputs.count; at++) {
        const Plan *input = entry->inputs.items[at];
        if (input->kind == PLAN_SCAN && !location_generation(scratch, input->source->location, &generations[at], err)) {
            return false;
        }
    }
    return true;
}

/* The entry's fill if it is of these generations. A stale one is dropped. The lock must be held. */
static Fill *current_fill(Entry *entry, const uint64_t *generations) {
    if (entry->fill && memcmp(entry->fill->generations, generations, entry->inputs.count * sizeof(uint64_t)) != 0) {
        release(entry->fill);
        entry->fill = NULL;
    }
    return entry->fill;
}

static Fill *compute_fill(const Use *use, const Entry *entry, const uint64_t *generations, Error *err) {
    Use inner = *use;
    inner.entries = (EntryList){0};
    for (size_t at = 0; at < use->entries.count; at++) {
        if (use->entries.items[at] != entry) {
            list_push(use->arena, &inner.entries, use->entries.items[at]);
        }
    }
    const Plan *plan = use_caches(entry->plan, &inner, err);
    StoredRows *rows = plan ? use->filler.fill(use->filler.context, plan, err) : NULL;
    if (!rows) {
        err->origin = (Origin){0}; /* it lies in the statement that made the cache */
        error_in(err, "filling the cache of %.*s", STR_ARG(entry->name));
        return NULL;
    }
    Fill *fill = counted_new(use->cache->budget, sizeof(Fill), err);
    if (!fill) {
        stored_rows_free(rows);
        return NULL;
    }
    fill->rows = rows;
    fill->generations = arena_copy(fill->counted.arena, generations, entry->inputs.count * sizeof(uint64_t));
    arena_defer(fill->counted.arena, release_rows, rows);
    return fill;
}

/* Generations are read before the rows are, so a commit in between makes a fill look older than it is, never newer. */
static bool get_fill(const Use *use, Entry *entry, Fill **result, Error *err) {
    uint64_t *generations = ARENA_ARRAY(use->arena, uint64_t, entry->inputs.count);
    if (!read_generations(use->arena, entry, generations, err)) {
        return false;
    }
    pthread_mutex_lock(&use->cache->lock);
    uint64_t refreshes = entry->refreshes;
    *result = current_fill(entry, generations);
    if (*result) {
        retain(use->arena, &(*result)->counted);
    }
    pthread_mutex_unlock(&use->cache->lock);
    if (*result || !use->filler.fill) {
        return true;
    }
    Fill *fill = compute_fill(use, entry, generations, err);
    if (!fill) {
        return false;
    }
    /* Where two sessions filled it at once, both use the first one's rows. */
    pthread_mutex_lock(&use->cache->lock);
    *result = current_fill(entry, generations) ? entry->fill : fill;
    retain(use->arena, &(*result)->counted);
    if (!entry->fill && entry->refreshes == refreshes) {
        entry->fill = fill;
        fill = NULL;
    }
    pthread_mutex_unlock(&use->cache->lock);
    release(fill);
    return true;
}

static const Plan *read_entry(const Use *use, Entry *entry, const Plan *plan, Error *err) {
    enum { GUESSED_ROWS = 1000 };
    Fill *fill;
    if (!get_fill(use, entry, &fill, err)) {
        return NULL;
    }
    PlanHandle *handle = ARENA_NEW(use->arena, PlanHandle);
    *handle = fill ? stored_rows_handle(fill->rows, entry->name) : (PlanHandle){entry->name, .row_count = GUESSED_ROWS};
    return plan_make(use->arena,
                     (Plan){.kind = PLAN_STORED, .output = plan->output, .columns = plan->output, .handle = handle});
}

static const Plan *use_caches(const Plan *plan, void *context, Error *err) {
    Use *use = context;
    for (size_t at = 0; at < use->entries.count; at++) {
        arena_reset(use->scratch);
        if (entry_matches(use->scratch, use->entries.items[at], plan)) {
            return read_entry(use, use->entries.items[at], plan, err);
        }
    }
    plan = plan_map_children(use->arena, plan, use_caches, use, err);
    return plan ? plan_map_subqueries(use->arena, plan, use_caches, use, err) : NULL;
}

const Plan *cache_use(Cache *cache, Arena *arena, const Plan *plan, CacheFiller filler, Error *err) {
    Use use = {cache, arena, filler};
    pthread_mutex_lock(&cache->lock);
    for (Entry *entry = cache->first; entry; entry = entry->next) {
        retain(arena, &entry->counted);
        list_push(arena, &use.entries, entry);
    }
    pthread_mutex_unlock(&cache->lock);
    if (!use.entries.count) {
        return plan;
    }
    use.scratch = arena_child(arena);
    return use_caches(plan, &use, err);
}

/* ---- Removing and emptying. ---- */

static void unlink_entry(Entry **link) {
    Entry *entry = *link;
    *link = entry->next;
    release(entry);
}

void cache_remove(Cache *cache, Arena *scratch, const Plan *plan) {
    pthread_mutex_lock(&cache->lock);
    Entry **link = find_link(cache, scratch, plan);
    if (*link) {
        unlink_entry(link);
    }
    pthread_mutex_unlock(&cache->lock);
}

typedef bool InputTest(const Plan *input, const void *wanted);

static bool entry_reads(const Entry *entry, InputTest *test, const void *wanted) {
    for (size_t at = 0; at < entry->inputs.count; at++) {
        if (test(entry->inputs.items[at], wanted)) {
            return true;
        }
    }
    return false;
}

/* With no `test`, it removes all. */
static void remove_readers(Cache *cache, InputTest *test, const void *wanted) {
    pthread_mutex_lock(&cache->lock);
    for (Entry **link = &cache->first; *link;) {
        if (!test || entry_reads(*link, test, wanted)) {
            unlink_entry(link);
        } else {
            link = &(*link)->next;
        }
    }
    pthread_mutex_unlock(&cache->lock);
}

static bool is_object(const Plan *input, const void *wanted) {
    const Str *name = wanted;
    if (input->kind == PLAN_VIEW && input->names.count != 2) {
        return false;
    }
    Str database = input->kind == PLAN_VIEW ? input->names.items[0] : input->source->database;
    Str table = input->kind == PLAN_VIEW ? input->names.items[1] : input->source->table;
    return str_equal(database, name[0]) && (!name[1].data || str_equal(table, name[1]));
}

static bool is_view(const Plan *input, const void *wanted) {
    return input->kind == PLAN_VIEW && input->shared_id == *(const uint64_t *)wanted;
}

static bool overlaps(const Plan *input, const void *wanted) {
    Str location = *(const Str *)wanted;
    return input->kind == PLAN_SCAN &&
           (path_is_within(location, input->source->location) || path_is_within(input->source->location, location));
}

void cache_remove_readers(Cache *cache, Str database, Str name) {
    remove_readers(cache, is_object, (Str[]){database, name});
}

void cache_remove_view_readers(Cache *cache, uint64_t view) { remove_readers(cache, is_view, &view); }

void cache_clear(Cache *cache) { remove_readers(cache, NULL, NULL); }

void cache_refresh(Cache *cache, Str location) {
    pthread_mutex_lock(&cache->lock);
    for (Entry *entry = cache->first; entry; entry = entry->next) {
        if (entry_reads(entry, overlaps, &location)) {
            release(entry->fill);
            entry->fill = NULL;
            entry->refreshes++;
        }
    }
    pthread_mutex_unlock(&cache->lock);
}
