/* dry_run_store.c: the store of a catalog in a dry run. It puts changes, which stay in memory, over another store. */
#include "catalog/definition_json.h"
#include "catalog/partition_storage.h"
#include "catalog/store.h"

typedef enum EntryKind { ENTRY_DATABASE, ENTRY_TABLE, ENTRY_ROUTINE } EntryKind;

/* What a name now stands for, whatever the origin says. */
typedef struct DryRunEntry {
    EntryKind kind;
    Str database; /* empty for a database */
    Str name;
    const void *value;        /* a Database, Table or StoredRoutine; NULL if it has been removed */
    PartitionList partitions; /* all of a table's */
} DryRunEntry;

typedef struct DryRunStore {
    Store store;
    Arena *arena;
    Store *origin;
    LIST_OF(DryRunEntry) entries;
    int64_t last_id; /* they go down from here, where no other store gives any */
} DryRunStore;

static DryRunEntry *find_entry(const DryRunStore *dry_run, EntryKind kind, Str database, Str name) {
    for (size_t at = 0; at < dry_run->entries.count; at++) {
        DryRunEntry *entry = &dry_run->entries.items[at];
        if (entry->kind == kind && str_equal(entry->database, database) && str_equal(entry->name, name)) {
            return entry;
        }
    }
    return NULL;
}

static void put_entry(DryRunStore *dry_run, DryRunEntry entry) {
    entry.database = arena_lower(dry_run->arena, entry.database);
    entry.name = arena_lower(dry_run->arena, entry.name);
    DryRunEntry *old = find_entry(dry_run, entry.kind, entry.database, entry.name);
    if (old) {
        *old = entry;
    } else {
        list_push(dry_run->arena, &dry_run->entries, entry);
    }
}

/* ---- Reading. ---- */

static bool find_database(Store *store, Arena *arena, Str name, const Database **found, Error *err) {
    const DryRunStore *dry_run = (DryRunStore *)store;
    const DryRunEntry *entry = find_entry(dry_run, ENTRY_DATABASE, STR(""), name);
    *found = entry ? entry->value : NULL;
    return entry || dry_run->origin->kind->find_database(dry_run->origin, arena, name, found, err);
}

static bool find_table(Store *store, Arena *arena, Str database, Str name, const Table **found, Error *err) {
    const DryRunStore *dry_run = (DryRunStore *)store;
    const DryRunEntry *entry = find_entry(dry_run, ENTRY_TABLE, database, name);
    *found = entry ? entry->value : NULL;
    return entry || dry_run->origin->kind->find_table(dry_run->origin, arena, database, name, found, err);
}

static bool find_routine(Store *store, Arena *arena, Str database, Str name, const StoredRoutine **found, Error *err) {
    const DryRunStore *dry_run = (DryRunStore *)store;
    const DryRunEntry *entry = find_entry(dry_run, ENTRY_ROUTINE, database, name);
    *found = entry ? entry->value : NULL;
    return entry || dry_run->origin->kind->find_routine(dry_run->origin, arena, database, name, found, err);
}

static StrList merge_names(const DryRunStore *dry_run, Arena *arena, EntryKind kind, Str database, StrList original) {
    StrList names = {0};
    for (size_t at = 0; at < original.count; at++) {
        if (!find_entry(dry_run, kind, database, original.items[at])) {
            list_push(arena, &names, original.items[at]);
        }
    }
    for (size_t at = 0; at < dry_run->entries.count; at++) {
        const DryRunEntry *entry = &dry_run->entries.items[at];
        if (entry->kind == kind && entry->value && str_equal(entry->database, database)) {
            list_push(arena, &names, entry->name);
        }
    }
    return names;
}

static bool list_databases(Store *store, Arena *arena, StrList *names, Error *err) {
    const DryRunStore *dry_run = (DryRunStore *)store;
    bool ok = dry_run->origin->kind->list_databases(dry_run->origin, arena, names, err);
    *names = merge_names(dry_run, arena, ENTRY_DATABASE, STR(""), *names);
    return ok;
}

