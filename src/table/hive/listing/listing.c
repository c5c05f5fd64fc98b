/* listing.c: choosing partitions and listing their files. */
#include "table/hive/listing/listing.h"

#include "base/hash.h"
#include "base/warning_log.h"
#include "catalog/hive_storage.h"
#include "catalog/partition_path.h"
#include "catalog/partition_storage.h"
#include "record/java_values.h"
#include "table/hive/history/past_version.h"
#include "table/hive/listing/file_index.h"
#include "table/hive/listing/known_files.h"
#include "table/hive/provider.h"
#include "table/hive/subfolders.h"
#include "value/utf8.h"
#include "vector/value_text.h"

typedef struct Lister {
    Arena *arena;
    const TableContext *context;
    Catalog *catalog;
    const Source *source;
    PartitionChooser chooser;
    const StrList *among; /* as in ListRequest */
    const Warnings *warnings;
    FileWalk walk;
    CommitProtocol *protocol;
    Listing *listing;
    const Table *table;       /* NULL for a bare path */
    PartitionList partitions; /* of `table` */
    bool pins;
    const OpenVersion *past; /* NULL for the current version */
} Lister;

/* Java's parser of integers also takes the digits of other scripts. */
static bool parse_value(const Lister *lister, Str text, Vector *values, size_t row) {
    return value_parse(lister->arena, text, source_partition_zone(lister->source), values, row) ||
           (type_is_integral(values->type) &&
            java_parse_value(utf8_with_ascii_digits(lister->arena, text), values, row));
}

static bool parse_partition(const Lister *lister, const FoundFolder *folder, Vector **values, size_t row, Error *err) {
    const Source *source = lister->source;
    FieldList columns = source_partition_columns(source);
    StrList parts = partition_path_split(lister->arena, folder->partition);
    for (size_t at = 0; at < columns.count; at++) {
        if (parts.count != 2 * columns.count || !str_equal_fold(parts.items[2 * at], columns.items[at].name)) {
            return error_set(err, ERR_CONFLICTING_PARTITION_COLUMNS, param_str("path", folder->path));
        }
        Str text = parts.items[2 * at + 1];
        if (!text.data) {
            memset((char *)values[at]->values + row * values[at]->type->width, 0, values[at]->type->width);
            vector_set_null(lister->arena, values[at], row);
        } else if (!parse_value(lister, text, values[at], row)) {
            return error_set(err, ERR_INVALID_PARTITION_VALUE, param_str("value", text),
                             param_id("columnName", columns.items[at].name),
                             param_type("dataType", columns.items[at].type), param_str("path", folder->path));
        }
    }
    return true;
}

/* The rows of `values` that the chooser keeps. */
static bool choose(const Lister *lister, const Batch *values, Selection *chosen, Error *err) {
    *chosen = (Selection){.count = values->rows};
    if (!lister->chooser.choose) {
        return true;
    }
    uint32_t *rows = arena_allocate(lister->arena, (values->rows + BATCH_ROWS) * sizeof(uint32_t));
    *chosen = (Selection){.rows = rows};
    for (uint32_t first = 0, count; first < values->rows; first += BATCH_ROWS) {
        Batch slice = batch_slice(lister->arena, values, first, MIN(values->rows - first, BATCH_ROWS));
        if (!lister->chooser.choose(lister->chooser.context, &slice, rows + chosen->count, &count, err)) {
            return false;
        }
        for (; count > 0; count--) {
            rows[chosen->count++] += first;
        }
    }
    return true;
}

static uint64_t hash_storage(const Source *source) {
    uint64_t hash = hash_bytes(source->format->name, strlen(source->format->name));
    for (size_t at = 0; at < source->options.count; at++) {
        Option option = source->options.items[at];
        hash = hash_combine(hash, hash_bytes(option.key.data, option.key.size));
        hash = hash_combine(hash, hash_bytes(option.value.data, option.value.size));
    }
    return hash;
}

static bool is_place_of_partition(const Lister *lister, Str folder) {
    Table real = {.location = lister->protocol->location};
    for (size_t at = 0; at < lister->partitions.count; at++) {
        if (path_is_within(partition_location(lister->arena, &real, lister->partitions.items[at]), folder)) {
            return true;
        }
    }
    return false;
}

