/* dry_run_notes.c: noting what a plan reads. */
#include "session/dry_run_notes.h"

#include "session/names.h"

void dry_run_note_once(DryRun *run, StrList *list, Str text) {
    for (size_t at = 0; at < list->count; at++) {
        if (str_equal(list->items[at], text)) {
            return;
        }
    }
    list_push(run->arena, list, arena_str(run->arena, text));
}

FilledCache *dry_run_find_filled(const DryRun *run, Str name) {
    for (size_t at = 0; at < run->caches.count; at++) {
        if (str_equal(run->caches.items[at].name, name)) {
            return &run->caches.items[at];
        }
    }
    return NULL;
}

void dry_run_note_materialization(Command *command, Str cache) {
    DryRun *run = command->session->dry_run;
    FilledCache *filled = dry_run_find_filled(run, cache);
    if (filled) {
        filled->invalidation = (Str){0};
    } else {
        list_push(run->arena, &run->caches, (FilledCache){.name = arena_str(run->arena, cache)});
    }
}

static bool note_scan(const Plan *plan, void *context) {
    Command *command = context;
    DryRun *run = command->session->dry_run;
    if (plan->kind == PLAN_SCAN) {
        dry_run_note_once(run, &run->read, source_name(command->arena, plan_source(plan)));
    }
    return false;
}

static bool note_cache(const Plan *plan, void *context) {
    DryRun *run = ((Command *)context)->session->dry_run;
    const FilledCache *filled = plan->kind == PLAN_STORED ? dry_run_find_filled(run, plan->stored.handle->name) : NULL;
    if (filled && filled->invalidation.data) {
        dry_run_note_once(run, &run->findings,
                          arena_format(run->arena, "%s, read at %s", filled->invalidation.data, run->place.data));
    }
    if (plan->kind == PLAN_STORED) {
        dry_run_note_materialization(context, plan_handle(plan)->name);
    }
    return false;
}

void dry_run_note_reads(Command *command, const Plan *plan, const Plan *cached) {
    plan_any(plan, note_scan, command);
    plan_any(cached, note_cache, command);
}

const Source *dry_run_written_files(const Command *command, Str path) {
    const DryRun *run = command->session->dry_run;
    Str location;
    Error malformed;
    for (size_t at = run && command_resolve_path(command, path, true, &location, &malformed) ? run->paths.count : 0;
         at-- > 0;) {
        if (str_equal(run->paths.items[at]->location, location)) {
            return run->paths.items[at];
        }
    }
    return NULL;
}
