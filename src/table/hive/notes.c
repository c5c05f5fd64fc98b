/* notes.c: the notes of a table or a path are in its control folder. */
#include "table/hive/commit/protocol.h"
#include "table/hive/commit/table_folder.h"
#include "table/hive/provider.h"

Str hive_notes_folder(Arena *arena, Str location, Str *real) {
    Error ignored;
    if (path_has(location, FILES_WRITE_CONDITIONALLY)) {
        return path_real(arena, location, real, &ignored)
                   ? object_of_control(arena, object_root(arena, *real), NOTES_NAME)
                   : (Str){0};
    }
    const TableFolder *folder =
        path_has(location, FILES_ARE_LOCAL) ? table_folder_find(arena, location, &ignored) : NULL;
    if (!folder || !folder->control.data) {
        return (Str){0};
    }
    *real = folder->location;
    return path_join(arena, folder->control, STR(NOTES_NAME));
}
