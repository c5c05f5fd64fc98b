/* catalog.c: spark.catalog. Each call is a relation, whose rows the client reads by position. */
#include "analyze/call/calls.h"
#include "command/ddl/view.h"
#include "command/utility/cache.h"
#include "connect/translate/writes.h"
#include "function/reference.h"
#include "session/relations.h"

typedef bool CatalogCall(FrameBuilder *builder, const Wire__Catalog *message);

StorageLevel translate_level(const Command *command, const Wire__StorageLevel *message) {
    StorageLevel level = STORAGE_LEVEL_DEFAULT;
    storage_level_find(settings_text(command->session->settings, "spark.sql.defaultCacheStorageLevel"), &level);
    return message ? (StorageLevel){.disk = message->disk,
                                    .memory = message->memory,
                                    .off_heap = message->off_heap,
                                    .deserialized = message->deserialized,
                                    .replication = (uint8_t)message->replication}
                   : level;
}

/* ---- Answers. ---- */

static const Expr *text(FrameBuilder *builder, Str value) {
    return value.data ? make_string(builder->arena, value) : expr_null(builder->arena, type_of(TYPE_STRING));
}

static const Expr *flag(FrameBuilder *builder, bool value) { return expr_boolean(builder->arena, value); }

/* The array of a database's name; empty if it is absent. */
static const Expr *namespace_of(FrameBuilder *builder, Str database) {
    Arena *arena = builder->arena;
    Vector *list = vector_new(arena, type_array(arena, type_of(TYPE_STRING), true), 1);
    *(ListEntry *)list->values = (ListEntry){.offset = 0, .size = database.data != NULL};
    list->children[0] = value_str(arena, type_of(TYPE_STRING), database.data ? database : STR(""));
    return expr_literal(arena, list);
}

/* `cells` are literals, row by row. */
static bool answer(FrameBuilder *builder, size_t width, ExprList cells) {
    Arena *arena = builder->arena;
    Plan values = {.kind = PLAN_VALUES, .values.cells = cells, .values.row_count = (int64_t)(cells.count / width)};
    for (size_t at = 0; at < width; at++) {
        list_push(arena, &values.output,
                  expr_new_column(arena, arena_format(arena, "_%zu", at + 1),
                                  cells.count ? cells.items[at]->type : type_of(TYPE_STRING), true));
    }
    return frame_builder_adopt(builder, plan_make(arena, values));
}

static bool answer_with(FrameBuilder *builder, const Expr *value) {
    return answer(builder, 1, EXPR_LIST(builder->arena, value));
}

static bool answer_nothing(FrameBuilder *builder) { return answer(builder, 1, (ExprList){0}); }

static bool run(FrameBuilder *builder, Statement statement) {
    return !builder->failed && command_run(builder->request, &statement, builder->err);
}

typedef struct Listed {
    Arena *arena;
    StrList cells;
} Listed;

static void ignore_shape(UNUSED void *context, UNUSED ResultShape shape) {}

static bool note_names(void *context, const Batch *batch, UNUSED Error *err) {
    Listed *listed = context;
    for (size_t row = 0; row < batch->rows; row++) {
        for (size_t at = 0; at < MIN(batch->column_count, 2); at++) {
            list_push(listed->arena, &listed->cells, arena_str(listed->arena, vector_str_at(batch->columns[at], row)));
        }
    }
    return true;
}

/* The first two columns of a SHOW, row by row. */
static bool show(FrameBuilder *builder, Statement statement, StrList *cells) {
    Listed listed = {.arena = builder->arena};
    ResultSink sink = builder->request->sink;
    builder->request->sink = (ResultSink){.begin = ignore_shape, .receive = note_names, .context = &listed};
    bool shown = run(builder, statement);
    builder->request->sink = sink;
    *cells = listed.cells;
    return shown;
}

/* A name, or with a database the plain name of something in it. */
static StrList name_in(FrameBuilder *builder, const Wire__Names *names) {
    if (!names->second) {
        return translate_table_name(builder, names->first);
    }
    StrList name = names_of_one(builder->arena, wire_str(builder->arena, names->second));
    list_push(builder->arena, &name, wire_str(builder->arena, names->first ? names->first : ""));
    return name;
}

