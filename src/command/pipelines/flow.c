/* flow.c: resolving one flow, and checking or writing its dataset. */
#include "command/pipelines/flow.h"

#include "base/warning_log.h"
#include "command/pipelines/columns.h"
#include "command/pipelines/scope.h"
#include "command/retry.h"
#include "command/views/materialized.h"
#include "plan/size_limit.h"
#include "session/relations.h"
#include "worker/tracebacks.h"

/* The context of a flow's statement. */
typedef struct FlowWork {
    PipelineRun *run;
    Flow *flow;
    bool only_checks;
} FlowWork;

/* ---- Standing in for datasets. ---- */

static void add_input(Arena *arena, Flow *reader, Flow *input) {
    for (size_t at = 0; at < reader->inputs.count; at++) {
        if (reader->inputs.items[at] == input) {
            return;
        }
    }
    list_push(arena, &reader->inputs, input);
}

static bool find_dataset(void *context, Command *command, StandInRequest *request, Error *err) {
    const FlowWork *work = context;
    PipelineRun *run = work->run;
    size_t position = pipeline_find(run->pipeline, command, request->current, request->name, request->is_statement);
    if (position == SIZE_MAX) {
        return true;
    }
    Flow *input = &run->flows[position];
    if (work->only_checks && input->state != FLOW_CHECKED) {
        work->flow->awaited = input;
        return error_set(err, ERR_TABLE_OR_VIEW_NOT_FOUND, param_name("relationName", request->name));
    }
    if (work->only_checks) {
        add_input(run->command->arena, work->flow, input);
    }
    if (input->dataset->kind == DATASET_TEMPORARY_VIEW) {
        list_push(command->arena, &command->temporary_views_read, input->dataset->name.name);
    }
    if (input->plan) {
        request->plan = plan_renew_ids(command->arena, input->plan);
        request->qualifier = name_parts(command->arena, input->dataset->name);
        request->qualifier.items[request->qualifier.count - 1] = request->name.items[request->name.count - 1];
    }
    return true;
}

/* ---- Resolving. ---- */

typedef struct ResolvedFlow {
    const Statement *statement; /* NULL for a DataFrame */
    Definition definition;
    const Plan *query; /* as it was written */
    const Plan *rows;  /* fitted to the declared columns */
} ResolvedFlow;

static bool resolve(const PipelineRun *run, Command *command, const Dataset *dataset, ResolvedFlow *resolved,
                    Error *err) {
    *resolved = (ResolvedFlow){.definition = dataset->definition};
    command->session->current = dataset->current;
    if (dataset->frame.data) {
        resolved->query = run->request->resolve_frame(run->request->context, command, dataset->frame, err);
    } else {
        ParseContext context = command_parse_context(command);
        resolved->statement = statement_parse(command->arena, dataset->statement, command->semantics, &context, err);
        if (!resolved->statement) {
            return false;
        }
        resolved->definition = resolved->statement->definition;
        resolved->query = command_resolve(command, resolved->statement->query, err);
    }
    if (!resolved->query || !doubt_check_change(command, err) ||
        !plan_check_size(resolved->query, "The number of operators in a flow", err)) {
        return false;
    }
    resolved->rows = columns_fit(command, dataset, resolved->definition.columns, resolved->query, err);
    return resolved->rows;
}

static bool reads_temporaries(const Command *command) {
    return command->temporary_views_read.count || command->other_temporaries_read.count;
}

/* One that SQL can compute by itself keeps its text, so that REFRESH MATERIALIZED VIEW works on it too. */
static NewMaterializedView view_of(const Command *command, const Flow *flow, const ResolvedFlow *resolved) {
    NewMaterializedView view = {.name = name_parts(command->arena, flow->dataset->name),
                                .definition = resolved->definition,
                                .replace = true,
                                .replaces_table = !semantics_is_strict(command->semantics),
                                .is_full = flow->is_full};
    if (resolved->statement && !reads_temporaries(command) &&
        !columns_are_reordered(command, resolved->definition.columns, resolved->query)) {
        view.text = resolved->statement->query_text;
        view.parsed = resolved->statement->query;
    } else {
        view.rows = resolved->rows;
    }
    return view;
}

/* ---- Checking. ---- */

