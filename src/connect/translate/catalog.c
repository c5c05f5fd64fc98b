/* catalog.c: spark.catalog. Each call is a relation, whose rows the client reads by position. */
#include "command/ddl/view.h"
#include "command/utility/cache.h"
#include "connect/translate/writes.h"
#include "function/reference.h"
#include "session/relations.h"

typedef bool CatalogCall(Translation *translation, const Wire__Catalog *message);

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

static const Expr *text(Translation *translation, Str value) {
    return value.data ? make_string(translation->arena, value) : expr_null(translation->arena, type_of(TYPE_STRING));
}

static const Expr *flag(Translation *translation, bool value) { return expr_boolean(translation->arena, value); }

/* The array of a database's name; empty if it is absent. */
static const Expr *namespace_of(Translation *translation, Str database) {
    Arena *arena = translation->arena;
    Vector *list = vector_new(arena, type_array(arena, type_of(TYPE_STRING), true), 1);
    *(ListEntry *)list->values = (ListEntry){.offset = 0, .size = database.data != NULL};
    list->children[0] = value_str(arena, type_of(TYPE_STRING), database.data ? database : STR(""));
    return expr_literal(arena, list);
}

/* `cells` are literals, row by row. */
static bool answer(Translation *translation, size_t width, ExprList cells) {
    Arena *arena = translation->arena;
    Plan values = {.kind = PLAN_VALUES, .values.cells = cells, .values.row_count = (int64_t)(cells.count / width)};
    for (size_t at = 0; at < width; at++) {
        list_push(arena, &values.output,
                  expr_new_column(arena, arena_format(arena, "_%zu", at + 1),
                                  cells.count ? cells.items[at]->type : type_of(TYPE_STRING), true));
    }
    return translation_adopt(translation, plan_make(arena, values));
}

static bool answer_with(Translation *translation, const Expr *value) {
    return answer(translation, 1, EXPR_LIST(translation->arena, value));
}

static bool answer_nothing(Translation *translation) { return answer(translation, 1, (ExprList){0}); }

