/* control.c: sweeping a control folder. A lease is made before what it protects, and its name sorts after: so a listing
 * that shows the one shows the other. */
#include "table/hive/s3/control.h"

#include "table/hive/commit/table_folder.h"

#define STAGING_PREFIX "staging-"

enum { CLOCK_SLACK = 2 }; /* seconds, by which a store's servers may differ */

typedef struct ControlSurvey {
    Str prefix;
    StoredObjects objects;
    StrList dead_leases;
    StrList live_stagings;
    bool has_dead_writer;
    int64_t oldest_reader; /* when it began; INT64_MAX if there is none */
} ControlSurvey;

Str object_staging_path(Arena *arena, Str root, Str lease_name) {
    return object_of_control(arena, root, arena_format(arena, STAGING_PREFIX "%.*s", STR_ARG(lease_name)).data);
}

/* What follows `start` in the name of an object of the folder, or absent. */
static Str after(const ControlSurvey *survey, Str path, const char *start) {
    Str name = str_slice(path, survey->prefix.size, path.size);
    return str_starts_with(name, str_from(start)) ? str_slice(name, strlen(start), name.size) : (Str){0};
}

/* Of the objects whose names start with `start`. */
static bool take_survey(Arena *arena, Str root, const char *start, ControlSurvey *survey, Error *err) {
    /* There may be thousands of notes. All that is looked for here sorts after them, as '0' does after '/'. */
    ObjectListing listing = {.after = *start ? (Str){0} : object_of_control(arena, root, NOTES_NAME "0")};
    Str listed = object_of_control(arena, root, start);
    if (!objects_list(arena, (StrList){.items = &listed, .count = 1}, &listing, err)) {
        return false;
    }
    *survey = (ControlSurvey){
        .prefix = object_of_control(arena, root, ""), .objects = listing.objects, .oldest_reader = INT64_MAX};
    for (const StoredObject *object = listing.objects.items; object < listing.objects.items + listing.objects.count;
         object++) {
        Str writer = after(survey, object->path, WRITER_PREFIX), reader = after(survey, object->path, READER_PREFIX);
        Str name = writer.data ? writer : reader;
        if (name.data && !lease_is_alive(name, object->status, listing.now)) {
            list_push(arena, &survey->dead_leases, object->path);
            survey->has_dead_writer |= writer.data != NULL;
        } else if (writer.data) {
            list_push(arena, &survey->live_stagings, object_staging_path(arena, root, writer));
        } else if (reader.data) {
            survey->oldest_reader = MIN(survey->oldest_reader, lease_start(reader));
        }
    }
    return true;
}

static bool is_abandoned(const void *context, Str path) {
    const ControlSurvey *survey = context;
    for (size_t at = 0; at < survey->live_stagings.count; at++) {
        if (path_is_within(path, survey->live_stagings.items[at])) {
            return false;
        }
    }
    return after(survey, path, STAGING_PREFIX).data;
}

/* Uploads are listed before leases, for the same reason. */
static bool abort_abandoned_uploads(Arena *scratch, Str root, Error *err) {
    Uploads uploads, abandoned = {0};
    ControlSurvey survey;
    if (!objects_list_uploads(scratch, object_of_control(scratch, root, STAGING_PREFIX), &uploads, err) ||
        (uploads.count && !take_survey(scratch, root, WRITER_PREFIX, &survey, err))) {
        return false;
    }
    for (size_t at = 0; at < uploads.count; at++) {
        if (is_abandoned(&survey, uploads.items[at].path)) {
            list_push(scratch, &abandoned, uploads.items[at]);
        }
    }
    return objects_abort_uploads(scratch, abandoned, err);
}

/* Leases go first: a writer that was only slow then finds its own gone, and does not commit what is left of its files.
 */
bool control_sweep(Arena *scratch, Str root, Error *err) {
    ControlSurvey survey;
    StrList leftovers = {0};
    if (!take_survey(scratch, root, "", &survey, err)) {
        return false;
    }
    for (const StoredObject *object = survey.objects.items; object < survey.objects.items + survey.objects.count;
         object++) {
        if (is_abandoned(&survey, object->path) ||
            (after(&survey, object->path, "old/").data &&
             object->status.modified / 1000000000 + CLOCK_SLACK < survey.oldest_reader)) {
            list_push(scratch, &leftovers, object->path);
        }
    }
    if (survey.has_dead_writer) { /* credentials may lack the right to list uploads */
        UNUSED bool aborted = abort_abandoned_uploads(scratch, root, &(Error){0});
    }
    return objects_delete(scratch, survey.dead_leases, err) && objects_delete(scratch, leftovers, err);
}

bool control_keep_spares(Arena *scratch, const TableState *state, Error *err) {
    ObjectCopies copies = {0};
    ControlSurvey survey;
    for (const StateEntry *entry = state->garbage.items; entry < state->garbage.items + state->garbage.count; entry++) {
        if (!entry->until && entry->size) {
            list_push(scratch, &copies,
                      (ObjectCopy){.from = object_entry_path(scratch, state->root, entry),
                                   .to = object_spare_path(scratch, state->root, entry->name, entry->version),
                                   .size = entry->size});
        }
    }
    return !copies.count || (take_survey(scratch, state->root, READER_PREFIX, &survey, err) &&
                             (survey.oldest_reader == INT64_MAX || objects_copy(scratch, copies, err)));
}

bool control_remove_notes(Arena *scratch, Str root, Error *err) {
    ObjectListing listing = {0};
    Str prefix = object_of_control(scratch, root, NOTES_NAME "/");
    StrList paths = {0};
    bool ok = objects_list(scratch, (StrList){.items = &prefix, .count = 1}, &listing, err);
    for (size_t at = 0; at < listing.objects.count; at++) {
        list_push(scratch, &paths, listing.objects.items[at].path);
    }
    return ok && objects_delete(scratch, paths, err);
}