static bool report_left_out(const Lister *lister, Str folder, const char *advice, bool fails, Error *err) {
    if (fails && semantics_is_strict(lister->source->semantics)) {
        return error_set(err, ERR_SUBFOLDER_NOT_READ, param_str("path", folder), param_text("advice", advice));
    }
    Occurrences found = {.file = folder, .topic = str_from(advice), .count = 1};
    if (warnings_count(lister->warnings, &found)) {
        warnings_example(lister->warnings, &found, "The files in %s are not read. To read them, %s.", folder.data,
                         advice);
    }
    return true;
}

/* Of a table or one of its partitions. */
static bool list_folder(Lister *lister, FoundFolder *folder, Error *err) {
    const Source *source = folder->own_source ? folder->own_source : lister->source;
    StrList left_out = {0};
    lister->walk.recursive = subfolders_are_read(source, lister->table);
    bool ok = file_walk_folder(&lister->walk, folder->path, &folder->files, &left_out, err);
    for (size_t at = 0; ok && at < left_out.count; at++) {
        Str subfolder = left_out.items[at];
        ok = is_place_of_partition(lister, subfolder) ||
             report_left_out(lister, subfolder, subfolders_advice(source, lister->table, subfolder), true, err);
    }
    return ok;
}

static bool add_files(Lister *lister, FoundFolder folder, uint32_t partition, Error *err) {
    if (lister->table && !list_folder(lister, &folder, err)) {
        return false;
    }
    uint64_t storage_hash = folder.own_source ? hash_storage(folder.own_source) : 0;
    for (size_t at = 0; at < folder.files.count; at++) {
        DataFile file = folder.files.items[at];

        file.partition = partition;
        file.own_source = folder.own_source;
        file.storage_hash = storage_hash;
        list_push(lister->arena, &lister->listing->files, file);
    }
    return true;
}

/* Spark prunes a text table's default partition as NULL, and then reads its value as the folder's name. */
static void spell_out_nulls(Arena *arena, Vector *values) {
    for (size_t row = 0; values->type->id == TYPE_STRING && row < values->count; row++) {
        if (!vector_is_valid(values, row)) {
            vector_set_str(arena, values, row, STR(DEFAULT_PARTITION));
            bitmap_set(values->validity, row);
        }
    }
}

/* Gives the values of all of `folders`, or NULL. */
static Vector **choose_folders(const Lister *lister, const FoundFolder *folders, size_t count, Selection *chosen,
                               Error *err) {
    FieldList columns = source_partition_columns(lister->source);
    Vector **values = ARENA_ARRAY(lister->arena, Vector *, columns.count);
    for (size_t at = 0; at < columns.count; at++) {
        values[at] = vector_new(lister->arena, columns.items[at].type, (uint32_t)count);
    }
    for (size_t row = 0; row < count; row++) {
        if (!parse_partition(lister, &folders[row], values, row, err)) {
            return NULL;
        }
    }
    return choose(lister,
                  &(Batch){.rows = (uint32_t)count, .column_count = columns.count, .columns = (const Vector **)values},
                  chosen, err)
               ? values
               : NULL;
}

static bool narrow_partitions(void *context, PartitionList *partitions, Error *err) {
    const Lister *lister = context;
    FoundFolder *folders = ARENA_ARRAY(lister->arena, FoundFolder, partitions->count);
    for (size_t at = 0; at < partitions->count; at++) {
        folders[at] = (FoundFolder){.path = partitions->items[at].name, .partition = partitions->items[at].name};
    }
    Selection chosen;
    if (!choose_folders(lister, folders, partitions->count, &chosen, err)) {
        return false;
    }
    for (uint32_t at = 0; at < chosen.count; at++) {
        partitions->items[at] = partitions->items[selection_at(chosen, at)];
    }
    partitions->count = chosen.count;
    return true;
}

static bool prepare_folders(Lister *lister, const FoundFolder *folders, Selection chosen, Error *err) {
    StrList unlisted = {0};
    for (uint32_t at = 0; at < chosen.count; at++) {
        if (!folders[selection_at(chosen, at)].files.count) {
            list_push(lister->arena, &unlisted, folders[selection_at(chosen, at)].path);
        }
    }
    file_walk_list_ahead(&lister->walk, unlisted);
    return file_view_prepare(lister->protocol->view, unlisted, err);
}

