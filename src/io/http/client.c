/* client.c: running transfers side by side, and repeating those that fail. */
#include "io/http/client.h"

#include "io/http/backoff.h"
#include "io/http/transfer.h"

enum { POLL_MILLISECONDS = 50 /* how soon a cancellation is seen */, LONGEST_BACKOFF = 5000 };

/* Holds one request through all of its attempts. */
typedef struct RequestSlot {
    HttpTransfer transfer; /* first, so that the slot can be found from it */
    bool is_used;
    Backoff backoff;
    int64_t first_start;
    int64_t next_start;
} RequestSlot;

typedef struct BatchRun {
    Arena *arena;
    const HttpBatch *batch;
    CURLM *pool;
    size_t started;
    size_t accepted;
    RequestSlot slots[HTTP_PARALLEL_REQUESTS];
} BatchRun;

bool http_is_transient(long status) {
    return (status >= HTTP_SERVER_ERROR && status != HTTP_NOT_IMPLEMENTED) || status == HTTP_REQUEST_TIMEOUT ||
           status == HTTP_TOO_MANY_REQUESTS;
}

static bool is_waiting(const RequestSlot *slot) { return slot->is_used && !slot->transfer.handle; }

/* Gives up after the server's number of attempts, or after the time that two silent ones take. */
static bool plan_retry(RequestSlot *slot) {
    HttpServer *server = slot->transfer.attempt.request.server;
    int64_t now = http_milliseconds_now();
    if (server->is_down || slot->backoff.pauses + 1 >= server->attempts ||
        now - slot->first_start >= 2 * MAX(slot->transfer.patience, LONGEST_BACKOFF)) {
        server->is_down = true;
        return false;
    }
    slot->backoff.first = server->backoff_milliseconds;
    slot->backoff.longest = LONGEST_BACKOFF;
    slot->next_start = now + backoff_next(&slot->backoff);
    return true;
}

static bool finish_attempt(BatchRun *run, RequestSlot *slot, Error *err) {
    HttpAttempt *attempt = &slot->transfer.attempt;
    Error failure; /* `err` must stay as it is if a later attempt succeeds */
    HttpVerdict verdict = run->batch->judge(run->batch->context, attempt, &failure);
    http_transfer_stop(&slot->transfer, run->pool);
    if (verdict == HTTP_ACCEPT) {
        attempt->request.server->is_down = false;
        slot->is_used = false;
        run->accepted++;
        return true;
    }
    if (verdict == HTTP_RETRY && plan_retry(slot)) {
        return true;
    }
    *err = failure;
    return false;
}

static bool start_attempt(BatchRun *run, RequestSlot *slot, Error *err) {
    HttpAttempt *attempt = &slot->transfer.attempt;
    arena_reset(attempt->arena);
    if (!run->batch->prepare(run->batch->context, attempt, err)) {
        return false;
    }
    if (http_transfer_start(&slot->transfer, run->pool)) {
        return true;
    }
    attempt->answer = (HttpAnswer){.failure = "libcurl rejected the request", .failure_lasts = true};
    return finish_attempt(run, slot, err);
}

/* Gives each free slot the next request, and starts the attempts that are due. */
static bool fill_slots(BatchRun *run, Error *err) {
    int64_t now = http_milliseconds_now();
    for (RequestSlot *slot = run->slots; slot < run->slots + HTTP_PARALLEL_REQUESTS; slot++) {
        if (!slot->is_used && run->started < run->batch->count) {
            Arena *arena = slot->transfer.attempt.arena;
            HttpAttempt attempt = {.index = run->started++, .arena = arena ? arena : arena_child(run->arena)};
            *slot = (RequestSlot){.transfer = {.attempt = attempt}, .is_used = true, .first_start = now};
        }
        if (is_waiting(slot) && slot->next_start <= now && !start_attempt(run, slot, err)) {
            return false;
        }
    }
    return true;
}

/* Until a transfer can move on, or a retry is due. */
static bool wait_for_work(const BatchRun *run, Error *err) {
    int64_t wait = POLL_MILLISECONDS, now = http_milliseconds_now();
    for (const RequestSlot *slot = run->slots; slot < run->slots + HTTP_PARALLEL_REQUESTS; slot++) {
        if (is_waiting(slot)) {
            wait = MIN(wait, slot->next_start - now);
        }
    }
    return wait <= 0 || libcurl.curl_multi_poll(run->pool, NULL, 0, (int)wait, NULL) == CURLM_OK ||
           error_internal(err, "libcurl cannot wait for its transfers");
}

/* Moves the transfers on, and waits if none has ended. */
static bool advance(BatchRun *run, Error *err) {
    int count;
    if (libcurl.curl_multi_perform(run->pool, &count) != CURLM_OK) {
        return error_internal(err, "libcurl cannot run its transfers");
    }
    bool any_ended = false;
    for (const CURLMsg *message; (message = libcurl.curl_multi_info_read(run->pool, &count)); any_ended = true) {
        RequestSlot *slot;
        libcurl.curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &slot);
        http_transfer_read_answer(&slot->transfer, message->data.result);
        if (!finish_attempt(run, slot, err)) {
            return false;
        }
    }
    return any_ended || wait_for_work(run, err);
}

bool http_send(Arena *scratch, const HttpBatch *batch, Error *err) {
    if (batch->count == 0) {
        return true;
    }
    BatchRun run = {.arena = scratch, .batch = batch, .pool = http_pool_take(err)};
    if (!run.pool) {
        return false;
    }
    bool ok = true;
    while (ok && run.accepted < batch->count) {
        ok = cancel_check(batch->cancel, err) && fill_slots(&run, err) && advance(&run, err);
    }
    for (RequestSlot *slot = run.slots; slot < run.slots + HTTP_PARALLEL_REQUESTS; slot++) {
        http_transfer_stop(&slot->transfer, run.pool);
        arena_free(slot->transfer.attempt.arena);
    }
    http_pool_return(run.pool);
    return ok;
}
