/* relations.c: the analyzer's view of a session's tables, views and files. */
#include "session/relations.h"

#include "base/hash.h"
#include "eval/eval.h"
#include "plan/identity.h"
#include "plan/size_limit.h"
#include "session/dry_run_notes.h"
#include "session/history/time_travel.h"
#include "session/query.h"
#include "session/routines.h"
#include "session/settings/default_file_system.h"
#include "session/settings/source_options.h"
#include "session/settings/sql_variables.h"
#include "session/views/view_schema.h"
#include "worker/analysis.h"

/* The text of a view, as one statement has resolved it. */
typedef struct ResolvedView {
    uint64_t identity;
    Semantics semantics; /* of the scope that named it */
    int64_t depth;       /* the same */
    const Plan *plan;
} ResolvedView;

typedef LIST_OF(ResolvedView) ResolvedViews;

/* Where names are being resolved: in the statement, or in the text of a view. */
typedef struct NameScope NameScope;
struct NameScope {
    Command *command;
    Semantics semantics;
    Options settings;
    DatabaseName current;
    const Object *view; /* NULL in the statement itself */
    const NameScope *outer;
    int64_t depth;
    const StoredRoutine *routine;  /* in the body of a function */
    bool is_new;                   /* that function is being made */
    ResolvedViews *resolved_views; /* only in the statement's own scope */
};

/* However the limit is set, views nest no deeper than this. */
enum { MAX_VIEW_DEPTH = 1000 };

static const Plan *find_relation(void *context, StrList name, StrList *qualifier, Error *err);
static const Plan *find_past_relation(void *context, const Plan *table, StrList *qualifier, Error *err);
static const Expr *find_variable(void *context, Str name);
static bool find_sql_routine(void *context, Str name, FoundRoutine *found, Error *err);

static bool ask_python(void *context, const PythonQuestion *question, TableLayout *layout, Error *err) {
    const Command *command = ((const NameScope *)context)->command;
    return python_analyze(command->arena, question, command->cancel, layout, err);
}

static Analysis scope_analysis(NameScope *scope) {
    const Session *session = scope->command->session;
    int64_t slices = settings_integer(session->settings, "spark.sql.leafNodeDefaultParallelism");
    slices = slices ? slices : settings_integer(session->settings, "spark.default.parallelism");
    return (Analysis){
        .arena = scope->command->arena,
        .semantics = scope->semantics,
        .settings = scope->settings,
        .catalog = scope->current.catalog,
        .database = scope->current.database,
        .now = scope->command->now,
        .python_functions = session->python_functions,
        .find_relation = find_relation,
        .context = scope,
        .find_variable = find_variable,
        .find_routine = find_sql_routine,
        .ask_python = ask_python,
        .find_past_relation = find_past_relation,
        .definitions = scope,
        .default_parallelism = (uint32_t)(slices ? (size_t)slices : session->engine->executor->core_count),
    };
}

static NameScope *statement_scope(Command *command) {
    NameScope *scope = ARENA_NEW(command->arena, NameScope);
    *scope = (NameScope){.command = command,
                         .resolved_views = ARENA_NEW(command->arena, ResolvedViews),
                         .semantics = command->semantics,
                         .settings = command->session->settings,
                         .current = command->session->current};
    return scope;
}

Analysis command_analysis(Command *command) { return scope_analysis(statement_scope(command)); }

const Plan *command_resolve(Command *command, const Plan *query, Error *err) {
    Analysis analysis = command_analysis(command);
    return analyze_query(&analysis, query, err);
}

const Vector *command_resolve_constant(Command *command, const Expr *constant, Error *err) {
    Analysis analysis = command_analysis(command);
    const Expr *resolved = analyze_expression(&analysis, constant, (ExprList){0}, err);
    return resolved ? eval_constant(command->arena, resolved, err) : NULL;
}