/* An object store's listings of the chosen folders may answer for the root. */
static bool check_table_root(Lister *lister, Error *err) {
    bool heeds_log = semantics_is_strict(lister->source->semantics) ||
                     (!lister->table->hive_serde && !lister->table->partition_schema->fields.count);
    return !heeds_log || file_walk_check_root(&lister->walk, lister->protocol->location, err);
}

static bool list_partitions(Lister *lister, const FoundFolder *folders, size_t count, Error *err) {
    FieldList columns = source_partition_columns(lister->source);
    Selection chosen;
    Vector **values = choose_folders(lister, folders, count, &chosen, err);
    if (!values || !prepare_folders(lister, folders, chosen, err) ||
        (lister->table && !check_table_root(lister, err))) {
        return false;
    }
    Str *names = ARENA_ARRAY(lister->arena, Str, chosen.count);
    for (uint32_t at = 0; at < chosen.count; at++) {
        names[at] = folders[selection_at(chosen, at)].partition;
        if (!add_files(lister, folders[selection_at(chosen, at)], columns.count ? at : 0, err)) {
            return false;
        }
    }
    for (size_t at = 0; at < columns.count; at++) {
        values[at] = vector_gather(lister->arena, values[at], chosen);
        if (lister->listing->null_partition_text.data) {
            spell_out_nulls(lister->arena, values[at]);
        }
    }
    lister->listing->partition_count = columns.count ? chosen.count : 1;
    lister->listing->partition_values = (const Vector **)values;
    lister->listing->partition_names = columns.count ? names : NULL;
    return true;
}

static bool any_has_location(PartitionList partitions) {
    bool found = false;
    for (size_t at = 0; at < partitions.count; at++) {
        found |= partitions.items[at].location.data != NULL;
    }
    return found;
}

/* Keeps only the chosen ones, since a statement may have thousands of scans that each want a few of thousands. Where
 * partitions have locations of their own, one may lie within another, so is_place_of_partition needs them all. */
static bool query_chosen(const Lister *lister, const Table *table, PartitionQuery query, PartitionList *partitions,
                         Error *err) {
    Lister passing = *lister;
    passing.arena = arena_child(lister->arena);
    query.context = &passing;
    PartitionList found;
    bool ok = catalog_query_partitions(lister->catalog, passing.arena, table, &query, &found, err) &&
              (any_has_location(found) || narrow_partitions(&passing, &found, err));
    *partitions = (PartitionList){0};
    for (size_t at = 0; ok && at < found.count; at++) {
        Partition kept = found.items[at];
        kept.name = arena_str(lister->arena, kept.name);
        kept.location = arena_str(lister->arena, kept.location);
        bool is_as_before = at > 0 && kept.storage == found.items[at - 1].storage;
        kept.storage =
            is_as_before ? partitions->items[at - 1].storage : partition_storage_copy(lister->arena, kept.storage);
        list_push(lister->arena, partitions, kept);
    }
    arena_free(passing.arena);
    return ok;
}

static bool query_partitions(Lister *lister, const Table *table, PartitionList *partitions, Error *err) {
    const RewriteScan *rewrite = lister->source->rewrite;
    PartitionQuery query = {.prefix = STR(""),
                            .bounds = lister->chooser.bounds,
                            .narrow = narrow_partitions,
                            .context = lister,
                            .for_rows = true};
    const StrList *names = rewrite && rewrite->is_limited ? &rewrite->partitions : lister->among;
    PartitionList wanted = {0};
    if (!names) {
        return lister->chooser.choose
                   ? query_chosen(lister, table, query, partitions, err)
                   : catalog_query_partitions(lister->catalog, lister->arena, table, &query, partitions, err);
    }
    for (size_t at = 0; at < names->count; at++) {
        list_push(lister->arena, &wanted, (Partition){.name = names->items[at]});
    }
    query.among = &wanted;
    query.prefix = names->count == 1 ? names->items[0] : query.prefix;
    bool ok = catalog_query_partitions(lister->catalog, lister->arena, table, &query, partitions, err);
    size_t kept = 0;
    for (size_t at = 0; ok && at < partitions->count; at++) {
        partitions->items[kept] = partitions->items[at];
        kept += partitions_find(wanted, partitions->items[at].name) != NULL;
    }
    partitions->count = kept;
    return ok;
}

