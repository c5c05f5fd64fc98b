/* removal.c: walking what would go, and asking the catalog whose it is. */
#include "table/hive/removal.h"

#include "catalog/partition_path.h"
#include "catalog/store.h"
#include "table/hive/foreign_tables.h"
#include "table/hive/listing/file_walk.h"

typedef struct RemovalSurvey {
    Arena *arena;
    FileView *view;
    const Removal *removal;
    bool has_other_folders; /* than those of partitions */
} RemovalSurvey;

static bool refuse(const Removal *removal, Str what, Str place, Error *err) {
    return error_set(err, ERR_TARGET_HOLDS_OTHER_TABLE, param_str("path", removal->folder), param_str("other", what),
                     param_str("location", place));
}

static bool check_is_no_warehouse(const RemovalSurvey *survey, Str folder, Error *err) {
    FileStatus status = {0};
    return !path_has(folder, FILES_ARE_LOCAL) ||
           (path_status(path_join(survey->arena, folder, STR(CATALOG_FILE)).data, &status, err) &&
            (!status.exists || refuse(survey->removal, STR("a warehouse"), folder, err)));
}

/* A table that is dropped as a whole may itself be of another format. */
static bool walk(RemovalSurvey *survey, Str folder, size_t depth, Error *err) {
    FolderEntries entries;
    bool is_own_root = depth == 0 && survey->removal->kind != REMOVAL_OF_ROWS;
    if (depth > MAX_FOLDER_DEPTH) {
        return error_limit(err, "The depth of folders", MAX_FOLDER_DEPTH);
    }
    if (!file_view_subfolders(survey->view, folder, &entries, err) ||
        (!is_own_root && !foreign_check_entries(survey->arena, survey->view, folder, entries, err)) ||
        (!partition_path_is_step(path_name(folder)) && !check_is_no_warehouse(survey, folder, err))) {
        return false;
    }
    for (const FolderEntry *entry = entries.items; entry < entries.items + entries.count; entry++) {
        if (entry->name.data[0] == '.') {
            continue;
        }
        survey->has_other_folders |= !partition_path_is_step(entry->name);
        if (!walk(survey, path_join(survey->arena, folder, entry->name), depth + 1, err)) {
            return false;
        }
    }
    return true;
}

static bool list_tables_of(const RemovalSurvey *survey, Str database, bool only_external, TablePlaces *places,
                           Error *err) {
    Catalog *catalog = survey->removal->catalog;
    Arena *arena = survey->arena;
    TableNames names = {0};
    bool ok = catalog_list_tables(catalog, arena, database, &names, err);
    for (size_t at = 0; ok && at < names.count; at++) {
        bool is_unfinished = str_starts_with(names.items[at].name, STR(UNFINISHED_TABLE_PREFIX));
        if (is_unfinished || (only_external && names.items[at].kind != TABLE_EXTERNAL)) {
            continue;
        }
        const Table *table;
        ok = catalog_find_table(catalog, arena, database, names.items[at].name, &table, err);
        if (ok && table && table->location.data) {
            list_push(arena, places,
                      (TablePlace){.database = table->database,
                                   .table = table->name,
                                   .table_location = table->location,
                                   .location = table->location});
        }
    }
    return ok;
}

/* With no query for them, each table costs a call, so they are looked for only where one is likely to be. */
static bool list_nearby_tables(const RemovalSurvey *survey, TablePlaces *places, Error *err) {
    const Removal *removal = survey->removal;
    if (!survey->has_other_folders) {
        return removal->kind != REMOVAL_OF_TABLE || list_tables_of(survey, removal->table->database, true, places, err);
    }
    StrList databases;
    bool ok = catalog_list_databases(removal->catalog, survey->arena, &databases, err);
    for (size_t at = 0; ok && at < databases.count; at++) {
        const Database *database = NULL;
        ok = catalog_find_database(removal->catalog, survey->arena, databases.items[at], &database, err);
        bool is_near = database && (real_path_is_within(database->location, removal->folder) ||
                                    real_path_is_within(removal->folder, database->location));
        ok = ok && (!is_near || list_tables_of(survey, database->name, false, places, err));
    }
    return ok;
}

/* A folder with no subfolders but partitions is shared only by what is in the very same folder, or in a partition's.
 * That matters where a table goes, and the folder's name narrows the search. */
static bool list_places(const RemovalSurvey *survey, TablePlaces *places, Error *err) {
    Store *store = survey->removal->catalog->store;
    if (!store->kind->list_places) {
        return list_nearby_tables(survey, places, err);
    }
    bool is_needed = survey->has_other_folders || survey->removal->kind != REMOVAL_OF_ROWS;
    Str name = survey->has_other_folders ? (Str){0} : path_name(survey->removal->folder);
    return !is_needed || store->kind->list_places(store, survey->arena, name, places, err);
}

static Str real_or_given(Arena *arena, Str path) {
    Str real;
    return path_real(arena, path, &real, &(Error){0}) ? real : path;
}

static bool is_meant(const RemovalSurvey *survey, const TablePlace *place, Str location) {
    const Removal *removal = survey->removal;
    const Table *own = removal->table;
    bool shares_database = own && str_equal(place->database, own->database);
    if (shares_database && str_equal(place->table, own->name)) {
        return !place->partition.data || partition_has_prefix(place->partition, removal->partition) ||
               real_paths_equal(location, removal->folder);
    }
    if (removal->kind != REMOVAL_OF_ROWS) {
        return shares_database && removal->kind == REMOVAL_OF_DATABASE;
    }
    /* To write a table's folder, or some of its partitions, by another name is still to write that table. */
    return real_paths_equal(location, removal->folder) || partition_path_is_step(path_name(location)) ||
           real_path_is_within(removal->folder, real_or_given(survey->arena, place->table_location));
}

static bool check_places(const RemovalSurvey *survey, Error *err) {
    TablePlaces places = {0};
    if (!list_places(survey, &places, err)) {
        return false;
    }
    for (const TablePlace *place = places.items; place < places.items + places.count; place++) {
        Str location = real_or_given(survey->arena, place->location);
        if (real_path_is_within(location, survey->removal->folder) && !is_meant(survey, place, location)) {
            Str what = arena_format(survey->arena, "%s %s.%s", place->partition.data ? "a partition of" : "the table",
                                    param_id("", place->database).value, param_id("", place->table).value);
            return refuse(survey->removal, what, place->location, err);
        }
    }
    return true;
}

bool removal_check(Arena *scratch, FileView *view, const Removal *removal, Error *err) {
    if (removal->catalog->is_lenient) {
        return true;
    }
    RemovalSurvey survey = {.arena = scratch, .view = view, .removal = removal};
    return walk(&survey, removal->folder, 0, err) && check_places(&survey, err);
}