static const Plan *no_rows_of(Arena *arena, FieldList fields) {
    ExprList columns = {0};
    for (const Field *field = fields.items; field < fields.items + fields.count; field++) {
        list_push(arena, &columns, expr_new_column(arena, field->name, type_as_read(arena, field->type), true));
    }
    return plan_empty(arena, columns);
}

static const Plan *check_materialized_view(Command *command, Flow *flow, const Object *old,
                                           const ResolvedFlow *resolved, Error *err) {
    NewMaterializedView view = view_of(command, flow, resolved);
    if (old->table && old->table->kind != TABLE_VIEW && !materialized_view_is(old->table) && !view.replaces_table) {
        error_set(err, ERR_PIPELINE_REPLACES_TABLE, param_object("relationName", old->name));
        return NULL;
    }
    flow->has_table = old->table;
    const Table *table;
    return materialized_view_define(command, &view, &table, err)
               ? no_rows_of(command->arena, table_columns(command->arena, table))
               : NULL;
}

static bool check_view(const Command *command, const Object *old, const Plan *rows, Error *err) {
    if (old->table && old->table->kind != TABLE_VIEW) {
        return error_set(err, ERR_TABLE_OR_VIEW_ALREADY_EXISTS, param_object("relationName", old->name));
    }
    if (reads_temporaries(command)) {
        StrList read = command->temporary_views_read;
        list_append(command->arena, &read, command->other_temporaries_read);
        return error_set(err, ERR_INVALID_TEMP_OBJ_REFERENCE, param_object("objName", old->name),
                         param_id("tempObjName", read.items[0]));
    }
    return catalog_get_database(command_catalog(command, old->name.catalog), command->arena, old->name.database, err) &&
           command_check_distinct_columns(command, expr_schema(command->arena, rows->output)->fields, err);
}

/* Gives what is to stand in for the dataset while its readers are checked. */
static const Plan *check_dataset(Command *command, Flow *flow, const ResolvedFlow *resolved, Error *err) {
    const Dataset *dataset = flow->dataset;
    if (dataset->kind == DATASET_TEMPORARY_VIEW) {
        return resolved->rows;
    }
    Object old;
    if (!command_find_in_catalog(command, dataset->current, name_parts(command->arena, dataset->name), &old, err)) {
        return NULL;
    }
    if (dataset->kind == DATASET_MATERIALIZED_VIEW) {
        return check_materialized_view(command, flow, &old, resolved, err);
    }
    return check_view(command, &old, resolved->rows, err) ? resolved->rows : NULL;
}

static const Dataset *first_to_set(const Flow *flow, Str key) {
    const Dataset *dataset = flow->dataset;
    for (size_t at = 0; !settings_given(dataset->settings, key).data; at++) {
        dataset = flow->views.items[at]->dataset;
    }
    return dataset;
}

/* As in Spark, a flow and the temporary views in it are one query, under the settings of them all. */
static bool take_view(Arena *arena, Flow *flow, Flow *view, Error *err) {
    if (view->taken == flow) {
        return true;
    }
    view->taken = flow;
    list_push(arena, &flow->views, view);
    Options settings = view->dataset->settings;
    for (const Option *option = settings.items; option < settings.items + settings.count; option++) {
        Str value = settings_given(flow->settings, option->key);
        if (value.data && !str_equal(value, option->value)) {
            return error_set(err, ERR_PIPELINE_SETTINGS_CONFLICT, param_str("datasetName", flow->dataset->label),
                             param_str("key", option->key), param_str("flowName1", view->dataset->label),
                             param_str("flowName2", first_to_set(flow, option->key)->label));
        }
        settings_put(arena, &flow->settings, option->key, option->value);
    }
    return true;
}

static bool take_views(Arena *arena, Flow *flow, Error *err) {
    flow->settings = options_copy(arena, flow->dataset->settings);
    bool ok = true;
    for (size_t at = 0; ok && at < flow->inputs.count; at++) {
        Flow *input = flow->inputs.items[at];
        if (input->dataset->kind != DATASET_TEMPORARY_VIEW) {
            continue;
        }
        for (size_t view = 0; ok && view < input->views.count; view++) {
            ok = take_view(arena, flow, input->views.items[view], err);
        }
        ok = ok && take_view(arena, flow, input, err);
    }
    return ok;
}

