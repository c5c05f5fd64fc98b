/* Reads Bloom filters, column indexes and offset indexes. The numbers in the switches are the format's Thrift field
 * ids. */
#include "format/parquet/read/page_index.h"

#include "format/parquet/read/statistics.h"
#include "format/parquet/thrift_reader.h"

#include <xxhash.h>

enum {
    BLOOM_HEADER_ROOM = 32,
    BLOOM_WORDS = 8,        /* in a block, each with one bit of a value */
    MOST_BLOOM_VALUES = 64, /* each costs a read */
    LEAST_INDEXED_ROWS = 2 * BATCH_ROWS,
    MOST_INDEX_SIZE = 1 << 20,
};

static const ColumnChunk *chunk_of(const IndexedChunk *chunk) { return &chunk->group->chunks[chunk->leaf->column]; }

/* Leaves `*in` empty if the bytes are not within the file. */
static bool read_part(const IndexedChunk *chunk, uint64_t offset, size_t size, ByteReader *in, Error *err) {
    uint64_t file_size = file_status(chunk->file).size;
    *in = bytes_reader(STR(""));
    if (offset == 0 || offset > file_size || size > MIN(file_size - offset, MOST_INDEX_SIZE)) {
        return true;
    }
    char *bytes = arena_try(chunk->arena, size, 1, err);
    if (!bytes || !file_read(chunk->file, offset, bytes, size, err)) {
        return false;
    }
    *in = bytes_reader((Str){.data = bytes, .size = size});
    return true;
}

/* ---- Bloom filters ---- */

typedef struct BloomFilter {
    uint64_t offset; /* of its first block */
    uint64_t blocks; /* 0 if there is none that can be used */
} BloomFilter;

static bool open_bloom_filter(const IndexedChunk *chunk, BloomFilter *filter, Error *err) {
    ByteReader in;
    if (!read_part(chunk, chunk_of(chunk)->bloom_filter_offset, BLOOM_HEADER_ROOM, &in, err)) {
        return false;
    }
    const char *start = in.next;
    int32_t size = 0;
    int known = 0; /* of its algorithm, hash and compression, each of which has only one kind so far */
    for (ThriftField field = {0}; thrift_next_field(&in, &field);) {
        if (field.id == 1) {
            size = thrift_int32(&in, field.type);
        } else {
            known += thrift_union_tag(&in, field.type) == 1 && field.id <= 4;
        }
    }
    int32_t block_size = BLOOM_WORDS * sizeof(uint32_t);
    bool is_sound = !in.failed && known == 3 && size > 0 && size % block_size == 0;
    *filter = (BloomFilter){.offset = chunk_of(chunk)->bloom_filter_offset + (uint64_t)(in.next - start),
                            .blocks = is_sound ? (uint64_t)(size / block_size) : 0};
    return true;
}

static bool bloom_filter_lacks(const IndexedChunk *chunk, BloomFilter filter, const Vector *value, bool *lacks,
                               Error *err) {
    static const uint32_t salts[BLOOM_WORDS] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
                                                0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};
    size_t width = chunk->conversion->stored_width;
    Str plain = width ? (Str){.data = value->values, .size = width} : vector_str_at(value, 0);
    uint64_t hash = XXH64(plain.data, plain.size, 0);
    uint32_t words[BLOOM_WORDS];
    ByteReader in;
    if (!read_part(chunk, filter.offset + ((hash >> 32) * filter.blocks >> 32) * sizeof(words), sizeof(words), &in,
                   err)) {
        return false;
    }
    *lacks = false;
    if (in.next != in.end) {
        memcpy(words, in.next, sizeof(words));
        for (size_t word = 0; word < BLOOM_WORDS; word++) {
            *lacks |= !(words[word] >> ((uint32_t)hash * salts[word] >> 27) & 1);
        }
    }
    return true;
}

/* The filter has hashes of the stored bytes, so equal values must have just the bytes that the condition's have. */
static bool bloom_filter_excludes(const IndexedChunk *chunk, const ColumnCondition *condition, bool *excludes,
                                  Error *err) {
    const Conversion *conversion = chunk->conversion;
    BloomFilter filter = {0};
    bool applies = conversion->is_copy && !type_is_floating(conversion->type) && conversion->type->id != TYPE_BOOLEAN &&
                   (conversion->stored_width == 0 || conversion->stored_width == conversion->type->width) &&
                   condition->value_count > 0 && condition->value_count <= MOST_BLOOM_VALUES;
    if (applies && !open_bloom_filter(chunk, &filter, err)) {
        return false;
    }
    *excludes = filter.blocks > 0;
    for (size_t at = 0; *excludes && at < condition->value_count; at++) {
        if (!bloom_filter_lacks(chunk, filter, condition->values[at], excludes, err)) {
            return false;
        }
    }
    return true;
}

/* ---- The page index ---- */

