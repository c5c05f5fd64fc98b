/* cache_commands.c: CACHE, UNCACHE, CLEAR CACHE and REFRESH. */
#include "session/changes.h"
#include "session/query.h"
#include "session/relations.h"
#include "session/view_commands.h"

bool run_cache(Command *command, const Statement *statement, Error *err) {
    Cache *cache = command->session->engine->cache;
    Statement view = {STATEMENT_CREATE_VIEW, statement->name, .query = statement->query,
                      .query_text = statement->query_text, .scope = VIEW_TEMPORARY};
    Object object;
    if ((statement->query && !run_create_view(command, &view, err)) ||
        !get_object(command, statement->name, &object, err)) {
        return false;
    }
    const Plan *plan = resolve_object(command, &object, err);
    if (plan && cache_add(cache, command->arena, object.name.name, plan, err) &&
        (statement->lazy || query_fill_caches(command, plan, err))) {
        return true;
    }
    Error ignored;
    return statement->query && drop_temporary_view(command, &object, &ignored) && false;
}

bool run_uncache(Command *command, const Statement *statement, Error *err) {
    Object object;
    if (!(statement->if_exists ? find_object : get_object)(command, statement->name, &object, err)) {
        return false;
    }
    const Plan *plan = object.temporary ? resolve_object(command, &object, err) : NULL;
    if (plan) {
        cache_remove(command->session->engine->cache, command->arena, plan);
    } else if (object.table) {
        change_removed_object(command, object.name);
    }
    return true;
}

bool run_clear_cache(Command *command, UNUSED const Statement *statement, UNUSED Error *err) {
    cache_clear(command->session->engine->cache);
    return true;
}

static bool refresh_scan(const Plan *plan, void *command) {
    if (plan->kind == PLAN_SCAN) {
        change_has_happened(command, plan->source->location);
    }
    return false;
}

bool run_refresh_table(Command *command, const Statement *statement, Error *err) {
    Object object;
    const Plan *plan =
        get_object(command, statement->name, &object, err) ? resolve_object(command, &object, err) : NULL;
    return plan && !plan_any(plan, refresh_scan, command);
}

bool run_refresh_path(Command *command, const Statement *statement, Error *err) {
    Str location;
    if (!resolve_location(command, STR("."), statement->path, &location, err)) {
        return false;
    }
    change_has_happened(command, location);
    return true;
}
