/* Decodes PLAIN and dictionary-coded values. */
#include "format/parquet/read/chunk_reader.h"

#include "base/os/simd.h"
#include "format/parquet/read/pages/transcode.h"

enum {
    /* Below one pick in this many values, finding each index beats unpacking them all. */
    SPARSE_RATIO = 6,
    WIDE_SPARSE_RATIO = 32,
    /* With this many values for each entry, it pays to work on the dictionary. */
    LEAST_REPEATS = 3,
    /* How far beyond its size a batch may grow before it is worth ending it where a page ends. */
    HEAVY_RATIO = 4,
    SKIPPED_SIZE = 1 << 20, /* about the most of a streamed page that is brought at once only to be skipped */
};

bool chunk_reader_type_mismatch(const GroupContext *context, Str column, const SchemaNode *node, const Type *type,
                                Error *err) {
    return error_set(err, ERR_PARQUET_COLUMN_DATA_TYPE_MISMATCH, param_text("path", file_path(context->file)),
                     param_id("column", column), param_type("expectedType", type),
                     param_str("actualType", schema_node_describe(context->arena, node)));
}

bool chunk_levels_corrupt(const ChunkReader *reader, Error *err) {
    return page_reader_corrupt(&reader->pages, "the levels are malformed", err);
}

static bool too_few_values(const ChunkReader *reader, Error *err) {
    return page_reader_corrupt(&reader->pages, "a page has too few values", err);
}

static bool is_uneven(const SchemaNode *leaf) {
    return leaf->levels.repetition > 0 || leaf->type.physical == PHYSICAL_BYTE_ARRAY;
}

static double decoded_size(const ChunkSource *source) {
    size_t width = file_schema_leaf_width(&source->leaf->type);
    double values = (double)source->chunk->value_count;
    return width ? values * (double)MAX(width, sizeof(uint32_t))
                 : values * sizeof(StringView) + (double)MAX(source->chunk->uncompressed_size, source->chunk->size);
}

bool chunk_is_heavy(const ChunkReader *reader) {
    double limit = (double)reader->context->batch_size;
    return reader->context->uneven_size > limit * HEAVY_RATIO && is_uneven(reader->pages.source.leaf) &&
           decoded_size(&reader->pages.source) > limit / HEAVY_RATIO;
}

bool chunk_reader_init(ChunkReader *reader, GroupContext *context, const SchemaNode *leaf, const Type *type, Str column,
                       Error *err) {
    *reader = (ChunkReader){.context = context};
    page_reader_init(&reader->pages, context->arena,
                     (ChunkSource){.file = context->file,
                                   .leaf = leaf,
                                   .chunk = &context->group->chunks[leaf->column],
                                   .scratch = &context->scratch,
                                   .verifies_checksums = context->verifies_checksums});
    page_stream_init(&reader->stream, context->arena, &reader->pages);
    growable_init(&reader->transcoded, context->arena);
    context->reads_lists |= leaf->levels.repetition > 0;
    context->decoded_size += decoded_size(&reader->pages.source);
    context->uneven_size += is_uneven(leaf) ? decoded_size(&reader->pages.source) : 0;
    return !type || conversion_find(&leaf->type, type, &context->calendars, context->is_strict, &reader->conversion) ||
           chunk_reader_type_mismatch(context, column, leaf, type, err);
}

/* A PLAIN byte array is its size in four bytes, then its bytes. False if the one at `next` overruns `end`. */
static ALWAYS_INLINE bool peek_string(const char *next, const char *end, uint32_t *size) {
    memcpy(size, next, sizeof(*size));
    return (size_t)(end - next) >= sizeof(*size) + (size_t)*size;
}

static ALWAYS_INLINE const char *skip_strings(const char *next, const char *end, size_t count) {
    for (uint32_t size; count > 0; count--, next += sizeof(size) + size) {
        if (UNLIKELY(!peek_string(next, end, &size))) {
            return NULL;
        }
    }
    return next;
}

