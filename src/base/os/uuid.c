#include "base/os/uuid.h"

#include <errno.h>
#include <unistd.h>

bool uuid_random(Arena *arena, Str *uuid, Error *err) {
    uint16_t words[8];
    if (getentropy(words, sizeof(words)) != 0) {
        return error_internal(err, "the system could not supply random bytes: %s", strerror(errno));
    }
    *uuid = arena_format(arena, "%04x%04x-%04x-4%03x-%04x-%04x%04x%04x", words[0], words[1], words[2], words[3] & 0xfff,
                         (words[4] & 0x3fff) | 0x8000, words[5], words[6], words[7]);
    return true;
}
