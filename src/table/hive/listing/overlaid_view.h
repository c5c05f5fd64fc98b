/* overlaid_view.h: what a FileView needs inside a session's transaction. Private to table/hive/listing. */
#pragma once

#include "table/hive/listing/file_overlay.h"
#include "table/hive/listing/file_view.h"

/* Remembers the last place that it found, since following a path's links costs a system call for each step. */
typedef struct OverlayCursor {
    const FileOverlay *overlay; /* NULL for none */
    Arena *arena;
    Str path;
    OverlayPlace place;
} OverlayCursor;

OverlayPlace overlay_cursor_find(OverlayCursor *cursor, Str path);
/* Absent unless `path` is a staged file. The result lives in the cursor's arena. */
Str overlay_cursor_staged_path(OverlayCursor *cursor, Str path);

/* Adds the matches of a pattern that has no braces, from the view's listings of the folders on the way. */
MUST_USE bool overlaid_view_glob(FileView *view, Arena *arena, Str pattern, StrList *matches, Error *err);
