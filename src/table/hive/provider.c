/* provider.c: what Hive tables can do. */
#include "table/hive/provider.h"

#include "table/hive/added_defaults.h"
#include "table/hive/commit/deferred.h"
#include "table/hive/listing/listing.h"

static bool check_plain(Arena *scratch, Str location, Error *err) {
    return location_check_plain(scratch, location, true, err);
}

static const PathOperations paths = {.discover = hive_discover, .pin = hive_pin, .refresh = hive_refresh};

static const FolderOperations folders = {
    .change_partitions = hive_change_partitions,
    .rename_partition = hive_rename_partition,
    .discover_partitions = hive_discover_partitions,
    .find_vanished = hive_find_vanished,
    .list_tree = hive_list_tree,
    .check_plain = check_plain,
    .find_files_to_load = hive_find_files_to_load,
    .stage_load = hive_stage_load,
    .remove_loaded = hive_remove_loaded,
    .list_plain_files = hive_list_plain_files,
    .stage_plain_files = hive_stage_plain_files,
};

/* It needs no `abort`: a commit protocol removes its staging folders when the transaction's arena is freed. */
const TableProvider hive_provider = {
    .name = "hive",
    .capabilities = TABLE_APPENDS | TABLE_OVERWRITES | TABLE_CREATES_WITH_ROWS | TABLE_REWRITES_FILES |
                    TABLE_HAS_PARTITIONS | TABLE_HAS_BUCKETS | TABLE_TAKES_LOCATION | TABLE_ADDS_COLUMNS |
                    TABLE_KEEPS_PARTITIONS,
    .details = &hive_details_codec,
    .paths = &paths,
    .folders = &folders,
    .pending = &hive_pending_operations,
    .history = &hive_history,

    .open = hive_open,
    .version = hive_version,
    .is_unwritten = hive_is_unwritten,
    .list = hive_list,
    .check_files = added_defaults_check,
    .notes_folder = hive_notes_folder,

    .open_file = hive_open_file,
    .summarize = hive_summarize_file,
    .open_split = hive_open_split,
    .statistics = hive_statistics,

    .check_write = hive_check_write,
    .check_row_changes = hive_check_row_changes,
    .begin_rewrite = hive_begin_rewrite,
    .begin_write = hive_begin_write,
    .prepare_write = hive_prepare_write,
    .commit = hive_commit,

    .open_task = hive_open_task,
    .finish_task = hive_finish_task,
    .open_writer = hive_open_file_writer,
    .finish_writer = hive_finish_file_writer,

    .check_unused = location_check_free,
    .create = hive_create,
    .alter = hive_alter,
    .rename = hive_rename,
    .drop = hive_drop,
    .check_drop = hive_check_drop,
};
