/* chunk.c: gathers a leaf's entries into pages, and pages into column chunks. */
#include "format/parquet/write/chunk.h"

#include "format/parquet/write/plain.h"
#include "format/parquet/write/runs.h"
#include "format/write_dictionary.h"

#include <libdeflate.h>

/* A page is small enough to be still in the cache when it is compressed. */
enum { PAGE_ENTRIES = 1 << 15, PAGE_BYTES = 1 << 18, LARGEST_PAGE = INT32_MAX / 5 * 4, DICTIONARY_TRIAL = 4096 };

typedef struct OpenPage {
    size_t entries;
    Growable repetitions;
    Growable definitions; /* empty while every entry is a value */
    Growable codes;       /* dictionary codes, or booleans */
    Growable plain;
} OpenPage;

typedef struct ChunkTotals {
    uint64_t entries;
    uint64_t values;
    uint64_t uncompressed_size;
    bool has_coded_pages;
    bool has_plain_pages;
    bool gave_up_dictionary;
} ChunkTotals;

struct ChunkWriter {
    const WriteLeaf *leaf;
    const WriteSettings *settings;
    Arena *scratch;
    OpenPage page;
    Growable pages; /* the finished data pages, with their headers */
    WriteDictionary dictionary;
    ValueBounds bounds; /* of the plain pages; the dictionary is added at the end */
    ChunkTotals totals;
};

#define CHUNK_ARRAYS(chunk)                                                                                            \
    {                                                                                                                  \
        &(chunk)->page.repetitions, &(chunk)->page.definitions, &(chunk)->page.codes, &(chunk)->page.plain,            \
            &(chunk)->pages                                                                                            \
    }

ChunkWriter *chunk_new(Arena *arena, Arena *scratch, const WriteLeaf *leaf, const WriteSettings *settings) {
    ChunkWriter *chunk = ARENA_NEW(arena, ChunkWriter);
    *chunk = (ChunkWriter){.leaf = leaf, .settings = settings, .scratch = scratch};
    Growable *arrays[] = CHUNK_ARRAYS(chunk);
    for (size_t at = 0; at < COUNT_OF(arrays); at++) {
        growable_init(arrays[at], arena);
    }
    write_dictionary_init(&chunk->dictionary, arena, leaf->type);
    bounds_init(&chunk->bounds, arena);
    return chunk;
}

size_t chunk_encoded_size(const ChunkWriter *chunk) {
    return chunk->pages.size + chunk->page.plain.size + chunk->page.codes.size + chunk->dictionary.string_bytes;
}

size_t chunk_held_size(const ChunkWriter *chunk) {
    const Growable *arrays[] = CHUNK_ARRAYS(chunk);
    size_t size = write_dictionary_size(&chunk->dictionary);
    for (size_t at = 0; at < COUNT_OF(arrays); at++) {
        size += arrays[at]->capacity;
    }
    return size;
}

void chunk_release(ChunkWriter *chunk, Arena *scratch) {
    chunk->scratch = scratch;
    Growable *arrays[] = CHUNK_ARRAYS(chunk);
    for (size_t at = 0; at < COUNT_OF(arrays); at++) {
        growable_release(arrays[at]);
    }
}

static bool uses_dictionary(const ChunkWriter *chunk) {
    return chunk->settings->dictionaries && !chunk->totals.gave_up_dictionary &&
           chunk->leaf->physical != PHYSICAL_BOOLEAN && chunk->leaf->type->storage != STORAGE_INT128;
}

/* ---- Finishing a page ---- */

typedef struct WrittenPage {
    PageType type;
    Encoding encoding;
    size_t entries;
    Str contents;
} WrittenPage;

