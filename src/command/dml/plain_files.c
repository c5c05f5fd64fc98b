/* plain_files.c: treating a folder of plain files as a path of text files. */
#include "command/dml/plain_files.h"

#include "command/changes.h"
#include "format/file_options.h"
#include "session/query.h"
#include "table/ddl.h"
#include "table/transaction.h"

#define PLAIN_FORMAT "text"

struct PlainWrite {
    Command *command;
    CommitRequest request;
    Transaction *transaction;
    TableWrite *joined;
};

static const FolderOperations *folders(void) {
    return table_provider_of(&(Table){.provider = STR(PLAIN_FORMAT)})->folders;
}

bool plain_files_list(Arena *arena, Str location, bool recursive, DataFileList *files, Str *subfolder, Error *err) {
    return folders()->list_plain_files(arena, location, recursive, files, subfolder, err);
}

static bool check_absent(Str location, Error *err) {
    FileStatus status;
    return path_status(location.data, &status, err) &&
           (!status.exists || error_set(err, ERR_PATH_ALREADY_EXISTS, param_str("outputPath", location)));
}

PlainWrite *plain_write_begin(Command *command, Str location, bool overwrites, bool marks_success, Error *err) {
    Arena *arena = command->arena;
    const Type *no_columns = type_struct(arena, (FieldList){0});
    Table path = {.kind = TABLE_EXTERNAL,
                  .provider = STR(PLAIN_FORMAT),
                  .location = arena_str(arena, location),
                  .data_schema = no_columns,
                  .partition_schema = no_columns};
    if (!marks_success) {
        path.options = options_with(arena, path.options, STR(OPTION_MARKS_SUCCESS), STR("false"));
    }
    if (!overwrites && !check_absent(path.location, err)) {
        return NULL;
    }
    TableContext context = command_table_context(command);
    PlainWrite *write = ARENA_NEW(arena, PlainWrite);
    write->command = command;
    write->request = (CommitRequest){.target = table_source(arena, &path, command->semantics, err),
                                     .mode = overwrites ? COMMIT_APPEND : COMMIT_CREATE};
    write->transaction = transaction_begin(&context);
    write->joined = write->request.target ? transaction_join(write->transaction, &write->request, err) : NULL;
    return write->joined ? write : NULL;
}

Str plain_write_staging(const PlainWrite *write) { return write->joined->staged->location; }

bool plain_write_commit(PlainWrite *write, StrList names, Error *err) {
    Str location = write->request.target->location;
    folders()->stage_plain_files(write->transaction, write->joined, names);
    if (!change_will_happen(write->command, location, err) || !transaction_commit(write->transaction, err)) {
        return false;
    }
    change_has_happened(write->command, location);
    return true;
}
