/* record.c: the bytes of a record, and the files that it is compared with. */
#include "command/dml/rerun/record.h"

#include "base/hash.h"
#include "incremental/survey.h"
#include "session/query.h"

#include <stdlib.h>

const RerunRecord *record_read(const Notes *notes, Arena *arena) {
    Str bytes = notes_read(notes, arena, STR(RECORD_NOTE));
    if (!bytes.data) {
        return NULL;
    }
    ByteReader in = bytes_reader(bytes);
    RerunRecord record = {.shared_inputs = bytes_get_number(&in)};
    for (size_t units = bytes_get_count(&in); units > 0; units--) {
        RecordedUnit unit = {.name = bytes_get_str(&in, arena)};
        unit.inputs = bytes_get_number(&in);
        for (size_t outputs = bytes_get_count(&in); outputs > 0; outputs--) {
            Str partition = bytes_get_str(&in, arena);
            list_push(arena, &unit.outputs, (UnitOutput){.partition = partition, .stamps = bytes_get_number(&in)});
        }
        list_push(arena, &record.units, unit);
    }
    return in.failed ? NULL : arena_copy(arena, &record, sizeof(record));
}

void record_write(Notes *notes, Arena *scratch, const RerunRecord *record) {
    Buffer out = {.arena = scratch};
    buffer_put_number(&out, record->shared_inputs);
    buffer_put_number(&out, record->units.count);
    for (const RecordedUnit *unit = record->units.items; unit < record->units.items + record->units.count; unit++) {
        buffer_put_str(&out, unit->name);
        buffer_put_number(&out, unit->inputs);
        buffer_put_number(&out, unit->outputs.count);
        for (size_t at = 0; at < unit->outputs.count; at++) {
            buffer_put_str(&out, unit->outputs.items[at].partition);
            buffer_put_number(&out, unit->outputs.items[at].stamps);
        }
    }
    notes_write(notes, STR(RECORD_NOTE), buffer_str(&out));
}

static int compare_name(const void *name, const void *unit) {
    return str_compare(*(const Str *)name, ((const RecordedUnit *)unit)->name);
}

RecordedUnit *record_find(const RerunRecord *record, Str name) {
    return record->units.count
               ? bsearch(&name, record->units.items, record->units.count, sizeof(RecordedUnit), compare_name)
               : NULL;
}

uint64_t record_hash_name(Str file_name) { return hash_bytes(file_name.data, file_name.size); }

const PartitionFiles *record_list_target(Command *command, Arena *arena, const Source *target, StrList partitions,
                                         bool is_relied_on) {
    PartitionFiles *found = ARENA_ARRAY(arena, PartitionFiles, partitions.count);
    TableContext context = command_table_context(command);
    context.warnings = NULL;
    context.reads = is_relied_on ? context.reads : NULL;
    Source source = *target;
    source.is_pinned = false;
    ListRequest request = {.context = &context,
                           .arena = arena_child(arena),
                           .source = &source,
                           .chooser.only_compares = true,
                           .among = source.partition_schema->fields.count ? &partitions : NULL,
                           .trusts_version = true};
    Error ignored;
    const Listing *listing = partitions.count ? source_list(&request, &ignored) : NULL;
    SurveyedScan scan = listing ? survey_listing(request.arena, &source, listing, 0) : (SurveyedScan){0};
    for (size_t at = 0; at < scan.files.count; at++) {
        size_t position = names_find(partitions, listing_partition_name(listing, &listing->files.items[at]));
        if (position != SIZE_MAX) {
            found[position].stamps += scan.files.items[at].stamp;
            found[position].names += record_hash_name(path_name(scan.files.items[at].path));
        }
    }
    arena_free(request.arena);
    return found;
}