static Str page_header(const ChunkWriter *chunk, const WrittenPage *page, Str stored) {
    Buffer header = {.arena = chunk->scratch};
    ThriftWriter thrift = {.out = &header};
    thrift_open_struct(&thrift, THRIFT_ITEM);
    thrift_put_i32(&thrift, 1, page->type);
    thrift_put_i32(&thrift, 2, (int32_t)page->contents.size);
    thrift_put_i32(&thrift, 3, (int32_t)stored.size);
    if (chunk->settings->checksums) {
        thrift_put_i32(&thrift, 4, (int32_t)libdeflate_crc32(0, stored.data, stored.size));
    }
    thrift_open_struct(&thrift, page->type == PAGE_DATA ? 5 : 7);
    thrift_put_i32(&thrift, 1, (int32_t)page->entries);
    thrift_put_i32(&thrift, 2, page->encoding);
    if (page->type == PAGE_DATA) {
        thrift_put_i32(&thrift, 3, ENCODING_RLE); /* of the definitions */
        thrift_put_i32(&thrift, 4, ENCODING_RLE); /* of the repetitions */
    }
    thrift_close_struct(&thrift);
    thrift_close_struct(&thrift);
    return buffer_str(&header);
}

static bool append_page(ChunkWriter *chunk, const WrittenPage *page, Growable *out, Error *err) {
    if (page->contents.size > LARGEST_PAGE) {
        return error_limit(err, "The size of one batch of a Parquet column", LARGEST_PAGE);
    }
    Codec codec = chunk->settings->codec->codec;
    Str stored = page->contents;
    if (codec != CODEC_NONE) {
        stored.size = codec_compress_bound(codec, page->contents.size);
        char *room = arena_try(chunk->scratch, stored.size, 1, err);
        if (!room || !codec_compress(codec, page->contents, room, &stored.size, err)) {
            return false;
        }
        stored.data = room;
    }
    Str header = page_header(chunk, page, stored);
    chunk->totals.uncompressed_size += header.size + page->contents.size;
    return growable_append(out, header.data, header.size, err) && growable_append(out, stored.data, stored.size, err);
}

/* Levels that were never stored are all the highest. */
static uint8_t *put_levels(uint8_t *out, const Growable *levels, size_t count, uint16_t highest) {
    if (highest == 0) {
        return out;
    }
    uint8_t *start = out + sizeof(uint32_t);
    uint8_t *end = levels->size ? runs_put_hybrid(start, levels->data, count, runs_width(highest))
                                : runs_put_repeated(start, highest, count, runs_width(highest));
    uint32_t size = (uint32_t)(end - start);
    memcpy(out, &size, sizeof(size));
    return end;
}

static uint8_t *put_values(uint8_t *out, const ChunkWriter *chunk, bool coded) {
    const OpenPage *page = &chunk->page;
    size_t codes = page->codes.size / sizeof(uint16_t);
    if (coded) {
        *out = (uint8_t)runs_width(chunk->dictionary.count - 1);
        return runs_put_hybrid(out + 1, page->codes.data, codes, *out);
    }
    if (page->plain.size) {
        return mempcpy(out, page->plain.data, page->plain.size);
    }
    return runs_put_packed(out, page->codes.data, codes, 1);
}

/* Whether the first page and its dictionary are smaller than the plain values. */
static bool dictionary_pays(const ChunkWriter *chunk) {
    const WriteDictionary *dictionary = &chunk->dictionary;
    size_t codes = chunk->page.codes.size / sizeof(uint16_t), entry_size = chunk->leaf->physical_width;
    if (dictionary->type->storage == STORAGE_STRING) {
        entry_size = sizeof(uint32_t) + MAX(dictionary->string_bytes / dictionary->count, sizeof(uint32_t));
    }
    return (codes - MIN(codes, dictionary->count)) * entry_size * 8 > codes * runs_width(dictionary->count - 1);
}

