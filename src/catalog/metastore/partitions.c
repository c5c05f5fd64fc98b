/* partitions.c: finding, adding and forgetting partitions. In the metastore's names, the columns are in lower case. */
#include "catalog/metastore/partitions.h"

#include "catalog/hive_storage.h"
#include "catalog/metastore/records.h"
#include "catalog/metastore/table_record.h"
#include "catalog/partition_path.h"
#include "catalog/partition_storage.h"

/* A partition costs the metastore far more to add than to find. */
enum { LARGEST_CHANGE = 100, LONGEST_CHOICE = 64, ALL_NAMES = -1 };

/* The work on one table. */
typedef struct PartitionWork {
    Metastore *metastore;
    Arena *arena;
    const Table *table;
    Error *err;
} PartitionWork;

/* A call whose arguments are the table's names and then `third` and `fourth`. */
static bool call_on_table(const PartitionWork *work, MetastoreCall call, Thrift third, Thrift fourth, Thrift *result) {
    call.arguments = THRIFT_FIELDS(work->arena, [1] = thrift_text(work->table->database),
                                   thrift_text(work->table->name), third, fourth);
    return metastore_call(work->metastore, work->arena, call, result, work->err);
}

/* Runs `each` on slices of `partitions`, with an arena that lasts for the slice. */
static bool in_batches(const PartitionWork *work, PartitionList partitions, size_t largest,
                       bool (*each)(const PartitionWork *work, PartitionList batch, void *context), void *context) {
    PartitionWork slice = {
        .metastore = work->metastore, .arena = arena_child(work->arena), .table = work->table, .err = work->err};
    size_t size = MIN(metastore_settings(work->metastore)->batch_size, largest);
    bool ok = true;
    for (size_t first = 0; ok && first < partitions.count; first += size) {
        arena_reset(slice.arena);
        ok = each(&slice,
                  (PartitionList){.items = partitions.items + first, .count = MIN(size, partitions.count - first)},
                  context);
    }
    arena_free(slice.arena);
    return ok;
}

/* ---- Names. ---- */

static StrList values_in(Arena *arena, Str name) {
    StrList parts = partition_path_split(arena, name), values = {0};
    for (size_t at = 1; at < parts.count; at += 2) {
        list_push(arena, &values, parts.items[at].data ? parts.items[at] : STR(DEFAULT_PARTITION));
    }
    return values;
}

static Str name_of(Arena *arena, const Table *table, StrList values, bool lower_case) {
    FieldList columns = table->partition_schema->fields;
    Buffer name = {.arena = arena};
    for (size_t at = 0; at < columns.count; at++) {
        Str column = lower_case ? arena_lower(arena, columns.items[at].name) : columns.items[at].name;
        bool has_value = at < values.count && values.items[at].size;
        buffer_format(&name, "%s%s=%s", at ? "/" : "", partition_path_escape(arena, column).data,
                      has_value ? partition_path_escape(arena, values.items[at]).data : DEFAULT_PARTITION);
    }
    return buffer_str(&name);
}

static Str name_of_record(const PartitionWork *work, Thrift record) {
    return name_of(work->arena, work->table, thrift_to_texts(work->arena, thrift_get(record, HIVE_PARTITION_VALUES)),
                   false);
}

static Thrift metastore_names(const PartitionWork *work, PartitionList partitions) {
    StrList names = {0};
    for (size_t at = 0; at < partitions.count; at++) {
        list_push(work->arena, &names,
                  name_of(work->arena, work->table, values_in(work->arena, partitions.items[at].name), true));
    }
    return thrift_texts(work->arena, names);
}

static bool fetch_records(const PartitionWork *work, PartitionList partitions, ThriftList *records) {
    Thrift found = {0};
    bool ok = call_on_table(work, (MetastoreCall){.method = "get_partitions_by_names"},
                            metastore_names(work, partitions), (Thrift){0}, &found);
    *records = found.items;
    return ok;
}

static Str location_of_record(const PartitionWork *work, Thrift record) {
    return location_from_record(work->arena,
                                thrift_get_text(thrift_get(record, HIVE_PARTITION_STORAGE), HIVE_STORAGE_LOCATION));
}

/* ---- Filters. ---- */

