/* restore.c: RESTORE, which makes an old version the next one. */
#include "command/changes.h"
#include "command/history/target.h"
#include "session/dry_run_notes.h"
#include "session/query.h"
#include "session/relations.h"

typedef struct Restoration {
    HistoryTarget target;
    const Source *current;
    const Source *past;
    const Table *defined; /* as it was; NULL for a bare path */
} Restoration;

static bool open_table(Command *command, const Statement *statement, AsOf as_of, Restoration *restoration, Error *err) {
    const Table *table = command_get_table(command, statement->name, "RESTORE", err);
    restoration->current = table ? command_resolve_table_source(command, table, command->semantics, err) : NULL;
    if (restoration->current) {
        restoration->past = time_travel_table(command, &restoration->target.object, as_of, command->semantics,
                                              &restoration->defined, err);
    }
    return restoration->past;
}

/* Only the files matter, so their columns are not inferred. */
static bool open_path(const Command *command, AsOf as_of, Restoration *restoration, Error *err) {
    PathRequest request = {.provider = restoration->target.format,
                           .paths = {.items = &restoration->target.location, .count = 1},
                           .schema = type_struct(command->arena, (FieldList){0})};
    restoration->current = command_resolve_paths(command, request, err);
    if (restoration->current && time_travel_path(command, &request, as_of, err)) {
        restoration->past = command_resolve_paths(command, request, err);
    }
    return restoration->past;
}

typedef struct Result {
    const Type *schema;
    Batch row;
} Result;

static Result result_of(Arena *arena, RestoreFigures figures) {
    const struct {
        const char *name;
        uint64_t value;
    } cells[] = {
        {.name = "table_size_after_restore", .value = figures.size},
        {.name = "num_of_files_after_restore", .value = figures.file_count},
        {.name = "num_removed_files", .value = figures.removed_count},
        {.name = "num_restored_files", .value = figures.restored_count},
        {.name = "removed_files_size", .value = figures.removed_size},
        {.name = "restored_files_size", .value = figures.restored_size},
    };
    FieldList columns = {0};
    Batch row = batch_new(arena, COUNT_OF(cells), 1);
    for (size_t at = 0; at < COUNT_OF(cells); at++) {
        Field column = {.name = str_from(cells[at].name), .type = type_of(TYPE_BIGINT), .nullable = true};
        list_push(arena, &columns, column);
        row.columns[at] = value_integer(arena, column.type, cells[at].value);
    }
    return (Result){.schema = type_struct(arena, columns), .row = row};
}

/* The result is made first, so that a lack of memory cannot fail the statement once its commit stands. */
static bool restore(Command *command, const Restoration *restoration, Result *result, Error *err) {
    const HistoryTarget *target = &restoration->target;
    const Table *table = target->object.table;
    TableContext context = command_table_context(command);
    context.reads = NULL; /* what it replaces does not matter to it */
    RestoreFigures figures;
    if (!history_compare(&context, restoration->current, restoration->past, &figures, err)) {
        return false;
    }
    *result = result_of(command->arena, figures);
    if (!arena_check(command->arena, err) ||
        !target->provider->history->restore(&context, restoration->past, table, err)) {
        return false;
    }
    change_has_happened(command, target->location);
    return !table || source_same_layout(restoration->current, restoration->past) ||
           change_redefined_table(command, restoration->defined, err);
}

bool run_restore(Command *command, const Statement *statement, Error *err) {
    Restoration restoration = {0};
    Analysis analysis = command_analysis(command);
    AsOf as_of;
    if (!history_target_find(command, statement, "RESTORE", &restoration.target, err) ||
        !time_travel_evaluate(&analysis, statement->as_of, statement->is_as_of_timestamp, &as_of, err)) {
        return false;
    }
    const Table *table = restoration.target.object.table;
    if (table ? !open_table(command, statement, as_of, &restoration, err)
              : !open_path(command, as_of, &restoration, err)) {
        return false;
    }
    Result result = result_of(command->arena, (RestoreFigures){0});
    if (!command_check_spares_warehouse(command, restoration.target.location, err) ||
        !change_will_happen(command, restoration.target.location, err) ||
        (!command_is_dry_run(command) && !restore(command, &restoration, &result, err))) {
        return false;
    }
    ResultSink sink = command->sink;
    sink.begin(sink.context,
               (ResultShape){.schema = result.schema, .style = RESULT_ROWS, .zone = command->semantics.zone});
    return sink.receive(sink.context, &result.row, err);
}