static bool check(Command *command, const FlowWork *work, Error *err) {
    Arena *run_arena = work->run->command->arena;
    Flow *flow = work->flow;
    ResolvedFlow resolved;
    const Plan *plan = resolve(work->run, command, flow->dataset, &resolved, err)
                           ? check_dataset(command, flow, &resolved, err)
                           : NULL;
    if (!plan || flow->awaited || !take_views(run_arena, flow, err)) {
        return false;
    }
    flow->plan = plan_copy(run_arena, plan);
    return true;
}

/* ---- Writing. ---- */

/* The temporary views are resolved again, since the tables that they read have been replaced since the check. */
static bool attempt_write(Command *command, void *context, Error *err) {
    const FlowWork *work = context;
    const Flow *flow = work->flow;
    ResolvedFlow resolved;
    for (size_t at = 0; at < flow->views.count; at++) {
        if (!resolve(work->run, command, flow->views.items[at]->dataset, &resolved, err)) {
            return false;
        }
        flow->views.items[at]->plan = resolved.rows;
    }
    if (!resolve(work->run, command, flow->dataset, &resolved, err)) {
        return false;
    }
    if (flow->dataset->kind == DATASET_MATERIALIZED_VIEW) {
        NewMaterializedView view = view_of(command, flow, &resolved);
        return materialized_view_create(command, &view, err);
    }
    Statement statement = *resolved.statement;
    statement.replace = true;
    statement.if_not_exists = false;
    return run_create_view(command, &statement, err);
}

/* ---- The statement. ---- */

static bool serve(Command *command, void *context, Error *err) {
    FlowWork *work = context;
    const Dataset *dataset = work->flow->dataset;
    command->text =
        dataset->statement.data ? dataset->statement : arena_format(command->arena, "the flow %s", dataset->label.data);
    if (!work->only_checks) {
        return command_retry(command, attempt_write, work, err);
    }
    Command checker = *command;
    if (!work->run->request->is_dry) { /* the write will give the same warnings */
        checker.warnings = warning_log_input(warning_log_new(command->arena));
    }
    /* Having to wait is no failure of the statement, which the report would show. */
    return check(&checker, work, err) || work->flow->awaited;
}

static bool run_statement(FlowWork *work, Options settings, Error *err) {
    const Command *outer_command = work->run->command;
    Session *session = outer_command->session;
    Arena *scratch = arena_child(outer_command->arena);
    SessionScope outer = scope_enter(session, scratch, work->flow->dataset->current, work->run->pipeline->settings);
    scope_add_settings(session, scratch, settings);
    session->stand_ins = (StandIns){.find = find_dataset, .context = work};
    bool ok = session_run_work(session, serve, work, outer_command->cancel, err);
    session->stand_ins = (StandIns){0};
    scope_leave(session, outer);
    arena_free(scratch);
    return ok;
}

bool flow_check(PipelineRun *run, Flow *flow, Error *err) {
    flow->awaited = NULL;
    FlowWork work = {.run = run, .flow = flow, .only_checks = true};
    return run_statement(&work, flow->dataset->settings, err) && !flow->awaited;
}

bool flow_write(PipelineRun *run, Flow *flow, Error *err) {
    bool ok = run_statement(&(FlowWork){.run = run, .flow = flow}, flow->settings, err);
    for (size_t at = 0; at < flow->views.count; at++) {
        flow->views.items[at]->plan = NULL;
    }
    return ok;
}

bool flow_fail(PipelineRun *run, Flow *flow, Str heading, const Error *cause, Error *err) {
    if (cause->condition == ERR_CANCELLED) {
        *err = *cause;
        return false;
    }
    Error placed = *cause;
    error_in(&placed, "in the flow %s, defined at %s", flow->dataset->label.data, flow->dataset->place.data);
    flow->state = FLOW_FAILED;
    if (run->failure.condition == ERR_NONE) {
        run->failure = placed;
    }
    char message[ERROR_MESSAGE_SIZE];
    Str traceback = traceback_of(run->command->arena, &placed);
    return flow_report(run, err, "%s\nError: %s", heading.data,
                       traceback.data ? traceback.data : error_message(&placed, message));
}