static const Vector *evaluate_for_parser(void *context, const Expr *constant, Error *err) {
    Analysis analysis = scope_analysis(context);
    const Expr *resolved = analyze_expression(&analysis, constant, (ExprList){0}, err);
    if (resolved && !analyzer_is_constant(resolved)) {
        error_set(err, ERR_IDENTIFIER_NOT_CONSTANT);
        return NULL;
    }
    return resolved ? eval_constant(analysis.arena, resolved, err) : NULL;
}

ParseContext command_parse_context(Command *command) {
    return (ParseContext){.evaluate = evaluate_for_parser, .context = statement_scope(command)};
}

/* ---- Variables and functions. ---- */

static bool is_statement(const NameScope *scope) { return !scope->view && (!scope->routine || scope->is_new); }

/* What the catalog keeps cannot depend on what a session does. */
static bool sees_temporaries(const NameScope *scope) {
    return is_statement(scope) || (scope->view ? scope->view->temporary != NULL : !scope->routine->database.data);
}

static void note_temporary(const NameScope *scope, Str name) {
    if (is_statement(scope)) {
        list_push(scope->command->arena, &scope->command->other_temporaries_read, name);
    }
}

static const Expr *find_variable(void *context, Str name) {
    const NameScope *scope = context;
    const Expr *value = sees_temporaries(scope) ? sql_variable_use(scope->command, name) : NULL;
    if (value) {
        note_temporary(scope, name);
    }
    return value;
}

static bool open_routine(const NameScope *outer, const StoredRoutine *routine, bool is_new, FoundRoutine *found,
                         Error *err) {
    Arena *arena = outer->command->arena;
    Str name = routine_full_name(arena, routine);
    for (const NameScope *caller = outer; caller; caller = caller->outer) {
        if (caller->routine && str_equal_fold(routine_full_name(arena, caller->routine), name)) {
            return error_set(err, ERR_CYCLIC_FUNCTION_REFERENCE, param_str("path", name));
        }
    }
    NameScope *scope = ARENA_NEW(arena, NameScope);
    *scope = (NameScope){.command = outer->command,
                         .settings = routine->settings,
                         .current = {.catalog = routine->current_catalog, .database = routine->current_database},
                         .outer = outer,
                         .depth = outer->depth + 1,
                         .routine = routine,
                         .is_new = is_new};
    if ((scope->depth > MAX_VIEW_DEPTH && !error_limit(err, "The nesting of functions", MAX_VIEW_DEPTH)) ||
        !settings_stored_semantics(scope->settings, outer->semantics, &scope->semantics, err)) {
        return false;
    }
    Parser parser = parser_start(arena, routine->text, scope->semantics, err);
    parser.hides_origins = true;
    *found = (FoundRoutine){
        .name = name, .own_name = routine->name, .routine = parse_routine(&parser), .analysis = scope_analysis(scope)};
    return parser_finish(&parser);
}

static bool find_sql_routine(void *context, Str name, FoundRoutine *found, Error *err) {
    const NameScope *scope = context;
    const StoredRoutine *routine;
    if (!command_find_routine(scope->command, scope->current, name, sees_temporaries(scope), &routine, err)) {
        return false;
    }
    if (routine && !routine->database.data) {
        note_temporary(scope, name);
    }
    return !routine || open_routine(scope, routine, false, found, err);
}

bool command_open_new_routine(Command *command, const StoredRoutine *routine, FoundRoutine *found, Error *err) {
    return open_routine(statement_scope(command), routine, true, found, err);
}

/* ---- Views. ---- */

uint64_t view_identity(const Table *view) {
    uint64_t identity =
        hash_combine(hash_integer((uint64_t)view->id), hash_bytes(view->catalog.data, view->catalog.size));
    for (size_t at = 0; at < view->view_settings.count; at++) {
        Str value = view->view_settings.items[at].value;
        identity = hash_combine(identity, hash_bytes(value.data, value.size));
    }
    return view->view_text.data ? hash_combine(identity, hash_bytes(view->view_text.data, view->view_text.size))
                                : identity;
}

