/* snapshot.c: what sources and listings need whichever provider gives them. */
#include "table/snapshot.h"

#include "catalog/location.h"
#include "table/pending/pending.h"
#include "table/read_set.h"

const Source *table_source(Arena *arena, const Table *table, Semantics semantics, Error *err) {
    ASSERT(table->kind != TABLE_VIEW);
    if (!table_check_supported(table, err)) {
        return NULL;
    }
    Source source = {.catalog = table->catalog,
                     .database = table->database,
                     .table = table->name,
                     .location = table->location,
                     .options = table->options,
                     .semantics = semantics,
                     .data_schema = type_as_read(arena, table->data_schema),
                     .partition_schema = type_as_read(arena, table->partition_schema)};
    source.provider = table_provider_find(table->provider, &source.format, err);
    if (!source.provider || (source.provider->open && !source.provider->open(arena, table, &source, err))) {
        return NULL;
    }
    return arena_copy(arena, &source, sizeof(source));
}

/* ---- Paths. ---- */

/* The innermost folder that holds all of `locations`, and is no part of a glob. */
static Str common_folder(Arena *arena, StrList locations) {
    Str first = locations.items[0];
    size_t size = strcspn(first.data, "*?[{\\");
    for (size_t at = 1; at < locations.count; at++) {
        while (!str_starts_with(locations.items[at], str_slice(first, 0, size))) {
            size--;
        }
    }
    while (size && first.data[size - 1] != '/') {
        size--;
    }
    return arena_str(arena, str_slice(first, 0, size > 1 ? size - 1 : size));
}

static bool locate_paths(Arena *arena, StrList paths, Source *source, Error *err) {
    if (paths.count == 1) {
        return location_resolve(arena, paths.items[0], &source->location, err);
    }
    for (size_t at = 0; at < paths.count; at++) {
        Str location;
        if (!location_resolve(arena, paths.items[at], &location, err)) {
            return false;
        }
        list_push(arena, &source->paths, location);
        Str first = source->paths.items[0];
        if (!str_equal(str_slice(location, 0, path_root_size(location)), str_slice(first, 0, path_root_size(first)))) {
            return error_unsupported(err, "one read of paths on several file systems or buckets, such as %s and %s",
                                     first.data, location.data);
        }
    }
    source->location = common_folder(arena, source->paths);
    return true;
}

const Source *source_discover(const TableContext *context, const PathRequest *request, Error *err) {
    ASSERT(request->paths.count > 0);
    Source source = {.options = request->options, .semantics = context->semantics, .past = request->past};
    source.provider = table_provider_find(request->provider, &source.format, err);
    if (!source.provider) {
        return NULL;
    }
    if (!source.provider->paths) {
        table_provider_refuse(source.provider, "reading a path", err);
        return NULL;
    }
    if (!locate_paths(context->arena, request->paths, &source, err)) {
        return NULL;
    }
    PendingChanges *hidden = source.past.is_set ? pending_hide(context->catalogs) : NULL;
    const Source *found = source.provider->paths->discover(context, &source, request->schema, err);
    pending_reveal(hidden, context->catalogs);
    return found;
}

/* ---- Listings. ---- */

static void keep_only(Listing *listing, StrList paths) {
    size_t kept = 0;
    for (size_t at = 0; at < listing->files.count; at++) {
        listing->files.items[kept] = listing->files.items[at];
        kept += names_contain(paths, listing->files.items[at].path);
    }
    listing->files.count = kept;
}

/* Makes each file a partition of its own, whose last values name it. */
static void add_file_columns(Arena *arena, const Source *source, Listing *listing) {
    uint32_t count = (uint32_t)listing->files.count;
    uint32_t *rows = ARENA_ARRAY(arena, uint32_t, count);
    Str *names = ARENA_ARRAY(arena, Str, count);
    Vector *partitions = vector_new(arena, type_of(TYPE_STRING), count);
    Vector *paths = vector_new(arena, type_of(TYPE_STRING), count);
    for (uint32_t at = 0; at < count; at++) {
        DataFile *file = &listing->files.items[at];
        rows[at] = file->partition;
        names[at] = listing_partition_name(listing, file);
        file->partition = at;
        vector_set_str(arena, partitions, at, names[at]);
        vector_set_str(arena, paths, at, file->path);
    }
    size_t own = source_partition_columns(source).count;
    const Vector **values = ARENA_ARRAY(arena, const Vector *, own + FILE_COLUMNS);
    for (size_t column = 0; column < own; column++) {
        values[column] =
            vector_gather(arena, listing->partition_values[column], (Selection){.rows = rows, .count = count});
    }
    values[own] = partitions;
    values[own + 1] = paths;
    listing->partition_count = count;
    listing->partition_values = values;
    listing->partition_names = names;
}

/* Which files a pinned source takes can change before COMMIT, so the transaction notes all that are there. It does so
 * first, or it could note some that came too late to be read. */
static bool note_unpinned(const ListRequest *request, Error *err) {
    Source unpinned = *request->source;
    unpinned.is_pinned = false;
    TableContext context = *request->context;
    context.reads = NULL;
    context.warnings = NULL;
    ListRequest all = *request;
    all.context = &context;
    all.source = &unpinned;
    all.arena = arena_child(request->arena);
    bool ok = source_list(&all, err);
    arena_free(all.arena);
    return ok;
}

/* A past version has none of a transaction's changes. But a query may read the present too, and must find one version
 * of the table. */
static Listing *list_past_in_transaction(const ListRequest *request, Error *err) {
    PendingChanges *hidden = pending_hide(request->context->catalogs);
    TableContext context = *request->context;
    context.reads = NULL;
    ListRequest past = *request;
    past.context = &context;
    Listing *listing = source_list(&past, err);
    pending_reveal(hidden, context.catalogs);
    TableVersion now;
    if (!listing || !table_version_now(request->arena, request->source->provider, listing->root, &now, err)) {
        return NULL;
    }
    listing->version = now.number;
    return listing;
}

Listing *source_list(const ListRequest *request, Error *err) {
    const Source *source = request->source;
    if (source->past.is_set && pending_now()) {
        return list_past_in_transaction(request, err);
    }
    if (source->is_pinned && pending_reads() && !request->is_under_lock && !note_unpinned(request, err)) {
        return NULL;
    }
    Listing *listing = ARENA_NEW(request->arena, Listing);
    listing->partition_count = 1;
    if (!source->provider->list(request, listing, err)) {
        return NULL;
    }
    ASSERT(listing->root.data && (listing->partition_names || !source_partition_columns(source).count));
    if (source->rewrite && source->rewrite->is_limited) {
        keep_only(listing, source->rewrite->files);
    }
    if (source->rewrite && source->rewrite->names_files) {
        add_file_columns(request->arena, source, listing);
    }
    if (!request->is_under_lock) {
        read_set_note_listing(request->context->reads, request, listing);
        read_set_note_listing(source->is_pinned ? NULL : pending_reads(), request, listing);
    }
    return listing;
}

bool table_version_now(Arena *arena, const TableProvider *provider, Str location, TableVersion *version, Error *err) {
    *version = (TableVersion){.provider = provider, .root = location};
    return provider->version(arena, location, version, err);
}

bool table_version_holds(TableVersion then, TableVersion now) {
    return then.number == now.number || (then.provider->is_unwritten && then.provider->is_unwritten(then, now));
}
