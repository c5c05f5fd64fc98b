/* write_checks.c: applying each check to each write. */
#include "command/dml/write_checks.h"

#include "command/dml/overwrite.h"
#include "session/query.h"
#include "session/settings/protection.h"

static bool check_protection(const Command *command, const Write *write, Error *err) {
    const Table *table = write->request.table;
    return (!write->request.target->format ||
            protection_check_write(command->arena, write->request.target, command->session->settings, err)) &&
           protection_check_options(write->request.target->options, err) &&
           (!table || protection_check_options(table->properties, err));
}

static bool check_target(const Command *command, const CommitRequest *request, Error *err) {
    TableContext context = command_table_context(command);
    return (request->mode == COMMIT_APPEND ||
            command_check_spares_warehouse(command, request->target->location, err)) &&
           commit_request_check(&context, request, err);
}

bool write_checks_pass(const Command *command, const Write *writes, size_t count, Error *err) {
    bool ok = doubt_check_change(command, err);
    for (size_t at = 0; ok && at < count; at++) {
        ok = check_protection(command, &writes[at], err) && overwrite_check(command, &writes[at], err) &&
             check_target(command, &writes[at].request, err);
    }
    return ok;
}
