/* upload.h: an object that is made of parts, and appears when they are put together. */
#pragma once

#include "io/s3/request.h"

enum { MOST_PARTS = 10000 };

typedef struct Upload {
    Arena *arena;
    Str path;
    Str id;       /* escaped; absent before it has begun and after it has ended */
    StrList tags; /* of the parts so far */
} Upload;

/* Sends the next parts, beginning the upload if need be. Each request has just its body, or the headers of a copy. */
MUST_USE bool upload_add_parts(Upload *upload, S3Request *parts, size_t count, Error *err);
MUST_USE bool upload_complete(Upload *upload, uint64_t size, Error *err);
/* Unless it has ended. It works in a cancelled scope too, and what it cannot do is left for the next writer. */
void upload_abort(Upload *upload);
