/* provider.h: tables and paths that are folders of files, as Hive lays them out. Only src/table includes this folder.
 *
 * A partition is a subfolder, and the catalog lists those of a table. The version is the generation of the table's
 * folder (commit/table_folder.h). A write stages its files in a hidden folder, and a commit protocol
 * (commit/protocol.h) moves them into place. docs/warehouse.md and docs/s3.md have the protocols. */
#pragma once

#include "table/ddl.h"
#include "table/history.h"
#include "table/scan.h"
#include "table/task_writer.h"
#include "table/transaction.h"

extern const TableProvider hive_provider;

/* ---- Its functions, by file. Their contracts are in TableProvider and FolderOperations. ---- */

/* details.c */
extern const DetailsCodec hive_details_codec;
MUST_USE bool hive_open(Arena *arena, const Table *table, Source *source, Error *err);
MUST_USE const void *hive_pin(Arena *arena, const Source *source, Error *err);
void hive_refresh(const Source *source, Refresh when);

/* listing/ */
MUST_USE bool hive_list(const ListRequest *request, Listing *listing, Error *err);
MUST_USE const Source *hive_discover(const TableContext *context, const Source *partial, const Type *schema,
                                     Error *err);

/* location.c */
MUST_USE bool hive_version(Arena *arena, Str location, TableVersion *version, Error *err);
bool hive_is_unwritten(TableVersion then, TableVersion now);
MUST_USE bool hive_list_tree(Arena *arena, Str folder, DataFileList *entries, Error *err);
MUST_USE bool hive_list_plain_files(Arena *arena, Str location, bool recursive, DataFileList *files, Str *subfolder,
                                    Error *err);

/* history/ */
extern const HistoryOperations hive_history;
MUST_USE bool hive_restore(const TableContext *context, const Source *past, const Table *table, Error *err);

/* notes.c */
Str hive_notes_folder(Arena *arena, Str location, Str *real);

/* reader.c */
MUST_USE bool hive_open_file(Arena *arena, ScannedFile *file, Error *err);
MUST_USE const FileSummary *hive_summarize_file(Arena *arena, const ScannedFile *file, Error *err);
MUST_USE bool hive_open_split(Arena *arena, const ScannedFile *file, size_t split, SplitReader *reader, Error *err);
ColumnStatistics hive_statistics(Arena *arena, const ScannedFile *file, size_t split, size_t column);

/* write/checks.c */
MUST_USE bool hive_check_write(const TableContext *context, const CommitRequest *request, Error *err);
MUST_USE bool hive_check_row_changes(const TableContext *context, const Source *source, Error *err);
MUST_USE const FileRewrite *hive_begin_rewrite(const TableContext *context, const Table *table, const Source *source,
                                               Error *err);

/* write/staging.c, commit/transaction.c */
MUST_USE bool hive_begin_write(Transaction *transaction, TableWrite *write, Error *err);
MUST_USE bool hive_prepare_write(Transaction *transaction, TableWrite *write, WriteMessages messages, Error *err);
MUST_USE bool hive_commit(Transaction *transaction, Error *err);

/* write/task.c */
MUST_USE bool hive_open_task(WriteTask *task, Error *err);
MUST_USE bool hive_finish_task(WriteTask *task, Error *err);
MUST_USE bool hive_open_file_writer(FileWriter *file, Error *err);
MUST_USE bool hive_finish_file_writer(FileWriter *file, Str *message, Error *err);

/* write/load.c */
MUST_USE bool hive_find_files_to_load(const TableContext *context, const Source *target, FileLoad *load, Error *err);
MUST_USE bool hive_stage_load(Transaction *transaction, TableWrite *write, const FileLoad *load, Error *err);
MUST_USE bool hive_remove_loaded(Arena *scratch, const FileLoad *load, Str replaced_folder, Error *err);
void hive_stage_plain_files(Transaction *transaction, TableWrite *write, StrList names);

/* ddl.c */
MUST_USE bool hive_create(Arena *scratch, const CatalogEdit *edit, Error *err);
MUST_USE bool hive_alter(Arena *scratch, const CatalogEdit *edit, Error *err);
MUST_USE bool hive_rename(Arena *scratch, const CatalogEdit *edit, Error *err);
MUST_USE bool hive_drop(Arena *scratch, const CatalogEdit *edit, Error *err);
MUST_USE bool hive_check_drop(Arena *scratch, const CatalogEdit *edit, Error *err);
MUST_USE bool hive_change_partitions(Catalog *catalog, Arena *scratch, const Table *table, PartitionChange change,
                                     Error *err);
MUST_USE bool hive_rename_partition(Arena *scratch, const CatalogEdit *edit, Error *err);

/* partition_search.c */
MUST_USE bool hive_discover_partitions(Arena *arena, const Table *table, Semantics semantics, PartitionList *partitions,
                                       Error *err);
MUST_USE bool hive_find_vanished(Arena *arena, const Table *table, PartitionList listed, PartitionList *vanished,
                                 Error *err);
