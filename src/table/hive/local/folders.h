/* folders.h: what a commit must know of folders on a disk: their subfolders and mounts, who may enter them,
 * and syncing them. Private to table/hive. Paths are absolute and end in a NUL. */
#pragma once

#include "io/file_system.h"

/* As file_view_sample_subfolders. It examines no file, and a path that is no folder has none. */
MUST_USE bool folder_list_subfolders(Arena *arena, Str path, size_t limit, FolderEntries *entries, Error *err);

/* The names of its symbolic links. */
MUST_USE bool folder_list_links(Arena *arena, Str path, StrList *names, Error *err);
/* A hash of its entries' names and inodes. 0 if it has more than `limit` of them, or cannot be read. */
uint64_t folder_digest(Str path, size_t limit);

/* Whether a file can be renamed from the one place to the other. A missing path counts as the folder above it. */
bool paths_share_mount(Arena *scratch, Str a, Str b);

/* Makes the entries of folders durable, where the file system can. Missing ones are skipped. It reorders `folders`. */
MUST_USE bool folder_sync(Str folder, Error *err);
MUST_USE bool folders_sync(StrList folders, Error *err);

/* Whether someone may read or enter `other` who may not do so with `folder`. False if either is missing. */
bool folder_is_more_private(Str folder, Str other);

/* Permissions are changed as far as this user may change them, and nothing happens if `model` is missing. Where the
 * group cannot be set, the group gets no more than everyone does. */

/* Each gives its first path the owner, group, mode and access control lists of `model`. */
void folder_copy_access(Str folder, Str model);
void file_copy_access(Str file, Str model);
/* The same for a folder, but only those who may write to `model` may enter. */
void folder_admit_writers(Str folder, Str model);
/* Shuts out of `folder` whoever may not enter `barrier`. */
void folder_restrict(Str folder, Str barrier);
/* Gives an open file the owner, group and permissions of its folder. */
void file_copy_folder_access(int descriptor, Str folder);
/* Gives a file the group that it would have got if it had been created in `folder`. */
void file_inherit_group(Str file, Str folder);