/* Turns the open page, which is the chunk's first, into a plain one, and drops the dictionary. */
static bool undo_codes(ChunkWriter *chunk, Error *err) {
    OpenPage *page = &chunk->page;
    const WriteDictionary *dictionary = &chunk->dictionary;
    size_t count = page->codes.size / sizeof(uint16_t);
    uint32_t *entries = arena_allocate(chunk->scratch, count * sizeof(*entries));
    for (size_t at = 0; at < count; at++) {
        entries[at] = ((const uint16_t *)page->codes.data)[at];
    }
    Vector known = {.type = dictionary->type, .count = dictionary->count, .values = dictionary->values.data};
    const Vector *values =
        vector_gather(chunk->scratch, &known, (Selection){.rows = entries, .count = (uint32_t)count});
    bool ok = bounds_widen(&chunk->bounds, known.type->storage, known.values, known.count, err) &&
              plain_append(chunk->leaf, values->values, count, &page->plain, err);
    page->codes.size = 0;
    chunk->totals.gave_up_dictionary = true;
    write_dictionary_clear(&chunk->dictionary);
    return ok;
}

static bool close_page(ChunkWriter *chunk, Error *err) {
    OpenPage *open = &chunk->page;
    if (open->entries == 0) {
        return true;
    }
    bool is_first_coded = uses_dictionary(chunk) && open->codes.size > 0 && !chunk->totals.has_coded_pages;
    if (is_first_coded && !dictionary_pays(chunk) && !undo_codes(chunk, err)) {
        return false;
    }
    size_t packed = (open->repetitions.size + open->definitions.size + open->codes.size) / sizeof(uint16_t);
    uint8_t *start = arena_try(chunk->scratch, runs_bound(packed) + 2 * runs_bound(0) + open->plain.size, 1, err);
    if (!start) {
        return false;
    }
    bool coded = uses_dictionary(chunk) && chunk->dictionary.count > 0;
    uint8_t *end = put_levels(start, &open->repetitions, open->entries, chunk->leaf->max_repetition);
    end = put_levels(end, &open->definitions, open->entries, chunk->leaf->max_definition);
    end = put_values(end, chunk, coded);
    WrittenPage page = {.type = PAGE_DATA,
                        .encoding = coded ? ENCODING_PLAIN_DICTIONARY : ENCODING_PLAIN,
                        .entries = open->entries,
                        .contents = (Str){.data = (const char *)start, .size = (size_t)(end - start)}};
    chunk->totals.has_coded_pages |= coded;
    chunk->totals.has_plain_pages |= !coded;
    open->entries = open->repetitions.size = open->definitions.size = open->codes.size = open->plain.size = 0;
    return append_page(chunk, &page, &chunk->pages, err);
}

/* ---- Taking entries ---- */

/* A long column of NULLs makes plain pages before there is a dictionary, and some readers refuse a coded page after a
 * plain one. */
static bool dictionary_is_hopeless(const ChunkWriter *chunk) {
    const ChunkTotals *totals = &chunk->totals;
    return totals->has_plain_pages ||
           (totals->values >= DICTIONARY_TRIAL && chunk->dictionary.count > totals->values / 10 * 9);
}

/* Adds every value to the open page, or else none and gives the dictionary up. */
static bool append_codes(ChunkWriter *chunk, const LeafEntries *entries, Error *err) {
    Selection values = entries->values;
    uint16_t *codes = growable_reserve(&chunk->page.codes, values.count * sizeof(uint16_t), err);
    if (!codes) {
        return false;
    }
    for (uint32_t done = 0; done < values.count; done += BATCH_ROWS) {
        if (write_dictionary_is_full(&chunk->dictionary) || dictionary_is_hopeless(chunk)) {
            bool closed = close_page(chunk, err);
            chunk->totals.gave_up_dictionary = true;
            return closed;
        }
        Selection part = {.rows = values.rows ? values.rows + done : NULL,
                          .count = MIN(values.count - done, (uint32_t)BATCH_ROWS)};
        if (!write_dictionary_encode(&chunk->dictionary, chunk->scratch, entries->vector, part, codes + done, err)) {
            return false;
        }
    }
    chunk->page.codes.size += values.count * sizeof(uint16_t);
    return true;
}

