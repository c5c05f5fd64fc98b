/* two_phase.c: a two-phase commit of the steps of any number of protocols, and of the edits that go with them. */
#include "table/hive/commit/deferred.h"
#include "table/hive/commit/record.h"

#include "base/os/uuid.h"
#include "io/file_scope.h"
#include "table/hive/history/new_version.h"

#include <stdlib.h>

typedef struct ProtocolCommit {
    Arena *arena;
    CommitProtocols protocols;
    CatalogEdits edits;
    Str id;
    Str authority; /* empty if the one protocol's own conclusion is the commit point */
    size_t prepared_count;
} ProtocolCommit;

/* A writer that holds a lease can be taken for dead, and only an object store can then keep it from writing a record.
 */
static const CommitProtocol *record_keeper(CommitProtocols protocols) {
    for (size_t at = 0; at < protocols.count; at++) {
        if (path_has(protocols.items[at]->root, FILES_WRITE_CONDITIONALLY)) {
            return protocols.items[at];
        }
    }
    return protocols.items[0];
}

static void choose_authority(ProtocolCommit *commit) {
    commit->authority = edits_authority(commit->arena, commit->edits);
    if (!commit->authority.size && commit->protocols.count > 1) {
        commit->authority =
            commit_record_authority(commit->arena, record_keeper(commit->protocols)->control, commit->id);
    }
}

static bool prepare_protocols(ProtocolCommit *commit, Error *err) {
    while (commit->prepared_count < commit->protocols.count) {
        CommitProtocol *protocol = commit->protocols.items[commit->prepared_count++];
        if (!protocol->protocol->prepare(protocol, commit->id, commit->authority, err)) {
            return false;
        }
    }
    for (size_t at = 0; commit->authority.size && at < commit->protocols.count; at++) {
        CommitProtocol *protocol = commit->protocols.items[at];
        if (protocol->protocol->confirm && !protocol->protocol->confirm(protocol, commit->authority, err)) {
            return false;
        }
    }
    return true;
}

static void undo_protocols(const ProtocolCommit *commit) {
    for (size_t left = commit->prepared_count; left > 0; left--) {
        CommitProtocol *protocol = commit->protocols.items[left - 1];
        if (protocol->protocol->undo) {
            protocol->protocol->undo(protocol);
        }
    }
}

static EditOutcome edit_catalog(const ProtocolCommit *commit, Error *err) {
    StrList keys = {0};
    for (size_t at = 0; at < commit->protocols.count; at++) {
        list_push(commit->arena, &keys, commit->protocols.items[at]->commit_key);
    }
    return commit->edits.count ? edits_commit(commit->arena, commit->edits, keys, commit->id, err) : EDIT_MADE;
}

static EditOutcome write_record(const ProtocolCommit *commit, Error *err) {
    StrList controls = {0};
    for (size_t at = 0; at < commit->protocols.count; at++) {
        list_push(commit->arena, &controls, commit->protocols.items[at]->control);
    }
    return commit_record_write(commit->arena, commit->authority, controls, err);
}

/* Every protocol is concluded, whatever became of those before it. The first error is kept. */
static bool conclude_protocols(const ProtocolCommit *commit, Error *err) {
    Error later;
    bool ok = true;
    for (size_t at = 0; at < commit->protocols.count; at++) {
        CommitProtocol *protocol = commit->protocols.items[at];
        ok &= protocol->protocol->conclude(protocol, commit->authority.size > 0, ok ? err : &later);
    }
    return ok;
}

static bool finish_protocols(const ProtocolCommit *commit, Error *err) {
    Error later;
    bool ok = true, is_concluded = true;
    for (size_t at = 0; at < commit->edits.count; at++) {
        ok &= edit_finish(commit->arena, &commit->edits.items[at], ok ? err : &later);
    }
    for (size_t at = 0; at < commit->protocols.count; at++) {
        CommitProtocol *protocol = commit->protocols.items[at];
        ok &= !protocol->protocol->finish || protocol->protocol->finish(protocol, ok ? err : &later);
        is_concluded &= protocol->is_concluded;
    }
    if (is_concluded && commit_record_is_authority(commit->authority)) {
        commit_record_remove(commit->arena, commit->authority);
    }
    return ok;
}

static bool run_phases(ProtocolCommit *commit, Error *err) {
    EditOutcome outcome = prepare_protocols(commit, err) ? edit_catalog(commit, err) : EDIT_NOT_MADE;
    FileScope uncancelled = *file_scope();
    uncancelled.cancel = NULL;
    const FileScope *outer = file_scope_enter(&uncancelled);
    if (outcome == EDIT_MADE && commit_record_is_authority(commit->authority)) {
        outcome = write_record(commit, err);
    }
    bool ok = outcome == EDIT_MADE && conclude_protocols(commit, err);
    if (outcome == EDIT_NOT_MADE || (outcome == EDIT_MADE && !ok && !commit->authority.size)) {
        undo_protocols(commit);
    }
    ok = ok && finish_protocols(commit, err);
    file_scope_enter(outer);
    return ok;
}

/* The same in every process, whichever way it spells an object store's scheme. */
static Str lock_order(const CommitProtocol *protocol) { return path_without_scheme(protocol->root); }

static int compare_protocols(const void *a, const void *b) {
    return str_compare(lock_order(*(CommitProtocol *const *)a), lock_order(*(CommitProtocol *const *)b));
}

bool protocols_lock(CommitProtocols protocols, Error *err) {
    if (protocols.count > 1) {
        qsort(protocols.items, protocols.count, sizeof(CommitProtocol *), compare_protocols);
    }
    for (size_t at = 0; at < protocols.count; at++) {
        if (!protocol_lock(protocols.items[at], err)) {
            return false;
        }
    }
    return true;
}

bool protocols_commit(Arena *arena, CommitProtocols protocols, CatalogEdits edits, Error *err) {
    if (protocols.items[0]->is_deferred) {
        return deferred_commit(arena, protocols, edits, err);
    }
    ProtocolCommit commit = {.arena = arena, .edits = edits};
    if (!new_versions_describe(arena, protocols, edits, err)) {
        return false;
    }
    for (size_t at = 0; at < protocols.count; at++) {
        bool is_empty;
        if (!protocols.items[at]->protocol->close_plan(protocols.items[at], &is_empty, err)) {
            return false;
        }
        if (!is_empty || edits.count) {
            list_push(arena, &commit.protocols, protocols.items[at]);
        }
    }
    if (!commit.protocols.count) {
        return true;
    }
    if (!uuid_random(arena, &commit.id, err)) {
        return false;
    }
    choose_authority(&commit);
    return run_phases(&commit, err);
}
