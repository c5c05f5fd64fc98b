/* data_file_set.c: opening a listed file wherever it now is, and the calls of a FileSet over a list of them. */
#include "table/hive/listing/data_file_set.h"

#include "io/file_driver.h"
#include "table/hive/history/disguise.h"
#include "table/hive/local/journal.h"
#include "table/hive/s3/state.h"

/* NULL with FILE_NOT_EXIST if what is at `path` is another file. It goes by its listed path, whose ending may tell how
 * it is compressed. */
static File *open_same(const char *path, const DataFile *file, Error *err) {
    File *opened = file_open(path, err);
    if (opened && file_status(opened).inode != file->status.inode) {
        file_close(opened);
        error_set(err, ERR_FILE_NOT_EXIST, param_str("path", file->path));
        return NULL;
    }
    if (opened) {
        opened->path = file->path.data;
    }
    return opened;
}

static Str listed_place(const DataFile *file) { return file->kept_path.data ? file->kept_path : file->path; }

static File *open_same_or_disguised(Arena *arena, Str path, const DataFile *file, Error *err) {
    File *opened = open_same(path.data, file, err);
    if (opened || err->condition != ERR_FILE_NOT_EXIST) {
        return opened;
    }
    return open_same(disguise_path(arena, path).data, file, err);
}

/* The file, or any folder above it, may have been moved aside by any commit since. */
static File *open_retired(const TableFolder *folder, Str place, const DataFile *file, Error *err) {
    Generations generations;
    if (!table_folder_generations(folder, &generations, err)) {
        return NULL;
    }
    for (size_t at = 0; at < generations.count; at++) {
        for (Str moved = place; moved.size > 1; moved = path_parent(folder->arena, moved)) {
            Str retired = table_folder_retired_path(folder, generations.items[at], moved);
            Str path = arena_format(folder->arena, "%s%s", retired.data, place.data + moved.size);
            File *opened = open_same_or_disguised(folder->arena, path, file, err);
            if (opened || err->condition != ERR_FILE_NOT_EXIST) {
                return opened;
            }
        }
    }
    error_set(err, ERR_FILE_NOT_EXIST, param_str("path", file->path));
    return NULL;
}

/* It too goes by its listed path, which a query can select. */
static File *open_staged(const DataFile *file, Error *err) {
    File *opened = file_open_listed(file->staged_path, file->status, err);
    if (opened) {
        opened->path = file->path.data;
    }
    return opened;
}

File *data_file_open(Arena *scratch, Str root, const DataFile *file, Error *err) {
    /* A listing can outlast its transaction, whose COMMIT takes the file to its place. */
    FileStatus staged = {0};
    if (file->staged_path.data && !path_status(file->staged_path.data, &staged, err)) {
        return NULL;
    }
    if (staged.exists) {
        return open_staged(file, err);
    }
    if (path_has(file->path, FILES_WRITE_CONDITIONALLY)) {
        Str spare = path_has(root, FILES_WRITE_CONDITIONALLY)
                        ? object_spare_path(scratch, root, object_name(file->path), file->status.inode)
                        : (Str){0};
        return object_open_listed((StoredObject){.path = file->path, .status = file->status}, spare, err);
    }
    File *opened = open_same(listed_place(file).data, file, err);
    if (opened || err->condition != ERR_FILE_NOT_EXIST || !path_has(root, FILES_ARE_LOCAL)) {
        return opened;
    }
    Arena *arena = arena_child(scratch);
    TableFolder *folder = table_folder_find(arena, root, err);
    if (folder && journal_lock(folder, false, err)) {
        opened = open_same(file->path.data, file, err);
        opened = opened ? opened : open_retired(folder, file->path, file, err);
        if (!opened && file->kept_path.data) { /* a restore has moved it */
            opened = open_same(file->kept_path.data, file, err);
            opened = opened ? opened : open_retired(folder, file->kept_path, file, err);
        }
    }
    arena_free(arena);
    return opened;
}

typedef struct ListedFiles {
    Str root;
    const DataFile *files;
} ListedFiles;

static uint64_t size_of(const void *context, size_t file) {
    return ((const ListedFiles *)context)->files[file].status.size;
}

static Str path_of(const void *context, size_t file) { return ((const ListedFiles *)context)->files[file].path; }

static File *open_file(const void *context, Arena *arena, size_t index, Error *err) {
    const ListedFiles *listed = context;
    const DataFile *file = &listed->files[index];
    if (listed->root.data) {
        return data_file_open(arena, listed->root, file, err);
    }
    if (file->kept_path.data) {
        return open_same(file->kept_path.data, file, err);
    }
    return file->staged_path.data ? open_staged(file, err) : file_open_listed(file->path, file->status, err);
}

FileSet data_file_set(Arena *arena, Str root, DataFileList files) {
    ListedFiles listed = {.root = root, .files = files.items};
    return (FileSet){.count = files.count,
                     .context = arena_copy(arena, &listed, sizeof(listed)),
                     .size = size_of,
                     .path = path_of,
                     .open = open_file};
}
