/* upstream.c: a depth-first walk over the queries of materialized views. */
#include "command/views/upstream.h"

#include "catalog/views/materialized_view.h"
#include "command/views/view_rows.h"

typedef struct UpstreamWalk {
    Command *command;
    ObjectNames open;     /* the views from the first to the one that is being looked at */
    ObjectNames finished; /* tables too */
    ObjectNames order;
    bool skips_broken; /* a view whose query does not resolve is taken to read nothing */
    Error *err;
} UpstreamWalk;

static bool holds_name(ObjectNames names, ObjectName name) {
    for (const ObjectName *other = names.items; other < names.items + names.count; other++) {
        if (str_equal(other->name, name.name) && str_equal(other->database, name.database) &&
            str_equal(other->catalog, name.catalog)) {
            return true;
        }
    }
    return false;
}

typedef struct TablesRead {
    Arena *arena;
    ObjectNames names;
} TablesRead;

/* An earlier version has its rows whatever a refresh does. */
static bool note_table(const Plan *plan, void *context) {
    TablesRead *read = context;
    const Source *source = plan->kind == PLAN_SCAN ? plan_source(plan) : NULL;
    if (source && source->table.data && !source->past.is_set) {
        list_push(read->arena, &read->names,
                  (ObjectName){.catalog = arena_str(read->arena, source->catalog),
                               .database = arena_str(read->arena, source->database),
                               .name = arena_str(read->arena, source->table)});
    }
    return false;
}

static ObjectNames tables_read(Arena *arena, const Plan *rows) {
    TablesRead read = {.arena = arena};
    plan_any(rows, note_table, &read);
    return read.names;
}

/* The plan is freed at once, so a long chain of views takes no more memory than its names do. */
static bool find_inputs(const UpstreamWalk *walk, const Table *view, ObjectNames *inputs) {
    Command inner = *walk->command;
    inner.arena = arena_child(walk->command->arena);
    const Plan *rows = view_rows_plan(&inner, view, NULL, walk->err);
    *inputs = rows ? tables_read(walk->command->arena, rows) : (ObjectNames){0};
    arena_free(inner.arena);
    return rows || walk->skips_broken;
}

static bool visit_inputs(UpstreamWalk *walk, ObjectName name, ObjectNames inputs);

static bool visit_table(UpstreamWalk *walk, ObjectName name) {
    Command *command = walk->command;
    const Table *table;
    if (!catalog_find_table(command_catalog(command, name.catalog), command->arena, name.database, name.name, &table,
                            walk->err)) {
        return false;
    }
    if (!table || !materialized_view_is(table)) {
        return true;
    }
    ObjectNames inputs;
    if (!find_inputs(walk, table, &inputs)) {
        return walk->err->condition == ERR_MATERIALIZED_VIEW_HAS_NO_TEXT;
    }
    return visit_inputs(walk, name, inputs);
}

static bool visit_inputs(UpstreamWalk *walk, ObjectName name, ObjectNames inputs) {
    Arena *arena = walk->command->arena;
    list_push(arena, &walk->open, name);
    for (const ObjectName *input = inputs.items; input < inputs.items + inputs.count; input++) {
        if (holds_name(walk->open, *input)) {
            return error_set(walk->err, ERR_RECURSIVE_VIEW, param_object("viewIdent", *input));
        }
        if (holds_name(walk->finished, *input)) {
            continue;
        }
        if (!cancel_check(walk->command->cancel, walk->err) || !visit_table(walk, *input)) {
            return false;
        }
        list_push(arena, &walk->finished, *input);
    }
    walk->open.count--;
    list_push(arena, &walk->order, name);
    return true;
}

bool upstream_order(Command *command, const Table *view, ObjectNames *order, Error *err) {
    UpstreamWalk walk = {.command = command, .err = err};
    ObjectNames inputs;
    bool ok = find_inputs(&walk, view, &inputs) && visit_inputs(&walk, table_name(view), inputs);
    *order = walk.order;
    return ok;
}

bool upstream_check_acyclic(Command *command, ObjectName name, const Plan *rows, Error *err) {
    UpstreamWalk walk = {.command = command, .skips_broken = true, .err = err};
    return visit_inputs(&walk, name, tables_read(command->arena, rows));
}
