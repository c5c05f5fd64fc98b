/* location.c: making locations absolute, and comparing them. */
#include "catalog/location.h"

#include "base/text/buffer.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* Appends the steps of `path`, of which `..` cannot undo the first `fixed` bytes. */
static void append_steps(Buffer *out, size_t fixed, const char *path) {
    for (Str step; *path; path += step.size + (path[step.size] == '/')) {
        step = (Str){.data = path, .size = strcspn(path, "/")};
        if (str_is(step, "..")) {
            out->size -= out->size > fixed ? path_name((Str){.data = out->data, .size = out->size}).size + 1 : 0;
        } else if (step.size && !str_is(step, ".")) {
            buffer_format(out, "/%.*s", STR_ARG(step));
        }
    }
}

bool location_resolve(Arena *arena, Str path, Str *location, Error *err) {
    Buffer out = {.arena = arena};
    if (!path_check(path, err)) {
        return false;
    }
    if (path.size >= PATH_MAX || (path.size && memchr(path.data, '\0', path.size))) {
        return error_set(err, ERR_INVALID_LOCATION, param_str("location", path));
    }
    path = arena_str(arena, path);
    if (!path_has(path, FILES_ARE_LOCAL)) {
        buffer_append(&out, str_slice(path, 0, path_root_size(path)));
        append_steps(&out, out.size, path.data + out.size);
        *location = buffer_str(&out);
        return true;
    }
    const char *local = path_local(path.data, err);
    char folder[PATH_MAX] = "";
    if (!local || (local[0] != '/' && !getcwd(folder, sizeof(folder)))) {
        return local && error_from_errno(err, "find", "the working folder");
    }
    append_steps(&out, 0, folder);
    append_steps(&out, 0, local);
    *location = out.size ? buffer_str(&out) : STR("/");
    return true;
}

Str location_uri(Arena *arena, Str location) {
    return str_starts_with(location, STR("/")) ? arena_format(arena, "file:%.*s", STR_ARG(location))
                                               : arena_str(arena, location);
}

Str location_fixed_part(Arena *arena, Str pattern) {
    pattern = arena_str(arena, pattern);
    size_t wildcard = strcspn(pattern.data, "*?[{\\");
    return wildcard == pattern.size || (path_has(pattern, FILES_ARE_LOCAL) && access(pattern.data, F_OK) == 0)
               ? pattern
               : path_parent(arena, str_slice(pattern, 0, wildcard));
}

bool location_holds(Arena *scratch, Str folder, Str path, bool *holds, Error *err) {
    bool ok = path_real(scratch, location_fixed_part(scratch, folder), &folder, err) &&
              path_real(scratch, location_fixed_part(scratch, path), &path, err);
    *holds = ok && real_path_is_within(path, folder);
    return ok;
}

bool locations_overlap(Arena *scratch, Str a, Str b) {
    Error ignored;
    bool above, below;
    return !location_holds(scratch, a, b, &above, &ignored) || above ||
           !location_holds(scratch, b, a, &below, &ignored) || below;
}

bool path_real(Arena *arena, Str path, Str *real, Error *err) {
    char resolved[PATH_MAX];
    if (!path_has(path, FILES_ARE_LOCAL)) {
        return location_resolve(arena, path, real, err);
    }
    path = arena_str(arena, path);
    if (!path_local(path.data, err)) { /* a metastore may give any location */
        return false;
    }
    if (realpath(path.data, resolved)) {
        *real = arena_str(arena, str_from(resolved));
        return true;
    }
    if (errno != ENOENT && errno != ENOTDIR) {
        return error_from_errno(err, "examine", path.data);
    }
    if (!path_real(arena, path_parent(arena, path), real, err)) {
        return false;
    }
    *real = path_join(arena, *real, path_name(path));
    return true;
}

bool real_path_is_within(Str path, Str folder) {
    return path_file_system(path) == path_file_system(folder) &&
           path_is_within(path_without_scheme(path), path_without_scheme(folder));
}

bool real_paths_equal(Str a, Str b) { return str_equal(path_without_scheme(a), path_without_scheme(b)); }
