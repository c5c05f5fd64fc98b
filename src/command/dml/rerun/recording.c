/* recording.c: writing an overwrite's notes once it has committed. */
#include "command/dml/rerun/recording.h"

#include "command/transaction/after_commit.h"
#include "incremental/kept/kept_notes.h"
#include "value/datetime/clock_readings.h"

struct Rerun {
    Arena *arena;
    const Source *target;
    Str topic;
    uint64_t clock_readings;
    bool replaces_all; /* so no other statement's record of the target holds any more */
    Positions key_columns;
    RerunRecord record;
    const Kept *kept;
    StrList written;      /* sorted partitions */
    uint64_t *file_names; /* for each, as in PartitionFiles */
};

Rerun *recording_begin(Command *command, const CommitRequest *request, Str topic, const Units *units, const Kept *kept,
                       uint64_t clock_readings) {
    Arena *arena = command_commit_arena(command);
    bool is_partitioned = request->target->partition_schema->fields.count;
    Rerun rerun = {.arena = arena,
                   .target = source_copy(arena, request->target),
                   .topic = arena_str(arena, topic),
                   .replaces_all =
                       !request->static_prefix.size && (!is_partitioned || request->mode != COMMIT_OVERWRITE_WRITTEN),
                   .record.shared_inputs = units->record.shared_inputs,
                   .clock_readings = clock_readings,
                   .kept = kept};
    list_append(arena, &rerun.key_columns, units->key_columns);
    for (size_t at = 0; at < units->record.units.count; at++) {
        RecordedUnit unit = units->record.units.items[at];
        RecordedUnit copy = {.name = arena_str(arena, unit.name), .inputs = unit.inputs};
        for (const UnitOutput *output = unit.outputs.items; output < unit.outputs.items + unit.outputs.count;
             output++) {
            list_push(arena, &copy.outputs,
                      (UnitOutput){.partition = arena_str(arena, output->partition), .stamps = output->stamps});
        }
        list_push(arena, &rerun.record.units, copy);
    }
    if (kept) {
        counted_keep(arena, (Kept *)kept);
    }
    return arena_copy(arena, &rerun, sizeof(rerun));
}

/* A unit is left out if a partition has other files than those that were written, as another writer has come since. */
static bool add_outputs(Command *command, Rerun *rerun) {
    Arena *arena = rerun->arena;
    RerunRecord *record = &rerun->record;
    const PartitionFiles *files = record_list_target(command, arena, rerun->target, rerun->written, false);
    bool *is_disturbed = ARENA_ARRAY(arena, bool, record->units.count);
    for (size_t at = 0; at < rerun->written.count; at++) {
        Str partition = rerun->written.items[at];
        RecordedUnit *unit = record_find(record, unit_of_partition(arena, rerun->key_columns, partition));
        ASSERT(unit);
        if (!unit) {
            return false;
        }
        list_push(arena, &unit->outputs, (UnitOutput){.partition = partition, .stamps = files[at].stamps});
        is_disturbed[unit - record->units.items] |= files[at].names != rerun->file_names[at];
    }
    size_t count = 0;
    for (size_t at = 0; at < record->units.count; at++) {
        record->units.items[count] = record->units.items[at];
        count += !is_disturbed[at];
    }
    record->units.count = count;
    return true;
}

static void write_notes(Command *command, void *context) {
    Rerun *rerun = context;
    Notes *notes = notes_open(rerun->arena, rerun->target, rerun->topic);
    if (!add_outputs(command, rerun)) {
        return;
    }
    StrList names = rerun->kept ? kept_notes_write(notes, rerun->arena, rerun->kept) : (StrList){0};
    record_write(notes, rerun->arena, &rerun->record);
    list_push(rerun->arena, &names, STR(RECORD_NOTE));
    names_sort(names);
    notes_tidy(notes, names, rerun->replaces_all);
}

static void write_clock_note(UNUSED Command *command, void *context) {
    const Rerun *rerun = context;
    Notes *notes = notes_open(rerun->arena, rerun->target, rerun->topic);
    Str name = STR(CLOCK_NOTE);
    notes_write(notes, name, name);
    notes_tidy(notes, (StrList){.items = &name, .count = 1}, rerun->replaces_all);
}

void rerun_record(Command *command, Rerun *rerun, const TableWrite *joined) {
    if (!rerun) {
        return;
    }
    if (rerun->clock_readings != clock_readings_count()) {
        command_after_commit(command, write_clock_note, rerun);
        return;
    }
    StrList partitions = {0};
    for (size_t at = 0; at < joined->written.count; at++) {
        list_push(command->arena, &partitions, joined->written.items[at].partition);
    }
    names_sort(partitions);
    for (size_t at = 0; at < partitions.count; at++) {
        if (at == 0 || !str_equal(partitions.items[at], partitions.items[at - 1])) {
            list_push(rerun->arena, &rerun->written, arena_str(rerun->arena, partitions.items[at]));
        }
    }
    rerun->file_names = ARENA_ARRAY(rerun->arena, uint64_t, rerun->written.count);
    for (size_t at = 0; at < joined->written.count; at++) {
        WrittenFile file = joined->written.items[at];
        rerun->file_names[names_find(rerun->written, file.partition)] += record_hash_name(file.name);
    }
    command_after_commit(command, write_notes, rerun);
}
