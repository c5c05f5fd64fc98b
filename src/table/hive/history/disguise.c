/* disguise.c: walking what a commit moves aside, before it has moved. */
#include "table/hive/history/disguise.h"

#include "base/hash.h"
#include "table/hive/listing/file_walk.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "firesteel-kept-"

typedef struct Disguiser {
    Arena *arena;
    NewVersion *version;
    Steps *steps;
    MoveIndex moves; /* those that come before */
    Str retired;     /* where the folder that is being walked ends up */
} Disguiser;

Str disguise_path(Arena *arena, Str path) {
    Str name = path_name(path);
    return arena_format(arena, "%.*s" PREFIX "%016" PRIx64, (int)(path.size - name.size), path.data,
                        hash_bytes(name.data, name.size));
}

/* A restore may take the file out of its folder again. */
static void disguise_file(const Disguiser *disguiser, Str path, uint64_t inode) {
    Arena *arena = disguiser->arena;
    Str from = move_index_follow(arena, &disguiser->moves, path);
    if (!path_is_within(from, disguiser->retired)) {
        return;
    }
    Str to = disguise_path(arena, from);
    list_push(arena, disguiser->steps, (Step){.kind = STEP_DISGUISE, .inode = inode, .from = from, .to = to});
    Move move = {.from = from, .to = to, .changed = change_record_file_time(disguiser->version->folder, path)};
    list_push(arena, &disguiser->version->record.moves, move);
}

/* Sorted. A link has none, since what it leads to stays where it is. Neither has a folder that may not be changed. */
static bool list_names(Arena *arena, Str path, StrList *names, Error *err) {
    int descriptor = open(path.data, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0) {
        return errno == ENOTDIR || errno == ELOOP || errno == ENOENT || errno == EACCES ||
               error_from_errno(err, "list", path.data);
    }
    DIR *folder = access(path.data, W_OK) == 0 ? fdopendir(descriptor) : NULL;
    if (!folder) {
        close(descriptor);
        return true;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (!file_name_is_hidden(str_from(entry->d_name))) {
            list_push(arena, names, arena_str(arena, str_from(entry->d_name)));
        }
    }
    closedir(folder);
    names_sort(*names);
    return true;
}

static bool disguise_folder(const Disguiser *disguiser, Str folder, size_t depth, Error *err) {
    Arena *arena = disguiser->arena;
    StrList names = {0};
    bool has_files = false, ok = depth > MAX_FOLDER_DEPTH || list_names(arena, folder, &names, err);
    for (size_t at = 0; ok && at < names.count; at++) {
        Str name = names.items[at], path = path_join(arena, folder, name);
        struct stat facts;
        if (lstat(path.data, &facts) != 0 || str_starts_with(name, STR(PREFIX))) {
            continue;
        }
        if (S_ISDIR(facts.st_mode)) {
            ok = disguise_folder(disguiser, path, depth + 1, err);
        } else if (!names_contain(names, disguise_path(arena, name))) {
            disguise_file(disguiser, path, facts.st_ino);
            has_files = true;
        }
    }
    if (has_files) {
        list_push(arena, &disguiser->version->other_folders, folder);
    }
    return ok;
}

bool disguise_kept_files(NewVersion *version, Steps *steps, Error *err) {
    Arena *arena = version->folder->arena;
    Moves moves = version->record.moves;
    Disguiser disguiser = {.arena = arena, .version = version, .steps = steps, .moves = move_index_new(arena, moves)};
    Str generation = table_folder_generation_path(version->folder, version->generation);
    for (const Move *move = moves.items; move < moves.items + moves.count; move++) {
        disguiser.retired = move->to;
        if (move->from.data && path_is_within(move->to, generation) &&
            !disguise_folder(&disguiser, move->from, 0, err)) {
            return false;
        }
    }
    return true;
}
