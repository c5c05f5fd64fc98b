/* path.c: the parts of a path. Nothing here looks at a file. */
#include "io/file_driver.h"

#include <ctype.h>

static bool is_scheme_character(char byte) {
    return isalnum((unsigned char)byte) || byte == '+' || byte == '-' || byte == '.';
}

Str path_scheme(Str path) {
    if (!path.size || !isalpha((unsigned char)path.data[0])) {
        return (Str){0};
    }
    size_t size = 1;
    while (size < path.size && is_scheme_character(path.data[size])) {
        size++;
    }
    return str_starts_with(str_slice(path, size, path.size), STR(":/")) ? str_slice(path, 0, size) : (Str){0};
}

Str path_without_scheme(Str path) {
    if (path_has(path, FILES_ARE_LOCAL)) {
        return path;
    }
    return str_slice(path, path_scheme(path).size + strlen("://"), path.size);
}

Str path_authority(Str path) {
    if (path_has(path, FILES_ARE_LOCAL)) {
        return STR("");
    }
    Str rest = path_without_scheme(path);
    size_t slash = str_find(rest, STR("/"));
    return str_slice(rest, 0, MIN(slash, rest.size));
}

size_t path_root_size(Str path) { return path.size - path_without_scheme(path).size + path_authority(path).size; }

bool path_check(Str path, Error *err) {
    const FileSystem *system = path_file_system(path);
    return !system->check_path || system->check_path(path, err);
}

const char *path_local(const char *path, Error *err) {
    Str whole = str_from(path), scheme = path_scheme(whole);
    if (scheme.size == 0) {
        return path;
    }
    if (!path_has(whole, FILES_ARE_LOCAL)) {
        /* The check comes first, since a malformed path may hold a password that must not be quoted. */
        if (path_check(whole, err)) {
            error_unsupported(err, "%s here, as in %s", path_file_system(whole)->description, path);
        }
        return NULL;
    }
    if (!str_is_fold(scheme, "file")) {
        error_unsupported(err, "the file system %.*s:// of %s", STR_ARG(scheme), path);
        return NULL;
    }
    const char *rest = path + scheme.size + 1;
    if (rest[1] != '/') {
        return rest;
    }
    Str host = {.data = rest + 2, .size = strcspn(rest + 2, "/")};
    if (host.size > 0 && !str_is_fold(host, "localhost")) {
        error_unsupported(err, "files on another host, such as %s", path);
        return NULL;
    }
    return host.data + host.size;
}

Str path_join(Arena *arena, Str folder, Str name) {
    size_t start = folder.size + (folder.size > 0 && folder.data[folder.size - 1] != '/');
    char *path = arena_allocate(arena, start + name.size + 1);
    if (folder.size) {
        memcpy(path, folder.data, folder.size);
        path[start - 1] = '/';
    }
    if (name.size) {
        memcpy(path + start, name.data, name.size);
    }
    path[start + name.size] = '\0';
    return (Str){.data = path, .size = start + name.size};
}

Str path_name(Str path) { return str_after_last(path, '/'); }

Str path_parent(Arena *arena, Str path) {
    size_t end = path.size - path_name(path).size;
    return arena_str(arena, str_slice(path, 0, end > 1 ? end - 1 : end));
}

bool path_is_within(Str path, Str folder) {
    return str_starts_with(path, folder) &&
           (path.size == folder.size || path.data[folder.size] == '/' || str_is(folder, "/"));
}
