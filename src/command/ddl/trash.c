/* trash.c: choosing a folder's place in the trash, and putting its files there. */
#include "command/ddl/trash.h"

#include "base/os/user.h"
#include "command/dry_run_commands.h"
#include "config/hadoop_settings.h"
#include "io/file_copy.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_DEPTH = 100, MICROS_PER_MILLISECOND = 1000 };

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

/* A hard link costs nothing, and keeps a symbolic link as it is. It fails for a folder, and across file systems. */
static bool keep_tree(Arena *parent, Str from, Str to, int depth, Error *err) {
    if (depth > MAX_DEPTH) {
        return error_limit(err, "The nesting of folders", MAX_DEPTH);
    }
    Arena *arena = arena_child(parent);
    FolderEntries entries = {0};
    bool ok = folder_list(arena, from.data, &entries, err) && (!entries.count || folder_create(to.data, err));
    for (size_t at = 0; ok && at < entries.count; at++) {
        Str source = path_join(arena, from, entries.items[at].name);
        Str target = path_join(arena, to, entries.items[at].name);
        if (path_has(source, FILES_ARE_LOCAL) && link(source.data, target.data) == 0) {
            continue;
        }
        ok = entries.items[at].status.is_folder ? keep_tree(arena, source, target, depth + 1, err)
                                                : file_copy(arena, source, target, err);
    }
    arena_free(arena);
    return ok;
}

static bool keep_folder(const Command *command, Str folder, Error *err) {
    Str first_choice;
    if (!find_place(command->arena, folder, &first_choice, err)) {
        return false;
    }
    /* As in Hadoop, the time in milliseconds sets it apart from an earlier one of the same path. */
    Str place = first_choice;
    for (int64_t time = command->now / MICROS_PER_MILLISECOND;; time++) {
        FileStatus status;
        if (!path_status(place.data, &status, err)) {
            return false;
        }
        if (!status.exists) {
            return keep_tree(command->arena, arena_str(command->arena, folder), place, 0, err);
        }
        place = arena_format(command->arena, "%s%lld", first_choice.data, (long long)time);
    }
}

bool trash_keep(const Command *command, const Table *table, Str folder, Error *err) {
    if (table->kind != TABLE_MANAGED || !table_provider_of(table)->folders || !is_turned_on(command) ||
        str_is_fold(options_get(table->properties, "auto.purge"), "true")) {
        return true;
    }
    return keep_folder(command, folder, err) ||
           error_in(err, "the trash that fs.trash.interval asks for; PURGE drops without it");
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
