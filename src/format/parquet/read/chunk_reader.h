/* chunk_reader.h: the levels and values of one column chunk, page by page.
 *
 * Values are taken a span at a time: a call consumes `span` stored values and decodes only those at `picks`, which
 * never fall and may repeat. NULLs are not stored, so a caller gives a NULL row the pick of a neighbour and needs no
 * second pass to open gaps. If `span` is 0 the results are zeroes. Neither count is above BATCH_ROWS. */
#pragma once

#include "format/parquet/read/conversion.h"
#include "format/parquet/read/pages/hybrid_decoder.h"
#include "format/parquet/read/pages/page_stream.h"

/* What the readers of one row group's columns share. */
typedef struct GroupContext {
    Arena *arena;
    Arena *batch_arena; /* reset before each batch */
    File *file;
    const RowGroup *group;
    Calendars calendars;
    bool case_sensitive;
    bool is_strict;
    bool verifies_checksums;
    bool refuses_nanoseconds;
    bool reads_lists;
    Growable scratch;
    size_t batch_size;   /* the bytes that a batch should stay within */
    double decoded_size; /* about that of all the chunks that have a reader */
    double uneven_size;  /* the part of it that is in strings and lists, whose rows differ in size */
} GroupContext;

typedef struct ChunkReader {
    GroupContext *context;
    PageReader pages;
    PageStream stream;
    bool may_stream; /* each take or skip may then make the strings of the one before invalid */
    Conversion conversion;
    /* The loaded page. */
    HybridDecoder repetitions;
    HybridDecoder definitions;
    bool is_coded; /* its values are indexes into the dictionary */
    HybridDecoder indexes;
    ByteReader plain;
    Growable transcoded;
    /* Loaded with the first page that needs it. Numbers that seldom repeat stay as they are stored, and have no
     * `dictionary`. That has a row even if the file's has none. */
    const char *stored_dictionary;
    const Vector *dictionary;
    uint32_t dictionary_size;
    bool keeps_codes; /* its values are best given in DICTIONARY form */
    uint64_t dictionary_id;
} ChunkReader;

/* If `type` is NULL only levels may be read. `column` is the top-level name, for errors. The reader must not move. */
MUST_USE bool chunk_reader_init(ChunkReader *reader, GroupContext *context, const SchemaNode *leaf, const Type *type,
                                Str column, Error *err);

/* Whether a few of its rows could be far larger than a batch should be. Ask once all of the group's readers exist. */
bool chunk_is_heavy(const ChunkReader *reader);

/* Loads the page at which `reader->pages` stands. Strings from the page before become invalid. */
MUST_USE bool chunk_load_page(ChunkReader *reader, Error *err);
/* Copies those of `values` that borrow from the loaded page into the batch's arena. */
MUST_USE bool chunk_keep_values(ChunkReader *reader, void *values, size_t count, Error *err);

MUST_USE bool chunk_skip_values(ChunkReader *reader, size_t count, Error *err);
MUST_USE bool chunk_take_values(ChunkReader *reader, uint32_t span, Selection picks, void *out, Error *err);
/* Of a coded page. `out` has room for UNPACK_SLACK more. */
MUST_USE bool chunk_take_indexes(ChunkReader *reader, uint32_t span, Selection picks, uint32_t *out, Error *err);
/* The values of those indexes. */
MUST_USE bool chunk_look_up(const ChunkReader *reader, Selection indexes, void *out, Error *err);

/* Both return false. */
bool chunk_levels_corrupt(const ChunkReader *reader, Error *err);
bool chunk_reader_type_mismatch(const GroupContext *context, Str column, const SchemaNode *node, const Type *type,
                                Error *err);
