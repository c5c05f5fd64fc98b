/* graph.c: naming and finding the datasets of a pipeline. */
#include "command/pipelines/graph.h"

#include "command/pipelines/scope.h"
#include "session/secrets/session_secrets.h"

/* Refuses what SET would. A setting that cannot change may be given the value that it has. */
static bool check_settings(const Command *command, Options settings, Error *err) {
    Session *session = command->session;
    SessionScope outer = scope_enter(session, command->arena, session->current, (Options){0});
    bool ok = true;
    for (size_t at = 0; ok && at < settings.count; at++) {
        Option option = settings.items[at];
        Str old = settings_given(session->settings, option.key);
        ok = (old.data && str_equal(old, option.value)) || session_set(session, option.key, option.value, err);
    }
    scope_leave(session, outer);
    return ok;
}

static const Database *find_database(const Command *command, Str catalog, Str database, Error *err) {
    DatabaseName current = command->session->current;
    const Catalog *named =
        catalog_registry_get(command->session->catalogs, catalog.data ? catalog : current.catalog, err);
    if (!named) {
        return NULL;
    }
    Str parts[] = {catalog_name(named), database.data ? database : current.database};
    return command_get_database(command, (StrList){.items = parts, .count = COUNT_OF(parts)}, err);
}

Pipeline *pipeline_new(const Command *command, Str catalog, Str database, Options settings, Error *err) {
    const Database *found = find_database(command, catalog, database, err);
    Arena *arena =
        found && check_settings(command, settings, err) ? arena_create(command->session->engine->budget, err) : NULL;
    if (!arena) {
        return NULL;
    }
    Pipeline *pipeline = ARENA_NEW(arena, Pipeline);
    *pipeline = (Pipeline){
        .arena = arena,
        .current = {.catalog = arena_str(arena, found->catalog), .database = arena_str(arena, found->name)},
        .settings = options_copy(arena, settings),
    };
    return pipeline;
}

/* ---- Finding. ---- */

static size_t find_exactly(const Pipeline *pipeline, ObjectName name) {
    for (size_t at = 0; at < pipeline->datasets.count; at++) {
        ObjectName other = pipeline->datasets.items[at].name;
        if (str_equal(other.name, name.name) && str_equal(other.database, name.database) &&
            str_equal(other.catalog, name.catalog)) {
            return at;
        }
    }
    return SIZE_MAX;
}

/* In lower case whatever the settings, since each flow can have its own. */
static ObjectName temporary_name(Arena *arena, Str name) { return (ObjectName){.name = arena_lower(arena, name)}; }

size_t pipeline_find(const Pipeline *pipeline, const Command *command, DatabaseName current, StrList name,
                     bool sees_temporaries) {
    if (sees_temporaries && name.count == 1) {
        size_t position = find_exactly(pipeline, temporary_name(command->arena, name.items[0]));
        if (position != SIZE_MAX) {
            return position;
        }
    }
    ObjectName whole;
    Error no_table_name;
    return name_of_table(command, current, name, &whole, &no_table_name) ? find_exactly(pipeline, whole) : SIZE_MAX;
}

/* ---- Defining. ---- */

static const char *kind_name(DatasetKind kind) { return kind == DATASET_MATERIALIZED_VIEW ? "TABLE" : "VIEW"; }

static Str label_of(Arena *arena, ObjectName name) {
    return name.database.data ? arena_format(arena, "%.*s.%.*s.%.*s", STR_ARG(name.catalog), STR_ARG(name.database),
                                             STR_ARG(name.name))
                              : name.name;
}

static bool name_dataset(const Command *command, DatasetKind kind, DatabaseName current, StrList name,
                         ObjectName *whole, Error *err) {
    if (kind != DATASET_TEMPORARY_VIEW) {
        return name_of_table(command, current, name, whole, err);
    }
    *whole = temporary_name(command->arena, name.items[0]);
    return name.count == 1 || error_set(err, ERR_TEMP_VIEW_NAME_TOO_MANY_PARTS, param_name("actualName", name));
}