static bool is_missing(const Error *err) {
    return err->condition == ERR_SCHEMA_NOT_FOUND || err->condition == ERR_REQUIRES_SINGLE_PART_NAMESPACE;
}

enum { CATALOG_WIDTH = 2, DATABASE_WIDTH = 4, TABLE_WIDTH = 6, COLUMN_WIDTH = 7, FUNCTION_WIDTH = 6 };

/* ---- Catalogs and databases. ---- */

static bool current_catalog(FrameBuilder *builder, UNUSED const Wire__Catalog *message) {
    return answer_with(builder, text(builder, builder->command.session->current.catalog));
}

static bool set_current_catalog(FrameBuilder *builder, const Wire__Catalog *message) {
    Str name = str_from(message->set_current_catalog->first);
    if (!catalog_registry_find(builder->command.session->catalogs, name)) {
        return error_set(builder->err, ERR_CATALOG_NOT_FOUND, param_id("catalogName", name));
    }
    return run(builder, (Statement){.kind = STATEMENT_USE, .name = names_of_one(builder->arena, name)}) &&
           answer_nothing(builder);
}

static bool list_catalogs(FrameBuilder *builder, const Wire__Catalog *message) {
    StrList names;
    ExprList cells = {0};
    bool listed =
        show(builder, (Statement){.kind = STATEMENT_SHOW_CATALOGS, .pattern = str_from(message->list_catalogs->first)},
             &names);
    for (size_t at = 0; listed && at < names.count; at++) {
        list_push(builder->arena, &cells, text(builder, names.items[at]));
        list_push(builder->arena, &cells, text(builder, (Str){0}));
    }
    return listed && answer(builder, CATALOG_WIDTH, cells);
}

static bool current_database(FrameBuilder *builder, UNUSED const Wire__Catalog *message) {
    return answer_with(builder, text(builder, builder->command.session->current.database));
}

static bool set_current_database(FrameBuilder *builder, const Wire__Catalog *message) {
    return run(builder, (Statement){.kind = STATEMENT_USE, .name = name_in(builder, message->set_current_database)}) &&
           answer_nothing(builder);
}

static bool add_database(FrameBuilder *builder, StrList name, ExprList *cells) {
    Arena *arena = builder->arena;
    const Database *database = builder->failed ? NULL : command_get_database(builder->request, name, builder->err);
    if (database) {
        list_append(arena, cells,
                    EXPR_LIST(arena, text(builder, database->name), text(builder, database->catalog),
                              text(builder, database->comment.data ? database->comment : STR("")),
                              text(builder, location_uri(arena, database->location))));
    }
    return database;
}

static bool list_databases(FrameBuilder *builder, const Wire__Catalog *message) {
    StrList names;
    ExprList cells = {0};
    bool listed = show(
        builder, (Statement){.kind = STATEMENT_SHOW_DATABASES, .pattern = str_from(message->list_databases->first)},
        &names);
    for (size_t at = 0; listed && at < names.count; at++) {
        listed = add_database(builder, (StrList){.items = names.items + at, .count = 1}, &cells);
    }
    return listed && answer(builder, DATABASE_WIDTH, cells);
}

static bool describe_database(FrameBuilder *builder, const Wire__Catalog *message) {
    ExprList cells = {0};
    bool found = add_database(builder, name_in(builder, message->get_database), &cells);
    if (message->kind_case == WIRE__CATALOG__KIND_DATABASE_EXISTS) {
        return (found || is_missing(builder->err)) && answer_with(builder, flag(builder, found));
    }
    return found && answer(builder, DATABASE_WIDTH, cells);
}

/* ---- Tables. ---- */

static bool add_table(FrameBuilder *builder, StrList name, ExprList *cells) {
    static const char *const kinds[] = {
        [TABLE_MANAGED] = "MANAGED", [TABLE_EXTERNAL] = "EXTERNAL", [TABLE_VIEW] = "VIEW"};
    Object object;
    if (builder->failed || !command_get_object(builder->request, name, &object, builder->err)) {
        return false;
    }
    list_append(builder->arena, cells,
                EXPR_LIST(builder->arena,
                          text(builder, object.temporary ? name.items[name.count - 1] : object.name.name),
                          text(builder, object.name.catalog), namespace_of(builder, object.name.database),
                          text(builder, object.table->comment),
                          text(builder, str_from(object.temporary ? "TEMPORARY" : kinds[object.table->kind])),
                          flag(builder, object.temporary)));
    return true;
}

