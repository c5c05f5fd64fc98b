/* checks.c: the writes that would damage a folder or lose rows, and can be told before they run. */
#include "table/hive/listing/listing.h"
#include "table/hive/provider.h"
#include "table/hive/write/lossless.h"

/* With no partition columns, even a dynamic overwrite replaces the whole folder. */
static bool check_dynamic_has_columns(Arena *scratch, const CommitRequest *request, Error *err) {
    const Source *target = request->target;
    if (request->table || target->partition_schema->fields.count || !commit_request_overwrites(request) ||
        !overwrite_option_is_dynamic(target->options)) {
        return true;
    }
    bool has_partitions;
    return location_has_partitions(scratch, target->location, &has_partitions, err) &&
           (!has_partitions || error_set(err, ERR_DYNAMIC_WITHOUT_PARTITIONS, param_str("path", target->location)));
}

bool hive_check_write(const TableContext *context, const CommitRequest *request, Error *err) {
    const Source *target = request->target;
    if (!target->format->open_writer) {
        return error_unsupported(err, "writing %s files", target->format->name);
    }
    /* A rewrite has had the stricter check below. */
    if (!semantics_is_strict(context->semantics) || request->mode == COMMIT_REWRITE) {
        return true;
    }
    bool replaces_all = request->mode == COMMIT_OVERWRITE && !request->static_prefix.size;
    return check_dynamic_has_columns(context->arena, request, err) &&
           location_check_plain(context->arena, target->location, !replaces_all, err);
}

/* Spark has no such statement for these tables, so there is nothing to go back to where the session is not strict. */
bool hive_check_row_changes(const TableContext *context, const Source *source, Error *err) {
    if (!location_check_plain(context->arena, source->location, true, err)) {
        return err->condition == ERR_FOREIGN_TABLE && error_unsupported(err, "changing rows in %s, which is a %s table",
                                                                        source->location.data, err->params[0].value);
    }
    if (!location_check_folder(context->arena, source->location, err)) {
        return false;
    }
    bool chooses_by_time =
        options_get(source->options, "modifiedBefore").data || options_get(source->options, "modifiedAfter").data;
    return !chooses_by_time ||
           error_unsupported(err, "changing the rows of a table that chooses its files by their time of modification");
}

/* The rows of both would change, and those that stay would be written to the folder twice. */
static bool check_folders_unshared(const TableContext *context, const Table *table, const RewriteScan *scan,
                                   Error *err) {
    Arena *arena = context->arena;
    Catalog *catalog = catalog_registry_find(context->catalogs, table->catalog);
    PartitionList all = {0};
    StrList changed = {0}, others = {0};
    if (table->partition_schema->fields.count && !catalog_list_partitions(catalog, arena, table, STR(""), &all, err)) {
        return false;
    }
    for (size_t at = 0; at < all.count; at++) {
        StrList *places = names_contain(scan->partitions, all.items[at].name) ? &changed : &others;
        list_push(arena, places, partition_location(arena, table, all.items[at]));
    }
    names_sort(changed);
    names_sort(others);
    for (size_t at = 0; at < changed.count; at++) {
        Str place = changed.items[at];
        if (names_contain(others, place) || (at > 0 && str_equal(place, changed.items[at - 1]))) {
            return error_set(err, ERR_REWRITE_WOULD_LOSE_DATA, param_str("path", place),
                             param_text("cause", "it is the folder of more than one partition"));
        }
    }
    return true;
}

const FileRewrite *hive_begin_rewrite(const TableContext *context, const Table *table, const Source *source,
                                      Error *err) {
    if (!check_folders_unshared(context, table, source->rewrite, err)) {
        return NULL;
    }
    const Lossless *lossless = lossless_check_old_files(context, source, err);
    return lossless ? &lossless->rewrite : NULL;
}