static bool list_routines(Store *store, Arena *arena, Str database, StrList *names, Error *err) {
    const DryRunStore *dry_run = (DryRunStore *)store;
    bool ok = dry_run->origin->kind->list_routines(dry_run->origin, arena, database, names, err);
    *names = merge_names(dry_run, arena, ENTRY_ROUTINE, database, *names);
    return ok;
}

static bool list_tables(Store *store, Arena *arena, Str database, TableNames *names, Error *err) {
    const DryRunStore *dry_run = (DryRunStore *)store;
    TableNames original = {0};
    bool ok = dry_run->origin->kind->list_tables(dry_run->origin, arena, database, &original, err);
    for (size_t at = 0; at < original.count; at++) {
        if (!find_entry(dry_run, ENTRY_TABLE, database, original.items[at].name)) {
            list_push(arena, names, original.items[at]);
        }
    }
    StrList changed = merge_names(dry_run, arena, ENTRY_TABLE, database, (StrList){0});
    for (size_t at = 0; at < changed.count; at++) {
        const Table *table = find_entry(dry_run, ENTRY_TABLE, database, changed.items[at])->value;
        list_push(arena, names, (TableName){.name = table->name, .kind = table->kind});
    }
    return ok;
}

static bool list_partitions(Store *store, Arena *arena, const Table *table, const PartitionQuery *query,
                            PartitionList *partitions, Error *err) {
    const DryRunStore *dry_run = (DryRunStore *)store;
    const DryRunEntry *entry = find_entry(dry_run, ENTRY_TABLE, table->database, table->name);
    for (size_t at = 0; entry && at < entry->partitions.count; at++) {
        if (partition_has_prefix(entry->partitions.items[at].name, query->prefix)) {
            list_push(arena, partitions, entry->partitions.items[at]);
        }
    }
    return entry || dry_run->origin->kind->list_partitions(dry_run->origin, arena, table, query, partitions, err);
}

/* ---- Changing. ---- */

static bool put_database(Store *store, Arena *scratch, const Database *old, const Database *database, Error *err) {
    DryRunStore *dry_run = (DryRunStore *)store;
    Arena *arena = dry_run->arena;
    const Database *current;
    if (!find_database(store, scratch, database->name, &current, err) ||
        !catalog_check_database_put(scratch, current, old, database->name, err)) {
        return false;
    }
    Database copy = {.name = arena_str(arena, database->name),
                     .location = arena_str(arena, database->location),
                     .comment = arena_str(arena, database->comment),
                     .properties = options_copy(arena, database->properties)};
    put_entry(dry_run, (DryRunEntry){.kind = ENTRY_DATABASE,
                                     .database = STR(""),
                                     .name = copy.name,
                                     .value = arena_copy(arena, &copy, sizeof(copy))});
    return true;
}

static bool remove_database(Store *store, Arena *scratch, Str name, Error *err) {
    TableNames tables = {0};
    StrList routines = {0};
    if (!list_tables(store, scratch, name, &tables, err) || !list_routines(store, scratch, name, &routines, err) ||
        (tables.count && !error_set(err, ERR_SCHEMA_NOT_EMPTY, param_id("schemaName", name)))) {
        return false;
    }
    for (size_t at = 0; at < routines.count; at++) {
        put_entry((DryRunStore *)store,
                  (DryRunEntry){.kind = ENTRY_ROUTINE, .database = name, .name = routines.items[at]});
    }
    put_entry((DryRunStore *)store, (DryRunEntry){.kind = ENTRY_DATABASE, .database = STR(""), .name = name});
    return true;
}

static bool put_routine(Store *store, UNUSED Arena *scratch, const StoredRoutine *routine, UNUSED bool replaces,
                        UNUSED Error *err) {
    DryRunStore *dry_run = (DryRunStore *)store;
    Arena *arena = dry_run->arena;
    StoredRoutine copy = {.database = arena_str(arena, routine->database),
                          .name = arena_str(arena, routine->name),
                          .text = arena_str(arena, routine->text),
                          .current_database = arena_str(arena, routine->current_database),
                          .settings = options_copy(arena, routine->settings)};
    put_entry(dry_run, (DryRunEntry){.kind = ENTRY_ROUTINE,
                                     .database = copy.database,
                                     .name = copy.name,
                                     .value = arena_copy(arena, &copy, sizeof(copy))});
    return true;
}