static bool check_nesting(const NameScope *scope, const Object *view, Error *err) {
    for (const NameScope *outer = scope; outer; outer = outer->outer) {
        if (outer->view && outer->view->table->id == view->table->id &&
            str_equal(outer->view->name.catalog, view->name.catalog)) {
            return error_set(err, ERR_RECURSIVE_VIEW, param_object("viewIdent", view->name));
        }
    }
    int64_t limit = settings_integer(scope->command->session->settings, "spark.sql.view.maxNestedViewDepth");
    limit = MIN(limit, MAX_VIEW_DEPTH);
    return scope->depth < limit || error_set(err, ERR_VIEW_EXCEED_MAX_NESTED_DEPTH,
                                             param_object("viewName", view->name), param_int("maxNestedDepth", limit));
}

static const Plan *resolve_view_text(const NameScope *outer, const Object *view, Error *err) {
    const Table *table = view->table;
    NameScope scope = {.command = outer->command,
                       .settings = table->view_settings,
                       .current = {.catalog = table->view_catalog, .database = table->view_database},
                       .view = view,
                       .outer = outer,
                       .depth = outer->depth + 1};
    if (!table_check_supported(table, err) || !settings_check_stored(scope.settings, err) ||
        !check_nesting(outer, view, err) ||
        !settings_stored_semantics(scope.settings, outer->semantics, &scope.semantics, err)) {
        return NULL;
    }
    Parser parser = parser_start(scope.command->arena, table->view_text, scope.semantics, err);
    parser.hides_origins = true;
    parser.context = (ParseContext){.evaluate = evaluate_for_parser, .context = &scope};
    const Plan *query = parse_query(&parser);
    Analysis analysis = scope_analysis(&scope);
    query = parser_finish(&parser) ? analyze_query(&analysis, query, err) : NULL;
    if (!query) {
        err->origin = (Origin){0};
        error_in(err, "in the view %s", param_object("", view->name).value);
        return NULL;
    }
    return view_schema_fit(scope.command->arena, scope.semantics, view, query, err);
}

/* A large view is resolved once in a statement, or a chain of views that each read the last one twice would double at
 * each step. One that is random gets seeds of its own at each use, and a deeper use must pass the limit on nesting. */
static const Plan *resolve_view_text_once(const NameScope *scope, const Object *view, Error *err) {
    Arena *arena = scope->command->arena;
    const NameScope *statement = scope;
    while (statement->outer) {
        statement = statement->outer;
    }
    ResolvedViews *known = statement->resolved_views;
    ResolvedView wanted = {
        .identity = view_identity(view->table), .semantics = scope->semantics, .depth = scope->depth};
    for (size_t at = 0; at < known->count; at++) {
        const ResolvedView *earlier = &known->items[at];
        if (earlier->identity == wanted.identity && earlier->depth >= wanted.depth &&
            semantics_equal(earlier->semantics, wanted.semantics)) {
            return plan_renew_ids(arena, earlier->plan);
        }
    }
    wanted.plan = resolve_view_text(scope, view, err);
    if (!wanted.plan || !plan_is_large(wanted.plan) || plan_is_random(wanted.plan)) {
        return wanted.plan;
    }
    list_push(arena, known, wanted);
    return plan_renew_ids(arena, wanted.plan);
}

static const Plan *resolve_view_plan(const NameScope *scope, const Plan *plan) {
    Arena *arena = scope->command->arena;
    if (plan->kind != PLAN_SCAN) {
        return plan_renew_ids(arena, plan);
    }
    Source *source = arena_copy(arena, plan_source(plan), sizeof(Source));
    source->semantics = scope->semantics;
    return plan_with_identity(arena, plan_scan(arena, source), plan->identity);
}

static const Plan *resolve_view(const NameScope *scope, const Object *view, Error *err) {
    Arena *arena = scope->command->arena;
    const Table *table = view->table;
    const Plan *body = cache_find_snapshot(scope->command->session->engine->cache, arena, view_identity(table));
    if (!body) {
        body = table->view_text.data ? resolve_view_text_once(scope, view, err)
                                     : resolve_view_plan(scope, view->temporary->plan);
    }
    if (!body || !plan_check_size(body, "The number of operators in a view", err)) {
        return NULL;
    }
    return plan_make(arena, (Plan){.kind = PLAN_VIEW,
                                   .children = PLAN_LIST(arena, body),
                                   .output = body->output,
                                   .view.name = name_short_parts(arena, view->name),
                                   .view.id = view_identity(table)});
}

