/* overlaid_view.c: looking paths up in an overlay, and matching patterns where the disk alone cannot tell. */
#include "table/hive/listing/overlaid_view.h"

#include <fnmatch.h>

OverlayPlace overlay_cursor_find(OverlayCursor *cursor, Str path) {
    if (cursor->overlay && !str_equal(path, cursor->path)) {
        cursor->path = arena_str(cursor->arena, path);
        cursor->place = file_overlay_find(cursor->overlay, cursor->arena, cursor->path);
    }
    return cursor->place;
}

Str overlay_cursor_staged_path(OverlayCursor *cursor, Str path) {
    if (!cursor->overlay) {
        return (Str){0};
    }
    Str name = path_name(path);
    const OverlayNode *folder = overlay_cursor_find(cursor, str_slice(path, 0, path.size - name.size - 1)).node;
    const OverlayNode *file = folder ? file_overlay_child(folder, name) : NULL;
    return file ? arena_str(cursor->arena, file->staged) : (Str){0};
}

/* `rest` is what the pattern has after `folder` and a slash. */
static bool match_below(FileView *view, Arena *arena, Str folder, Str rest, StrList *matches, Error *err) {
    size_t size = MIN(str_find(rest, STR("/")), rest.size);
    Str step = arena_str(arena, str_slice(rest, 0, size));
    FolderEntries entries = {0};
    FolderEntry named = {.name = step};
    bool ok;
    if (strpbrk(step.data, "*?[\\")) {
        ok = file_view_list(view, folder, &entries, err);
    } else {
        ok = file_view_status(view, path_join(arena, folder, step), &named.status, err);
        entries = (FolderEntries){.items = &named, .count = named.status.exists};
    }
    for (const FolderEntry *entry = entries.items; ok && entry < entries.items + entries.count; entry++) {
        if (fnmatch(step.data, arena_str(arena, entry->name).data, FNM_PERIOD) != 0) {
            continue;
        }
        Str path = path_join(arena, folder, entry->name);
        if (size == rest.size) {
            list_push(arena, matches, path);
        } else if (entry->status.is_folder) {
            ok = match_below(view, arena, path, str_slice(rest, size + 1, rest.size), matches, err);
        }
    }
    return ok;
}

bool overlaid_view_glob(FileView *view, Arena *arena, Str pattern, StrList *matches, Error *err) {
    Str fixed = str_slice(pattern, 0, strcspn(pattern.data, "*?[\\"));
    size_t start = fixed.size - path_name(fixed).size;
    Str folder = arena_str(arena, str_slice(pattern, 0, start > 1 ? start - 1 : start));
    return match_below(view, arena, folder, str_slice(pattern, start, pattern.size), matches, err);
}
