/* source.c: copying, comparing and serializing sources and listings. */
#include "table/source.h"

#include "base/hash.h"
#include "format/file_options.h"
#include "table/provider.h"
#include "vector/batch_codec.h"

#include <inttypes.h>

Str source_table_name(Arena *arena, const Source *source) {
    if (!source->table.data) {
        return source->location;
    }
    if (str_is(source->catalog, SESSION_CATALOG)) {
        return arena_format(arena, "%.*s.%.*s", STR_ARG(source->database), STR_ARG(source->table));
    }
    return arena_format(arena, "%.*s.%.*s.%.*s", STR_ARG(source->catalog), STR_ARG(source->database),
                        STR_ARG(source->table));
}

Str source_name(Arena *arena, const Source *source) {
    Str name = source_table_name(arena, source);
    return source->past.is_set ? arena_format(arena, "%.*s@v%" PRId64, STR_ARG(name), source->past.number) : name;
}

const char *source_format_name(const Source *source) {
    return source->format ? source->format->name : source->provider->name;
}

FieldList source_partition_columns(const Source *source) {
    FieldList columns = source->partition_schema->fields;
    bool names_files = source->rewrite && source->rewrite->names_files;
    return (FieldList){.items = columns.items, .count = columns.count - (names_files ? FILE_COLUMNS : 0)};
}

const Zone *source_partition_zone(const Source *source) {
    return source->database.data ? source->semantics.zone : file_options_zone(source->options, source->semantics);
}

const Source *source_pin(Arena *arena, const Source *source, Error *err) {
    ASSERT(!source->table.data && !source->is_pinned);
    if (source->past.is_set) {
        return source;
    }
    Source *pinned = arena_copy(arena, source, sizeof(Source));
    pinned->is_pinned = true;
    pinned->details = source->provider->paths->pin(arena, source, err);
    return pinned->details ? pinned : NULL;
}

void source_refresh(const Source *source, Refresh when) {
    if (source->is_pinned) {
        source->provider->paths->refresh(source, when);
    }
}

/* ---- Copies, comparison and bytes. ---- */

const Source *source_copy(Arena *arena, const Source *source) {
    Source *copy = arena_copy(arena, source, sizeof(Source));
    copy->catalog = arena_str(arena, source->catalog);
    copy->database = arena_str(arena, source->database);
    copy->table = arena_str(arena, source->table);
    copy->location = arena_str(arena, source->location);
    copy->paths = (StrList){0};
    for (size_t at = 0; at < source->paths.count; at++) {
        list_push(arena, &copy->paths, arena_str(arena, source->paths.items[at]));
    }
    copy->options = options_copy(arena, source->options);
    copy->data_schema = type_copy(arena, source->data_schema);
    copy->partition_schema = type_copy(arena, source->partition_schema);
    copy->details = source->details ? source->provider->details->copy(arena, source->details) : NULL;
    return copy;
}

static bool name_same_rows(const Source *a, const Source *b) {
    bool equal = a->provider == b->provider && str_equal(a->catalog, b->catalog) &&
                 str_equal(a->database, b->database) && str_equal(a->table, b->table) &&
                 str_equal(a->location, b->location) && a->paths.count == b->paths.count;
    for (size_t at = 0; equal && at < a->paths.count; at++) {
        equal = str_equal(a->paths.items[at], b->paths.items[at]);
    }
    return equal;
}

bool source_equal(const Source *a, const Source *b) {
    return a->past.is_set == b->past.is_set && a->past.number == b->past.number && a->past.id == b->past.id &&
           source_same_layout(a, b);
}

bool source_same_layout(const Source *a, const Source *b) {
    bool equal = name_same_rows(a, b) && a->format == b->format && a->rewrite == b->rewrite &&
                 a->options.count == b->options.count && semantics_equal(a->semantics, b->semantics) &&
                 type_equal(a->data_schema, b->data_schema) && type_equal(a->partition_schema, b->partition_schema);
    for (size_t at = 0; equal && at < a->options.count; at++) {
        equal = str_equal_fold(a->options.items[at].key, b->options.items[at].key) &&
                str_equal(a->options.items[at].value, b->options.items[at].value);
    }
    if (!equal || a->details == b->details) {
        return equal;
    }
    return a->details && b->details && a->provider->details->equal(a->details, b->details);
}

void source_encode(const Source *source, Buffer *out) {
    buffer_put_str(out, str_from(source_format_name(source)));
    buffer_put_str(out, source->catalog);
    buffer_put_str(out, source->database);
    buffer_put_str(out, source->table);
    buffer_put_str(out, source->location);
    buffer_put_number(out, source->paths.count);
    for (size_t at = 0; at < source->paths.count; at++) {
        buffer_put_str(out, source->paths.items[at]);
    }
    options_encode(source->options, out);
    semantics_encode(source->semantics, out);
    type_encode(source->data_schema, out);
    type_encode(source->partition_schema, out);
    buffer_put_number(out, source->past.is_set);
    buffer_put_number(out, (uint64_t)source->past.number);
    buffer_put_number(out, source->past.id);
    buffer_put_number(out, source->details != NULL);
    if (source->details) {
        source->provider->details->encode(source->details, out);
    }
}