/* Returns the place after the span, or NULL. */
static ALWAYS_INLINE const char *walk_strings_body(ByteReader in, uint32_t span, Selection picks, StringView *out) {
    const char *next = in.next;
    uint32_t size;
    if (!picks.rows) {
        for (size_t at = 0; at < span; at++, next += sizeof(size) + size) {
            if (UNLIKELY(!peek_string(next, in.end, &size))) {
                return NULL;
            }
            out[at] = view_make_padded(next + sizeof(size), size);
        }
        return next;
    }
    uint32_t position = 0;
    for (size_t at = 0; at < picks.count; at++) {
        next = skip_strings(next, in.end, picks.rows[at] - position);
        if (UNLIKELY(!next || !peek_string(next, in.end, &size))) {
            return NULL;
        }
        position = picks.rows[at];
        out[at] = view_make_padded(next + sizeof(size), size);
    }
    return skip_strings(next, in.end, span - position);
}
SIMD_FUNCTION(const char *, walk_strings, (ByteReader in, uint32_t span, Selection picks, StringView *out),
              (in, span, picks, out))

static bool convert(const ChunkReader *reader, const void *stored, Selection picks, void *out, Error *err) {
    if (reader->context->refuses_nanoseconds && conversion_cuts_nanoseconds(&reader->conversion, stored, picks)) {
        return error_set(err, ERR_STORED_NANOSECONDS);
    }
    return conversion_apply(&reader->conversion, stored, picks, out, err) ||
           error_in(err, "file %s, column %.*s", file_path(reader->context->file),
                    STR_ARG(reader->pages.source.leaf->name));
}

/* Of a page that is being streamed: brings the bytes that `count` values are likely to take, or else twice as many as
 * there are, if those have been found too few. */
static bool bring_values(ChunkReader *reader, size_t count, bool are_too_few, Error *err) {
    const PageHeader *header = &reader->pages.header;
    size_t width = reader->conversion.stored_width, at_hand = (size_t)(reader->plain.end - reader->plain.next);
    size_t likely_size = width ? count * width : count * header->size / header->value_count * 9 / 8;
    return page_stream_extend(&reader->stream, &reader->plain, are_too_few ? 2 * at_hand + 1 : likely_size, err);
}

/* Moves `in` past `span` byte arrays, and gives those at `picks`. `in` may be that of a streamed page. */
static bool find_strings(ChunkReader *reader, ByteReader *in, uint32_t span, Selection picks, StringView *views,
                         Error *err) {
    const char *next;
    while (!(next = walk_strings(*in, span, picks, views))) {
        if (in != &reader->plain || reader->stream.left == 0) {
            return too_few_values(reader, err);
        }
        if (!bring_values(reader, span, true, err)) {
            return false;
        }
    }
    in->next = next;
    return true;
}

static bool take_byte_arrays(ChunkReader *reader, ByteReader *in, uint32_t span, Selection picks, void *out,
                             Error *err) {
    Arena *arena = reader->context->batch_arena;
    StringView *views = reader->conversion.is_copy ? out : arena_try(arena, picks.count, sizeof(StringView), err);
    if (!views || !find_strings(reader, in, span, picks, views, err)) {
        return false;
    }
    return views == out || convert(reader, views, (Selection){.rows = NULL, .count = picks.count}, out, err);
}

static bool take_plain(ChunkReader *reader, ByteReader *in, uint32_t span, Selection picks, void *out, Error *err) {
    if (reader->conversion.stored_width == 0) {
        return take_byte_arrays(reader, in, span, picks, out, err);
    }
    const void *stored = bytes_get_raw(in, span * reader->conversion.stored_width);
    return stored ? convert(reader, stored, picks, out, err) : too_few_values(reader, err);
}

