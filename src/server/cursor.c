/* cursor.c: a linked queue of chunks. */
#include "server/cursor.h"

/* What a chunk is charged. It is never 0, so empty chunks count against the limits too. */
static size_t footprint(const ResultChunk *chunk) { return sizeof(ResultChunk) + chunk->size; }

ResultChunk *cursor_new_chunk(const ResultCursor *cursor, size_t size, Error *err) {
    ResultChunk *chunk = memory_allocate(cursor->budget, sizeof(ResultChunk) + size, err);
    if (chunk) {
        *chunk = (ResultChunk){.references = 1, .size = size};
    }
    return chunk;
}

void cursor_append(ResultCursor *cursor, ResultChunk *chunk) {
    if (cursor->first) {
        cursor->last->next = chunk;
    } else {
        cursor->first = chunk;
    }
    if (!cursor->first_unread) {
        cursor->first_unread = chunk;
    }
    cursor->last = chunk;
    cursor->count++;
    cursor->unread_size += footprint(chunk);
}

static void drop_reference(const ResultCursor *cursor, ResultChunk *chunk) {
    if (--chunk->references == 0) {
        memory_free(cursor->budget, chunk, footprint(chunk));
    }
}

static ResultChunk *advance(ResultCursor *cursor) {
    ResultChunk *chunk = cursor->first_unread;
    cursor->first_unread = chunk->next;
    cursor->position++;
    cursor->unread_size -= footprint(chunk);
    cursor->replay_size += footprint(chunk);
    return chunk;
}

static void release_first(ResultCursor *cursor) {
    ASSERT(cursor->released < cursor->position);
    ResultChunk *chunk = cursor->first;
    cursor->first = chunk->next;
    cursor->released++;
    cursor->replay_size -= footprint(chunk);
    drop_reference(cursor, chunk);
}

ResultChunk *cursor_read(ResultCursor *cursor) {
    /* This comes first, so that a large chunk does not push out those before it while they are still in transit. */
    while (cursor->released < cursor->position &&
           cursor->replay_size - footprint(cursor->first) >= cursor->replay_limit) {
        release_first(cursor);
    }
    if (!cursor->first_unread) {
        return NULL;
    }
    ResultChunk *chunk = advance(cursor);
    chunk->references++;
    return chunk;
}

void cursor_end_read(const ResultCursor *cursor, ResultChunk *chunk) { drop_reference(cursor, chunk); }

void cursor_seek(ResultCursor *cursor, int64_t position) {
    ASSERT(cursor->released <= position && position <= cursor->count);
    cursor->position = cursor->released;
    cursor->first_unread = cursor->first;
    cursor->unread_size += cursor->replay_size;
    cursor->replay_size = 0;
    while (cursor->position < position) {
        advance(cursor);
    }
}

void cursor_release(ResultCursor *cursor, int64_t last) {
    while (cursor->released < MIN(last, cursor->count)) {
        if (cursor->position == cursor->released) {
            advance(cursor);
        }
        release_first(cursor);
    }
}