/* The filter's language has no escapes, and the metastore's database may order other characters in its own way. */
static bool is_plain(Str constant) {
    return constant.size &&
           constant.size == strspn(constant.data, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.");
}

static bool can_push(const PartitionBound *bound, Field column) {
    bool can = (type_is_integral(column.type) || column.type->id == TYPE_DATE ||
                (column.type->id == TYPE_STRING && !column.type->length)) &&
               is_plain(column.name) && bound->constants.count && bound->constants.count <= LONGEST_CHOICE;
    for (size_t at = 0; can && at < bound->constants.count; at++) {
        can = is_plain(bound->constants.items[at]);
    }
    return can;
}

/* Empty if no bound can be put into one. */
static Str filter_of(const PartitionWork *work, PartitionBounds bounds) {
    Buffer filter = {.arena = work->arena};
    for (size_t at = 0; at < bounds.count; at++) {
        const PartitionBound *bound = &bounds.items[at];
        Field column = work->table->partition_schema->fields.items[bound->column];
        const char *quote = column.type->id == TYPE_STRING ? "\"" : "";
        if (!can_push(bound, column)) {
            continue;
        }
        buffer_append_text(&filter, filter.size ? " and (" : "(");
        for (size_t choice = 0; choice < bound->constants.count; choice++) {
            buffer_format(&filter, "%s%s %s %s%s%s", choice ? " or " : "", arena_lower(work->arena, column.name).data,
                          bound->comparison, quote, bound->constants.items[choice].data, quote);
        }
        buffer_append_char(&filter, ')');
    }
    return buffer_str(&filter);
}

/* ---- Listing. ---- */

typedef struct Found {
    Arena *arena;
    const PartitionQuery *query;
    PartitionList *partitions;
} Found;

/* The provider of one that the engine lacks is "hive". */
static PartitionStorage storage_of_record(const PartitionWork *work, Thrift record) {
    Thrift storage = thrift_get(record, HIVE_PARTITION_STORAGE);
    const HiveStorage *classes =
        hive_storage_find(thrift_get_text(thrift_get(storage, HIVE_STORAGE_SERDE), HIVE_SERDE_CLASS));
    bool is_known = classes && str_is(thrift_get_text(storage, HIVE_STORAGE_INPUT_FORMAT), classes->input_format);
    return (PartitionStorage){.provider = is_known ? str_from(classes->provider) : STR("hive"),
                              .options = storage_options_decode(work->arena, storage)};
}

/* Neighbours that are stored alike share one. */
static const PartitionStorage *keep_storage(const Found *found, const Table *table, PartitionStorage storage) {
    PartitionList earlier = *found->partitions;
    const PartitionStorage *last = earlier.count ? earlier.items[earlier.count - 1].storage : NULL;
    if (!table->hive_serde || partition_storage_equal(storage, partition_storage_or_tables(table, NULL))) {
        return NULL;
    }
    return last && partition_storage_equal(storage, *last) ? last : partition_storage_copy(found->arena, &storage);
}

static bool take_records(const PartitionWork *work, ThriftList records, const Found *found) {
    const Table *table = work->table;
    for (size_t at = 0; at < records.count; at++) {
        Str name = name_of_record(work, records.items[at]), location = location_of_record(work, records.items[at]);
        const PartitionStorage *storage = keep_storage(found, table, storage_of_record(work, records.items[at]));
        if (found->query->for_rows && storage && !hive_storage_find(storage->provider)) {
            return error_unsupported(work->err, "the SerDe or the input format of the partition %s of %s.%s", name.data,
                                     param_id("", table->database).value, param_id("", table->name).value);
        }
        bool is_usual = !location.size || str_equal(location, path_join(work->arena, table->location, name));
        list_push(found->arena, found->partitions,
                  (Partition){.name = arena_str(found->arena, name),
                              .location = is_usual ? (Str){0} : arena_str(found->arena, location),
                              .storage = storage});
    }
    return true;
}

static bool fetch_batch(const PartitionWork *work, PartitionList batch, void *found) {
    ThriftList records;
    return fetch_records(work, batch, &records) && take_records(work, records, found);
}

/* The metastore refuses filters that its database cannot run, and it cannot give their results in batches. In both
 * cases `*is_done` stays false. */
static bool list_by_filter(const PartitionWork *work, Str filter, const Found *found, bool *is_done) {
    size_t most = metastore_settings(work->metastore)->batch_size;
    Thrift records;
    if (!call_on_table(work, (MetastoreCall){.method = "get_partitions_by_filter"}, thrift_text(filter),
                       thrift_number(THRIFT_I16, (int64_t)most + 1), &records)) {
        return work->err->condition == ERR_METASTORE_REFUSED;
    }
    *is_done = records.items.count <= most;
    return !*is_done || take_records(work, records.items, found);
}

static bool list_names(const PartitionWork *work, const PartitionQuery *query, PartitionList *partitions) {
    Thrift names;
    if (!call_on_table(work, (MetastoreCall){.method = "get_partition_names"}, thrift_number(THRIFT_I16, ALL_NAMES),
                       (Thrift){0}, &names)) {
        return false;
    }
    for (size_t at = 0; at < names.items.count; at++) {
        Str name = name_of(work->arena, work->table, values_in(work->arena, names.items.items[at].text), false);
        if (partition_has_prefix(name, query->prefix)) {
            list_push(work->arena, partitions, (Partition){.name = name});
        }
    }
    return !query->narrow || query->narrow(query->context, partitions, work->err);
}

bool metastore_list_partitions(Metastore *metastore, Arena *arena, const Table *table, const PartitionQuery *query,
                               PartitionList *partitions, Error *err) {
    PartitionWork work = {.metastore = metastore, .arena = arena, .table = table, .err = err};
    Found found = {.arena = arena, .query = query, .partitions = partitions};
    size_t depth = table->partition_schema->fields.count;
    Str filter = filter_of(&work, query->bounds);
    bool is_done = depth == 0;
    if (filter.size && !list_by_filter(&work, filter, &found, &is_done)) {
        return false;
    }
    if (is_done) {
        return true;
    }
    PartitionList wanted = {0};
    if (query->among) {
        wanted = *query->among;
    } else if (values_in(arena, query->prefix).count == depth) {
        list_push(arena, &wanted, (Partition){.name = query->prefix});
    } else if (!list_names(&work, query, &wanted)) {
        return false;
    } else if (query->names_only) {
        *partitions = wanted;
        return true;
    }
    return in_batches(&work, wanted, SIZE_MAX, fetch_batch, &found);
}

/* ---- Changing. ---- */

static bool call_with_request(const PartitionWork *work, const char *method, Thrift request) {
    return metastore_call(work->metastore, work->arena,
                          (MetastoreCall){.method = method, .arguments = THRIFT_FIELDS(work->arena, [1] = request)},
                          NULL, work->err);
}

static bool forget_batch(const PartitionWork *work, PartitionList batch, UNUSED void *context) {
    enum { NAMES = 3, DELETE_DATA, IF_EXISTS, NEEDS_RESULT = 8 };
    Arena *arena = work->arena;
    return call_with_request(
        work, "drop_partitions_req",
        THRIFT_FIELDS(
            arena, [1] = thrift_text(work->table->database),
            thrift_text(work->table->name), [NAMES] = THRIFT_FIELDS(arena, [1] = metastore_names(work, batch)),
            [DELETE_DATA] = thrift_bool(false), [IF_EXISTS] = thrift_bool(true), [NEEDS_RESULT] = thrift_bool(false)));
}

bool metastore_forget_partitions(Metastore *metastore, Arena *scratch, const Table *table, PartitionList partitions,
                                 Error *err) {
    return in_batches(&(PartitionWork){.metastore = metastore, .arena = scratch, .table = table, .err = err},
                      partitions, LARGEST_CHANGE, forget_batch, NULL);
}

static bool alter_records(const PartitionWork *work, ThriftList records) {
    return !records.count ||
           call_on_table(work, (MetastoreCall){.method = "alter_partitions_with_environment_context"},
                         thrift_list_of(THRIFT_STRUCT, records), record_without_recount(work->arena), NULL);
}

static Thrift storage_at(Arena *arena, Thrift storage, Str location) {
    return thrift_with(arena, storage, HIVE_STORAGE_LOCATION, location_to_record(arena, location));
}

typedef struct Putting {
    Arena *arena;
    Thrift storage;      /* the table's */
    PartitionList added; /* or at least asked for */
} Putting;

static bool add_batch(const PartitionWork *work, PartitionList batch, Putting *putting) {
    enum { PARTITIONS = 3, IF_NOT_EXISTS, NEEDS_RESULT };
    Arena *arena = work->arena;
    Thrift database = thrift_text(work->table->database), table = thrift_text(work->table->name);
    ThriftList records = {0};
    for (size_t at = 0; at < batch.count; at++) {
        Partition partition = batch.items[at];
        list_push(putting->arena, &putting->added, partition);
        list_push(arena, &records,
                  THRIFT_FIELDS(arena, [HIVE_PARTITION_VALUES] = thrift_texts(arena, values_in(arena, partition.name)),
                                [HIVE_PARTITION_DATABASE] = database, [HIVE_PARTITION_TABLE] = table,
                                [HIVE_PARTITION_STORAGE] = storage_at(
                                    arena, putting->storage, partition_location(arena, work->table, partition)),
                                [HIVE_PARTITION_PARAMETERS] = thrift_map(arena, (Options){0})));
    }
    return !records.count ||
           call_with_request(work, "add_partitions_req",
                             THRIFT_FIELDS(arena, [1] = database,
                                           table, [PARTITIONS] = thrift_list_of(THRIFT_STRUCT, records),
                                           [IF_NOT_EXISTS] = thrift_bool(true), [NEEDS_RESULT] = thrift_bool(false)));
}

/* Says whether anything had to change. */
static bool update_record(const PartitionWork *work, Partition wanted, Thrift *record) {
    Arena *arena = work->arena;
    Thrift storage = thrift_get(*record, HIVE_PARTITION_STORAGE);
    Str location = partition_location(arena, work->table, wanted);
    PartitionStorage before = storage_of_record(work, *record);
    bool moves = !str_equal(location, location_of_record(work, *record));
    bool changes_serde = wanted.storage && !partition_storage_equal(before, *wanted.storage);
    if (moves) {
        storage = storage_at(arena, storage, location);
    }
    if (changes_serde) {
        storage = storage_record_patch(arena, storage, &before, wanted.storage);
    }
    *record = thrift_with(arena, *record, HIVE_PARTITION_STORAGE, storage);
    return moves || changes_serde;
}

static bool put_batch(const PartitionWork *work, PartitionList batch, void *putting) {
    Arena *arena = work->arena;
    ThriftList records, changed = {0};
    PartitionList missing = {0};
    if (!fetch_records(work, batch, &records)) {
        return false;
    }
    bool *exists = ARENA_ARRAY(arena, bool, batch.count);
    for (size_t at = 0; at < records.count; at++) {
        Thrift record = records.items[at];
        const Partition *wanted = partitions_find(batch, name_of_record(work, record));
        if (!wanted) {
            continue;
        }
        exists[wanted - batch.items] = true;
        if (update_record(work, *wanted, &record)) {
            list_push(arena, &changed, record);
        }
    }
    for (size_t at = 0; at < batch.count; at++) {
        if (!exists[at]) {
            list_push(arena, &missing, batch.items[at]);
        }
    }
    return add_batch(work, missing, putting) && alter_records(work, changed);
}

bool metastore_put_partitions(Metastore *metastore, Arena *scratch, const Table *table, Thrift record,
                              PartitionList partitions, Error *err) {
    Putting putting = {.arena = scratch, .storage = thrift_get(record, HIVE_TABLE_STORAGE)};
    PartitionList sorted = {0};
    Error ignored;
    list_append(scratch, &sorted, partitions);
    partitions_sort(sorted);
    if (in_batches(&(PartitionWork){.metastore = metastore, .arena = scratch, .table = table, .err = err}, sorted,
                   LARGEST_CHANGE, put_batch, &putting)) {
        return true;
    }
    (void)!metastore_forget_partitions(metastore, scratch, table, putting.added, &ignored);
    return false;
}

bool metastore_rename_partition(Metastore *metastore, Arena *scratch, const Table *table, Str name, Str new_name,
                                Error *err) {
    PartitionWork work = {.metastore = metastore, .arena = scratch, .table = table, .err = err};
    ThriftList records;
    if (!fetch_records(&work, (PartitionList){.items = &(Partition){.name = name}, .count = 1}, &records)) {
        return false;
    }
    if (!records.count) {
        return metastore_refusal(metastore, "rename_partition", STR("the partition has just been dropped"), err);
    }
    Thrift renamed = thrift_with(scratch, records.items[0], HIVE_PARTITION_VALUES,
                                 thrift_texts(scratch, values_in(scratch, new_name)));
    return call_on_table(&work, (MetastoreCall){.method = "rename_partition", .once = true},
                         thrift_get(records.items[0], HIVE_PARTITION_VALUES), renamed, NULL);
}

static bool forget_batch_statistics(const PartitionWork *work, PartitionList batch, UNUSED void *context) {
    ThriftList records, changed = {0};
    if (!fetch_records(work, batch, &records)) {
        return false;
    }
    for (size_t at = 0; at < records.count; at++) {
        if (record_forget_statistics(work->arena, &records.items[at], HIVE_PARTITION_PARAMETERS)) {
            list_push(work->arena, &changed, records.items[at]);
        }
    }
    return alter_records(work, changed);
}

bool metastore_forget_partition_statistics(Metastore *metastore, Arena *scratch, const Table *table,
                                           PartitionList partitions, Error *err) {
    return !table->partition_schema->fields.count ||
           in_batches(&(PartitionWork){.metastore = metastore, .arena = scratch, .table = table, .err = err},
                      partitions, LARGEST_CHANGE, forget_batch_statistics, NULL);
}
