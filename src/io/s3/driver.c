/* driver.c: objects as files. A folder is the objects under its path, and needs no making. */
#include "io/s3/files.h"
#include "io/s3/operations.h"
#include "io/s3/request.h"

#include <stdlib.h>

static Arena *arena_for(Str path, Error *err) {
    const Bucket *bucket = file_scope_bucket(path, err);
    return bucket ? arena_create(bucket->budget, err) : NULL;
}

void *object_file_new(const FileDriver *driver, Str path, size_t size, Error *err) {
    Arena *arena = arena_for(path, err);
    ObjectFile *file = arena ? arena_zeroed(arena, size) : NULL;
    if (file) {
        *file =
            (ObjectFile){.base = {.driver = driver, .path = arena_str(arena, path).data, .status = {.exists = true}},
                         .arena = arena,
                         .bucket = file_scope_bucket(path, err)};
    }
    return file;
}

void object_file_close(File *file) { arena_free(((ObjectFile *)file)->arena); }

static Str as_prefix(Arena *arena, Str folder) { return path_join(arena, folder, STR("")); }

/* Some stores answer for an empty folder as for an empty object. */
static bool examine(Arena *scratch, Str path, FileStatus *status, Error *err) {
    bool is_folder = false;
    if (!object_status(scratch, path, status, err) ||
        (!status->size && !objects_exist_under(scratch, as_prefix(scratch, path), &is_folder, err))) {
        return false;
    }
    *status = is_folder || !object_key(path).size ? (FileStatus){.exists = true, .is_folder = true} : *status;
    return true;
}

static bool s3_path_status(const char *path, FileStatus *status, Error *err) {
    Arena *scratch = arena_for(str_from(path), err);
    bool ok = scratch && examine(scratch, str_from(path), status, err);
    arena_free(scratch);
    return ok;
}

static bool list_all(Arena *arena, Str prefix, StoredObjects *objects, Error *err) {
    ObjectListing listing = {0};
    bool ok = objects_list(arena, (StrList){.items = &prefix, .count = 1}, &listing, err);
    *objects = listing.objects;
    return ok;
}

static bool s3_list(Arena *arena, const char *path, FolderEntries *entries, Error *err) {
    Str prefix = as_prefix(arena, str_from(path));
    StoredObjects objects = {0};
    if (!list_all(arena, prefix, &objects, err)) {
        return false;
    }
    objects_sort(objects);
    objects_as_entries(arena, objects, object_name(prefix).size, entries);
    return true;
}

static int compare_objects(const void *a, const void *b) {
    return str_compare(object_name(((const StoredObject *)a)->path), object_name(((const StoredObject *)b)->path));
}

void objects_sort(StoredObjects objects) {
    if (objects.count > 1) {
        qsort(objects.items, objects.count, sizeof(StoredObject), compare_objects);
    }
}

/* The objects of one subfolder lie together in sorted order, so comparing with the last finds each once. */
void objects_as_entries(Arena *arena, StoredObjects objects, size_t prefix_size, FolderEntries *entries) {
    Str last_folder = {0};
    for (const StoredObject *object = objects.items; object < objects.items + objects.count; object++) {
        Str name = object_name(object->path), rest = str_slice(name, prefix_size, name.size);
        Str step = str_slice(rest, 0, MIN(str_find(rest, STR("/")), rest.size));
        if (step.size && step.size == rest.size) {
            list_push(arena, entries, (FolderEntry){.name = step, .status = object->status});
        } else if (step.size && !str_equal(step, last_folder)) {
            last_folder = step;
            list_push(arena, entries,
                      (FolderEntry){.name = arena_str(arena, step), .status = {.exists = true, .is_folder = true}});
        }
    }
}

static bool s3_create_folder(UNUSED const char *path, UNUSED Error *err) { return true; }

/* The path may be an object and a prefix at once, so both go. */
static bool s3_remove(const char *path, Error *err) {
    Arena *scratch = arena_for(str_from(path), err);
    StoredObjects objects = {0};
    StrList paths = {0};
    bool ok = scratch && list_all(scratch, as_prefix(scratch, str_from(path)), &objects, err);
    for (size_t at = 0; ok && at <= objects.count; at++) {
        list_push(scratch, &paths, at < objects.count ? objects.items[at].path : str_from(path));
    }
    ok = ok && objects_delete(scratch, paths, err);
    arena_free(scratch);
    return ok;
}

static bool find_file(Arena *scratch, StoredObject *object, Error *err) {
    return object_status(scratch, object->path, &object->status, err) &&
           (object->status.exists || error_set(err, ERR_FILE_NOT_EXIST, param_str("path", object->path)));
}

/* S3 has no rename. The sizes are asked for first, because a large object is copied in parts. */
static bool copy_and_delete(Arena *scratch, Renames renames, Error *err) {
    S3Request *sizes = ARENA_ARRAY(scratch, S3Request, renames.count);
    ObjectCopies copies = {0};
    StrList originals = {0};
    for (size_t at = 0; at < renames.count; at++) {
        sizes[at] = (S3Request){.operation = "rename", .method = "HEAD", .path = renames.items[at].from};
    }
    if (!s3_send(scratch, sizes, renames.count, err)) {
        return false;
    }
    for (size_t at = 0; at < renames.count; at++) {
        list_push(scratch, &copies,
                  (ObjectCopy){.from = renames.items[at].from, .to = renames.items[at].to, .size = sizes[at].size});
        list_push(scratch, &originals, renames.items[at].from);
    }
    return objects_copy(scratch, copies, err) && objects_delete(scratch, originals, err);
}

static bool s3_rename_many(Renames renames, Error *err) {
    Arena *scratch = arena_for(renames.items[0].from, err);
    bool ok = scratch && copy_and_delete(scratch, renames, err);
    arena_free(scratch);
    return ok;
}

static bool s3_rename(const char *from, const char *to, Error *err) {
    return s3_rename_many((Renames){.items = &(Rename){.from = str_from(from), .to = str_from(to)}, .count = 1}, err);
}

static File *s3_open(const char *path, Error *err) {
    StoredObject object = {.path = str_from(path)};
    Arena *scratch = arena_for(object.path, err);
    bool found = scratch && find_file(scratch, &object, err);
    arena_free(scratch);
    return found ? object_open_listed(object, (Str){0}, err) : NULL;
}

static File *s3_open_listed(Str path, FileStatus status, Error *err) {
    return object_open_listed((StoredObject){.path = path, .status = status}, (Str){0}, err);
}

const FileSystem s3_file_system = {
    .description = "an object store",
    .schemes = {"s3", "s3a"},
    .capabilities =
        FILES_HAVE_HIGH_LATENCY | FILES_HAVE_CONTENT_TAGS | FILES_LIST_BY_PREFIX | FILES_WRITE_CONDITIONALLY,
    .setting_prefixes = {S3_SETTING_PREFIX, SETTING_LEASE},
    .status = s3_path_status,
    .list = s3_list,
    .create_folder = s3_create_folder,
    .remove = s3_remove,
    .rename = s3_rename,
    .open = s3_open,
    .create = object_create,
    .check_path = object_check_path,
    .rename_many = s3_rename_many,
    .open_listed = s3_open_listed,
};
