/* temporary_views.c: temporary views in a sorted list, each in an arena of its own. */
#include "session/views/temporary_views.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct ViewEntry ViewEntry;
struct ViewEntry {
    Arena *arena;
    const TemporaryView *view;
    ViewEntry *next;
};

struct TemporaryViews {
    Budget *budget;
    pthread_mutex_t lock;
    ViewEntry *first;
};

static atomic_int_fast64_t last_id;

static void remove_entry(ViewEntry **link) {
    ViewEntry *entry = *link;
    *link = entry->next;
    arena_free(entry->arena);
}

static void release_views(void *resource) {
    TemporaryViews *views = resource;
    while (views->first) {
        remove_entry(&views->first);
    }
    pthread_mutex_destroy(&views->lock);
}

TemporaryViews *temporary_views_new(Arena *arena) {
    TemporaryViews *views = ARENA_NEW(arena, TemporaryViews);
    views->budget = arena_budget(arena);
    pthread_mutex_init(&views->lock, NULL);
    arena_defer(arena, release_views, views);
    return views;
}

static StrList copy_names(Arena *arena, StrList names) {
    StrList copy = {0};
    for (size_t at = 0; at < names.count; at++) {
        list_push(arena, &copy, arena_str(arena, names.items[at]));
    }
    return copy;
}

static TemporaryView *copy_view(Arena *arena, const TemporaryView *view) {
    const Table *table = &view->table;
    TemporaryView *copy = ARENA_NEW(arena, TemporaryView);
    copy->table = (Table){
        .database = arena_str(arena, table->database),
        .name = arena_str(arena, table->name),
        .kind = TABLE_VIEW,
        .id = table->id,
        .data_schema = type_copy(arena, table->data_schema),
        .partition_schema = type_struct(arena, (FieldList){0}),
        .view_text = arena_str(arena, table->view_text),
        .view_database = arena_str(arena, table->view_database),
        .view_catalog = arena_str(arena, table->view_catalog),
        .view_query_columns = copy_names(arena, table->view_query_columns),
        .view_settings = options_copy(arena, table->view_settings),
    };
    copy->temporary_inputs = copy_names(arena, view->temporary_inputs);
    copy->unset_variable = arena_str(arena, view->unset_variable);
    copy->plan = view->plan ? plan_copy(arena, view->plan) : NULL;
    return copy;
}

/* Where the view of this name is, or would go. The lock must be held. */
static ViewEntry **locate(TemporaryViews *views, Str name, bool *found) {
    ViewEntry **link = &views->first;
    while (*link && str_compare((*link)->view->table.name, name) < 0) {
        link = &(*link)->next;
    }
    *found = *link && str_equal((*link)->view->table.name, name);
    return link;
}

bool temporary_views_put(TemporaryViews *views, const TemporaryView *view, Error *err) {
    Arena *arena = arena_create(views->budget, err);
    if (!arena) {
        return false;
    }
    TemporaryView *copy = copy_view(arena, view);
    if (!copy->table.id) {
        copy->table.id = -++last_id; /* the catalog's ids are positive */
    }
    ViewEntry *entry = ARENA_NEW(arena, ViewEntry);
    if (!arena_check(arena, err)) {
        arena_free(arena);
        return false;
    }
    pthread_mutex_lock(&views->lock);
    bool found;
    ViewEntry **link = locate(views, view->table.name, &found);
    if (found) {
        remove_entry(link);
    }
    *entry = (ViewEntry){.arena = arena, .view = copy, .next = *link};
    *link = entry;
    pthread_mutex_unlock(&views->lock);
    return true;
}

void temporary_views_remove(TemporaryViews *views, Str name) {
    pthread_mutex_lock(&views->lock);
    bool found;
    ViewEntry **link = locate(views, name, &found);
    if (found) {
        remove_entry(link);
    }
    pthread_mutex_unlock(&views->lock);
}

const TemporaryView *temporary_views_find(TemporaryViews *views, Arena *arena, Str name) {
    pthread_mutex_lock(&views->lock);
    bool found;
    ViewEntry **link = locate(views, name, &found);
    const TemporaryView *view = found ? copy_view(arena, (*link)->view) : NULL;
    pthread_mutex_unlock(&views->lock);
    return view;
}

StrList temporary_views_names(TemporaryViews *views, Arena *arena) {
    StrList names = {0};
    pthread_mutex_lock(&views->lock);
    for (const ViewEntry *entry = views->first; entry; entry = entry->next) {
        list_push(arena, &names, arena_str(arena, entry->view->table.name));
    }
    pthread_mutex_unlock(&views->lock);
    return names;
}
