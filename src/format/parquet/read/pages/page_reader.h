/* page_reader.h: the pages of one column chunk, in order. A page's body is read from the file and decompressed only
 * when it is loaded, so passing over a page costs one small read. */
#pragma once

#include "base/memory/growable.h"
#include "format/parquet/footer.h"

typedef struct PageHeader {
    PageType type;
    uint64_t body_offset;
    uint32_t stored_size;
    uint32_t size;
    bool has_checksum;
    uint32_t checksum;    /* the CRC-32 of the body as it is stored */
    uint32_t value_count; /* NULLs and empty lists included */
    Encoding encoding;
    bool has_packed_levels; /* in the deprecated BIT_PACKED encoding */
    /* A version 2 page keeps its levels uncompressed, before its values. */
    uint32_t repetitions_size;
    uint32_t definitions_size;
    bool is_uncompressed;
} PageHeader;

/* The parts of a data page. Each is followed by at least ARENA_PADDING readable bytes. */
typedef struct Page {
    Str repetitions;
    Str definitions;
    Str values;
} Page;

/* One leaf's chunk in an open file. */
typedef struct ChunkSource {
    File *file;
    const SchemaNode *leaf;
    const ColumnChunk *chunk;
    Growable *scratch; /* for compressed bytes; the readers of one thread share it */
    bool verifies_checksums;
} ChunkSource;

enum { PAGE_WINDOW_SIZE = 1024 };

/* It must not move once it is initialised. */
typedef struct PageReader {
    ChunkSource source;
    uint64_t offset;     /* of the next header */
    int64_t values_left; /* in the data pages after the current one */
    PageHeader header;   /* of the current data page */
    PageHeader dictionary;
    Growable body;
    /* The bytes that were last read in search of a header. They may hold whole small pages too. */
    uint64_t window_offset;
    Growable window;
} PageReader;

void page_reader_init(PageReader *reader, Arena *arena, ChunkSource source);

/* Moves to the next data page that has values. Fails if there is none. */
MUST_USE bool page_reader_next(PageReader *reader, Error *err);
/* Loads the current page over the one that was loaded before. */
MUST_USE bool page_reader_load(PageReader *reader, Page *page, Error *err);
/* The PLAIN values of the dictionary page that was passed, in `arena`. With no such page there are none. */
MUST_USE bool page_reader_load_dictionary(PageReader *reader, Arena *arena, Str *values, Error *err);

/* An error that names the file, the column and `fault`. Returns false. */
bool page_reader_corrupt(const PageReader *reader, const char *fault, Error *err);

/* The entries in a chunk's dictionary, from its header alone, or -1. */
int64_t page_peek_dictionary_size(File *file, const ColumnChunk *chunk);
