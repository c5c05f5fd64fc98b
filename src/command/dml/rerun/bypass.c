/* bypass.c: judging how much of a rerun's input has changed. */
#include "command/dml/rerun/bypass.h"

enum { WHOLE_PER_CHANGED = 4 };

static bool is_divided(const Division *division, Str location) {
    bool is_found = false;
    for (size_t at = 0; !is_found && at < division->parts.count; at++) {
        is_found = names_contain(division->parts.items[at].locations, location);
    }
    return is_found;
}

/* It goes by the files' times, since a run that filled its caches has kept no states to compare. */
static bool states_would_hold(Arena *scratch, const Source *target, const Survey *survey, const Division *division) {
    enum { NANOSECONDS_PER_MICROSECOND = 1000 };
    Error ignored;
    TableVersion last_write;
    if (!division->parts.count ||
        !table_version_now(scratch, target->provider, target->location, &last_write, &ignored)) {
        return false;
    }
    uint64_t size = 0, changed_size = 0;
    for (const SurveyedScan *scan = survey->scans.items; scan < survey->scans.items + survey->scans.count; scan++) {
        size += scan->size;
        for (size_t at = 0; at < scan->listing.files.count; at++) {
            FileStatus status = scan->listing.files.items[at].status;
            bool is_new = MAX(status.changed, status.modified) / NANOSECONDS_PER_MICROSECOND > last_write.time;
            if (is_new && !is_divided(division, scan->source->location)) {
                return false;
            }
            changed_size += is_new ? status.size : 0;
        }
    }
    return WHOLE_PER_CHANGED * changed_size <= size;
}

bool bypass_pays(Arena *scratch, const Source *target, const Survey *survey, const Units *units,
                 const Division *division) {
    size_t count = units->record.units.count;
    return (units->held_count && WHOLE_PER_CHANGED * (count - units->held_count) <= count) ||
           states_would_hold(scratch, target, survey, division);
}