/* ---- Tables and files. ---- */

const Source *command_resolve_table_source(const Command *command, const Table *table, Semantics semantics,
                                           Error *err) {
    const Source *source = table_source(command->arena, table, semantics, err);
    if (!source) {
        return NULL;
    }
    if (!source->format) {
        return source;
    }
    source_options_check_stored(command, source, OPTIONS_FOR_READING);
    Source *configured = arena_copy(command->arena, source, sizeof(Source));
    configured->options =
        settings_for_reading(command->arena, command->session->settings, source->format->name, source->options);
    return configured;
}

uint64_t table_identity(const Command *command, const Table *table) {
    Error unreadable;
    const Source *defined = table_source(command->arena, table, command->semantics, &unreadable);
    return defined ? identity_of_table(command->arena, defined) : 0;
}

static const Plan *resolve_in_scope(const NameScope *scope, const Object *object, Error *err) {
    Command *command = scope->command;
    if (!cancel_check(command->cancel, err) || !arena_check(command->arena, err)) {
        return NULL;
    }
    if (object->table->kind == TABLE_VIEW) {
        return resolve_view(scope, object, err);
    }
    const Source *source = command_resolve_table_source(command, object->table, scope->semantics, err);
    if (!source) {
        return NULL;
    }
    uint64_t identity = table_identity(command, object->table);
    const Plan *scan = plan_with_identity(command->arena, plan_scan(command->arena, source), identity);
    Analysis analysis = command_analysis(command);
    const Plan *rows = analyze_read(&analysis, scan, table_columns(command->arena, object->table), err);
    return rows ? plan_with_identity(command->arena, rows, identity) : NULL;
}

const Plan *command_resolve_object(Command *command, const Object *object, Error *err) {
    return resolve_in_scope(statement_scope(command), object, err);
}

const Source *command_resolve_paths(const Command *command, PathRequest request, Error *err) {
    const Format *format;
    if (!table_provider_find(request.provider, &format, err)) {
        return NULL;
    }
    for (size_t at = 0; at < request.paths.count; at++) {
        if (!request.paths.items[at].size) {
            error_set(err, ERR_INVALID_EMPTY_LOCATION, param_str("location", request.paths.items[at]));
            return NULL;
        }
    }
    AsOf as_of;
    bool travels;
    if (!time_travel_take_options(command, &request.options, &travels, &as_of, err) ||
        (travels && !time_travel_path(command, &request, as_of, err))) {
        return NULL;
    }
    if (format) {
        if (!source_options_check(command, format, request.options, OPTIONS_FOR_READING, err)) {
            return NULL;
        }
        request.options =
            settings_for_reading(command->arena, command->session->settings, format->name, request.options);
    }
    const Source *unwritten = request.paths.count == 1 ? dry_run_written_files(command, request.paths.items[0]) : NULL;
    TableContext context = command_table_context(command);
    return unwritten ? unwritten : source_discover(&context, &request, err);
}

const Source *command_resolve_files(const Command *command, Str provider, Str path, Options options, const Type *schema,
                                    Error *err) {
    PathRequest request = {
        .provider = provider, .paths = {.items = &path, .count = 1}, .options = options, .schema = schema};
    return command_resolve_paths(command, request, err);
}

bool command_names_files(const Command *command, StrList name) {
    Error why_not;
    const Format *format;
    return name.count == 2 && settings_is(command->session->settings, "spark.sql.runSQLOnFiles", "true") &&
           (table_provider_find(name.items[0], &format, &why_not) || why_not.condition != ERR_DATA_SOURCE_NOT_FOUND);
}

