/* transfer.h: one attempt at one request, as libcurl runs it. Private to io/http. */
#pragma once

#include "base/text/buffer.h"
#include "io/http/client.h"
#include "io/http/library.h"

/* libcurl holds its address from http_transfer_start to http_transfer_stop. */
typedef struct HttpTransfer {
    HttpAttempt attempt; /* first, so that the transfer can be found from it */
    CURL *handle;        /* NULL between attempts */
    Buffer body;
    curl_off_t moved;      /* the bytes that had gone either way at `last_progress` */
    int64_t last_progress; /* in milliseconds, as is the next */
    int64_t patience;      /* the silence that ends this attempt */
} HttpTransfer;

/* Of a clock that never goes back. */
int64_t http_milliseconds_now(void);

/* Adds `attempt.request` to the pool, with the transfer as its CURLINFO_PRIVATE. False if libcurl refuses it. */
MUST_USE bool http_transfer_start(HttpTransfer *transfer, CURLM *pool);
/* Fills `attempt.answer`, once libcurl has ended the transfer with `result`. */
void http_transfer_read_answer(HttpTransfer *transfer, CURLcode result);
/* Does nothing between attempts. */
void http_transfer_stop(HttpTransfer *transfer, CURLM *pool);
