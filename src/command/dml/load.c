/* load.c: LOAD DATA, which commits copies of files as they are. Without LOCAL, the originals are then removed. */
#include "command/changes.h"
#include "command/command.h"
#include "command/ddl/partition_spec.h"
#include "command/dml/write_checks.h"
#include "command/dry_run_commands.h"
#include "session/query.h"
#include "table/ddl.h"

static bool find_target_folder(Command *command, const BoundSpec *spec, Str *folder, Error *err) {
    PartitionList found = {0};
    if (!spec->given) {
        *folder = spec->table->location;
        return true;
    }
    if (!partition_spec_find(command, spec, &found, err)) {
        return false;
    }
    Partition partition =
        found.count ? found.items[0] : (Partition){.name = partition_spec_prefix(command->arena, spec)};
    *folder = partition_location(command->arena, spec->table, partition);
    return true;
}

static bool load_files(Command *command, const Statement *statement, const BoundSpec *spec,
                       const CommitRequest *request, const FileLoad *load, Error *err) {
    const FolderOperations *folders = request->target->provider->folders;
    Str location = request->target->location, replaced_folder = {0};
    if (load->replaces && !find_target_folder(command, spec, &replaced_folder, err)) {
        return false;
    }
    TableContext context = command_table_context(command);
    Transaction *transaction = transaction_begin(&context);
    TableWrite *write = transaction_join(transaction, request, err);
    if (!write || !folders->stage_load(transaction, write, load, err) || !change_will_happen(command, location, err) ||
        (!statement->local && !change_will_happen(command, load->path, err)) || !transaction_commit(transaction, err)) {
        return false;
    }
    change_has_happened(command, location);
    if (statement->local) {
        return true;
    }
    bool removed = folders->remove_loaded(command->arena, load, replaced_folder, err);
    change_has_happened(command, load->path);
    return removed;
}

bool run_load(Command *command, const Statement *statement, Error *err) {
    const Table *table = command_get_table(command, statement->name, "LOAD DATA", err);
    const FolderOperations *folders = table ? table_folder_operations(table, "LOAD DATA", err) : NULL;
    if (!folders) {
        return false;
    }
    if (!table->hive_serde) {
        return command_refuse_operation(err, "LOAD DATA needs a table that was made with STORED AS");
    }
    BoundSpec spec;
    FileLoad load = {.replaces = statement->replace};
    if (!partition_spec_bind(command, table, statement->partition, SPEC_ALL_VALUES, &spec, err) ||
        !command_resolve_path(command, statement->path, statement->local, &load.path, err)) {
        return false;
    }
    Write write = {.request = {.mode = load.replaces ? COMMIT_OVERWRITE : COMMIT_APPEND,
                               .static_prefix = partition_spec_prefix(command->arena, &spec)}};
    if (!write_to_table(command, &write, table, err) || !write_checks_pass(command, &write, 1, err)) {
        return false;
    }
    TableContext context = command_table_context(command);
    if (!folders->find_files_to_load(&context, write.request.target, &load, err)) {
        return err->condition == ERR_PATH_NOT_FOUND &&
               error_set(err, ERR_LOAD_DATA_PATH_NOT_EXISTS, param_str("path", statement->path));
    }
    return command_is_dry_run(command) ? dry_run_write(command, &write, err)
                                       : load_files(command, statement, &spec, &write.request, &load, err);
}
