/* bucket.h: how to reach one bucket, from the `fs.s3a` settings and the AWS environment. docs/s3.md lists them. */
#pragma once

#include "io/http/client.h"
#include "io/objects.h"
#include "io/s3/credentials.h"

#include <stdatomic.h>

enum { REGION_SIZE = 64 };

/* Its strings end in a NUL. Threads share it, and only its atomic members change. */
typedef struct Bucket {
    Budget *budget;
    Str name;
    Str protocol; /* with its `://` */
    Str endpoint; /* absent for that of AWS in the bucket's region */
    bool is_path_style;
    Str region;
    Credentials credentials;
    HttpServer server;
    StrList headers;          /* of every request */
    StrList creation_headers; /* of a request that makes an object */

    int64_t lease_milliseconds;
    int64_t part_size;
    int64_t copy_part_size;
    int64_t page_size;

    atomic_bool takes_bare_tags; /* see object_check_conditions */
    atomic_int correction;       /* 0, 1 while `corrected_region` is being written, then 2 */
    char corrected_region[REGION_SIZE];
} Bucket;

MUST_USE Bucket *bucket_configure(Arena *arena, Str name, Options settings, Options environment, Error *err);
/* That of the thread's scope, with which it lasts. */
MUST_USE Bucket *file_scope_bucket(Str path, Error *err);

const char *bucket_region(Bucket *bucket);
/* Takes the region that the store says the bucket is in. Only the first call counts. */
void bucket_correct_region(Bucket *bucket, Str region);
/* With no final slash. */
Str bucket_url(Arena *arena, Bucket *bucket);
/* The most that one open file holds in memory. */
size_t bucket_buffer_room(const Bucket *bucket);
