/* Reads the chunks of an ORC stream. */
#include "format/orc/stream.h"

enum { PLAIN_READ_SIZE = 64 << 10 };

void orc_stream_init(OrcStream *stream, Arena *arena, OrcSource *source, ByteRange range, Str owner) {
    *stream = (OrcStream){.in = bytes_reader((Str){.data = arena_zeroed(arena, 1), .size = 0}),
                          .source = source,
                          .owner = owner,
                          .unread = range};
    growable_init(&stream->bytes, arena);
}

bool orc_stream_corrupt(const OrcStream *stream, const char *fault, Error *err) {
    return stream->owner.data
               ? error_corrupt(err, stream->source->file, "in its column %.*s, %s", STR_ARG(stream->owner), fault)
               : error_corrupt(err, stream->source->file, "in its ORC metadata, %s", fault);
}

static bool read_next(OrcStream *stream, void *into, size_t size, Error *err) {
    if (size > stream->unread.size) {
        return orc_stream_corrupt(stream, "a compressed chunk is cut short", err);
    }
    stream->unread.offset += size;
    stream->unread.size -= size;
    return file_read(stream->source->file, stream->unread.offset - size, into, size, err);
}

static bool append_stored(OrcStream *stream, Growable *to, size_t size, Error *err) {
    void *room = growable_reserve(to, size, err);
    if (!room || !read_next(stream, room, size, err)) {
        return false;
    }
    to->size += size;
    return true;
}

static bool append_chunk(OrcStream *stream, Error *err) {
    OrcSource *source = stream->source;
    uint32_t header = 0;
    if (!read_next(stream, &header, ORC_CHUNK_HEADER_SIZE, err)) {
        return false;
    }
    if (header & 1) {
        return append_stored(stream, &stream->bytes, header / 2, err);
    }
    source->compressed.size = 0;
    size_t size = source->chunk_size;
    void *room = growable_reserve(&stream->bytes, size, err);
    if (!room || !append_stored(stream, &source->compressed, header / 2, err)) {
        return false;
    }
    if (!codec_decompress_at_most(source->codec, growable_str(&source->compressed), room, &size, err)) {
        return orc_stream_corrupt(stream, "a chunk cannot be decompressed", err);
    }
    stream->bytes.size += size;
    return true;
}

bool orc_stream_refill(OrcStream *stream, size_t size, Error *err) {
    Growable *bytes = &stream->bytes;
    bytes->size = (size_t)(stream->in.end - stream->in.next);
    if (bytes->size) {
        memmove(bytes->data, stream->in.next, bytes->size);
    }
    bool ok = true;
    while (ok && bytes->size < size && stream->unread.size > 0) {
        ok =
            stream->source->codec != CODEC_NONE
                ? append_chunk(stream, err)
                : append_stored(stream, bytes, MIN(stream->unread.size, MAX(size - bytes->size, PLAIN_READ_SIZE)), err);
    }
    if (bytes->data) {
        stream->in = bytes_reader(growable_str(bytes));
    }
    return ok;
}

const char *orc_stream_take(OrcStream *stream, size_t size, Error *err) {
    if (!orc_stream_want(stream, size, err)) {
        return NULL;
    }
    const char *bytes = bytes_get_raw(&stream->in, size);
    if (!bytes) {
        orc_stream_corrupt(stream, "a stream ends unexpectedly", err);
    }
    return bytes;
}

bool orc_read_range(Arena *arena, OrcSource *source, ByteRange range, Str *bytes, Error *err) {
    Arena *scratch = arena_child(arena);
    OrcStream *stream = ARENA_NEW(scratch, OrcStream);
    orc_stream_init(stream, scratch, source, range, (Str){0});
    bool ok = orc_stream_want(stream, SIZE_MAX, err);
    *bytes = arena_str(arena, ok ? (Str){.data = stream->in.next, .size = stream->bytes.size} : STR(""));
    arena_free(scratch);
    return ok;
}
