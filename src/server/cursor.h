/* cursor.h: the result of an operation on its way to a client, in bounded memory.
 *
 * A result is a sequence of chunks of bytes, numbered from 1. A position is the number of the last chunk that was read.
 *
 *     released           kept for replay          unread
 *     1 ... released     ... position             ... count
 *
 *   1. released <= position <= count, and the cursor has exactly the chunks after `released`.
 *   2. The producer pauses while the unread chunks are over `unread_limit`, so a slow client slows it down.
 *   3. Chunks that were read are kept so that a client can go back after a broken connection. They go when the client
 *      releases them, or when later ones that were read fill `replay_limit`.
 *
 * A cursor has no lock of its own. */
#pragma once

#include "base/memory/arena.h"

typedef struct ResultChunk ResultChunk;

struct ResultChunk {
    ResultChunk *next;
    uint32_t references; /* the cursor's, and one for each reader that is sending it */
    size_t size;
    uint8_t bytes[];
};

/* Set the first three fields, and leave the rest zero. */
typedef struct ResultCursor {
    Budget *budget;
    size_t unread_limit;
    size_t replay_limit;

    int64_t released;
    int64_t position;
    int64_t count;
    ResultChunk *first;
    ResultChunk *first_unread; /* NULL if position == count */
    ResultChunk *last;
    size_t replay_size;
    size_t unread_size;
} ResultCursor;

/* Room for `size` bytes, which the producer fills and then appends. It reads only `budget`, so it needs no lock. */
MUST_USE ResultChunk *cursor_new_chunk(const ResultCursor *cursor, size_t size, Error *err);
void cursor_append(ResultCursor *cursor, ResultChunk *chunk);

/* The producer pauses at the first and goes on at the second. The gap saves waking it for every chunk. */
static inline bool cursor_is_full(const ResultCursor *cursor) { return cursor->unread_size > cursor->unread_limit; }
static inline bool cursor_wants_more(const ResultCursor *cursor) {
    return cursor->unread_size <= cursor->unread_limit / 2;
}

/* The next chunk, or NULL if there is none yet. It stays valid until it is given to cursor_end_read. */
ResultChunk *cursor_read(ResultCursor *cursor);
void cursor_end_read(const ResultCursor *cursor, ResultChunk *chunk);

/* `position` is from `released` to `count`. */
void cursor_seek(ResultCursor *cursor, int64_t position);
/* Frees the chunks up to number `last`, which may be any number. */
void cursor_release(ResultCursor *cursor, int64_t last);