Dataset *pipeline_add(Pipeline *pipeline, const Command *command, DatasetKind kind, DatabaseName current, StrList name,
                      Str place, Error *err) {
    Arena *arena = pipeline->arena;
    ObjectName whole;
    if (!name_dataset(command, kind, current, name, &whole, err)) {
        return NULL;
    }
    size_t taken = find_exactly(pipeline, whole);
    if (taken != SIZE_MAX) {
        const Dataset *first = &pipeline->datasets.items[taken];
        error_set(err, ERR_PIPELINE_DATASET_REPEATED, param_object("outputName", whole),
                  param_text("outputType1", kind_name(kind)), param_text("outputType2", kind_name(first->kind)),
                  param_str("location", first->place));
        return NULL;
    }
    Dataset dataset = {
        .kind = kind,
        .name = {.catalog = arena_str(arena, whole.catalog),
                 .database = arena_str(arena, whole.database),
                 .name = arena_str(arena, whole.name)},
        .place = arena_str(arena, place),
        .current = {.catalog = arena_str(arena, current.catalog), .database = arena_str(arena, current.database)},
    };
    dataset.label = label_of(arena, dataset.name);
    list_push(arena, &pipeline->datasets, dataset);
    return arena_check(arena, err) ? &pipeline->datasets.items[pipeline->datasets.count - 1] : NULL;
}

static bool has_flow(const Dataset *dataset) { return dataset->statement.data || dataset->frame.data; }

const Dataset *pipeline_set_frame(Pipeline *pipeline, const Command *command, StrList target, StrList flow, Str frame,
                                  Options settings, Error *err) {
    size_t position = pipeline_find(pipeline, command, pipeline->current, target, true);
    /* A materialized view can have the short name of a temporary view that was defined before it. */
    if (position != SIZE_MAX && has_flow(&pipeline->datasets.items[position])) {
        position = pipeline_find(pipeline, command, pipeline->current, target, false);
    }
    Dataset *dataset = position == SIZE_MAX ? NULL : &pipeline->datasets.items[position];
    if (!dataset || has_flow(dataset) ||
        pipeline_find(pipeline, command, pipeline->current, flow, dataset->kind == DATASET_TEMPORARY_VIEW) !=
            position) {
        error_unsupported(err, "append flows, such as %s", param_name("", flow).value);
        return NULL;
    }
    if (!check_settings(command, settings, err)) {
        return NULL;
    }
    dataset->frame = arena_str(pipeline->arena, frame);
    dataset->settings = options_copy(pipeline->arena, settings);
    return arena_check(pipeline->arena, err) ? dataset : NULL;
}

bool pipeline_check_command(Command *command, const Statement *statement, Error *err) {
    switch (statement->kind) {
    case STATEMENT_QUERY:
    case STATEMENT_SHOW_DATABASES:
    case STATEMENT_SHOW_CURRENT_DATABASE:
    case STATEMENT_SHOW_CATALOGS:
    case STATEMENT_SHOW_TABLES:
    case STATEMENT_SHOW_VIEWS:
    case STATEMENT_SHOW_FUNCTIONS:
    case STATEMENT_SHOW_PARTITIONS:
    case STATEMENT_SHOW_COLUMNS:
    case STATEMENT_SHOW_PROPERTIES:
    case STATEMENT_SHOW_CREATE:
    case STATEMENT_DESCRIBE_DATABASE:
    case STATEMENT_DESCRIBE_TABLE:
    case STATEMENT_DESCRIBE_QUERY:
    case STATEMENT_DESCRIBE_FUNCTION: return true;
    default:
        return error_set(err, ERR_PIPELINE_COMMAND_NOT_ALLOWED,
                         param_str("command", command_redacted_start(command, command->arena)));
    }
}
