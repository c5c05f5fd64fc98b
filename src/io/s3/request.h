/* request.h: signed requests to an object store, several at a time, over the HTTP client of io/http. */
#pragma once

#include "io/s3/bucket.h"
#include "io/xml/document.h"

typedef struct S3Request S3Request;

struct S3Request {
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
    const char *result;   /* if not NULL, the answer is XML, and holds this element if it is sound */
    bool may_find_change; /* a missing object, or a condition that fails, is an answer and no failure */
    char *into;           /* if not NULL, a successful answer goes here, and has at most `into_size` bytes */
    size_t into_size;
    /* Optional. Reads the `result` of a success, which lasts only until this returns, as does `scratch`. */
    bool (*take_result)(const S3Request *request, const XmlNode *result, Arena *scratch, Error *err);
    void *context;

    long status;
    Str answer;       /* unless it is XML, or went to `into` */
    Str tag;          /* the ETag, without its quotes */
    uint64_t size;    /* the Content-Length, or with `into` the bytes received */
    int64_t modified; /* in seconds, as is `now` */
    int64_t now;
};

/* Answers live in `arena`. The first request to fail for good ends the others. */
MUST_USE bool s3_send(Arena *arena, S3Request *requests, size_t count, Error *err);
static inline bool s3_succeeded(const S3Request *request) { return http_is_success(request->status); }
/* OBJECT_STORE_FAILED. Returns false. */
bool s3_fail(Arena *scratch, const S3Request *request, const char *cause, Error *err);
/* Fails a listing that has given `empty_pages` in a row, if that is so many that it will never end. One that repeats
 * its entries ends with the memory budget. */
MUST_USE bool s3_check_progress(Arena *scratch, const S3Request *page, size_t empty_pages, Error *err);

/* Whether this process has sent a request. */
bool s3_is_in_use(void);

void s3_append_element(Buffer *out, const char *name, Str text);
PRINTF_LIKE(3) void s3_add_header(Arena *arena, S3Request *request, const char *format, ...);
Str s3_unquoted(Str tag);
/* What an answer, or a listing, says of an object. */
FileStatus s3_status(Str tag, uint64_t size, int64_t modified);
