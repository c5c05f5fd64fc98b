/* target.c: telling a table's name from a path. */
#include "command/history/target.h"

#include "session/relations.h"

static bool take_path(const Command *command, Str format, Str path, HistoryTarget *target, Error *err) {
    const Format *file_format;
    if (!path.size) {
        return error_set(err, ERR_INVALID_EMPTY_LOCATION, param_str("location", path));
    }
    target->format = format;
    target->provider = table_provider_find(format, &file_format, err);
    return target->provider && command_resolve_path(command, path, false, &target->location, err);
}

static bool take_name(const Command *command, StrList name, const char *operation, HistoryTarget *target, Error *err) {
    if (!command_find_object(command, name, &target->object, err)) {
        return false;
    }
    if (!target->object.table && command_names_files(command, name)) {
        return take_path(command, name.items[0], name.items[1], target, err);
    }
    const Table *table = command_get_any_table(command, name, operation, err);
    if (!table || !table_check_supported(table, err)) {
        return false;
    }
    target->provider = table_provider_of(table);
    target->location = table->location;
    return true;
}

bool history_target_find(const Command *command, const Statement *statement, const char *operation,
                         HistoryTarget *target, Error *err) {
    *target = (HistoryTarget){0};
    Str usual_format = settings_text(command->session->settings, "spark.sql.sources.default");
    bool is_found = statement->path.data ? take_path(command, usual_format, statement->path, target, err)
                                         : take_name(command, statement->name, operation, target, err);
    return is_found && history_operations(target->provider, operation, err);
}
