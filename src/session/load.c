/* load.c: LOAD DATA, which commits copies of files as they are. Without LOCAL, the originals are then removed. */
#include "catalog/commit.h"
#include "catalog/listing.h"
#include "session/changes.h"
#include "session/partition_spec.h"
#include "session/rehearsal.h"

enum { COPY_CHUNK_SIZE = 1 << 20 };

static bool copy_contents(const Command *command, File *from, File *to, char *chunk, Error *err) {
    uint64_t size = file_status(from).size;
    for (uint64_t offset = 0; offset < size; offset += COPY_CHUNK_SIZE) {
        size_t part = (size_t)MIN(size - offset, COPY_CHUNK_SIZE);
        if (!cancel_check(command->cancel, err) || !file_read(from, offset, chunk, part, err) ||
            !file_write(to, chunk, part, err)) {
            return false;
        }
    }
    return file_sync(to, err);
}

static bool copy_files(const Command *command, DataFileList files, Str folder, Error *err) {
    char *chunk = arena_try(command->arena, COPY_CHUNK_SIZE, 1, err);
    bool ok = chunk && folder_create(folder.data, err);
    for (size_t at = 0; ok && at < files.count; at++) {
        Str path = files.items[at].path;
        File *from = file_open(path.data, err);
        File *to = from ? file_create(path_join(command->arena, folder, path_name(path)).data, err) : NULL;
        ok = to && copy_contents(command, from, to, chunk, err);
        file_close(from);
        file_close(to);
    }
    return ok;
}

/* Those that lie in the table have been replaced, or are still its own. */
static bool remove_originals(Command *command, const Table *table, DataFileList files, Error *err) {
    for (size_t at = 0; at < files.count; at++) {
        bool inside;
        if (!location_holds(command->arena, table->location, files.items[at].path, &inside, err) ||
            (!inside && !path_remove(files.items[at].path.data, err))) {
            return false;
        }
    }
    return true;
}

bool run_load(Command *command, const Statement *statement, Error *err) {
    Arena *arena = command->arena;
    const Table *table = get_table(command, statement->name, "LOAD DATA", err);
    BoundSpec spec;
    Str path;
    DataFileList files;
    if (!table ||
        (!table->hive_serde && !refuse_operation(err, "LOAD DATA needs a table that was made with STORED AS")) ||
        !partition_spec_bind(command, table, statement->partition, SPEC_ALL_VALUES, &spec, err) ||
        !resolve_path(command, statement->path, statement->local, &path, err)) {
        return false;
    }
    if (!location_list_files(arena, path, &files, err)) {
        return err->condition == ERR_PATH_NOT_FOUND &&
               error_set(err, ERR_LOAD_DATA_PATH_NOT_EXISTS, param_str("path", statement->path));
    }
    if (is_rehearsal(command)) {
        Write write = {0};
        return write_to_table(command, &write, table, err) && rehearse_write(command, &write, err);
    }
    CommitRequest request = {statement->replace ? COMMIT_OVERWRITE : COMMIT_APPEND, partition_spec_prefix(arena, &spec),
                             .catalog = command->session->catalog, .table = table};
    bool is_safe = !statement->replace || check_spares_warehouse(command, table->location, err);
    Commit *commit = is_safe ? commit_begin(arena, &request, err) : NULL;
    if (!commit || !copy_files(command, files, path_join(arena, commit_staging(commit), request.static_prefix), err) ||
        !change_will_happen(command, table->location, err) ||
        (!statement->local && !change_will_happen(command, path, err)) || !commit_finish(commit, err)) {
        return false;
    }
    change_has_happened(command, table->location);
    if (statement->local) {
        return true;
    }
    bool removed = remove_originals(command, table, files, err);
    change_has_happened(command, path);
    return removed;
}
