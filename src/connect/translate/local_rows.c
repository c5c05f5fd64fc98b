/* local_rows.c: createDataFrame, whose rows come in the message or in uploaded pieces. */
#include "dataframe/steps/local_rows.h"

#include "connect/artifacts.h"
#include "connect/translate/translate.h"

/* `schema` may be absent. It frees the rows. */
static bool finish(FrameBuilder *builder, const RowBuffer *rows, Str schema) {
    const Type *declared = schema.data ? translate_type_text(builder, schema) : NULL;
    bool built = local_rows_to_frame(builder, rows, declared, schema);
    arena_free(rows->arena);
    return built;
}

bool translate_local(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__LocalRelation *local = message->local;
    RowBuffer rows = {.arena = arena_child(builder->request->arena)};
    if (local->has_arrow && !local_rows_add(&rows, rows.arena, wire_bytes(local->arrow), builder->err)) {
        return false;
    }
    return finish(builder, &rows, str_from(local->schema));
}

bool translate_uploaded(FrameBuilder *builder, const Wire__Relation *message) {
    const Wire__UploadedRelation *uploaded = message->uploaded;
    const Client *client = translate_client(builder);
    RowBuffer rows = {.arena = arena_child(builder->request->arena)};
    Arena *piece = arena_child(rows.arena);
    for (size_t at = 0; at < uploaded->n_data_hashes; at++) {
        Str bytes;
        arena_reset(piece);
        if (!artifact_read_cached(client, piece, uploaded->data_hashes[at], &bytes, builder->err) ||
            !local_rows_add(&rows, piece, bytes, builder->err)) {
            return false;
        }
    }
    Str schema = {0};
    if (uploaded->schema_hash && !artifact_read_cached(client, piece, uploaded->schema_hash, &schema, builder->err)) {
        return false;
    }
    return finish(builder, &rows, schema);
}