/* Undoing a commit takes all of them, so the catalog cannot leave out those that are not wanted. */
static bool query_past_partitions(const Lister *lister, const Table **table, PartitionList *partitions, Error *err) {
    PartitionQuery query = {.prefix = STR(""), .for_rows = true};
    PartitionList all = {0};
    if (((*table)->partition_schema->fields.count &&
         !catalog_query_partitions(lister->catalog, lister->arena, *table, &query, &all, err)) ||
        !past_version_rewind_entry(lister->past, table, &all, err)) {
        return false;
    }
    if (source_partition_columns(lister->source).count) {
        *partitions = (PartitionList){0};
    }
    for (size_t at = 0; at < all.count; at++) {
        if (!lister->among || names_contain(*lister->among, all.items[at].name)) {
            list_push(lister->arena, partitions, all.items[at]);
        }
    }
    return true;
}

/* `folders` are those of `partitions`. Neighbours mostly share a storage, and then share a source. */
static bool find_own_sources(const Lister *lister, const Table *table, PartitionList partitions, FoundFolder *folders,
                             Error *err) {
    const Source *source = NULL;
    for (size_t at = 0; at < partitions.count; at++) {
        const PartitionStorage *storage = partitions.items[at].storage;
        if (at == 0 || storage != partitions.items[at - 1].storage) {
            source = partition_source(lister->arena, lister->source, table, storage, err);
        }
        if (!source) {
            return false;
        }
        folders[at].own_source = source == lister->source ? NULL : source;
    }
    return true;
}

static bool list_table(Lister *lister, Error *err) {
    const Source *source = lister->source;
    Arena *arena = lister->arena;
    const Table *table;
    PartitionList partitions = {.items = &(Partition){.name = STR("")}, .count = 1};
    if (!catalog_find_table(lister->catalog, arena, source->database, source->table, &table, err)) {
        return false;
    }
    if (!table || !str_equal(table->location, source->location)) {
        return error_set(err, ERR_TABLE_CHANGED_MEANWHILE,
                         param_format("relationName", "%s.%s", param_id("", source->database).value,
                                      param_id("", source->table).value));
    }
    if (lister->past ? !query_past_partitions(lister, &table, &partitions, err)
                     : source_partition_columns(source).count && !query_partitions(lister, table, &partitions, err)) {
        return false;
    }
    Table real = {.location = lister->protocol->location};
    FoundFolder *folders = ARENA_ARRAY(arena, FoundFolder, partitions.count);
    for (size_t at = 0; at < partitions.count; at++) {
        Partition *partition = &partitions.items[at];
        if (partition->location.data && !path_real(arena, partition->location, &partition->location, err)) {
            return false;
        }
        folders[at] = (FoundFolder){.path = partition_location(arena, &real, *partition), .partition = partition->name};
    }
    lister->table = table;
    lister->partitions = partitions;
    bool has_storages = table->hive_serde && source_partition_columns(source).count;
    if ((has_storages && !find_own_sources(lister, table, partitions, folders, err)) ||
        !list_partitions(lister, folders, partitions.count, err)) {
        return false;
    }
    lister->listing->vanished = lister->walk.missing_folder;

    return true;
}

/* As in Spark, a partitioned path does not include the files that are beside its partitions, and any other path does
 * not include its subfolders. That is an error only if it leaves nothing to read. */
static bool leave_out_of_path(Lister *lister, Error *err) {
    static const char advice[] = "set the option recursiveFileLookup to true";
    FileWalk *walk = &lister->walk;
    bool is_partitioned = lister->source->partition_schema->fields.count;
    bool is_intended = options_get(lister->source->options, "recursiveFileLookup").data;
    size_t kept = 0;
    for (size_t at = 0; at < walk->folders.count; at++) {
        FoundFolder folder = walk->folders.items[at];
        if ((folder.partition.size > 0) == is_partitioned) {
            walk->folders.items[kept++] = folder;
        } else if (!is_intended && !report_left_out(lister, folder.path, advice, false, err)) {
            return false;
        }
    }
    walk->folders.count = kept;
    bool is_empty = !kept && !walk->found_empty_file;
    return is_intended || !walk->skipped_folder.data ||
           report_left_out(lister, walk->skipped_folder, advice, is_empty, err);
}

/* Each costs a check of the folders above it, so for many the whole walk is quicker. */
static bool walks_only_wanted(const Lister *lister) {
    enum { FEW_PARTITIONS = 32 };
    const Source *source = lister->source;
    return lister->among && lister->among->count <= FEW_PARTITIONS && source_partition_columns(source).count &&
           !source->is_pinned && !lister->listing->reaches_below && !lister->walk.base.data;
}