static bool remove_routine(Store *store, UNUSED Arena *scratch, const StoredRoutine *routine, UNUSED Error *err) {
    put_entry((DryRunStore *)store,
              (DryRunEntry){.kind = ENTRY_ROUTINE, .database = routine->database, .name = routine->name});
    return true;
}

static Table *edited_table(DryRunStore *dry_run, Arena *scratch, const CatalogEdit *edit, Error *err) {
    const Table *old = edit->table, *model = edit->replacement ? edit->replacement : old;
    Table *table = ARENA_NEW(dry_run->arena, Table);
    *table =
        (Table){.database = arena_lower(dry_run->arena, old->database),
                .name = arena_lower(dry_run->arena, edit->new_name.data ? edit->new_name : old->name),
                .kind = model->kind,
                .id = edit->adds_table ? dry_run->last_id-- : old->id,
                .created = old->created,
                .location = arena_str(dry_run->arena, edit->new_location.data ? edit->new_location : old->location)};
    return definition_from_json(dry_run->arena, definition_to_json(scratch, model), table) ||
                   error_set(err, ERR_DEFINITION_NOT_TEXT, param_id("name", old->name))
               ? table
               : NULL;
}

static PartitionList edited_partitions(Arena *arena, Arena *scratch, const CatalogEdit *edit, PartitionList old) {
    PartitionList gone = {0}, kept = {0}, partitions = {0};
    list_append(scratch, &gone, edit->removed);
    list_append(scratch, &gone, edit->put);
    partitions_sort(gone);
    for (size_t at = 0; at < old.count; at++) {
        if (!partitions_find(gone, old.items[at].name)) {
            list_push(scratch, &kept, old.items[at]);
        }
    }
    list_append(scratch, &kept, edit->put);
    for (size_t at = 0; at < kept.count; at++) {
        list_push(arena, &partitions,
                  (Partition){.name = arena_str(arena, kept.items[at].name),
                              .location = arena_str(arena, kept.items[at].location),
                              .storage = partition_storage_copy(arena, kept.items[at].storage)});
    }
    return partitions;
}

static EditOutcome commit(Store *store, Arena *scratch, const CatalogEdit *edit, UNUSED Str id, Error *err) {
    DryRunStore *dry_run = (DryRunStore *)store;
    const Table *old = edit->table;
    PartitionList partitions = {0};
    bool keeps_partitions = !edit->adds_table && !edit->removes_table;
    const Table *table = edit_check(scratch, edit, err) ? edited_table(dry_run, scratch, edit, err) : NULL;
    if (!table || (keeps_partitions && !list_partitions(store, scratch, old, &(PartitionQuery){0}, &partitions, err))) {
        return EDIT_NOT_MADE;
    }
    put_entry(dry_run, (DryRunEntry){.kind = ENTRY_TABLE, .database = old->database, .name = old->name});
    if (!edit->removes_table) {
        put_entry(dry_run, (DryRunEntry){.kind = ENTRY_TABLE,
                                         .database = table->database,
                                         .name = table->name,
                                         .value = table,
                                         .partitions = edited_partitions(dry_run->arena, scratch, edit, partitions)});
    }
    return EDIT_MADE;
}

static const StoreKind dry_run_kind = {
    .find_database = find_database,
    .find_table = find_table,
    .find_routine = find_routine,
    .list_databases = list_databases,
    .list_tables = list_tables,
    .list_routines = list_routines,
    .list_partitions = list_partitions,
    .put_database = put_database,
    .remove_database = remove_database,
    .put_routine = put_routine,
    .remove_routine = remove_routine,
    .commit = commit,
    .capabilities = {.has_transactions = true},
};

Store *dry_run_store_open(Catalog *catalog, Store *origin) {
    DryRunStore *dry_run = ARENA_NEW(catalog->arena, DryRunStore);
    *dry_run = (DryRunStore){
        .store = {.kind = &dry_run_kind}, .arena = catalog->arena, .origin = origin, .last_id = INT64_MAX};
    return &dry_run->store;
}
