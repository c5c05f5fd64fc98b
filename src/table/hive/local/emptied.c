/* emptied.c: going up from the removed partitions, a level at a time. */
#include "table/hive/local/emptied.h"

#include "table/hive/history/new_version.h"

#include <dirent.h>

/* It reads no further than the first entry that stays. */
static bool loses_all(Arena *arena, const MoveIndex *moves, Str path) {
    DIR *folder = opendir(path.data);
    bool is_emptied = folder;
    for (const struct dirent *entry; is_emptied && (entry = readdir(folder));) {
        Str name = str_from(entry->d_name);
        is_emptied = str_is(name, ".") || str_is(name, "..") ||
                     move_index_next(moves, path_join(arena, path, name), 0) < moves->moves.count;
    }
    if (folder) {
        closedir(folder);
    }
    return is_emptied;
}

/* Sorted: the folders into which something is moved. */
static StrList receiving_folders(Arena *arena, Moves moves) {
    StrList folders = {0};
    for (size_t at = 0; at < moves.count; at++) {
        list_push(arena, &folders, path_above(moves.items[at].to));
    }
    names_sort(folders);
    return folders;
}

static StrList parents_under(Arena *arena, StrList paths, Str location) {
    StrList parents = {0};
    names_sort(paths);
    for (size_t at = 0; at < paths.count; at++) {
        Str parent = path_above(paths.items[at]);
        if (parent.size > location.size && !(parents.count && str_equal(parent, parents.items[parents.count - 1]))) {
            list_push(arena, &parents, arena_str(arena, parent));
        }
    }
    return parents;
}

bool emptied_parents_retire(Arena *arena, Journal *journal, Str location, PartitionList removed, Error *err) {
    StrList level = {0};
    for (size_t at = 0; at < removed.count; at++) {
        list_push(arena, &level, path_join(arena, location, removed.items[at].name));
    }
    for (level = parents_under(arena, level, location); level.count; level = parents_under(arena, level, location)) {
        MoveIndex moves = move_index_new(arena, journal_version(journal)->record.moves);
        StrList receiving = receiving_folders(arena, moves.moves);
        for (size_t at = 0; at < level.count; at++) {
            Str folder = level.items[at];
            if (!names_contain(receiving, folder) && loses_all(arena, &moves, folder) &&
                !journal_retire_emptied(journal, folder, err)) {
                return false;
            }
        }
    }
    return true;
}
