/* strays.c: a walk of only the folders that lead to a lasting path. */
#include "table/hive/commit/strays.h"

#include "table/hive/local/annex.h"

#include <dirent.h>
#include <errno.h>

typedef struct StraySearch {
    const CommitProtocol *protocol;
    StrList lasting;
    StrList holders; /* sorted: the folders above those */
    StrList *strays;
} StraySearch;

/* To examine each entry as well would cost many times as much. */
static bool list_local_names(Arena *arena, Str path, StrList *names, Error *err) {
    DIR *folder = opendir(path.data);
    if (!folder) {
        return errno == ENOENT || error_from_errno(err, "list", path.data);
    }
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(folder)); errno = 0) {
        Str name = str_from(entry->d_name);
        if (!str_is(name, ".") && !str_is(name, "..")) {
            list_push(arena, names, arena_str(arena, name));
        }
    }
    bool ok = !errno || error_from_errno(err, "list", path.data);
    closedir(folder);
    return ok;
}

static bool list_names(const CommitProtocol *protocol, Str folder, StrList *names, Error *err) {
    if (path_has(folder, FILES_ARE_LOCAL) && !protocol->is_deferred) {
        return list_local_names(protocol->arena, folder, names, err);
    }
    FolderEntries entries = {0};
    bool ok = file_view_list(protocol->view, folder, &entries, err);
    for (size_t at = 0; at < entries.count; at++) {
        list_push(protocol->arena, names, entries.items[at].name);
    }
    return ok;
}

static bool is_protocols_own(const CommitProtocol *protocol, Str path) {
    return str_equal(path, protocol->control) || annex_has_name(path_name(path));
}

static bool search_folder(const StraySearch *search, Str folder, Error *err) {
    const CommitProtocol *protocol = search->protocol;
    StrList names = {0};
    bool ok = list_names(protocol, folder, &names, err);
    for (size_t at = 0; ok && at < names.count; at++) {
        Str path = path_join(protocol->arena, folder, names.items[at]);
        if (names_contain(search->lasting, path) || is_protocols_own(protocol, path)) {
            continue;
        }
        FileStatus status = {0};
        ok = !names_contain(search->holders, path) || file_view_status(protocol->view, path, &status, err);
        if (ok && status.is_folder) {
            ok = search_folder(search, path, err);
        } else {
            list_push(protocol->arena, search->strays, path);
        }
    }
    return ok;
}

bool strays_find(const CommitProtocol *protocol, Str folder, StrList lasting, StrList *strays, Error *err) {
    StraySearch search = {.protocol = protocol, .lasting = lasting, .strays = strays};
    for (size_t at = 0; at < lasting.count; at++) {
        Str holder = lasting.items[at];
        while (path_is_within(holder, folder) && holder.size > folder.size + path_name(holder).size + 1) {
            holder.size -= path_name(holder).size + 1;
            list_push(protocol->arena, &search.holders, holder);
        }
    }
    names_sort(search.holders);
    return names_contain(lasting, folder) || search_folder(&search, folder, err);
}

bool strays_find_subfolders(const CommitProtocol *protocol, Str folder, StrList *strays, Error *err) {
    FolderEntries entries = {0};
    bool ok = file_view_subfolders(protocol->view, folder, &entries, err);
    for (size_t at = 0; at < entries.count; at++) {
        Str path = path_join(protocol->arena, folder, entries.items[at].name);
        if (!is_protocols_own(protocol, path)) {
            list_push(protocol->arena, strays, path);
        }
    }
    return ok;
}