/* A path in a cached view is not listed again, so that the cache outlives the files. */
static const Source *resolve_named_files(const NameScope *scope, Str provider, Str path, Error *err) {
    const Command *command = scope->command;
    const Format *format;
    Str location;
    bool is_valid = table_provider_find(provider, &format, err) && path.size &&
                    location_resolve(command->arena, path, &location, err);
    for (; is_valid && scope; scope = scope->outer) {
        if (!scope->view) {
            continue;
        }
        const Source *cached = cache_find_path(command->session->engine->cache, command->arena,
                                               view_identity(scope->view->table), format, location);
        if (cached && !cached->past.is_set) {
            return cached;
        }
    }
    return command_resolve_files(command, provider, path, (Options){0}, NULL, err);
}

/* A view's text sees only the temporary views that it named when it was made. */
static bool is_visible(const NameScope *scope, const TemporaryView *view) {
    if (!scope->view) {
        return sees_temporaries(scope);
    }
    StrList inputs = scope->view->temporary ? scope->view->temporary->temporary_inputs : (StrList){0};
    for (size_t at = 0; at < inputs.count; at++) {
        if (str_equal(inputs.items[at], view->table.name)) {
            return true;
        }
    }
    return false;
}

/* Finds the table or the view, or else gives the `*path` that the name stands for. */
static bool find_named(const NameScope *scope, StrList name, Object *object, Str *path, StrList *qualifier,
                       Error *err) {
    Command *command = scope->command;
    const TemporaryView *view = command_find_temporary_view(command, name);
    *object = (Object){0};
    *qualifier = (StrList){0};
    if (!doubt_check(command, err)) {
        return false;
    }
    if (view && is_visible(scope, view)) {
        if (is_statement(scope)) {
            list_push(command->arena, &command->temporary_views_read, view->table.name);
        }
        *object = (Object){.name = table_name(&view->table), .table = &view->table, .temporary = view};
    } else if (!command_find_in_catalog(command, scope->current, name, object, err)) {
        return false;
    }
    if (object->table) {
        *qualifier = name_parts(command->arena, object->name);
        qualifier->items[qualifier->count - 1] = name.items[name.count - 1];
        return true;
    }
    *qualifier = name;
    return command_names_files(command, name)
               ? default_file_system_qualify(command->arena, command->session->settings, name.items[1], path, err)
               : error_set(err, ERR_TABLE_OR_VIEW_NOT_FOUND, param_name("relationName", name));
}

static const Plan *find_relation(void *context, StrList name, StrList *qualifier, Error *err) {
    const NameScope *scope = context;
    Command *command = scope->command;
    StandInRequest stand_in = {.name = name, .current = scope->current, .is_statement = is_statement(scope)};
    if (!stand_ins_find(command->session->stand_ins, command, &stand_in, err) || stand_in.plan) {
        *qualifier = stand_in.qualifier;
        return stand_in.plan;
    }
    Object object;
    Str path;
    if (!find_named(scope, name, &object, &path, qualifier, err)) {
        return NULL;
    }
    if (object.table) {
        return resolve_in_scope(scope, &object, err);
    }
    const Source *source = resolve_named_files(scope, name.items[0], path, err);
    return source ? plan_scan(command->arena, source) : NULL;
}

static const Plan *find_past_relation(void *context, const Plan *table, StrList *qualifier, Error *err) {
    NameScope *scope = context;
    Command *command = scope->command;
    Analysis analysis = scope_analysis(scope);
    StrList name = table->relation.name;
    AsOf as_of;
    Object object;
    Str path;
    if (!time_travel_evaluate(&analysis, table->relation.as_of, table->relation.is_as_of_timestamp, &as_of, err) ||
        !find_named(scope, name, &object, &path, qualifier, err)) {
        return NULL;
    }
    if (object.table) {
        return time_travel_read_table(command, &object, as_of, scope->semantics, err);
    }
    PathRequest request = {.provider = name.items[0], .paths = {.items = &path, .count = 1}};
    const Source *source =
        time_travel_path(command, &request, as_of, err) ? command_resolve_paths(command, request, err) : NULL;
    return source ? plan_scan(command->arena, source) : NULL;
}
