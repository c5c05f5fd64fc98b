/* trash.c: choosing a folder's place in the trash, and putting its files there. */
#include "command/ddl/trash.h"

#include "base/os/user.h"
#include "command/dry_run_commands.h"
#include "config/hadoop_settings.h"
#include "io/file_copy.h"
#include "table/ddl.h"
#include "table/pending/pending.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MICROS_PER_MILLISECOND = 1000 };

typedef struct TrashedFolder {
    Arena *arena; /* of `entries`, and for scratch */
    const FolderOperations *operations;
    Str folder;
    int64_t time; /* of the drop */
    DataFileList entries;
} TrashedFolder;

static bool is_turned_on(const Command *command) {
    Str minutes = hadoop_setting(command->session->settings, STR("fs.trash.interval"));
    return minutes.size && strtod(arena_str(command->arena, minutes).data, NULL) > 0 && !command_is_dry_run(command);
}

static bool find_place(Arena *arena, Str folder, Str *place, Error *err) {
    if (!path_has(folder, FILES_ARE_LOCAL)) {
        *place = arena_format(arena, "s3a://%.*s/user/%.*s/.Trash/Current/%.*s", STR_ARG(path_authority(folder)),
                              STR_ARG(user_acting(arena, "unknown")), STR_ARG(path_without_scheme(folder)));
        return true;
    }
    Str home = str_from(getenv("HOME"));
    if (!home.size) {
        return error_unsupported(err, "the trash of a user who has no $HOME");
    }
    /* Only its owner may enter it, since the folders that guarded the files are left behind. */
    Str trash = path_join(arena, home, STR(".Trash"));
    if (mkdir(trash.data, S_IRWXU) && errno != EEXIST) {
        return error_from_errno(err, "create", trash.data);
    }
    *place = arena_format(arena, "%s/Current%.*s", trash.data, STR_ARG(folder));
    return true;
}

/* As in Hadoop, the time in milliseconds sets it apart from an earlier one of the same path. */
static bool find_free_place(const TrashedFolder *trashed, Str *place, Error *err) {
    Str first_choice;
    if (!find_place(trashed->arena, trashed->folder, &first_choice, err)) {
        return false;
    }
    *place = first_choice;
    for (int64_t time = trashed->time / MICROS_PER_MILLISECOND;; time++) {
        FileStatus status;
        if (!path_status(place->data, &status, err)) {
            return false;
        }
        if (!status.exists) {
            return true;
        }
        *place = arena_format(trashed->arena, "%s%lld", first_choice.data, (long long)time);
    }
}

/* A hard link costs nothing, and keeps a symbolic link as it is. It fails for a folder, and across file systems. */
static bool keep_entries(const TrashedFolder *trashed, Str place, Error *err) {
    Arena *arena = trashed->arena;
    DataFileList entries = trashed->entries;
    Str linked = {0};
    bool ok = folder_create(place.data, err);
    for (const DataFile *entry = entries.items; ok && entry < entries.items + entries.count; entry++) {
        if (linked.data && path_is_within(entry->path, linked)) {
            continue;
        }
        Str source = entry->staged_path.data ? entry->staged_path : path_join(arena, trashed->folder, entry->path);
        Str target = path_join(arena, place, entry->path);
        if (path_has(source, FILES_ARE_LOCAL) && link(source.data, target.data) == 0) {
            linked = entry->path;
        } else {
            ok = entry->status.is_folder ? folder_create(target.data, err) : file_copy(arena, source, target, err);
        }
    }
    return ok;
}

static bool blame_trash(Error *err) {
    return error_in(err, "the trash that fs.trash.interval asks for; PURGE drops without it");
}

static bool list_entries(void *change, UNUSED const TableContext *context, Error *err) {
    TrashedFolder *trashed = change;
    arena_reset(trashed->arena);
    return trashed->operations->list_tree(trashed->arena, trashed->folder, &trashed->entries, err) || blame_trash(err);
}

static bool keep_listed(void *change, Error *err) {
    const TrashedFolder *trashed = change;
    Str place;
    return !trashed->entries.count || (find_free_place(trashed, &place, err) && keep_entries(trashed, place, err)) ||
           blame_trash(err);
}

/* COMMIT lists the folder as it is at this place in the transaction, and keeps that once all its checks have passed. */
static bool keep_at_commit(PendingChanges *pending, const Catalog *catalog, TrashedFolder trashed, Error *err) {
    trashed.arena = arena_child(pending->arena);
    trashed.folder = arena_str(pending->arena, trashed.folder);
    if (!pending_apply(pending, catalog, list_entries, arena_copy(pending->arena, &trashed, sizeof(trashed)), err)) {
        return false;
    }
    pending_prepare_with(pending, keep_listed);
    return true;
}

bool trash_keep(const Command *command, const Table *table, Str folder, Error *err) {
    const TableProvider *provider = table_provider_of(table);
    if (table->kind != TABLE_MANAGED || !provider->folders || !is_turned_on(command) ||
        str_is_fold(options_get(table->properties, "auto.purge"), "true")) {
        return true;
    }
    const Catalog *catalog = command_catalog(command, table->catalog);
    TrashedFolder trashed = {.operations = provider->folders, .folder = folder, .time = command->now};
    if (!pending_admit(provider, catalog, err)) {
        return false;
    }
    if (pending_now()) {
        return keep_at_commit(pending_now(), catalog, trashed, err);
    }
    trashed.arena = arena_child(command->arena);
    bool ok = list_entries(&trashed, NULL, err) && keep_listed(&trashed, err);
    arena_free(trashed.arena);
    return ok;
}

bool trash_keep_database(const Command *command, const Database *database, Error *err) {
    Catalog *catalog = command_catalog(command, database->catalog);
    TableNames names = {0};
    if (is_turned_on(command) && !catalog_list_tables(catalog, command->arena, database->name, &names, err)) {
        return false;
    }
    for (size_t at = 0; at < names.count; at++) {
        const Table *table;
        if (!catalog_find_table(catalog, command->arena, database->name, names.items[at].name, &table, err) ||
            (table && !trash_keep(command, table, table->location, err))) {
            return false;
        }
    }
    return true;
}
