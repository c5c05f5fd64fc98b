/* write_checks.c: applying each check to each write. */
#include "session/write_checks.h"

#include "session/overwrite.h"
#include "session/protection.h"

static bool check_protection(const Command *command, const Write *write, Error *err) {
    const Table *table = write->request.table;
    return protection_check_write(command->arena, write->target, command->session->settings, err) &&
           protection_check_options(write->target->options, err) &&
           (!table || protection_check_options(table->properties, err));
}

bool write_checks_pass(const Command *command, const Write *writes, size_t count, Error *err) {
    bool ok = doubt_check_change(command, err);
    for (size_t at = 0; ok && at < count; at++) {
        ok = check_protection(command, &writes[at], err) && overwrite_check(command, &writes[at], err);
    }
    return ok;
}