static bool run(Translation *translation, Statement statement) {
    return !translation->failed && command_run(translation->request, &statement, translation->err);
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
static bool show(Translation *translation, Statement statement, StrList *cells) {
    Listed listed = {.arena = translation->arena};
    ResultSink sink = translation->request->sink;
    translation->request->sink = (ResultSink){.begin = ignore_shape, .receive = note_names, .context = &listed};
    bool shown = run(translation, statement);
    translation->request->sink = sink;
    *cells = listed.cells;
    return shown;
}

/* A name, or with a database the plain name of something in it. */
static StrList name_in(Translation *translation, const Wire__Names *names) {
    if (!names->second) {
        return translate_table_name(translation, names->first);
    }
    StrList name = names_of_one(translation->arena, wire_str(translation->arena, names->second));
    list_push(translation->arena, &name, wire_str(translation->arena, names->first ? names->first : ""));
    return name;
}

static bool is_missing(const Error *err) {
    return err->condition == ERR_SCHEMA_NOT_FOUND || err->condition == ERR_REQUIRES_SINGLE_PART_NAMESPACE;
}

/* ---- Catalogs and databases. ---- */

static bool current_catalog(Translation *translation, UNUSED const Wire__Catalog *message) {
    return answer_with(translation, text(translation, STR(CATALOG_NAME)));
}

static bool set_current_catalog(Translation *translation, const Wire__Catalog *message) {
    const char *name = message->set_current_catalog->first;
    return str_is_fold(str_from(name), CATALOG_NAME)
               ? answer_nothing(translation)
               : error_set(translation->err, ERR_NO_SUCH_CATALOG, param_id("catalogName", str_from(name)));
}

static bool list_catalogs(Translation *translation, const Wire__Catalog *message) {
    StrList names;
    ExprList row = EXPR_LIST(translation->arena, text(translation, STR(CATALOG_NAME)), text(translation, (Str){0}));
    return show(translation,
                (Statement){.kind = STATEMENT_SHOW_CATALOGS, .pattern = str_from(message->list_catalogs->first)},
                &names) &&
           answer(translation, row.count, names.count ? row : (ExprList){0});
}

static bool current_database(Translation *translation, UNUSED const Wire__Catalog *message) {
    return answer_with(translation, text(translation, translation->command.session->database));
}

static bool set_current_database(Translation *translation, const Wire__Catalog *message) {
    return run(translation,
               (Statement){.kind = STATEMENT_USE, .name = name_in(translation, message->set_current_database)}) &&
           answer_nothing(translation);
}

enum { DATABASE_WIDTH = 4, TABLE_WIDTH = 6, COLUMN_WIDTH = 7, FUNCTION_WIDTH = 6 };

static bool add_database(Translation *translation, StrList name, ExprList *cells) {
    Arena *arena = translation->arena;
    const Database *database =
        translation->failed ? NULL : command_get_database(translation->request, name, translation->err);
    if (database) {
        list_append(arena, cells,
                    EXPR_LIST(arena, text(translation, database->name), text(translation, STR(CATALOG_NAME)),
                              text(translation, database->comment.data ? database->comment : STR("")),
                              text(translation, location_uri(arena, database->location))));
    }
    return database;
}

static bool list_databases(Translation *translation, const Wire__Catalog *message) {
    StrList names;
    ExprList cells = {0};
    bool listed = show(
        translation, (Statement){.kind = STATEMENT_SHOW_DATABASES, .pattern = str_from(message->list_databases->first)},
        &names);
    for (size_t at = 0; listed && at < names.count; at++) {
        listed = add_database(translation, (StrList){.items = names.items + at, .count = 1}, &cells);
    }
    return listed && answer(translation, DATABASE_WIDTH, cells);
}

static bool describe_database(Translation *translation, const Wire__Catalog *message) {
    ExprList cells = {0};
    bool found = add_database(translation, name_in(translation, message->get_database), &cells);
    if (message->kind_case == WIRE__CATALOG__KIND_DATABASE_EXISTS) {
        return (found || is_missing(translation->err)) && answer_with(translation, flag(translation, found));
    }
    return found && answer(translation, DATABASE_WIDTH, cells);
}

/* ---- Tables. ---- */

static bool add_table(Translation *translation, StrList name, ExprList *cells) {
    static const char *const kinds[] = {
        [TABLE_MANAGED] = "MANAGED", [TABLE_EXTERNAL] = "EXTERNAL", [TABLE_VIEW] = "VIEW"};
    Object object;
    if (translation->failed || !command_get_object(translation->request, name, &object, translation->err)) {
        return false;
    }
    list_append(translation->arena, cells,
                EXPR_LIST(translation->arena,
                          text(translation, object.temporary ? name.items[name.count - 1] : object.name.name),
                          text(translation, object.temporary ? (Str){0} : STR(CATALOG_NAME)),
                          namespace_of(translation, object.name.database), text(translation, object.table->comment),
                          text(translation, str_from(object.temporary ? "TEMPORARY" : kinds[object.table->kind])),
                          flag(translation, object.temporary)));
    return true;
}

static bool list_tables(Translation *translation, const Wire__Catalog *message) {
    const Wire__Names *names = message->list_tables;
    Statement statement = {.kind = STATEMENT_SHOW_TABLES,
                           .name = names->first ? translate_table_name(translation, names->first) : (StrList){0},
                           .pattern = str_from(names->second)};
    StrList pairs;
    ExprList cells = {0};
    bool listed = show(translation, statement, &pairs);
    for (size_t at = 0; listed && at < pairs.count; at += 2) {
        listed = add_table(translation,
                           pairs.items[at].size ? (StrList){.items = pairs.items + at, .count = 2}
                                                : (StrList){.items = pairs.items + at + 1, .count = 1},
                           &cells);
    }
    return listed && answer(translation, TABLE_WIDTH, cells);
}

static bool describe_table(Translation *translation, const Wire__Catalog *message) {
    ExprList cells = {0};
    bool found = add_table(translation, name_in(translation, message->get_table), &cells);
    if (message->kind_case == WIRE__CATALOG__KIND_TABLE_EXISTS) {
        return (found || is_missing(translation->err) || translation->err->condition == ERR_TABLE_OR_VIEW_NOT_FOUND) &&
               answer_with(translation, flag(translation, found));
    }
    return found && answer(translation, TABLE_WIDTH, cells);
}

static bool object_named(Translation *translation, const Wire__Names *names, Object *object) {
    StrList name = name_in(translation, names);
    return !translation->failed && command_get_object(translation->request, name, object, translation->err);
}

static bool list_columns(Translation *translation, const Wire__Catalog *message) {
    Arena *arena = translation->arena;
    Object object;
    if (!object_named(translation, message->list_columns, &object)) {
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
                    EXPR_LIST(arena, text(translation, column->name), text(translation, column->comment),
                              text(translation, type_name(arena, column->type)), flag(translation, column->nullable),
                              flag(translation, at >= table->data_schema->fields.count), flag(translation, buckets),
                              flag(translation, false)));
    }
    return answer(translation, COLUMN_WIDTH, cells);
}