/* Its lists, which have an item for each page. */
typedef struct PageLists {
    size_t count;
    ByteReader locations, null_pages, minimums, maximums;
    ByteReader null_counts; /* optional */
    bool has_null_counts;
} PageLists;

/* Points `items` at those of the list that follows, and moves past it. False unless it has one for each page. */
static bool find_list(ByteReader *in, ThriftType type, ThriftType item, size_t *count, ByteReader *items) {
    *items = *in;
    thrift_skip(in, type);
    size_t found = thrift_list(items, type, item);
    *count = *count ? *count : found;
    return found > 0 && found == *count;
}

static bool find_lists(ByteReader offsets, ByteReader columns, PageLists *lists) {
    enum { ALL_REQUIRED = 15 };
    unsigned found = 0;
    for (ThriftField field = {0}; !found && thrift_next_field(&offsets, &field) && field.id == 1;) {
        found |= find_list(&offsets, field.type, THRIFT_STRUCT, &lists->count, &lists->locations);
    }
    for (ThriftField field = {0}; thrift_next_field(&columns, &field);) {
        size_t *count = &lists->count;
        switch (field.id) {
        case 1: found |= 2U * find_list(&columns, field.type, THRIFT_TRUE, count, &lists->null_pages); break;
        case 2: found |= 4U * find_list(&columns, field.type, THRIFT_BINARY, count, &lists->minimums); break;
        case 3: found |= 8U * find_list(&columns, field.type, THRIFT_BINARY, count, &lists->maximums); break;
        case 5: lists->has_null_counts = find_list(&columns, field.type, THRIFT_I64, count, &lists->null_counts); break;
        default: thrift_skip(&columns, field.type);
        }
    }
    return found == ALL_REQUIRED && !offsets.failed && !columns.failed;
}

static int64_t read_first_row(ByteReader *locations) {
    int64_t row = -1;
    for (ThriftField field = {0}; thrift_next_field(locations, &field);) {
        int64_t value = thrift_integer(locations, field.type);
        row = field.id == 3 ? value : row;
    }
    return row;
}

/* A page that is said to have only NULLs has no bounds. Only its count of NULLs is believed. */
static ColumnStatistics read_page_statistics(const IndexedChunk *chunk, PageLists *lists, int64_t rows) {
    bool has_bounds = thrift_integer(&lists->null_pages, THRIFT_BYTE) != THRIFT_TRUE;
    Str minimum = thrift_binary(&lists->minimums, THRIFT_BINARY),
        maximum = thrift_binary(&lists->maximums, THRIFT_BINARY);
    ColumnChunk page = {.minimum = has_bounds ? minimum : (Str){0},
                        .maximum = has_bounds ? maximum : (Str){0},
                        .null_count = lists->has_null_counts ? thrift_integer(&lists->null_counts, THRIFT_I64) : -1};
    return statistics_decode(chunk->arena, chunk->footer, chunk->leaf, chunk->conversion, &page, rows);
}

static RowSpans exclude_pages(const IndexedChunk *chunk, PageLists *lists, const ColumnCondition *condition) {
    RowSpans excluded = {0};
    RowSpan page = {.end = read_first_row(&lists->locations)};
    for (size_t at = 0; at < lists->count; at++) {
        page.first = page.end;
        page.end = at + 1 < lists->count ? read_first_row(&lists->locations) : chunk->group->rows;
        if ((at == 0 && page.first != 0) || page.end <= page.first || page.end > chunk->group->rows) {
            return (RowSpans){0};
        }
        ColumnStatistics statistics = read_page_statistics(chunk, lists, page.end - page.first);
        if (!condition->excludes(condition->context, &statistics, page.end - page.first)) {
            continue;
        }
        if (excluded.count > 0 && excluded.items[excluded.count - 1].end == page.first) {
            excluded.items[excluded.count - 1].end = page.end;
        } else {
            list_push(chunk->arena, &excluded, page);
        }
    }
    return excluded;
}

bool page_index_exclude(const IndexedChunk *chunk, const ColumnCondition *condition, RowSpans *excluded, Error *err) {
    const ColumnChunk *stored = chunk_of(chunk);
    bool excludes_all;
    *excluded = (RowSpans){0};
    if (!bloom_filter_excludes(chunk, condition, &excludes_all, err)) {
        return false;
    }
    if (excludes_all) {
        list_push(chunk->arena, excluded, (RowSpan){.first = 0, .end = chunk->group->rows});
        return true;
    }
    if (chunk->group->rows < LEAST_INDEXED_ROWS || !stored->column_index_offset) {
        return true;
    }
    ByteReader offsets, columns;
    PageLists lists = {0};
    if (!read_part(chunk, stored->offset_index_offset, stored->offset_index_size, &offsets, err) ||
        !read_part(chunk, stored->column_index_offset, stored->column_index_size, &columns, err)) {
        return false;
    }
    if (find_lists(offsets, columns, &lists)) {
        *excluded = exclude_pages(chunk, &lists, condition);
    }
    return true;
}
