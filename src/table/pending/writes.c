/* writes.c: keeping a statement's writes, so that COMMIT can apply them again. */
#include "table/pending/writes.h"

#include "table/pending/pending.h"

bool pending_write_begin(Transaction *transaction, Error *err) {
    if (transaction->lasting || !pending_now()) {
        return true;
    }
    transaction->lasting = counted_new(arena_budget(transaction->context.arena), sizeof(Counted), err);
    if (transaction->lasting) {
        transaction->pending = pending_now();
        transaction->context.arena = transaction->lasting->arena;
    }
    return transaction->lasting;
}

const CommitRequest *pending_write_keep_request(Transaction *transaction, const CommitRequest *request, Error *err) {
    Arena *arena = transaction->context.arena;
    CommitRequest *copy = arena_copy(arena, request, sizeof(CommitRequest));
    copy->target = source_copy(arena, request->target);
    copy->static_prefix = arena_str(arena, request->static_prefix);
    copy->rewritten = (RewrittenFiles){0};
    for (size_t at = 0; at < request->rewritten.count; at++) {
        RewrittenFile file = request->rewritten.items[at];
        list_push(arena, &copy->rewritten,
                  (RewrittenFile){.partition = arena_str(arena, file.partition), .path = arena_str(arena, file.path)});
    }
    copy->table = request->table ? table_copy(arena, request->table, err) : NULL;
    return copy->table || !request->table ? copy : NULL;
}

WriteMessages pending_write_keep_messages(Transaction *transaction, TableWrite *write, WriteMessages messages) {
    Arena *arena = transaction->context.arena;
    StrList kept = write->kept;
    write->kept = (StrList){0};
    for (size_t at = 0; at < kept.count; at++) {
        list_push(arena, &write->kept, arena_str(arena, kept.items[at]));
    }
    WriteMessages copies = {0};
    for (size_t at = 0; at < messages.count; at++) {
        WriteMessage message = messages.items[at];
        message.partition = arena_str(arena, message.partition);
        message.bytes = arena_str(arena, message.bytes);
        list_push(arena, &copies, message);
    }
    return copies;
}

static bool apply_writes(void *change, const TableContext *context, Error *err) {
    Transaction *transaction = change;
    if (context) {
        Arena *arena = transaction->context.arena;
        transaction->context = *context;
        transaction->context.arena = arena;
        for (size_t at = 0; at < transaction->writes.count; at++) {
            transaction->writes.items[at]->catalog = catalog_registry_all(context->catalogs).items[0];
        }
    }
    return transaction->provider->commit(transaction, err) &&
           (!context || arena_check(transaction->context.arena, err));
}

bool pending_write_apply(Transaction *transaction, Error *err) {
    PendingChanges *pending = transaction->pending;
    Arena *arena = transaction->context.arena;
    Transaction *kept = arena_copy(arena, transaction, sizeof(Transaction));
    if (!arena_check(arena, err) ||
        !pending_apply(pending, transaction->writes.items[0]->catalog, apply_writes, kept, err)) {
        return false;
    }
    counted_keep(pending->arena, transaction->lasting);
    for (size_t at = 0; at < transaction->writes.count; at++) {
        pending_finish_write(pending, transaction->writes.items[at]->location);
    }
    return true;
}