/* It gives the new table's rows. As a DataFrame it is sent again with each use, so it is kept like any frame. */
static bool create_table(Translation *translation, const Wire__Catalog *message) {
    Arena *arena = translation->arena;
    const Wire__CreateExternalTable *external = message->create_external_table;
    Wire__CreateTable table = message->kind_case == WIRE__CATALOG__KIND_CREATE_TABLE
                                  ? *message->create_table
                                  : (Wire__CreateTable){.name = external->name,
                                                        .path = external->path,
                                                        .format = external->format,
                                                        .schema = external->schema,
                                                        .n_options = external->n_options,
                                                        .options = external->options};
    Statement statement = {.kind = STATEMENT_CREATE_TABLE, .name = translate_table_name(translation, table.name)};
    statement.definition = (Definition){
        .columns = table.schema ? translate_type(translation, table.schema)->fields : (FieldList){0},
        .provider = table.format ? wire_str(arena, table.format)
                                 : settings_text(translation->command.session->settings, "spark.sql.sources.default"),
        .location = wire_str(arena, table.path),
        .comment = table.comment && *table.comment ? wire_str(arena, table.comment) : (Str){0}};
    translate_definition_options(arena, &statement.definition, wire_options(arena, table.options, table.n_options));
    translation->frame->is_action = false;
    return run(translation, statement) &&
           translation_analyze(translation,
                               plan_make(arena, (Plan){.kind = PLAN_RELATION, .relation.name = statement.name}));
}

static bool drop_view(Translation *translation, const Wire__Catalog *message) {
    Command *command = translation->request;
    ObjectName name = name_of_temporary_view(
        command, wire_str(command->arena, message->drop_temp_view->first ? message->drop_temp_view->first : ""),
        message->kind_case == WIRE__CATALOG__KIND_DROP_GLOBAL_TEMP_VIEW);
    const TemporaryView *view = temporary_views_find(command_views_holding(command, name), command->arena, name.name);
    if (view) {
        command_drop_temporary_view(command, &(Object){.name = name, .table = &view->table, .temporary = view});
    }
    return answer_with(translation, flag(translation, view));
}

/* ---- Caches. ---- */

static bool is_cached(Translation *translation, const Wire__Catalog *message) {
    Command *command = translation->request;
    Object object;
    const Plan *plan = object_named(translation, message->is_cached, &object)
                           ? command_resolve_object(command, &object, translation->err)
                           : NULL;
    return plan && answer_with(translation, flag(translation, cache_holds(command->session->engine->cache,
                                                                          command->arena, plan, NULL)));
}

static bool cache_table(Translation *translation, const Wire__Catalog *message) {
    Statement statement = {
        .kind = STATEMENT_CACHE, .name = translate_table_name(translation, message->cache_table->name), .lazy = true};
    statement.definition.options =
        options_with(translation->arena, (Options){0}, STR("storageLevel"),
                     str_from(storage_level_name(translate_level(translation->request, message->cache_table->level))));
    return run(translation, statement) && answer_nothing(translation);
}