static bool load_dictionary(ChunkReader *reader, Error *err) {
    Arena *arena = reader->context->arena;
    const Conversion *conversion = &reader->conversion;
    uint32_t count = reader->pages.dictionary.value_count;
    Str stored;
    if (!page_reader_load_dictionary(&reader->pages, arena, &stored, err)) {
        return false;
    }
    size_t least_size = count * (conversion->stored_width ? conversion->stored_width : sizeof(uint32_t));
    if (least_size > stored.size || conversion->type->id == TYPE_BOOLEAN) {
        return page_reader_corrupt(&reader->pages, "the dictionary is malformed", err);
    }
    reader->stored_dictionary = stored.data;
    reader->dictionary_size = count;
    reader->keeps_codes = conversion->type->storage == STORAGE_STRING ||
                          (int64_t)count * LEAST_REPEATS <= reader->pages.source.chunk->value_count;
    if (!reader->keeps_codes && conversion->stored_width > 0) {
        return true;
    }
    Vector *dictionary = ARENA_NEW(arena, Vector);
    *dictionary = (Vector){.type = conversion->type, .count = MAX(count, 1), .values = (void *)stored.data};
    if (count == 0) {
        dictionary->values = arena_zeroed(arena, conversion->type->width);
    } else if (!conversion->is_copy || conversion->stored_width == 0) {
        ByteReader in = bytes_reader(stored);
        dictionary->values = arena_try(arena, count, conversion->type->width, err);
        if (!dictionary->values ||
            !take_plain(reader, &in, count, (Selection){.rows = NULL, .count = count}, dictionary->values, err)) {
            return false;
        }
    }
    reader->dictionary = dictionary;
    reader->dictionary_id = vector_new_dictionary_id();
    return true;
}

/* The indexes follow a byte that gives their width. A page of NULLs may have neither. */
static bool start_indexes(ChunkReader *reader, Str values, Error *err) {
    uint32_t width = values.size ? (uint8_t)values.data[0] : 0;
    if (width > HYBRID_MAX_WIDTH) {
        return page_reader_corrupt(&reader->pages, "the dictionary indexes are too wide", err);
    }
    reader->indexes = hybrid_decoder(str_slice(values, MIN(values.size, 1), values.size), width);
    return reader->stored_dictionary || load_dictionary(reader, err);
}

static uint32_t level_width(uint8_t highest) { return highest ? 32 - (uint32_t)__builtin_clz(highest) : 0; }

bool chunk_load_page(ChunkReader *reader, Error *err) {
    Page page;
    if (!(reader->may_stream ? page_stream_load(&reader->stream, &page, err)
                             : page_reader_load(&reader->pages, &page, err))) {
        return false;
    }
    Levels highest = reader->pages.source.leaf->levels;
    Encoding encoding = reader->pages.header.encoding;
    reader->repetitions = hybrid_decoder(page.repetitions, level_width(highest.repetition));
    reader->definitions = hybrid_decoder(page.definitions, level_width(highest.definition));
    reader->is_coded = encoding == ENCODING_RLE_DICTIONARY || encoding == ENCODING_PLAIN_DICTIONARY;
    if (!reader->conversion.type) {
        return true;
    }
    if (reader->is_coded) {
        return start_indexes(reader, page.values, err);
    }
    if (!transcode_to_plain(&reader->pages, &reader->transcoded, &page.values, err)) {
        return false;
    }
    reader->plain = bytes_reader(page.values);
    return true;
}

bool chunk_keep_values(ChunkReader *reader, void *values, size_t count, Error *err) {
    if (count == 0 || reader->is_coded || reader->conversion.type->storage != STORAGE_STRING) {
        return true;
    }
    /* Picks never fall, so one copy from the first long string to the end of the last holds them all. */
    StringView *first = values;
    StringView *last = first + count - 1;
    for (; first < last && view_is_inline(first); first++) {
    }
    for (; first < last && view_is_inline(last); last--) {
    }
    if (view_is_inline(first)) {
        return true;
    }
    const char *start = first->pointer;
    size_t size = (size_t)(last->pointer - start) + last->size;
    char *copy = arena_try(reader->context->batch_arena, size, 1, err);
    if (!copy) {
        return false;
    }
    memcpy(copy, start, size);
    for (StringView *view = first; view <= last; view++) {
        if (!view_is_inline(view)) {
            view->pointer = copy + (view->pointer - start);
        }
    }
    return true;
}

