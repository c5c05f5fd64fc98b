/* Keeps a window on a page's bytes. A page that will not decode so is loaded whole, which also finds what is wrong. */
#include "format/parquet/read/pages/page_stream.h"

#include "base/text/varint.h"
#include "io/compression/snappy.h"

enum {
    LEAST_STREAMED_SIZE = 2 << 20,
    /* Snappy allows copies from further back and longer literals, which the usual compressors never make. */
    HISTORY_SIZE = 64 << 10,
    LEAST_PIECE_SIZE = 96 << 10,
    LEAST_STEP = 256 << 10,
};

void page_stream_init(PageStream *stream, Arena *arena, PageReader *pages) {
    *stream = (PageStream){.pages = pages};
    growable_init(&stream->window, arena);
    growable_init(&stream->levels, arena);
}

/* A checksum must be verified before any value is used. */
static bool can_stream(const PageReader *pages) {
    const PageHeader *header = &pages->header;
    const ChunkSource *source = &pages->source;
    return header->size - header->definitions_size >= LEAST_STREAMED_SIZE && header->repetitions_size == 0 &&
           !header->is_uncompressed && header->encoding == ENCODING_PLAIN && !header->has_packed_levels &&
           !(header->has_checksum && source->verifies_checksums) && source->chunk->codec == PARQUET_SNAPPY &&
           source->leaf->type.physical != PHYSICAL_BOOLEAN &&
           !path_has(str_from(file_path(source->file)), FILES_HAVE_HIGH_LATENCY);
}

/* Reads up to `size` stored bytes from the stream's offset on. */
static bool read_piece(const PageStream *stream, size_t size, Str *piece, Error *err) {
    const PageReader *pages = stream->pages;
    size = MIN(size, pages->header.body_offset + pages->header.stored_size - stream->offset);
    pages->source.scratch->size = 0;
    char *bytes = growable_reserve(pages->source.scratch, size, err);
    *piece = (Str){.data = bytes, .size = size};
    return bytes && file_read(pages->source.file, stream->offset, bytes, size, err);
}

static bool load_whole(PageStream *stream, ByteReader *values, Error *err) {
    const PageReader *pages = stream->pages;
    size_t position = pages->header.size - stream->left - (size_t)(values->end - values->next);
    Page page;
    stream->left = 0;
    if (!page_reader_load(stream->pages, &page, err)) {
        return false;
    }
    *values = bytes_reader(
        str_slice((Str){.data = pages->body.data, .size = pages->header.size}, position, pages->header.size));
    return true;
}

bool page_stream_extend(PageStream *stream, ByteReader *values, size_t size, Error *err) {
    size_t unread = (size_t)(values->end - values->next);
    if (unread >= size || stream->left == 0) {
        return true;
    }
    const PageHeader *header = &stream->pages->header;
    Growable *window = &stream->window;
    size_t kept = MAX(unread, MIN(window->size, HISTORY_SIZE));
    size_t end = kept + MIN(MAX(size - unread, LEAST_STEP), stream->left);
    if (kept > 0) {
        memmove(window->data, (char *)window->data + window->size - kept, kept);
    }
    window->size = kept;
    size_t room = kept + MIN(end - kept + LEAST_PIECE_SIZE, stream->left);
    if (!growable_reserve(window, room - kept, err)) {
        return false;
    }
    bool moves_on = true;
    while (moves_on && window->size < end) {
        Str piece;
        size_t before = window->size, likely_size = (end - before) * header->stored_size / header->size;
        if (!read_piece(stream, MAX(likely_size, LEAST_PIECE_SIZE), &piece, err)) {
            return false;
        }
        stream->offset += snappy_decode_part(piece, window->data, &window->size, room);
        stream->left -= window->size - before;
        moves_on = window->size > before;
    }
    *values = bytes_reader(str_slice(growable_str(window), kept - unread, window->size));
    return moves_on || load_whole(stream, values, err);
}

/* The levels follow their size, which is at hand, and must outlast the window. Leaves `*is_sound` false if they are cut
 * short. */
static bool take_levels(PageStream *stream, ByteReader *values, bool *is_sound, Error *err) {
    uint32_t size;
    memcpy(&size, bytes_get_raw(values, sizeof(size)), sizeof(size));
    if (!page_stream_extend(stream, values, size, err)) {
        return false;
    }
    const void *levels = bytes_get_raw(values, size);
    *is_sound = levels != NULL;
    return growable_append(&stream->levels, levels, levels ? size : 0, err);
}

bool page_stream_load(PageStream *stream, Page *page, Error *err) {
    PageReader *pages = stream->pages;
    stream->left = stream->window.size = stream->levels.size = 0;
    stream->offset = pages->header.body_offset;
    if (!can_stream(pages)) {
        return page_reader_load(pages, page, err);
    }
    /* Only a version 2 page has levels before what is compressed. */
    size_t levels_size = pages->header.definitions_size;
    Str start;
    if (!read_piece(stream, levels_size + VARINT_MAX_SIZE, &start, err) ||
        !growable_append(&stream->levels, start.data, levels_size, err)) {
        return false;
    }
    ByteReader in = bytes_reader(str_slice(start, levels_size, start.size)), values = bytes_reader(STR(""));
    stream->left = pages->header.size - levels_size;
    bool is_sound = varint_read(&in) == stream->left;
    bool has_levels = pages->header.type == PAGE_DATA && pages->source.leaf->levels.definition > 0;
    stream->offset += (uint64_t)(in.next - start.data);
    if (is_sound && !page_stream_extend(stream, &values, LEAST_STEP, err)) {
        return false;
    }
    if (is_sound && has_levels && !take_levels(stream, &values, &is_sound, err)) {
        return false;
    }
    if (!is_sound) {
        stream->left = 0;
        return page_reader_load(pages, page, err);
    }
    *page = (Page){.repetitions = STR(""),
                   .definitions = growable_str(&stream->levels),
                   .values = {.data = values.next, .size = (size_t)(values.end - values.next)}};
    return true;
}
