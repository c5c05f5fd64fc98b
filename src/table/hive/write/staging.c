/* staging.c: one write on the driver, from its staging folder to the files that it adds to the commit. */
#include "table/hive/write/staging.h"
#include "base/os/uuid.h"
#include "catalog/partition_storage.h"
#include "format/file_options.h"
#include "io/renames.h"
#include "table/hive/details.h"
#include "table/hive/provider.h"
#include "table/hive/write/lossless.h"
#include "table/hive/write/task.h"

#include <inttypes.h>

/* The bucket's number is written as one more partition column. */
static const Type *with_bucket_column(Arena *arena, const Type *partition_schema) {
    FieldList columns = partition_schema->fields;
    list_push(arena, &columns, (Field){.name = STR(BUCKET_COLUMN), .type = type_of(TYPE_INT), .nullable = true});
    return type_struct(arena, columns);
}

/* New files must be like the old ones of their partition. */
static bool follow_partition_storages(Arena *arena, const TableWrite *write, const Source *staged,
                                      PartitionSources *sources, Error *err) {
    const CommitRequest *request = write->request;
    PartitionList *unlike = &((HiveWrite *)write->state)->staged.unlike;
    if (!catalog_list_unlike_partitions(write->catalog, arena, request->table, request->static_prefix,
                                        commit_request_overwrites(request), unlike, err)) {
        return false;
    }
    const Source *own = NULL;
    for (const Partition *partition = unlike->items; partition < unlike->items + unlike->count; partition++) {
        if (partition == unlike->items || partition->storage != partition[-1].storage) {
            own = partition_source(arena, staged, request->table, partition->storage, err);
        }
        if (!own) {
            return false;
        }
        list_push(arena, sources, (PartitionSource){.partition = partition->name, .source = own});
    }
    return true;
}

/* The target as the tasks write it, but for its location. */
static Source *staged_source(Arena *arena, const TableWrite *write, Error *err) {
    const CommitRequest *request = write->request;
    const Table *table = request->table;
    Source staged = *request->target;
    if (request->rewrite) {
        staged.options = lossless_write_options(arena, &staged);
    }
    HiveDetails details = {.is_table = table || request->is_through_view};
    if (table && !request->creates_table &&
        !follow_partition_storages(arena, write, arena_copy(arena, &staged, sizeof(staged)), &details.partition_sources,
                                   err)) {
        return NULL;
    }
    if (table && str_is(table->provider, "hiveavro")) {
        details.declared_schema = table->data_schema;
    }
    if (commit_request_has_buckets(request)) {
        staged.partition_schema = with_bucket_column(arena, staged.partition_schema);
    }
    staged.details = arena_copy(arena, &details, sizeof(details));
    return arena_copy(arena, &staged, sizeof(staged));
}

bool hive_begin_write(Transaction *transaction, TableWrite *write, Error *err) {
    Arena *arena = transaction->context.arena;
    const CommitRequest *request = write->request;
    HiveWrite *state = write->state = ARENA_NEW(arena, HiveWrite);
    Source *staged = staged_source(arena, write, err);
    state->commit = staged ? commit_join(transaction, write, err) : NULL;
    if (!state->commit) {
        return false;
    }
    bool is_hive_serde = request->table ? request->table->hive_serde : request->hive_serde;
    state->staged.marks_success =
        !is_hive_serde && !str_is_fold(options_get(staged->options, OPTION_MARKS_SUCCESS), "false");
    staged->location = state->commit->staging;
    write->staged = staged;
    write->location = state->commit->location;
    write->root = state->commit->protocol->root;
    write->needs_checksums = request->rewrite && lossless_reads_back((const Lossless *)request->rewrite);
    return true;
}

/* ---- After the tasks. ---- */

/* Moves those of a task that might have run twice out of its attempt's folder. */
static bool accept_files(Arena *arena, Str staging, WriteMessages messages, StagedFiles *files, Error *err) {
    Str attempts = path_join(arena, staging, STR(ATTEMPTS_FOLDER));
    Renames renames = {0};
    for (size_t at = 0; at < messages.count; at++) {
        Str attempt;
        StagedFile file = staged_file_decode(arena, messages.items[at], &attempt);
        list_push(arena, files, file);
        if (!attempt.size) {
            continue;
        }
        Str from = staged_partition_folder(arena, path_join(arena, attempts, attempt), file.partition);
        Str to = staged_partition_folder(arena, staging, file.partition);
        list_push(arena, &renames,
                  (Rename){.from = path_join(arena, from, file.name), .to = path_join(arena, to, file.name)});
        if (!folder_create(to.data, err)) {
            return false;
        }
    }
    return !renames.count || (files_rename(renames, err) && path_remove(attempts.data, err));
}

