/* changes.c: telling the caches about a command's changes. */
#include "session/changes.h"

#include "session/relations.h"

bool change_will_happen(UNUSED Command *command, UNUSED Str location, UNUSED Error *err) { return true; }

void change_has_happened(Command *command, Str location) { cache_refresh(command->session->engine->cache, location); }

void change_removed_object(Command *command, ObjectName name) {
    cache_remove_readers(command->session->engine->cache, name.database, name.name);
}

bool change_redefined_table(Command *command, const Table *table, UNUSED Error *err) {
    change_has_happened(command, table->location);
    return true;
}

void change_removed_view(Command *command, const TemporaryView *view, bool cascades) {
    Cache *cache = command->session->engine->cache;
    if (view->plan) {
        cache_remove(cache, command->arena, view->plan);
    }
    if (cascades) {
        cache_remove_view_readers(cache, view_identity(&view->table));
    }
}
