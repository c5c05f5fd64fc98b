/* page_stream.h: decompresses a very large page of a top-level leaf a piece at a time.
 *
 * Some writers make pages of 100 MB. In pieces, such a page needs little memory, and its values are still in the
 * processor's cache when they are decoded. Only PLAIN values in Snappy are read so. */
#pragma once

#include "format/parquet/read/pages/page_reader.h"

/* It must not move once it is initialised. */
typedef struct PageStream {
    PageReader *pages;
    uint64_t offset; /* of the next stored byte */
    size_t left;     /* the page's bytes that are yet to be decompressed; 0 if no page is being streamed */
    Growable window; /* the bytes before those, as far back as is needed */
    Growable levels;
} PageStream;

void page_stream_init(PageStream *stream, Arena *arena, PageReader *pages);

/* As page_reader_load, but where `left` is not 0 afterwards, `page->values` are only the first. */
MUST_USE bool page_stream_load(PageStream *stream, Page *page, Error *err);
/* Makes `values`, which reads the page's values, have `size` bytes, or all that remain. Its bytes may move. */
MUST_USE bool page_stream_extend(PageStream *stream, ByteReader *values, size_t size, Error *err);