static bool list_tables(FrameBuilder *builder, const Wire__Catalog *message) {
    const Wire__Names *names = message->list_tables;
    Statement statement = {.kind = STATEMENT_SHOW_TABLES,
                           .name = names->first ? translate_table_name(builder, names->first) : (StrList){0},
                           .pattern = str_from(names->second)};
    StrList pairs;
    ExprList cells = {0};
    DatabaseName place;
    bool listed =
        show(builder, statement, &pairs) && name_of_database(builder->request, statement.name, &place, builder->err);
    for (size_t at = 0; listed && at < pairs.count; at += 2) {
        ObjectName name = {.name = pairs.items[at + 1]};
        if (pairs.items[at].size) {
            name.catalog = place.catalog;
            name.database = pairs.items[at];
        }
        listed = add_table(builder, name_parts(builder->arena, name), &cells);
    }
    return listed && answer(builder, TABLE_WIDTH, cells);
}

static bool describe_table(FrameBuilder *builder, const Wire__Catalog *message) {
    ExprList cells = {0};
    bool found = add_table(builder, name_in(builder, message->get_table), &cells);
    if (message->kind_case == WIRE__CATALOG__KIND_TABLE_EXISTS) {
        return (found || is_missing(builder->err) || builder->err->condition == ERR_TABLE_OR_VIEW_NOT_FOUND) &&
               answer_with(builder, flag(builder, found));
    }
    return found && answer(builder, TABLE_WIDTH, cells);
}

static bool object_named(FrameBuilder *builder, const Wire__Names *names, Object *object) {
    StrList name = name_in(builder, names);
    return !builder->failed && command_get_object(builder->request, name, object, builder->err);
}

static bool list_columns(FrameBuilder *builder, const Wire__Catalog *message) {
    Arena *arena = builder->arena;
    Object object;
    if (!object_named(builder, message->list_columns, &object)) {
        return false;
    }
    const Table *table = object.table;
    FieldList columns = table->partition_schema ? table_columns(arena, table) : table->data_schema->fields;
    ExprList cells = {0};
    for (size_t at = 0; at < columns.count; at++) {
        const Field *column = &columns.items[at];
        bool buckets = false;
        for (size_t key = 0; key < table->buckets.columns.count; key++) {
            buckets |= str_equal_fold(table->buckets.columns.items[key], column->name);
        }
        list_append(arena, &cells,
                    EXPR_LIST(arena, text(builder, column->name), text(builder, column->comment),
                              text(builder, type_name(arena, column->type)), flag(builder, column->nullable),
                              flag(builder, at >= table->data_schema->fields.count), flag(builder, buckets),
                              flag(builder, false)));
    }
    return answer(builder, COLUMN_WIDTH, cells);
}

/* It gives the new table's rows. As a DataFrame it is sent again with each use, so it is kept like any frame. */
static bool create_table(FrameBuilder *builder, const Wire__Catalog *message) {
    Arena *arena = builder->arena;
    const Wire__CreateExternalTable *external = message->create_external_table;
    Wire__CreateTable table = message->kind_case == WIRE__CATALOG__KIND_CREATE_TABLE
                                  ? *message->create_table
                                  : (Wire__CreateTable){.name = external->name,
                                                        .path = external->path,
                                                        .format = external->format,
                                                        .schema = external->schema,
                                                        .n_options = external->n_options,
                                                        .options = external->options};
    Statement statement = {.kind = STATEMENT_CREATE_TABLE, .name = translate_table_name(builder, table.name)};
    statement.definition = (Definition){
        .columns = table.schema ? translate_type(builder, table.schema)->fields : (FieldList){0},
        .provider = table.format ? wire_str(arena, table.format)
                                 : settings_text(builder->command.session->settings, "spark.sql.sources.default"),
        .location = wire_str(arena, table.path),
        .comment = table.comment && *table.comment ? wire_str(arena, table.comment) : (Str){0}};
    translate_definition_options(arena, &statement.definition, wire_options(arena, table.options, table.n_options));
    builder->frame->is_action = false;
    return run(builder, statement) &&
           frame_builder_analyze(builder,
                                 plan_make(arena, (Plan){.kind = PLAN_RELATION, .relation.name = statement.name}));
}