/* One that is missing is no loss. */
static bool list_wanted_of_path(Lister *lister, Error *err) {
    FileWalk *walk = &lister->walk;
    StrList folders = {0};
    walk->base = lister->protocol->location;
    for (size_t at = 0; at < lister->among->count; at++) {
        list_push(lister->arena, &folders, path_join(lister->arena, walk->base, lister->among->items[at]));
    }
    bool ok = file_view_prepare(walk->view, folders, err);
    for (size_t at = 0; ok && at < folders.count; at++) {
        ok = file_walk(walk, folders.items[at], err);
    }
    return ok && list_partitions(lister, walk->folders.items, walk->folders.count, err);
}

static bool list_path(Lister *lister, Error *err) {
    FileWalk *walk = &lister->walk;
    const Source *source = lister->source;
    if (walks_only_wanted(lister)) {
        return list_wanted_of_path(lister, err);
    }
    if (!file_walk_source(walk, source, lister->protocol->location, err)) {
        return false;
    }
    KnownFiles known = hive_details(source)->known;
    if (source->is_pinned &&
        !file_index_select(hive_details(source)->index, walk, lister->protocol, lister->context, &known, err)) {
        return false;
    }
    if (!walk->found_path && known.count) {
        lister->listing->loss = PATH_LOST_ALL;
    } else if (known_files_have_vanished(known, walk, lister->protocol, lister->context)) {
        lister->listing->loss = PATH_LOST_FILES;
    }
    if (!walk->found_path || lister->listing->loss != PATH_LOST_NOTHING) {
        lister->listing->vanished = source->location;
    }
    return leave_out_of_path(lister, err) && list_partitions(lister, walk->folders.items, walk->folders.count, err);
}

static bool list_source(CommitProtocol *protocol, void *context, Error *err) {
    Lister *lister = context;
    const Source *source = lister->source;
    *lister->listing = (Listing){.root = protocol->root,
                                 .version = protocol->generation,
                                 .version_time = (int64_t)protocol->generation,
                                 .reaches_below = subfolders_may_be_read(source) || source->paths.count ||
                                                  strpbrk(source->location.data, "*?[{")};
    if (hive_storage_is_text(str_from(source->format->name))) {
        lister->listing->null_partition_text = STR(DEFAULT_PARTITION);
    }
    /* Other threads would list the present. */
    ThreadPool *pool = source->past.is_set ? NULL : lister->context->pool;
    lister->walk =
        (FileWalk){.arena = lister->arena, .view = protocol->view, .pool = pool, .warnings = lister->warnings};

    bool is_table =
        source->table.data && location_fixed_part(lister->arena, source->location).size == source->location.size;
    lister->past = source->past.is_set ? past_version_show(protocol, source, lister->pins, err) : NULL;
    bool ok = (lister->past || !source->past.is_set) &&
              file_walk_configure(&lister->walk, source->options, source->semantics, err) &&
              (is_table ? list_table : list_path)(lister, err);
    if (ok && lister->past) {
        past_version_locate_files(lister->past, lister->listing->files);
    }
    return ok;
}

/* Unless a lock is held, the generation stays pinned until the request's arena is freed: until then data_file_open
 * finds every listed file, and replaced files keep their room on the disk. */
bool hive_list(const ListRequest *request, Listing *listing, Error *err) {
    Arena *arena = request->arena;
    Lister lister = {.arena = arena,
                     .context = request->context,
                     .catalog = catalog_registry_get(request->context->catalogs, request->source->catalog, err),
                     .source = request->source,
                     .chooser = request->chooser,
                     .among = request->among,
                     .warnings = request->is_under_lock ? NULL : request->context->warnings,
                     .listing = listing,
                     .pins = !request->is_under_lock};
    lister.protocol = lister.catalog ? source_find_protocol(arena, request->source, err) : NULL;
    if (!lister.protocol) {
        return false;
    }
    return request->is_under_lock ? list_source(lister.protocol, &lister, err)
                                  : protocol_read(lister.protocol, true, list_source, &lister, err);
}

bool source_admits_name(Arena *scratch, const Source *source, Str name) {
    FileFilter filter;
    return file_filter_parse(scratch, source->options, source->semantics, &filter, &(Error){0}) &&
           file_filter_accepts_name(&filter, arena_str(scratch, name));
}