static bool skip_some_values(ChunkReader *reader, size_t count, Error *err) {
    ByteReader *in = &reader->plain;
    if (!bring_values(reader, count, false, err)) {
        return false;
    }
    if (reader->is_coded) {
        return hybrid_skip(&reader->indexes, count) || too_few_values(reader, err);
    }
    if (reader->conversion.stored_width > 0) {
        return bytes_get_raw(in, count * reader->conversion.stored_width) || too_few_values(reader, err);
    }
    return find_strings(reader, in, (uint32_t)count, (Selection){.rows = &(uint32_t){0}, .count = 0}, NULL, err);
}

bool chunk_skip_values(ChunkReader *reader, size_t count, Error *err) {
    const PageHeader *header = &reader->pages.header;
    size_t step = reader->stream.left > 0 ? MAX((size_t)header->value_count * SKIPPED_SIZE / header->size, 1) : count;
    for (size_t done = 0; done < count; done += step) {
        if (!skip_some_values(reader, MIN(step, count - done), err)) {
            return false;
        }
    }
    return true;
}

static ALWAYS_INLINE uint32_t highest_index_body(const uint32_t *indexes, size_t count) {
    uint32_t highest = 0;
    for (size_t at = 0; at < count; at++) {
        highest = MAX(highest, indexes[at]);
    }
    return highest;
}
SIMD_WIDE_FUNCTION(uint32_t, highest_index, (const uint32_t *indexes, size_t count), (indexes, count))

static bool pick_indexes(HybridDecoder *indexes, uint32_t span, Selection picks, uint32_t *out) {
    if (!picks.rows || picks.count * (simd_level == SIMD_AVX512 ? WIDE_SPARSE_RATIO : SPARSE_RATIO) < span) {
        return hybrid_pick(indexes, span, picks, out);
    }
    uint32_t all[BATCH_ROWS + UNPACK_SLACK];
    if (!hybrid_read(indexes, all, span)) {
        return false;
    }
    conversion_gather_values(all, sizeof(uint32_t), picks, out);
    return true;
}

bool chunk_take_indexes(ChunkReader *reader, uint32_t span, Selection picks, uint32_t *out, Error *err) {
    if (span == 0) {
        memset(out, 0, picks.count * sizeof(uint32_t));
        return true;
    }
    if (!pick_indexes(&reader->indexes, span, picks, out)) {
        return too_few_values(reader, err);
    }
    return highest_index(out, picks.count) < reader->dictionary_size ||
           page_reader_corrupt(&reader->pages, "a dictionary index is out of range", err);
}

bool chunk_look_up(const ChunkReader *reader, Selection indexes, void *out, Error *err) {
    if (!reader->dictionary) {
        return convert(reader, reader->stored_dictionary, indexes, out, err);
    }
    conversion_gather_values(reader->dictionary->values, reader->conversion.type->width, indexes, out);
    return true;
}

bool chunk_take_values(ChunkReader *reader, uint32_t span, Selection picks, void *out, Error *err) {
    size_t width = reader->conversion.type->width;
    if (span == 0) {
        memset(out, 0, picks.count * width);
        return true;
    }
    if (!reader->is_coded) {
        return bring_values(reader, span, false, err) && take_plain(reader, &reader->plain, span, picks, out, err);
    }
    uint32_t indexes[BATCH_ROWS + UNPACK_SLACK];
    return chunk_take_indexes(reader, span, picks, indexes, err) &&
           chunk_look_up(reader, (Selection){.rows = indexes, .count = picks.count}, out, err);
}
