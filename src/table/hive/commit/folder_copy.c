/* folder_copy.c: listing a tree through a view, and copying it. */
#include "table/hive/commit/folder_copy.h"

#include "io/file_copy.h"
#include "table/hive/listing/file_overlay.h"
#include "table/hive/listing/file_walk.h"
#include "table/hive/local/folders.h"

typedef struct Survey {
    Arena *arena;
    FileView *view;
    size_t top_size;
    FolderContents *contents;
} Survey;

static bool survey_folder(const Survey *survey, Str folder, size_t depth, Error *err) {
    if (depth > MAX_FOLDER_DEPTH) {
        return error_limit(err, "The depth of folders", MAX_FOLDER_DEPTH);
    }
    FolderEntries entries;
    bool ok = file_view_list(survey->view, folder, &entries, err);
    for (const FolderEntry *entry = entries.items; ok && entry < entries.items + entries.count; entry++) {
        if (str_starts_with(entry->name, STR(PROTOCOL_PREFIX))) {
            continue;
        }
        Str path = path_join(survey->arena, folder, entry->name);
        DataFile file = {.path = str_slice(path, survey->top_size + 1, path.size), .status = entry->status};
        if (entry->status.is_folder) {
            file.status = (FileStatus){.exists = true, .is_folder = true};
        } else {
            file.staged_path = file_view_staged_path(survey->view, path);
        }
        list_push(survey->arena, &survey->contents->entries, file);
        survey->contents->fingerprint += data_file_stamp(&file);
        ok = !entry->status.is_folder || survey_folder(survey, path, depth + 1, err);
    }
    return ok;
}

bool folder_copy_survey(Arena *arena, FileView *view, Str folder, FolderContents *contents, Error *err) {
    *contents = (FolderContents){0};
    Survey survey = {.arena = arena, .view = view, .top_size = folder.size, .contents = contents};
    return survey_folder(&survey, folder, 0, err);
}

bool folder_copy_stage(Arena *arena, const FolderContents *contents, Str folder, Str staging, Error *err) {
    DataFileList entries = contents->entries;
    StrList folders = {0};
    list_push(arena, &folders, staging);
    bool ok = true, is_local = path_has(staging, FILES_ARE_LOCAL);
    for (const DataFile *entry = entries.items; ok && entry < entries.items + entries.count; entry++) {
        Str from = entry->staged_path.data ? entry->staged_path : path_join(arena, folder, entry->path);
        Str to = path_join(arena, staging, entry->path);
        if (!entry->status.is_folder) {
            ok = file_copy(arena, from, to, err);
        } else if (is_local) {
            list_push(arena, &folders, to);
            ok = folder_create(to.data, err);
        }
    }
    return ok && (!is_local || folders_sync(folders, err));
}
