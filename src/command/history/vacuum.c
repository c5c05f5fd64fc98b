/* vacuum.c: VACUUM, and the part of it that PURGE needs. */
#include "command/history/vacuum.h"

#include "command/answer.h"
#include "command/changes.h"
#include "command/history/target.h"
#include "command/transaction/after_commit.h"
#include "function/cast/cast.h"
#include "session/dry_run_notes.h"
#include "session/query.h"
#include "session/relations.h"
#include "table/notes.h"

/* Notes go whatever is retained, since they can hold values of any row that the table has had. */
static bool delete_versions(Command *command, const TableProvider *provider, Str location, Vacuum *vacuum, Error *err) {
    TableContext context = command_table_context(command);
    if (!provider->history->vacuum(&context, location, vacuum, err)) {
        return false;
    }
    if (vacuum->is_in_use) {
        warnings_report(command->warnings,
                        "A running query is reading old files of %s. They will be deleted when it ends.",
                        location.data);
    }
    return vacuum->only_lists ||
           notes_remove_all(command->arena, &(Source){.provider = provider, .location = location}, err);
}

/* A place that keeps no versions can still have notes, and one that is gone has neither. */
static bool purge(Command *command, const Source *place, Error *err) {
    Vacuum vacuum = {.replaced_before = INT64_MAX};
    if (place->provider->history && delete_versions(command, place->provider, place->location, &vacuum, err)) {
        return true;
    }
    bool has_no_versions = !place->provider->history || err->condition == ERR_TIME_TRAVEL_UNSUPPORTED ||
                           err->condition == ERR_PATH_NOT_FOUND || err->condition == ERR_NOT_IMPLEMENTED;
    return has_no_versions && notes_remove_all(command->arena, place, err);
}

static void warn_of_remains(const Command *command, const Error *failure) {
    char message[ERROR_MESSAGE_SIZE];
    warnings_report(command->warnings, "Not all that was kept of a table's past has been deleted: %s",
                    error_message(failure, message));
}

static void purge_after_commit(Command *command, void *place) {
    Error failure;
    if (!purge(command, place, &failure)) {
        warn_of_remains(command, &failure);
    }
}

static void remove_notes_after_commit(Command *command, void *place) {
    Error failure;
    if (!notes_remove_all(command->arena, place, &failure)) {
        warn_of_remains(command, &failure);
    }
}

/* It lasts until the commit. */
static Source *place_of(Command *command, const Table *table) {
    Arena *arena = command_commit_arena(command);
    Source place = {.provider = table_provider_of(table), .location = arena_str(arena, table->location)};
    return arena_copy(arena, &place, sizeof(place));
}

bool vacuum_after_purge(Command *command, const Table *table, Error *err) {
    if (table->kind != TABLE_EXTERNAL || command_is_dry_run(command)) {
        return true;
    }
    if (!command->session->transaction) {
        return purge(command, place_of(command, table), err);
    }
    command_after_commit(command, purge_after_commit, place_of(command, table));
    return true;
}

/* The notes of a transaction's earlier statements are not written before it commits. */
bool vacuum_notes(Command *command, const Table *table, Error *err) {
    if (command_is_dry_run(command)) {
        return true;
    }
    if (!command->session->transaction) {
        return notes_remove_all(command->arena, place_of(command, table), err);
    }
    command_after_commit(command, remove_notes_after_commit, place_of(command, table));
    return true;
}

void vacuum_vacated_place(Command *command, const Table *table) {
    if (table->kind == TABLE_MANAGED && command->session->transaction && !command_is_dry_run(command)) {
        command_after_commit(command, remove_notes_after_commit, place_of(command, table));
    }
}

/* Versions expire by themselves, so a VACUUM that kept them for the usual time would do nothing. */
static bool find_limit(Command *command, const Expr *retained, int64_t *replaced_before, Error *err) {
    static const double microseconds_per_hour = 3.6e9;
    *replaced_before = INT64_MAX;
    if (!retained) {
        return true;
    }
    const Vector *value = command_resolve_constant(command, retained, err);
    if (!value) {
        return false;
    }
    const Vector *hours =
        type_is_numeric(value->type) && vector_is_valid(value, 0)
            ? cast_vector(command->arena, value, type_of(TYPE_DOUBLE), CAST_TRY, command->semantics, err)
            : NULL;
    double length = hours ? vector_double_at(hours, 0) * microseconds_per_hour : -1;
    if (!(length >= 0)) {
        return command_refuse_operation(err, "RETAIN takes a number of hours that is not negative");
    }
    if (length > 0) {
        *replaced_before = command->now - (int64_t)MIN(length, (double)command->now);
    }
    return true;
}

bool run_vacuum(Command *command, const Statement *statement, Error *err) {
    HistoryTarget target;
    Vacuum vacuum = {.only_lists = statement->lazy};
    if (!history_target_find(command, statement, "VACUUM", &target, err) ||
        !find_limit(command, statement->interval, &vacuum.replaced_before, err)) {
        return false;
    }
    if (!command_is_dry_run(command) && !delete_versions(command, target.provider, target.location, &vacuum, err)) {
        return false;
    }
    if (!vacuum.only_lists && !command_is_dry_run(command)) {
        change_has_happened(command, target.location);
    }
    StrList paths = vacuum.only_lists ? vacuum.files : (StrList){.items = &target.location, .count = 1};
    Answer answer = answer_start(command, RESULT_ROWS, "path");
    for (size_t at = 0; at < paths.count; at++) {
        answer_add(&answer, location_uri(command->arena, paths.items[at]));
    }
    return answer_send(&answer, err);
}