/* Spark looks for `_00003` before the first dot, and Hive for `00003_0` at the start. */
static Str bucket_file_name(Arena *arena, const Table *table, Str folder, Str name) {
    int64_t bucket = 0;
    Str step = path_name(folder);
    (void)str_to_int64(str_slice(step, strlen(BUCKET_COLUMN "="), step.size), &bucket);
    size_t dot = MIN(str_find(name, STR(".")), name.size);
    Str prefix = table->hive_serde ? arena_format(arena, "%05" PRId64 "_0_", bucket) : STR("");
    return arena_format(arena, "%s%.*s_%05" PRId64 "%.*s", prefix.data, (int)dot, name.data, bucket,
                        STR_ARG(str_slice(name, dot, name.size)));
}

/* The files move up out of their buckets' folders, under names that hold the number. */
static bool name_bucket_files(Arena *arena, const Table *table, Str staging, StagedFiles files, Error *err) {
    Renames renames = {0};
    StrList folders = {0};
    for (StagedFile *file = files.items; file < files.items + files.count; file++) {
        Str folder = path_join(arena, staging, file->partition);
        Str from = path_join(arena, folder, file->name);
        file->name = bucket_file_name(arena, table, folder, file->name);
        file->partition.size -= MIN(path_name(file->partition).size + 1, file->partition.size);
        list_push(arena, &renames,
                  (Rename){.from = from, .to = path_join(arena, path_parent(arena, folder), file->name)});
        list_push(arena, &folders, folder);
    }
    bool ok = files_rename(renames, err);
    for (size_t at = 0; ok && path_has(staging, FILES_HAVE_FOLDERS) && at < folders.count; at++) {
        ok = path_remove(folders.items[at].data, err);
    }
    return ok;
}

static void close_file(void *file) { file_close(file); }

/* A folder tells its columns only through its files, so Spark writes one even for no rows. */
static bool write_empty_file(const TableContext *statement, const Source *target, StagedFiles *files, Error *err) {
    Arena *arena = statement->arena;
    const Format *format = target->format;
    FormatContext context = {
        .options = target->options, .semantics = target->semantics, .warnings = statement->warnings};
    Str id;
    if (!uuid_random(arena, &id, err)) {
        return false;
    }
    Str name = arena_format(arena, "part-00000-%s-c000%.*s", id.data, STR_ARG(format->file_suffix(arena, &context)));
    File *file = file_create(path_join(arena, target->location, name).data, err);
    if (!file) {
        return false;
    }
    arena_defer(arena, close_file, file);
    list_push(arena, files, (StagedFile){.partition = STR(""), .name = name});
    Writer *writer = format->open_writer(arena,
                                         &(WriteRequest){.context = context,
                                                         .file = file,
                                                         .schema = target->data_schema,
                                                         .declared_schema = hive_details(target)->declared_schema},
                                         err);
    return writer && format->finish(writer, err) && file_sync(file, err);
}

bool hive_prepare_write(Transaction *transaction, TableWrite *write, WriteMessages messages, Error *err) {
    const TableContext *context = &transaction->context;
    const CommitRequest *request = write->request;
    const Source *staged = write->staged;
    HiveWrite *state = write->state;
    StagedFiles *files = &state->staged.files;
    if (!accept_files(context->arena, staged->location, messages, files, err) ||
        (commit_request_has_buckets(request) &&
         !name_bucket_files(context->arena, request->table, staged->location, *files, err)) ||
        (request->rewrite &&
         !lossless_check_new_files(context, (const Lossless *)request->rewrite, staged, *files, err))) {
        return false;
    }
    bool needs_file = !files->count && !write->kept.count && !staged->partition_schema->fields.count &&
                      (!request->table || commit_request_makes_whole_table(request));
    if (needs_file && !write_empty_file(context, staged, files, err)) {
        return false;
    }
    for (const StagedFile *file = files->items; file < files->items + files->count; file++) {
        list_push(context->arena, &write->written, (WrittenFile){.partition = file->partition, .name = file->name});
    }
    ASSERT(!write->kept.count || (commit_request_overwrites(request) && !request->creates_table));
    state->staged.kept = write->kept;
    commit_add(state->commit, request, state->staged);
    return true;
}