static bool uncache_table(Translation *translation, const Wire__Catalog *message) {
    Object object;
    if (!object_named(translation, message->uncache_table, &object)) {
        return false;
    }
    command_uncache_object(translation->request, &object, true);
    return answer_nothing(translation);
}

static bool maintain(Translation *translation, const Wire__Catalog *message) {
    const Wire__Names *names = message->refresh_table;
    Statement statement = {.kind = STATEMENT_CLEAR_CACHE};
    if (message->kind_case == WIRE__CATALOG__KIND_REFRESH_BY_PATH) {
        statement = (Statement){.kind = STATEMENT_REFRESH_PATH,
                                .path = wire_str(translation->arena, names->first ? names->first : "")};
    } else if (message->kind_case != WIRE__CATALOG__KIND_CLEAR_CACHE) {
        statement =
            (Statement){.kind = message->kind_case == WIRE__CATALOG__KIND_REFRESH_TABLE ? STATEMENT_REFRESH_TABLE
                                                                                        : STATEMENT_REPAIR,
                        .name = name_in(translation, names),
                        .repair = REPAIR_ADD};
    }
    translation->request->text =
        arena_format(translation->request->arena, "spark.catalog call on %s", names->first ? names->first : "all");
    return run(translation, statement) && answer_nothing(translation);
}

/* ---- Functions. ---- */

/* The name of a stored function has its catalog and database before it. */
static void add_function(Translation *translation, Str name, ExprList *cells) {
    Arena *arena = translation->arena;
    bool is_stored = str_starts_with(name, STR(CATALOG_NAME "."));
    StrList parts = is_stored ? translate_table_name(translation, name.data) : names_of_one(arena, name);
    StrList usage = function_usage(arena, name);
    list_append(arena, cells,
                EXPR_LIST(arena, text(translation, parts.items[parts.count - 1]),
                          text(translation, is_stored ? STR(CATALOG_NAME) : (Str){0}),
                          is_stored ? namespace_of(translation, parts.items[1])
                                    : expr_null(arena, type_array(arena, type_of(TYPE_STRING), true)),
                          text(translation, usage.count ? usage.items[0] : STR("N/A.")), text(translation, (Str){0}),
                          flag(translation, !is_stored)));
}

static bool list_functions(Translation *translation, const Wire__Catalog *message) {
    StrList names;
    ExprList cells = {0};
    bool listed = show(
        translation,
        (Statement){.kind = STATEMENT_SHOW_FUNCTIONS, .pattern = str_from(message->list_functions->second)}, &names);
    for (size_t at = 0; listed && at < names.count; at++) {
        add_function(translation, names.items[at], &cells);
    }
    return listed && answer(translation, FUNCTION_WIDTH, cells);
}

static bool describe_function(Translation *translation, const Wire__Catalog *message) {
    Arena *arena = translation->arena;
    StrList wanted = name_in(translation, message->get_function), names;
    Str own = wanted.items[wanted.count - 1],
        database = wanted.count > 1 ? wanted.items[wanted.count - 2] : translation->command.session->database;
    Str full = arena_format(arena, CATALOG_NAME ".%.*s.%.*s", STR_ARG(database), STR_ARG(own));
    ExprList cells = {0};
    if (!show(translation, (Statement){.kind = STATEMENT_SHOW_FUNCTIONS}, &names)) {
        return false;
    }
    for (size_t at = 0; !cells.count && at < names.count; at++) {
        if (str_equal_fold(names.items[at], full) || (wanted.count == 1 && str_equal_fold(names.items[at], own))) {
            add_function(translation, names.items[at], &cells);
        }
    }
    if (message->kind_case == WIRE__CATALOG__KIND_FUNCTION_EXISTS) {
        return answer_with(translation, flag(translation, cells.count));
    }
    return cells.count ? answer(translation, FUNCTION_WIDTH, cells)
                       : error_set(translation->err, ERR_UNRESOLVED_ROUTINE, param_name("routineName", wanted));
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

bool frame_catalog(Translation *translation, const Wire__Relation *message) {
    CatalogCall *call = calls[message->catalog->kind_case];
    translation->frame->is_action = true;
    return call ? call(translation, message->catalog) : wire_refuse_kind(translation->err, "catalog call");
}
