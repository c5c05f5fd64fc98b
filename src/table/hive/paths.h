/* paths.h: small operations on real paths that commits and the history share. Private to table/hive. */
#pragma once

#include "io/file_system.h"

/* As path_parent, but it borrows `path` and so does not end in a NUL. Empty at the top. */
static inline Str path_above(Str path) {
    return str_slice(path, 0, path.size - MIN(path_name(path).size + 1, path.size));
}

/* Sorts them, and leaves out repeats. It works in place, so no other list may share the items. */
static inline void paths_sort_distinct(StrList *paths) {
    size_t count = 0;
    names_sort(*paths);
    for (size_t at = 0; at < paths->count; at++) {
        if (!count || !str_equal(paths->items[count - 1], paths->items[at])) {
            paths->items[count++] = paths->items[at];
        }
    }
    paths->count = count;
}
