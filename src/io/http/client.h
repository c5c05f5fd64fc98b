/* client.h: HTTP requests, several at a time, each repeated while it fails for a passing reason.
 *
 * The caller's protocol comes in as two functions: one builds the request for each attempt, so that it can be signed
 * anew, and one judges the answer. Every request ends in bounded time. Redirects are not followed.
 *
 * libcurl is loaded by the first request. Idle connections are kept for the whole process and shared by all sessions,
 * so credentials belong in each request. */
#pragma once

#include "base/memory/list.h"
#include "base/os/thread.h"

#include <stdatomic.h>

enum {
    HTTP_UNAUTHORIZED = 401,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_REQUEST_TIMEOUT = 408,
    HTTP_CONFLICT = 409,
    HTTP_PRECONDITION_FAILED = 412,
    HTTP_BAD_RANGE = 416,
    HTTP_TOO_MANY_REQUESTS = 429,
    HTTP_SERVER_ERROR = 500,
    HTTP_NOT_IMPLEMENTED = 501,
};

/* How to reach one server, and how long to keep trying. Its strings end in a NUL, and may be absent. Threads share it,
 * and only its last member changes. */
typedef struct HttpServer {
    Str certificate_file; /* of the authorities to trust in place of the system's */
    Str proxy;
    Str proxy_user;
    Str proxy_password;
    int64_t attempts;
    int64_t connect_milliseconds;
    int64_t silence_milliseconds; /* after which an attempt has failed */
    const char *silence_setting;  /* the setting that an error names for it */
    int64_t backoff_milliseconds;
    /* The last request was given up. Until one succeeds, the others are short, so that cleaning up does not hang. */
    atomic_bool is_down;
} HttpServer;

typedef struct HttpRequest {
    HttpServer *server;
    const char *method;
    Str url;                   /* escaped, and sent as it is. It ends in a NUL, as each header does */
    StrList headers;           /* "Name: value", with no line break */
    Str body;                  /* sent only with PUT, POST and PATCH */
    int64_t work_milliseconds; /* how much longer than usual the server may be silent */
    char *into;                /* if not NULL, the body of a success goes here, and has at most `into_size` bytes */
    size_t into_size;
} HttpRequest;

typedef struct HttpAnswer {
    const char *failure; /* why no whole answer came, or NULL */
    bool failure_lasts;  /* another attempt would fail in the same way */
    long status;
    Str body;        /* unless it went to `into` */
    size_t received; /* the bytes that went to `into` */
} HttpAnswer;

/* One attempt at one request. */
typedef struct HttpAttempt {
    size_t index; /* of the request in its batch */
    Arena *arena; /* is reset after the attempt, and holds the answer */
    void *state;  /* the caller's own, from `prepare` to `judge` */
    HttpRequest request;
    HttpAnswer answer;
} HttpAttempt;

typedef enum HttpVerdict { HTTP_ACCEPT, HTTP_RETRY, HTTP_FAIL } HttpVerdict;

typedef struct HttpBatch {
    size_t count;
    const Cancel *cancel; /* may be NULL */
    void *context;
    /* Fills `attempt->request`. */
    bool (*prepare)(void *context, HttpAttempt *attempt, Error *err);
    /* Keeps what it wants of `attempt->answer`. Sets `err` unless it accepts, since a retry may be the last. */
    HttpVerdict (*judge)(void *context, HttpAttempt *attempt, Error *err);
} HttpBatch;

/* Calls both functions on this thread, in no fixed order. The first request to fail for good ends the others. */
MUST_USE bool http_send(Arena *scratch, const HttpBatch *batch, Error *err);

/* For `judge`: a header of the answer, which is empty if there is none; and one that holds a date, in seconds since the
 * epoch, or -1. */
Str http_header(const HttpAttempt *attempt, const char *name);
int64_t http_date_header(const HttpAttempt *attempt, const char *name);

static inline bool http_is_success(long status) { return status / 100 == 2; }
/* Whether the status says that the same request may succeed later. */
bool http_is_transient(long status);
