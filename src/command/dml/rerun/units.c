/* units.c: naming the values of a key as partitions, and comparing them with a record. */
#include "command/dml/rerun/units.h"

#include "catalog/partition_path.h"
#include "incremental/plan/division.h"

Str unit_of_partition(Arena *arena, Positions key_columns, Str partition) {
    Buffer name = {.arena = arena};
    for (size_t column = 0, next = 0; next < key_columns.count; column++) {
        size_t end = MIN(str_find(partition, STR("/")), partition.size);
        if (key_columns.items[next] == column) {
            buffer_append_text(&name, next++ ? "/" : "");
            buffer_append(&name, str_slice(partition, 0, end));
        }
        partition = str_slice(partition, MIN(end + 1, partition.size), partition.size);
    }
    return buffer_str(&name);
}

/* Several values can have one name, as NULL and the empty string have. */
static bool name_values(Arena *arena, const Source *target, const Units *units, StrList *names) {
    FieldList columns = {0};
    for (size_t at = 0; at < units->key_columns.count; at++) {
        list_push(arena, &columns, target->partition_schema->fields.items[units->key_columns.items[at]]);
    }
    const Type *schema = type_struct(arena, columns);
    for (size_t at = 0; at < units->values->all.count; at++) {
        Batch value;
        Error ignored;
        if (!key_value_decode(arena, units->values->all.items[at].name, units->keyed->key, &value, &ignored)) {
            return false;
        }
        list_push(arena, names, partition_path_format(arena, schema, value.columns, 0, source_partition_zone(target)));
    }
    return true;
}

static bool divide_by_key(Arena *arena, const Source *target, const Plan *plan, const Survey *survey, Units *units) {
    ExprList candidates = {.items = plan->output.items + target->data_schema->fields.count,
                           .count = target->partition_schema->fields.count};
    units->keyed = key_trace(arena, plan, candidates, false, survey);
    units->values = units->keyed ? key_values_survey(arena, units->keyed, survey) : NULL;
    for (size_t at = 0; units->values && at < units->keyed->key.count; at++) {
        list_push(arena, &units->key_columns, expr_find_column(candidates, units->keyed->key.items[at]->id));
    }
    StrList names = {0}, sorted = {0};
    if (!units->values || !name_values(arena, target, units, &names)) {
        return false;
    }
    list_append(arena, &sorted, names);
    names_sort(sorted);
    for (size_t at = 0; at < sorted.count; at++) {
        if (at == 0 || !str_equal(sorted.items[at], sorted.items[at - 1])) {
            list_push(arena, &units->record.units, (RecordedUnit){.name = sorted.items[at]});
        }
    }
    units->record.shared_inputs = units->values->shared_stamps;
    units->units_of_values = ARENA_ARRAY(arena, size_t, names.count);
    for (size_t at = 0; at < names.count; at++) {
        RecordedUnit *unit = record_find(&units->record, names.items[at]);
        unit->inputs += units->values->all.items[at].stamps;
        units->units_of_values[at] = (size_t)(unit - units->record.units.items);
    }
    return true;
}

Units units_find(Arena *arena, const Source *target, const Plan *plan, const Survey *survey) {
    Units units = {0};
    if (division_obstacle(plan).data || !divide_by_key(arena, target, plan, survey, &units)) {
        units = (Units){0};
        list_push(arena, &units.record.units, (RecordedUnit){.name = STR(""), .inputs = survey_stamps(survey)});
    }
    units.holds = ARENA_ARRAY(arena, bool, units.record.units.count);
    return units;
}

static void set_holds(Units *units, size_t unit, bool holds, UnitOutputs outputs) {
    units->held_count += holds;
    units->held_count -= units->holds[unit];
    units->holds[unit] = holds;
    units->record.units.items[unit].outputs = outputs;
}

void units_compare(Command *command, Arena *arena, Units *units, const Source *target, const RerunRecord *old) {
    RecordedUnit *now = units->record.units.items;
    for (size_t at = 0; old->shared_inputs == units->record.shared_inputs && at < units->record.units.count; at++) {
        const RecordedUnit *then = record_find(old, now[at].name);
        if (then && then->inputs == now[at].inputs) {
            set_holds(units, at, true, then->outputs);
        }
    }
    units->same_input_count = units->held_count;
    StrList partitions = units_kept_partitions(arena, units);
    const PartitionFiles *files = record_list_target(command, arena, target, partitions, true);
    for (size_t at = 0; at < units->record.units.count; at++) {
        for (size_t next = 0; next < now[at].outputs.count; next++) {
            UnitOutput output = now[at].outputs.items[next];
            if (files[names_find(partitions, output.partition)].stamps != output.stamps) {
                set_holds(units, at, false, (UnitOutputs){0});
            }
        }
    }
    units->are_too_many = units->held_count && units->keyed &&
                          !key_values_can_be_tested(units->keyed->key, units->record.units.count - units->held_count);
    for (size_t at = 0; units->are_too_many && at < units->record.units.count; at++) {
        set_holds(units, at, false, (UnitOutputs){0});
    }
}

KeyChoice units_wanted(Arena *arena, const Units *units) {
    KeyChoice choice = {0};
    for (size_t at = 0; units->keyed && at < units->values->all.count; at++) {
        if (!units->holds[units->units_of_values[at]]) {
            key_choice_add(arena, &choice, &units->values->all.items[at]);
        }
    }
    key_choice_complete(&choice);
    return choice;
}

StrList units_kept_partitions(Arena *arena, const Units *units) {
    StrList partitions = {0};
    for (size_t at = 0; at < units->record.units.count; at++) {
        UnitOutputs outputs = units->record.units.items[at].outputs;
        for (size_t next = 0; next < outputs.count; next++) {
            list_push(arena, &partitions, arena_str(arena, outputs.items[next].partition));
        }
    }
    names_sort(partitions);
    return partitions;
}
