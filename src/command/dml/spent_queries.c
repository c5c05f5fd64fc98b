/* spent_queries.c: a list in the session, by the identities of DataFrames and views. */
#include "command/dml/spent_queries.h"

#include "incremental/survey.h"
#include "plan/identity.h"
#include "session/secrets/session_secrets.h"

struct SpentQuery {
    uint64_t identity;
    Str name;
    Str target;
    Str statement;
    SpentQuery *next;
};

/* 0 for a node that no user can name. A view of a DataFrame has the DataFrame under it. */
static uint64_t identity_of(const Plan *plan) {
    if (plan->kind == PLAN_VIEW) {
        return plan->view.id;
    }
    return plan_is_frame(plan) ? plan->identity : 0;
}

static const Plan *without_snapshots(const Command *command, const Plan *plan) {
    return cache_hide_snapshots(command->session->engine->cache, command->arena, plan);
}

/* What the statement has computed beforehand, such as the source of a MERGE; else NULL. */
static const Plan *query_behind(const Command *command, const Plan *plan) {
    return plan_handle(plan) && plan_handle(plan)->query ? without_snapshots(command, plan_handle(plan)->query) : NULL;
}

/* ---- Noting. ---- */

typedef struct TargetSearch {
    Command *command;
    const CacheWrite *write;
    bool reads_target; /* the node in hand does, and not through anything in `found` */
    PlanList found;
    NodeMap *searched; /* for each large node, a TargetSearch of that node alone */
} TargetSearch;

static PlanRewrite search_node;

static void search_operator(const Plan *plan, TargetSearch *search, Error *err) {
    Command *command = search->command;
    bool sibling_reads = search->reads_target;
    size_t found_before = search->found.count;
    search->reads_target = plan_source(plan) && !plan_source(plan)->rewrite && !plan_source(plan)->past.is_set &&
                           locations_overlap(command->arena, plan_source(plan)->location, search->write->location);
    const Plan *query = query_behind(command, plan);
    if (query) {
        search_node(query, search, err);
    }
    plan = plan_map_inputs(command->arena, plan, search_node, search, err);
    if (identity_of(plan) && search->reads_target && !cache_write_takes_as_table(search->write, plan)) {
        list_push(command->arena, &search->found, plan);
        search->reads_target = false;
    }
    bool has_found = search->found.count > found_before;
    if (has_found && identity_of(plan) && cache_is_of(command->session->engine->cache, command->arena, plan)) {
        search->found.count = found_before;
    }
    search->reads_target |= sibling_reads;
}

static void add_found(TargetSearch *search, const Plan *reader) {
    for (size_t at = 0; at < search->found.count; at++) {
        if (identity_of(search->found.items[at]) == identity_of(reader)) {
            return;
        }
    }
    list_push(search->command->arena, &search->found, reader);
}

/* A node that the plan shares is searched once. */
static const Plan *search_node(const Plan *plan, void *context, Error *err) {
    TargetSearch *search = context;
    if (!plan_is_large(plan)) {
        search_operator(plan, search, err);
        return plan;
    }
    TargetSearch *alone = node_map_get(search->searched, plan);
    if (!alone) {
        alone = ARENA_NEW(search->command->arena, TargetSearch);
        *alone = (TargetSearch){.command = search->command, .write = search->write, .searched = search->searched};
        search_operator(plan, alone, err);
        node_map_put(search->searched, plan, alone);
    }
    search->reads_target |= alone->reads_target;
    for (size_t at = 0; at < alone->found.count; at++) {
        add_found(search, alone->found.items[at]);
    }
    return plan;
}

static PlanList find_readers(Command *command, const CacheWrite *write) {
    NodeMap searched = {.arena = command->arena};
    TargetSearch search = {.command = command, .write = write, .searched = &searched};
    Error never;
    search_node(without_snapshots(command, write->rows), &search, &never);
    return search.found;
}

bool spent_queries_would_note(Command *command, const CacheWrite *write) { return find_readers(command, write).count; }

static bool is_noted(const Session *session, uint64_t identity, Str target) {
    const SpentQuery *spent = session->spent_queries;
    while (spent && !(spent->identity == identity && str_equal(spent->target, target))) {
        spent = spent->next;
    }
    return spent;
}

void spent_queries_note(Command *command, const CacheWrite *write) {
    Session *session = command->session;
    Str target = write->location;
    PlanList readers = find_readers(command, write);
    for (size_t at = 0; at < readers.count; at++) {
        const Plan *reader = readers.items[at];
        if (is_noted(session, identity_of(reader), target)) {
            continue;
        }
        Str name = STR("A DataFrame");
        if (reader->kind == PLAN_VIEW) {
            name = arena_format(session->arena, "The view %.*s",
                                STR_ARG(reader->view.name.items[reader->view.name.count - 1]));
        }
        SpentQuery spent = {.identity = identity_of(reader),
                            .name = name,
                            .target = arena_str(session->arena, target),
                            .statement =
                                cache_abbreviate(session->arena, command_redacted_start(command, command->arena)),
                            .next = session->spent_queries};
        session->spent_queries = arena_copy(session->arena, &spent, sizeof(spent));
    }
}

/* ---- Checking. ---- */

typedef struct Check {
    Command *command;
    Str target;
    const SpentQuery *found;
} Check;

static bool is_spent(const Plan *plan, void *context) {
    Check *check = context;
    Command *command = check->command;
    uint64_t identity = identity_of(plan);
    for (const SpentQuery *spent = command->session->spent_queries; identity && spent; spent = spent->next) {
        if (spent->identity == identity && !locations_overlap(command->arena, spent->target, check->target)) {
            check->found = spent;
            return true;
        }
    }
    const Plan *query = query_behind(command, plan);
    return query && plan_any(query, is_spent, check);
}

bool spent_queries_check(Command *command, const CacheWrite *write, Error *err) {
    Check check = {.command = command, .target = write->location};
    if (!command->session->spent_queries || !plan_any(without_snapshots(command, write->rows), is_spent, &check)) {
        return true;
    }
    return error_set(err, ERR_QUERY_OVERWROTE_ITS_INPUT, param_str("query", check.found->name),
                     param_str("write", check.found->statement), param_str("target", write->location));
}

/* ---- Forgetting. ---- */

void spent_queries_forget_view(Command *command, uint64_t view) {
    for (SpentQuery **link = &command->session->spent_queries; *link;) {
        if ((*link)->identity == view) {
            *link = (*link)->next;
        } else {
            link = &(*link)->next;
        }
    }
}

static bool forget_node(const Plan *plan, void *command) {
    spent_queries_forget_view(command, identity_of(plan));
    return false;
}

void spent_queries_forget(Command *command, const Plan *plan) { plan_any(plan, forget_node, command); }