static bool append_booleans(Growable *codes, const uint8_t *booleans, size_t count, Error *err) {
    uint16_t *out = growable_reserve(codes, count * sizeof(uint16_t), err);
    if (!out) {
        return false;
    }
    for (size_t at = 0; at < count; at++) {
        out[at] = booleans[at];
    }
    codes->size += count * sizeof(uint16_t);
    return true;
}

static bool append_plain(ChunkWriter *chunk, const LeafEntries *entries, Error *err) {
    const Vector *vector = entries->vector;
    size_t count = entries->values.count;
    if (vector->form != VECTOR_FLAT || entries->values.rows) {
        vector = vector_gather(chunk->scratch, vector, entries->values);
    }
    return bounds_widen(&chunk->bounds, chunk->leaf->type->storage, vector->values, count, err) &&
           (chunk->leaf->physical == PHYSICAL_BOOLEAN
                ? append_booleans(&chunk->page.codes, vector->values, count, err)
                : plain_append(chunk->leaf, vector->values, count, &chunk->page.plain, err));
}

static bool fill_levels(Growable *levels, size_t until, uint16_t level, Error *err) {
    size_t missing = until - levels->size / sizeof(level);
    uint16_t *out = growable_reserve(levels, missing * sizeof(level), err);
    if (!out) {
        return false;
    }
    for (size_t at = 0; at < missing; at++) {
        out[at] = level;
    }
    levels->size += missing * sizeof(level);
    return true;
}

static bool append_levels(ChunkWriter *chunk, const LeafEntries *entries, Error *err) {
    OpenPage *page = &chunk->page;
    uint16_t highest = chunk->leaf->max_definition;
    size_t size = entries->count * sizeof(uint16_t);
    if (chunk->leaf->max_repetition && !growable_append(&page->repetitions, entries->repetitions, size, err)) {
        return false;
    }
    if (entries->values.count == entries->count) {
        return !page->definitions.size || fill_levels(&page->definitions, page->entries + entries->count, highest, err);
    }
    return fill_levels(&page->definitions, page->entries, highest, err) &&
           growable_append(&page->definitions, entries->definitions, size, err);
}

bool chunk_append(ChunkWriter *chunk, const LeafEntries *entries, Error *err) {
    if (uses_dictionary(chunk) && !append_codes(chunk, entries, err)) {
        return false;
    }
    if ((!uses_dictionary(chunk) && !append_plain(chunk, entries, err)) || !append_levels(chunk, entries, err)) {
        return false;
    }
    chunk->page.entries += entries->count;
    chunk->totals.entries += entries->count;
    chunk->totals.values += entries->values.count;
    return (chunk->page.entries < PAGE_ENTRIES && chunk->page.plain.size < PAGE_BYTES) || close_page(chunk, err);
}

/* ---- Finishing a chunk ---- */

static bool write_dictionary_page(ChunkWriter *chunk, ChunkOutput *output, Error *err) {
    const WriteDictionary *dictionary = &chunk->dictionary;
    Growable *plain = &chunk->page.plain;
    Growable *stored = &chunk->page.codes;
    if (!bounds_widen(&chunk->bounds, chunk->leaf->type->storage, dictionary->values.data, dictionary->count, err) ||
        !plain_append(chunk->leaf, dictionary->values.data, dictionary->count, plain, err)) {
        return false;
    }
    WrittenPage page = {.type = PAGE_DICTIONARY,
                        .encoding = ENCODING_PLAIN_DICTIONARY,
                        .entries = dictionary->count,
                        .contents = growable_str(plain)};
    if (!append_page(chunk, &page, stored, err) || !file_write(output->file, stored->data, stored->size, err)) {
        return false;
    }
    output->offset += stored->size;
    plain->size = stored->size = 0;
    return true;
}

