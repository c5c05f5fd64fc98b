/* request.h: signed HTTP requests to an object store, several at a time, through libcurl.
 *
 * The library is loaded by the first request. Idle connections are kept for the whole process; they hold no
 * credentials, since each request is signed by itself. */
#pragma once

#include "io/s3/bucket.h"

enum { HTTP_NOT_FOUND = 404, HTTP_PRECONDITION_FAILED = 412, HTTP_BAD_RANGE = 416 };

typedef struct S3Request {
    const char *operation; /* for an error: "Cannot <operation> <path>" */
    const char *method;
    Str path;
    bool is_for_bucket; /* the key of `path` is only for an error */
    Str query;          /* escaped, sorted, and with a `=` after each name */
    StrList headers;
    Str body;
    bool is_copy;         /* the store takes the bytes from another object */
    bool creates;         /* an object, and so carries the bucket's creation headers */
    uint64_t work;        /* bytes that the store must go through before it answers */
    const char *result;   /* if not NULL, the element that a sound answer ends with */
    bool may_find_change; /* a missing object, or a condition that fails, is an answer and no failure */
    char *into;           /* if not NULL, a successful answer goes here, and has at most `into_size` bytes */
    size_t into_size;

    long status;
    Str answer;
    Str tag;          /* the ETag, without its quotes */
    uint64_t size;    /* the Content-Length, or with `into` the bytes received */
    int64_t modified; /* in seconds, as is `now` */
    int64_t now;
} S3Request;

/* Answers live in `arena`. The first request to fail for good ends the others. */
MUST_USE bool s3_send(Arena *arena, S3Request *requests, size_t count, Error *err);
static inline bool s3_succeeded(const S3Request *request) { return request->status / 100 == 2; }
/* OBJECT_STORE_FAILED. Returns false. */
bool s3_fail(Arena *scratch, const S3Request *request, const char *cause, Error *err);
/* Fails a listing that has given `empty_pages` in a row, if that is so many that it will never end. One that repeats
 * its entries ends with the memory budget. */
MUST_USE bool s3_check_progress(Arena *scratch, const S3Request *page, size_t empty_pages, Error *err);

/* Whether this process has sent a request. */
bool s3_is_in_use(void);

/* As a signature needs it. */
Str s3_escape(Arena *arena, Str text, bool keeps_slashes);
PRINTF_LIKE(3) void s3_add_header(Arena *arena, S3Request *request, const char *format, ...);
Str s3_unquoted(Str tag);
/* What an answer, or a listing, says of an object. */
FileStatus s3_status(Str tag, uint64_t size, int64_t modified);
