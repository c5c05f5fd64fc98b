/* load.c: committing files as they are: copies for LOAD DATA, and those that an RDD has saved. */
#include "catalog/hive_storage.h"
#include "io/file_copy.h"
#include "table/hive/listing/listing.h"
#include "table/hive/provider.h"
#include "table/hive/write/staging.h"

static bool refuse_source(Str path, const char *cause, Error *err) {
    return error_set(err, ERR_LOAD_DATA_IN_DOUBT, param_str("path", path), param_text("cause", cause));
}

/* A format with a footer or a header of its own knows its files. One file of another would make the table unreadable.
 */
static bool check_format(Arena *arena, const Source *target, Str path, Error *err) {
    Arena *scratch = arena_child(arena);
    FormatContext context = {.options = target->options, .semantics = target->semantics};
    File *file = file_open(path.data, err);
    bool ok = file && target->format->summarize(scratch, &context, file, err);
    file_close(file);
    arena_free(scratch);
    if (!ok && err->condition == ERR_FAILED_READ_FILE) {
        return refuse_source(path, arena_format(arena, "it is not a valid %s file", target->format->name).data, err);
    }
    return ok;
}

static bool check_files(Arena *arena, const Source *target, Str path, DataFileList files, Str skipped, Error *err) {
    if (skipped.data) {
        Str cause = arena_format(arena, "the files in its subfolder %s would not be loaded. Name the files with a glob",
                                 skipped.data);
        return refuse_source(path, cause.data, err);
    }
    bool is_text = hive_storage_is_text(str_from(target->format->name));
    for (size_t at = 0; at < files.count; at++) {
        Str file = files.items[at].path;
        if (file_name_is_hidden(path_name(file))) {
            return refuse_source(file, "the table would not read a file whose name is hidden. Rename it", err);
        }
        if (!is_text && !check_format(arena, target, file, err)) {
            return false;
        }
    }
    return true;
}

/* A glob can find one name in several folders. */
static bool copy_files(Arena *arena, DataFileList files, Str staging, Str partition, StagedFiles *staged, Error *err) {
    Str folder = partition.size ? path_join(arena, staging, partition) : staging;
    StrList names = {0};
    for (size_t at = 0; at < files.count; at++) {
        list_push(arena, &names, path_name(files.items[at].path));
    }
    names_sort(names);
    bool *is_taken = ARENA_ARRAY(arena, bool, names.count);
    bool ok = !files.count || folder_create(folder.data, err);
    for (size_t at = 0; ok && at < files.count; at++) {
        Str name = arena_str(arena, path_name(files.items[at].path));
        size_t position = names_find(names, name);
        name = is_taken[position] ? path_of_numbered_copy(arena, name, (unsigned)at) : name;
        is_taken[position] = true;
        list_push(arena, staged, (StagedFile){.partition = partition.size ? partition : STR(""), .name = name});
        ok = file_copy(arena, files.items[at].path, path_join(arena, folder, name), err);
    }
    return ok;
}

static bool is_unchanged(const DataFile *file, bool *unchanged, Error *err) {
    FileStatus now;
    bool ok = path_status(file->path.data, &now, err);
    /* An object's tag stands for its contents, and its time is given more finely in a listing. */
    *unchanged = ok && now.inode == file->status.inode && now.size == file->status.size &&
                 (path_has(file->path, FILES_HAVE_CONTENT_TAGS) || now.modified == file->status.modified);
    return ok;
}

/* The copy of a file that is still being written may end anywhere. */
static bool check_unchanged(DataFileList files, Error *err) {
    for (const DataFile *file = files.items; file < files.items + files.count; file++) {
        bool unchanged;
        if (!is_unchanged(file, &unchanged, err) ||
            (!unchanged && !error_set(err, ERR_CONCURRENT_WRITE, param_str("path", file->path)))) {
            return false;
        }
    }
    return true;
}

/* An overwrite has already replaced those in its own folder, perhaps by copies of the same name. One that has changed
 * holds rows that were not loaded. */
bool hive_remove_loaded(Arena *arena, const FileLoad *load, Str replaced_folder, Error *err) {
    DataFileList files = load->files;
    for (const DataFile *file = files.items; file < files.items + files.count; file++) {
        bool is_replaced = false, unchanged = false;
        if ((replaced_folder.data && !location_holds(arena, replaced_folder, file->path, &is_replaced, err)) ||
            (!is_replaced && !is_unchanged(file, &unchanged, err)) ||
            (unchanged && !path_remove(file->path.data, err))) {
            return error_in(err, "the rows are loaded, but their files have not all been removed");
        }
    }
    return true;
}

bool hive_find_files_to_load(const TableContext *context, const Source *target, FileLoad *load, Error *err) {
    Str skipped;
    if (!location_list_files(context->arena, load->path, context->semantics, &load->files, &skipped, err)) {
        return false;
    }
    if (!semantics_is_strict(context->semantics)) {
        return true;
    }
    return check_files(context->arena, target, load->path, load->files, skipped, err) &&
           (load->files.count || !load->replaces ||
            refuse_source(load->path, "it holds no data file, so the load would only delete rows", err));
}

bool hive_stage_load(Transaction *transaction, TableWrite *write, const FileLoad *load, Error *err) {
    const HiveWrite *state = write->state;
    /* No partition is `unlike`: the files are taken to be in the table's format, as in Spark. */
    StagedWrite staged = {.marks_success = state->staged.marks_success};
    if (!copy_files(transaction->context.arena, load->files, state->commit->staging, write->request->static_prefix,
                    &staged.files, err) ||
        !check_unchanged(load->files, err)) {
        return false;
    }
    commit_add(state->commit, write->request, staged);
    return true;
}

void hive_stage_plain_files(Transaction *transaction, TableWrite *write, StrList names) {
    HiveWrite *state = write->state;
    for (size_t at = 0; at < names.count; at++) {
        list_push(transaction->context.arena, &state->staged.files,
                  (StagedFile){.partition = STR(""), .name = arena_str(transaction->context.arena, names.items[at])});
    }
    state->commit->replaces_namesakes = true;
    commit_add(state->commit, write->request, state->staged);
}
