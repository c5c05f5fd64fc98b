/* folder_copy.c: listing a tree through a view, and copying it. */
#include "table/hive/commit/folder_copy.h"

#include "io/file_copy.h"
#include "table/hive/listing/file_overlay.h"
#include "table/hive/listing/file_walk.h"
#include "table/hive/local/folders.h"

#include <sys/stat.h>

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

/* COMMIT makes a folder anew if a later statement changes what it holds, so none may be more private than a new one. */
static bool check_not_private(Str folder, Str fresh, Error *err) {
    return !folder_is_more_private(folder, fresh) ||
           error_set(err, ERR_NOT_IN_TRANSACTION,
                     param_format("operation", "Renaming %s, which is more private than a new folder,", folder.data));
}

static Str original_of(Arena *arena, const DataFile *entry, Str folder) {
    return entry->staged_path.data ? entry->staged_path : path_join(arena, folder, entry->path);
}

static bool copy_objects(Arena *arena, DataFileList entries, Str folder, Str staging, Error *err) {
    bool ok = true;
    for (const DataFile *entry = entries.items; ok && entry < entries.items + entries.count; entry++) {
        ok = entry->status.is_folder ||
             file_copy(arena, original_of(arena, entry, folder), path_join(arena, staging, entry->path), err);
    }
    return ok;
}

static bool copy_local_entry(Arena *arena, const DataFile *entry, Str from, Str to, Error *err) {
    if (!entry->status.is_folder) {
        bool ok = file_copy(arena, from, to, err);
        file_copy_access(to, from);
        return ok;
    }
    bool ok = folder_create(to.data, err) && check_not_private(from, to, err);
    folder_copy_access(to, from);
    return ok;
}

/* Nobody else may enter the copy until each file has its permissions. */
static bool copy_local(Arena *arena, DataFileList entries, Str folder, Str staging, Error *err) {
    struct stat fresh;
    if (!check_not_private(folder, staging, err)) {
        return false;
    }
    if (stat(staging.data, &fresh) != 0) {
        return error_from_errno(err, "examine", staging.data);
    }
    (void)chmod(staging.data, fresh.st_mode & (S_IRWXU | S_ISGID));
    StrList folders = {0};
    list_push(arena, &folders, staging);
    for (const DataFile *entry = entries.items; entry < entries.items + entries.count; entry++) {
        Str to = path_join(arena, staging, entry->path);
        if (!copy_local_entry(arena, entry, original_of(arena, entry, folder), to, err)) {
            return false;
        }
        if (entry->status.is_folder) {
            list_push(arena, &folders, to);
        }
    }
    (void)chmod(staging.data, fresh.st_mode & ALLPERMS);
    folder_copy_access(staging, folder);
    return folders_sync(folders, err);
}

bool folder_copy_stage(Arena *arena, const FolderContents *contents, Str folder, Str staging, Error *err) {
    return (path_has(staging, FILES_ARE_LOCAL) ? copy_local : copy_objects)(arena, contents->entries, folder, staging,
                                                                            err);
}