const Source *source_decode(ByteReader *in, Arena *arena, Error *err) {
    Source *source = ARENA_NEW(arena, Source);
    source->provider = table_provider_find(bytes_get_str(in, arena), &source->format, err);
    if (!source->provider) {
        return NULL;
    }
    source->catalog = bytes_get_str(in, arena);
    source->database = bytes_get_str(in, arena);
    source->table = bytes_get_str(in, arena);
    source->location = bytes_get_str(in, arena);
    for (size_t left = bytes_get_count(in); left > 0; left--) {
        list_push(arena, &source->paths, bytes_get_str(in, arena));
    }
    source->options = options_decode(in, arena);
    source->semantics = semantics_decode(in, arena);
    source->data_schema = type_decode(in, arena);
    source->partition_schema = type_decode(in, arena);
    source->past.is_set = bytes_get_number(in);
    source->past.number = (int64_t)bytes_get_number(in);
    source->past.id = bytes_get_number(in);
    if (!bytes_get_number(in) || !source->provider->details) {
        return source;
    }
    source->details = source->provider->details->decode(in, arena, err);
    return source->details ? source : NULL;
}

void source_encode_next(const Source *previous, const Source *next, Buffer *out) {
    buffer_put_number(out, next != previous);
    if (next != previous) {
        buffer_put_number(out, next != NULL);
    }
    if (next != previous && next) {
        source_encode(next, out);
    }
}

bool source_decode_next(ByteReader *in, Arena *arena, const Source **source, Error *err) {
    if (!bytes_get_number(in)) {
        return true;
    }
    bool is_present = bytes_get_number(in);
    *source = is_present ? source_decode(in, arena, err) : NULL;
    return *source || !is_present;
}

/* ---- Listings. ---- */

uint64_t data_file_stamp(const DataFile *file) {
    uint64_t hash = hash_combine(hash_bytes(file->path.data, file->path.size), file->status.inode);
    hash = hash_combine(hash_combine(hash, file->status.size), (uint64_t)file->status.modified);
    return hash_combine(hash, file->storage_hash);
}

TableVersion listing_version(const Source *source, const Listing *listing) {
    return (TableVersion){.provider = source->provider,
                          .root = listing->root,
                          .number = listing->version,
                          .time = listing->version_time,
                          .is_of_table = source->table.data != NULL};
}

Str listing_partition_name(const Listing *listing, const DataFile *file) {
    return listing->partition_names ? listing->partition_names[file->partition] : STR("");
}

bool listing_encode(const Listing *listing, const Type *partition_schema, Buffer *out, Error *err) {
    buffer_put_str(out, listing->root);
    buffer_put_number(out, listing->version);
    buffer_put_number(out, listing->files.count);
    for (const DataFile *file = listing->files.items; file < listing->files.items + listing->files.count; file++) {
        buffer_put_str(out, file->path);
        buffer_put_str(out, file->staged_path);
        buffer_put_number(out, file->status.size);
        buffer_put_number(out, (uint64_t)file->status.modified);
        buffer_put_number(out, file->status.inode);
        buffer_put_number(out, file->partition);
        buffer_put_str(out, file->kept_path);
        source_encode_next(file > listing->files.items ? file[-1].own_source : NULL, file->own_source, out);
    }
    return batch_encode(&(Batch){.rows = listing->partition_count,
                                 .column_count = partition_schema->fields.count,
                                 .columns = listing->partition_values},
                        out, err);
}

const Listing *listing_decode(ByteReader *in, const Type *partition_schema, Arena *arena, Error *err) {
    Listing *listing = ARENA_NEW(arena, Listing);
    listing->root = bytes_get_str(in, arena);
    listing->version = bytes_get_number(in);
    const Source *own_source = NULL;
    for (size_t left = bytes_get_count(in); left > 0; left--) {
        DataFile file = {.path = bytes_get_str(in, arena), .status = {.exists = true}};
        file.staged_path = bytes_get_str(in, arena);
        file.status.size = bytes_get_number(in);
        file.status.modified = (int64_t)bytes_get_number(in);
        file.status.inode = bytes_get_number(in);
        file.partition = (uint32_t)bytes_get_number(in);
        file.kept_path = bytes_get_str(in, arena);
        if (!source_decode_next(in, arena, &own_source, err)) {
            return NULL;
        }
        file.own_source = own_source;
        list_push(arena, &listing->files, file);
    }
    Batch values;
    if (!batch_decode(in, partition_schema, arena, &values, err)) {
        return NULL;
    }
    listing->partition_count = values.rows;
    listing->partition_values = values.columns;
    return listing;
}