static bool drop_view(FrameBuilder *builder, const Wire__Catalog *message) {
    Command *command = builder->request;
    ObjectName name = name_of_temporary_view(
        command, wire_str(command->arena, message->drop_temp_view->first ? message->drop_temp_view->first : ""),
        message->kind_case == WIRE__CATALOG__KIND_DROP_GLOBAL_TEMP_VIEW);
    const TemporaryView *view = temporary_views_find(command_views_holding(command, name), command->arena, name.name);
    if (view) {
        command_drop_temporary_view(command, &(Object){.name = name, .table = &view->table, .temporary = view});
    }
    return answer_with(builder, flag(builder, view));
}

/* ---- Caches. ---- */

static bool is_cached(FrameBuilder *builder, const Wire__Catalog *message) {
    Command *command = builder->request;
    Object object;
    const Plan *plan = object_named(builder, message->is_cached, &object)
                           ? command_resolve_object(command, &object, builder->err)
                           : NULL;
    return plan && answer_with(builder,
                               flag(builder, cache_holds(command->session->engine->cache, command->arena, plan, NULL)));
}

static bool cache_table(FrameBuilder *builder, const Wire__Catalog *message) {
    Statement statement = {
        .kind = STATEMENT_CACHE, .name = translate_table_name(builder, message->cache_table->name), .lazy = true};
    statement.definition.options =
        options_with(builder->arena, (Options){0}, STR("storageLevel"),
                     str_from(storage_level_name(translate_level(builder->request, message->cache_table->level))));
    return run(builder, statement) && answer_nothing(builder);
}

static bool uncache_table(FrameBuilder *builder, const Wire__Catalog *message) {
    Object object;
    if (!object_named(builder, message->uncache_table, &object)) {
        return false;
    }
    command_uncache_object(builder->request, &object, true);
    return answer_nothing(builder);
}

static bool maintain(FrameBuilder *builder, const Wire__Catalog *message) {
    const Wire__Names *names = message->refresh_table;
    Statement statement = {.kind = STATEMENT_CLEAR_CACHE};
    if (message->kind_case == WIRE__CATALOG__KIND_REFRESH_BY_PATH) {
        statement = (Statement){.kind = STATEMENT_REFRESH_PATH,
                                .path = wire_str(builder->arena, names->first ? names->first : "")};
    } else if (message->kind_case != WIRE__CATALOG__KIND_CLEAR_CACHE) {
        statement =
            (Statement){.kind = message->kind_case == WIRE__CATALOG__KIND_REFRESH_TABLE ? STATEMENT_REFRESH_TABLE
                                                                                        : STATEMENT_REPAIR,
                        .name = name_in(builder, names),
                        .repair = REPAIR_ADD};
    }
    builder->request->text =
        arena_format(builder->request->arena, "spark.catalog call on %s", names->first ? names->first : "all");
    return run(builder, statement) && answer_nothing(builder);
}

/* ---- Functions. ---- */

/* The name of a stored function has its catalog and database before it. */
static void add_function(FrameBuilder *builder, Str name, ExprList *cells) {
    Arena *arena = builder->arena;
    Str catalog = builder->command.session->current.catalog;
    bool is_stored = str_starts_with(name, arena_format(arena, "%.*s.", STR_ARG(catalog)));
    StrList parts = is_stored ? translate_table_name(builder, name.data) : names_of_one(arena, name);
    StrList usage = function_usage(arena, name);
    list_append(arena, cells,
                EXPR_LIST(arena, text(builder, parts.items[parts.count - 1]),
                          text(builder, is_stored ? catalog : (Str){0}),
                          is_stored ? namespace_of(builder, parts.items[1])
                                    : expr_null(arena, type_array(arena, type_of(TYPE_STRING), true)),
                          text(builder, usage.count ? usage.items[0] : STR("N/A.")), text(builder, (Str){0}),
                          flag(builder, !is_stored)));
}

