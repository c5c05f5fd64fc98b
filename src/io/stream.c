/* stream.c: a range of a file as a stream, and buffered input. */
#include "io/stream.h"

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
    *range = (FileStream){{read_range}, file, offset, offset + size};
    return &range->stream;
}

StreamInput stream_input(Arena *arena, Stream *source) {
    char *room = arena_allocate(arena, INPUT_ROOM);
    return (StreamInput){source, room, {room, 0}};
}

bool stream_input_fill(StreamInput *input, Error *err) {
    size_t kept = input->pending.size, added;
    memmove(input->room, input->pending.data, kept);
    if (!input->source->read(input->source, input->room + kept, INPUT_ROOM - kept, &added, err)) {
        return false;
    }
    input->pending = (Str){input->room, kept + added};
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
