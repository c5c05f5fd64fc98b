/* stream.c: a range of a file or a pipe as a stream, looking ahead, and buffered input. */
#include "io/stream.h"

#include <unistd.h>

enum { INPUT_ROOM = 128 << 10 };

typedef struct FileStream {
    Stream stream;
    File *file;
    uint64_t next;
    uint64_t end;
} FileStream;

static bool read_range(Stream *stream, char *into, size_t room, size_t *size, Error *err) {
    FileStream *range = (FileStream *)stream;
    *size = MIN(room, range->end - range->next);
    range->next += *size;
    return !*size || file_read(range->file, range->next - *size, into, *size, err);
}

Stream *stream_of_file(Arena *arena, File *file, uint64_t offset, uint64_t size) {
    FileStream *range = ARENA_NEW(arena, FileStream);
    *range = (FileStream){.stream = {.read = read_range}, .file = file, .next = offset, .end = offset + size};
    return &range->stream;
}

typedef struct DescriptorStream {
    Stream stream;
    int descriptor;
    const char *name;
} DescriptorStream;

static bool read_descriptor(Stream *stream, char *into, size_t room, size_t *size, Error *err) {
    const DescriptorStream *own = (DescriptorStream *)stream;
    ssize_t taken = read(own->descriptor, into, room);
    *size = (size_t)MAX(taken, 0);
    return taken >= 0 || error_from_errno(err, "read", own->name);
}

Stream *stream_of_descriptor(Arena *arena, int descriptor, const char *name) {
    DescriptorStream *own = ARENA_NEW(arena, DescriptorStream);
    *own = (DescriptorStream){.stream = {.read = read_descriptor}, .descriptor = descriptor, .name = name};
    return &own->stream;
}

typedef struct PeekedStream {
    Stream stream;
    Stream *source;
    Str pending;
    char bytes[STREAM_PEEK_SIZE + STREAM_LEAST_ROOM];
} PeekedStream;

static bool read_peeked(Stream *stream, char *into, size_t room, size_t *size, Error *err) {
    PeekedStream *peeked = (PeekedStream *)stream;
    if (!peeked->pending.size) {
        return peeked->source->read(peeked->source, into, room, size, err);
    }
    *size = MIN(room, peeked->pending.size);
    memcpy(into, peeked->pending.data, *size);
    peeked->pending = str_slice(peeked->pending, *size, peeked->pending.size);
    return true;
}

bool stream_peek(Arena *arena, Stream **stream, size_t least, Str *start, Error *err) {
    ASSERT(least <= STREAM_PEEK_SIZE);
    PeekedStream *peeked = ARENA_NEW(arena, PeekedStream);
    *peeked = (PeekedStream){.stream = {.read = read_peeked}, .source = *stream};
    size_t size = 0;
    for (size_t added = 1; added && size < least; size += added) {
        if (!peeked->source->read(peeked->source, peeked->bytes + size, sizeof(peeked->bytes) - size, &added, err)) {
            return false;
        }
    }
    *start = peeked->pending = (Str){.data = peeked->bytes, .size = size};
    *stream = &peeked->stream;
    return true;
}

void stream_drop_peeked(Stream *stream, size_t size) {
    ASSERT(stream->read == read_peeked && size <= ((PeekedStream *)stream)->pending.size);
    Str *pending = &((PeekedStream *)stream)->pending;
    *pending = str_slice(*pending, size, pending->size);
}

StreamInput stream_input(Arena *arena, Stream *source) {
    char *room = arena_allocate(arena, INPUT_ROOM);
    return (StreamInput){.source = source, .room = room, .pending = {.data = room, .size = 0}};
}

bool stream_input_fill(StreamInput *input, Error *err) {
    ASSERT(input->pending.size + STREAM_LEAST_ROOM <= INPUT_ROOM);
    size_t kept = input->pending.size, added;
    memmove(input->room, input->pending.data, kept);
    if (!input->source->read(input->source, input->room + kept, INPUT_ROOM - kept, &added, err)) {
        return false;
    }
    input->pending = (Str){.data = input->room, .size = kept + added};
    input->ended = !added;
    return true;
}

bool stream_input_take(StreamInput *input, void *into, size_t size, size_t *taken, Error *err) {
    for (*taken = 0; *taken < size && (input->pending.size || !input->ended);) {
        if (!input->pending.size && !stream_input_fill(input, err)) {
            return false;
        }
        size_t part = MIN(size - *taken, input->pending.size);
        memcpy((char *)into + *taken, input->pending.data, part);
        input->pending = str_slice(input->pending, part, input->pending.size);
        *taken += part;
    }
    return true;
}
