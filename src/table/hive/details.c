/* details.c: making, copying and serializing the details of a source. */
#include "table/hive/details.h"

#include "catalog/hive_storage.h"
#include "catalog/partition_storage.h"
#include "table/hive/listing/file_index.h"
#include "table/hive/provider.h"
#include "table/snapshot.h"

#include <stdlib.h>

bool source_check_options(const Source *source, Error *err) {
    for (size_t at = 0; !path_has(source->location, FILES_ARE_LOCAL) && at < source->options.count; at++) {
        Str key = source->options.items[at].key;
        if (str_find(key, STR("fs.s3a.")) != SIZE_MAX) {
            return error_unsupported(err, "%.*s as an option of one table or path; make it a setting", STR_ARG(key));
        }
    }
    return true;
}

bool hive_open(Arena *arena, const Table *table, Source *source, Error *err) {
    HiveDetails details = {.added_defaults = table->added_defaults};
    source->details = arena_copy(arena, &details, sizeof(details));
    source->options = table_format_options(arena, table);

    /* Spark reads these through Hive's code, which knows nothing of a path's refresh. */
    source->ignores_path_refresh = hive_storage_is_text(table->provider);
    return source_check_options(source, err);
}

/* `source` may be older than `table`, and has the session's settings among its options. */
const Source *partition_source(Arena *arena, const Source *source, const Table *table, const PartitionStorage *storage,
                               Error *err) {
    Table like = partition_storage_as_table(arena, table, storage);
    const Source *own = table_source(arena, &like, source->semantics, err);
    if (!own) {
        return NULL;
    }
    bool has_same_format = own->format == source->format;
    if (has_same_format &&
        (!hive_storage_is_text(like.provider) || partition_storage_includes(source->options, own->options))) {
        return source;
    }
    Source changed = *source;
    changed.format = own->format;
    changed.options = options_with_all(arena, source->options, own->options);
    return arena_copy(arena, &changed, sizeof(changed));
}

static int compare_partition_sources(const void *a, const void *b) {
    return str_compare(((const PartitionSource *)a)->partition, ((const PartitionSource *)b)->partition);
}

const Source *source_of_partition(const Source *target, Str partition) {
    PartitionSources all = hive_details(target)->partition_sources;
    while (all.count && partition.size) {
        const PartitionSource *found = bsearch(&(PartitionSource){.partition = partition}, all.items, all.count,
                                               sizeof(PartitionSource), compare_partition_sources);
        if (found) {
            return found->source;
        }
        partition.size -= MIN(path_name(partition).size + 1, partition.size);
    }
    return target;
}

/* ---- Pinned paths. ---- */

const void *hive_pin(Arena *arena, const Source *source, Error *err) {
    HiveDetails details = {.index = file_index_new(arena, hive_details(source)->known, err)};
    return details.index ? arena_copy(arena, &details, sizeof(details)) : NULL;
}

void hive_refresh(const Source *source, Refresh when) {
    if (when == REFRESH_ALWAYS) {
        file_index_refresh(hive_details(source)->index);
    } else {
        file_index_follow_commits(hive_details(source)->index);
    }
}

/* ---- The codec. ---- */

static const void *copy_details(Arena *arena, const void *original) {
    const HiveDetails *details = original;
    HiveDetails *copy = arena_copy(arena, details, sizeof(HiveDetails));
    copy->added_defaults = (StrList){0};
    for (size_t at = 0; at < details->added_defaults.count; at++) {
        list_push(arena, &copy->added_defaults, arena_str(arena, details->added_defaults.items[at]));
    }
    copy->declared_schema = details->declared_schema ? type_copy(arena, details->declared_schema) : NULL;
    copy->index = file_index_keep(arena, details->index);
    copy->known.hashes = arena_copy(arena, details->known.hashes, details->known.count * sizeof(uint64_t));
    return copy;
}

static bool details_equal(const void *a, const void *b) {
    StrList first = ((const HiveDetails *)a)->added_defaults, second = ((const HiveDetails *)b)->added_defaults;
    bool equal = first.count == second.count;
    for (size_t at = 0; equal && at < first.count; at++) {
        equal = str_equal(first.items[at], second.items[at]);
    }
    return equal;
}

static void encode_details(const void *original, Buffer *out) {
    const HiveDetails *details = original;
    buffer_put_number(out, details->added_defaults.count);
    for (size_t at = 0; at < details->added_defaults.count; at++) {
        buffer_put_str(out, details->added_defaults.items[at]);
    }
    buffer_put_number(out, details->is_table);
    buffer_put_number(out, details->declared_schema != NULL);
    if (details->declared_schema) {
        type_encode(details->declared_schema, out);
    }
    PartitionSources own = details->partition_sources;
    buffer_put_number(out, own.count);
    for (size_t at = 0; at < own.count; at++) {
        buffer_put_str(out, own.items[at].partition);
        source_encode_next(at ? own.items[at - 1].source : NULL, own.items[at].source, out);
    }
}

static const void *decode_details(ByteReader *in, Arena *arena, Error *err) {
    HiveDetails *details = ARENA_NEW(arena, HiveDetails);
    for (size_t left = bytes_get_count(in); left > 0; left--) {
        list_push(arena, &details->added_defaults, bytes_get_str(in, arena));
    }
    details->is_table = bytes_get_number(in);
    details->declared_schema = bytes_get_number(in) ? type_decode(in, arena) : NULL;
    PartitionSource own = {0};
    for (size_t left = bytes_get_count(in); left > 0; left--) {
        own.partition = bytes_get_str(in, arena);
        if (!source_decode_next(in, arena, &own.source, err)) {
            return NULL;
        }
        list_push(arena, &details->partition_sources, own);
    }
    return details;
}

const DetailsCodec hive_details_codec = {
    .copy = copy_details, .equal = details_equal, .encode = encode_details, .decode = decode_details};
