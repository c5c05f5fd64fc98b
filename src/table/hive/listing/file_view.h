/* file_view.h: files as a reader should see them. Private to table/hive.
 *
 * Local files are as they are. In an object store a view answers from a few flat listings, which it keeps, and leaves
 * out what the states of the tables that it watches hide (s3/state.h). A view that is made inside a session's
 * transaction also shows the changes of that (file_overlay.h). */
#pragma once

#include "table/hive/s3/state.h"

typedef struct FileView FileView;
struct PastFiles;

FileView *file_view_new(Arena *arena);
/* From now on the next two calls give the files of an old version (history/past_files.h). */
void file_view_show_past(FileView *view, const struct PastFiles *past);

/* As path_status and folder_list. Paths end in a NUL, and results live in the view's arena. */
MUST_USE bool file_view_status(FileView *view, Str path, FileStatus *status, Error *err);
MUST_USE bool file_view_list(FileView *view, Str folder, FolderEntries *entries, Error *err);
/* For DataFile.staged_path. */
Str file_view_staged_path(FileView *view, Str path);
/* Only its subfolders, in no order, with no status but `is_folder`. Links are not followed. */
MUST_USE bool file_view_subfolders(FileView *view, Str folder, FolderEntries *entries, Error *err);
/* Some of them: at most `limit`, for the cost of that many. */
MUST_USE bool file_view_sample_subfolders(FileView *view, Str folder, size_t limit, FolderEntries *entries, Error *err);
/* Those of `names` that are its subfolders, found without listing it. One that may not be looked at counts as missing.
 */
MUST_USE bool file_view_probe(FileView *view, Str folder, StrList names, FolderEntries *entries, Error *err);
/* The paths that match patterns with `*`, `?`, `[]` and `{}`: at least one, all on one file system. */
MUST_USE bool file_view_glob(FileView *view, StrList patterns, StrList *matches, Error *err);

/* The rest does nothing for local paths. */

/* Lists folders that are about to be looked at, together, and watches their tables. */
MUST_USE bool file_view_prepare(FileView *view, StrList folders, Error *err);
/* Every object under a folder, hidden or not, by name. */
MUST_USE bool file_view_objects(FileView *view, Str folder, StoredObjects *objects, Error *err);
bool file_view_hides(const FileView *view, Str path);

/* The state of the table at `root`, as it was first read or last refreshed. A table inside a listed folder is watched
 * unasked. */
MUST_USE const TableState *file_view_watch(FileView *view, Str root, Error *err);
/* For the holder of the table's lock, who knows its state. */
void file_view_adopt(FileView *view, const TableState *state);
/* Reads the watched states again. If what has been listed may be of two moments, it is forgotten, and `*has_changed`.
 */
MUST_USE bool file_view_refresh(FileView *view, bool *has_changed, Error *err);