static bool put_statistics(const ChunkWriter *chunk, ThriftWriter *thrift, int id, Error *err) {
    const ChunkTotals *totals = &chunk->totals;
    Str bounds[2];
    if (!plain_encode_bounds(&chunk->bounds, chunk->leaf, chunk->scratch, bounds, err)) {
        return false;
    }
    thrift_open_struct(thrift, id);
    thrift_put_i64(thrift, 3, (int64_t)(totals->entries - totals->values)); /* null_count */
    if (!totals->has_plain_pages && !chunk->leaf->in_millis && !type_is_floating(chunk->leaf->type)) {
        thrift_put_i64(thrift, 4, chunk->dictionary.count); /* distinct_count */
    }
    if (bounds[0].data) {
        thrift_put_str(thrift, 5, bounds[1]);
        thrift_put_str(thrift, 6, bounds[0]);
    }
    if (bounds[0].data && chunk->leaf->physical == PHYSICAL_BYTE_ARRAY) {
        thrift_put_bool(thrift, 7, true); /* is_max_value_exact */
        thrift_put_bool(thrift, 8, true); /* is_min_value_exact */
    }
    thrift_close_struct(thrift);
    return true;
}

static void put_encodings(const ChunkTotals *totals, ThriftWriter *thrift, int id) {
    thrift_put_list(thrift, id, THRIFT_I32, 1U + totals->has_coded_pages + totals->has_plain_pages);
    thrift_put_i32(thrift, THRIFT_ITEM, ENCODING_RLE);
    if (totals->has_coded_pages) {
        thrift_put_i32(thrift, THRIFT_ITEM, ENCODING_PLAIN_DICTIONARY);
    }
    if (totals->has_plain_pages) {
        thrift_put_i32(thrift, THRIFT_ITEM, ENCODING_PLAIN);
    }
}

/* The chunk begins at `start` and ends at the output's offset. */
static bool put_column_chunk(const ChunkWriter *chunk, const ChunkOutput *output, uint64_t start, Error *err) {
    ThriftWriter *thrift = output->footer;
    thrift_open_struct(thrift, THRIFT_ITEM);
    thrift_put_i64(thrift, 2, 0); /* file_offset, which is required and deprecated */
    thrift_open_struct(thrift, 3);
    thrift_put_i32(thrift, 1, chunk->leaf->physical);
    put_encodings(&chunk->totals, thrift, 2);
    thrift_put_list(thrift, 3, THRIFT_BINARY, chunk->leaf->path.count);
    for (size_t at = 0; at < chunk->leaf->path.count; at++) {
        thrift_put_str(thrift, THRIFT_ITEM, chunk->leaf->path.items[at]);
    }
    thrift_put_i32(thrift, 4, chunk->settings->codec->number);
    thrift_put_i64(thrift, 5, (int64_t)chunk->totals.entries);
    thrift_put_i64(thrift, 6, (int64_t)chunk->totals.uncompressed_size);
    thrift_put_i64(thrift, 7, (int64_t)(output->offset - start));
    thrift_put_i64(thrift, 9, (int64_t)(output->offset - chunk->pages.size)); /* data_page_offset */
    if (chunk->totals.has_coded_pages) {
        thrift_put_i64(thrift, 11, (int64_t)start); /* dictionary_page_offset */
    }
    bool ok = put_statistics(chunk, thrift, 12, err);
    thrift_close_struct(thrift);
    thrift_close_struct(thrift);
    return ok;
}

bool chunk_finish(ChunkWriter *chunk, ChunkOutput *output, Error *err) {
    uint64_t start = output->offset;
    if (!close_page(chunk, err) || (chunk->totals.has_coded_pages && !write_dictionary_page(chunk, output, err)) ||
        !file_write(output->file, chunk->pages.data, chunk->pages.size, err)) {
        return false;
    }
    output->offset += chunk->pages.size;
    output->uncompressed_size += chunk->totals.uncompressed_size;
    if (!put_column_chunk(chunk, output, start, err)) {
        return false;
    }
    chunk->pages.size = 0;
    chunk->totals = (ChunkTotals){0};
    write_dictionary_clear(&chunk->dictionary);
    bounds_clear(&chunk->bounds);
    return true;
}
