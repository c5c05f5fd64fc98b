/* location.c: absolute locations, and what lies at one. */
#include "catalog/file_walk.h"
#include "catalog/journal.h"
#include "catalog/listing.h"

#include <limits.h>
#include <unistd.h>

bool location_resolve(Arena *arena, Str path, Str *location, Error *err) {
    if (path.size >= PATH_MAX || (path.size && memchr(path.data, '\0', path.size))) {
        return error_set(err, ERR_INVALID_LOCATION, param_str("location", path));
    }
    const char *next = path_local(arena_str(arena, path).data, err);
    char folder[PATH_MAX] = "";
    if (!next || (next[0] != '/' && !getcwd(folder, sizeof(folder)))) {
        return next && error_from_errno(err, "find", "the working folder");
    }
    Buffer out = {.arena = arena};
    buffer_append_text(&out, strcmp(folder, "/") == 0 ? "" : folder);
    for (Str step; *next; next += step.size + (next[step.size] == '/')) {
        step = (Str){next, strcspn(next, "/")};
        if (str_is(step, "..")) {
            out.size -= out.size ? path_name((Str){out.data, out.size}).size + 1 : 0;
        } else if (step.size && !str_is(step, ".")) {
            buffer_format(&out, "/%.*s", STR_ARG(step));
        }
    }
    *location = out.size ? buffer_str(&out) : STR("/");
    return true;
}

bool location_generation(Arena *scratch, Str location, Str *root, uint64_t *generation, Error *err) {
    Arena *arena = arena_child(scratch);
    TableFolder *folder = table_folder_find(arena, glob_fixed_part(arena, location), err);
    bool ok = folder && journal_lock(folder, false, err) && table_folder_generation(folder, generation, err);
    *root = ok ? arena_str(scratch, folder->root) : location;
    arena_free(arena);
    return ok;
}

bool location_check_unused(Arena *scratch, Str location, const Table *table, Error *err) {
    FileWalk walk = {.arena = scratch, .recursive = true, .stops_at_first = true};
    if (!file_walk(&walk, arena_str(scratch, location), err)) {
        return false;
    }
    if (!walk.folders.count) {
        return true;
    }
    return table ? error_set(err, ERR_LOCATION_ALREADY_EXISTS, param_str("location", location),
                             param_format("identifier", "%s.%s", param_id("", table->database).value,
                                          param_id("", table->name).value))
                 : error_set(err, ERR_PATH_ALREADY_EXISTS, param_str("outputPath", location));
}

bool location_check_free(Arena *scratch, Str location, const Table *table, Error *err) {
    return location_generation(scratch, location, &(Str){0}, &(uint64_t){0}, err) &&
           location_check_unused(scratch, location, table, err);
}

bool location_is_writable(Arena *scratch, Str location) {
    location = arena_str(scratch, location);
    while (location.size > 1 && access(location.data, F_OK) != 0) {
        location = path_parent(scratch, location);
    }
    return access(location.data, W_OK) == 0;
}

bool location_holds(Arena *scratch, Str folder, Str path, bool *holds, Error *err) {
    bool ok = path_real(scratch, glob_fixed_part(scratch, folder), &folder, err) &&
              path_real(scratch, glob_fixed_part(scratch, path), &path, err);
    *holds = ok && path_is_within(path, folder);
    return ok;
}

bool location_list_files(Arena *arena, Str location, DataFileList *files, Error *err) {
    FileWalk walk = {arena};
    *files = (DataFileList){0};
    if (!file_walk(&walk, arena_str(arena, location), err)) {
        return false;
    }
    for (size_t at = 0; at < walk.folders.count; at++) {
        if (walk.folders.items[at].partition.size) {
            return error_unsupported(err, "loading the partition folder %s", walk.folders.items[at].path.data);
        }
        list_append(arena, files, walk.folders.items[at].files);
    }
    return walk.found_path || error_set(err, ERR_PATH_NOT_FOUND, param_str("path", location));
}