static bool list_functions(FrameBuilder *builder, const Wire__Catalog *message) {
    StrList names;
    ExprList cells = {0};
    bool listed = show(
        builder, (Statement){.kind = STATEMENT_SHOW_FUNCTIONS, .pattern = str_from(message->list_functions->second)},
        &names);
    for (size_t at = 0; listed && at < names.count; at++) {
        add_function(builder, names.items[at], &cells);
    }
    return listed && answer(builder, FUNCTION_WIDTH, cells);
}

static bool describe_function(FrameBuilder *builder, const Wire__Catalog *message) {
    Arena *arena = builder->arena;
    StrList wanted = name_in(builder, message->get_function), names;
    DatabaseName current = builder->command.session->current;
    Str own = wanted.items[wanted.count - 1];
    Str database = wanted.count > 1 ? wanted.items[wanted.count - 2] : current.database;
    Str full = arena_format(arena, "%.*s.%.*s.%.*s", STR_ARG(current.catalog), STR_ARG(database), STR_ARG(own));
    ExprList cells = {0};
    if (!show(builder, (Statement){.kind = STATEMENT_SHOW_FUNCTIONS}, &names)) {
        return false;
    }
    for (size_t at = 0; !cells.count && at < names.count; at++) {
        if (str_equal_fold(names.items[at], full) || (wanted.count == 1 && str_equal_fold(names.items[at], own))) {
            add_function(builder, names.items[at], &cells);
        }
    }
    if (message->kind_case == WIRE__CATALOG__KIND_FUNCTION_EXISTS) {
        return answer_with(builder, flag(builder, cells.count));
    }
    return cells.count ? answer(builder, FUNCTION_WIDTH, cells)
                       : error_set(builder->err, ERR_UNRESOLVED_ROUTINE, param_name("routineName", wanted));
}

#define CATALOG_CALL(kind, call) [WIRE__CATALOG__KIND_##kind] = call

static CatalogCall *const calls[] = {
    CATALOG_CALL(CURRENT_DATABASE, current_database),
    CATALOG_CALL(SET_CURRENT_DATABASE, set_current_database),
    CATALOG_CALL(LIST_DATABASES, list_databases),
    CATALOG_CALL(LIST_TABLES, list_tables),
    CATALOG_CALL(LIST_FUNCTIONS, list_functions),
    CATALOG_CALL(LIST_COLUMNS, list_columns),
    CATALOG_CALL(GET_DATABASE, describe_database),
    CATALOG_CALL(GET_TABLE, describe_table),
    CATALOG_CALL(GET_FUNCTION, describe_function),
    CATALOG_CALL(DATABASE_EXISTS, describe_database),
    CATALOG_CALL(TABLE_EXISTS, describe_table),
    CATALOG_CALL(FUNCTION_EXISTS, describe_function),
    CATALOG_CALL(CREATE_EXTERNAL_TABLE, create_table),
    CATALOG_CALL(CREATE_TABLE, create_table),
    CATALOG_CALL(DROP_TEMP_VIEW, drop_view),
    CATALOG_CALL(DROP_GLOBAL_TEMP_VIEW, drop_view),
    CATALOG_CALL(RECOVER_PARTITIONS, maintain),
    CATALOG_CALL(IS_CACHED, is_cached),
    CATALOG_CALL(CACHE_TABLE, cache_table),
    CATALOG_CALL(UNCACHE_TABLE, uncache_table),
    CATALOG_CALL(CLEAR_CACHE, maintain),
    CATALOG_CALL(REFRESH_TABLE, maintain),
    CATALOG_CALL(REFRESH_BY_PATH, maintain),
    CATALOG_CALL(CURRENT_CATALOG, current_catalog),
    CATALOG_CALL(SET_CURRENT_CATALOG, set_current_catalog),
    CATALOG_CALL(LIST_CATALOGS, list_catalogs),
};

bool translate_catalog(FrameBuilder *builder, const Wire__Relation *message) {
    CatalogCall *call = calls[message->catalog->kind_case];
    builder->frame->is_action = true;
    return call ? call(builder, message->catalog) : wire_refuse_kind(builder->err, "catalog call");
}
