/* transfer.c: describing a request to libcurl, and taking its answer. */
#include "io/http/transfer.h"

#include "base/os/sockets.h"

#include <time.h>

enum {
    SILENCE_WHEN_DOWN = 1000,
    LEAST_PROGRESS = 4096, /* fewer bytes than this count as silence */
    LARGEST_ANSWER = 1 << 30,
    RECEIVE_SIZE = 512 << 10,
};

int64_t http_milliseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* ---- What libcurl calls. ---- */

/* Taking fewer than `size` bytes ends the transfer with CURLE_WRITE_ERROR. */
static size_t receive(const char *data, UNUSED size_t one, size_t size, void *context) {
    HttpTransfer *transfer = context;
    const HttpRequest *request = &transfer->attempt.request;
    HttpAnswer *answer = &transfer->attempt.answer;
    libcurl.curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &answer->status);
    if (!request->into || !http_is_success(answer->status)) {
        if (transfer->body.size > LARGEST_ANSWER || !buffer_reserve(&transfer->body, size, &(Error){0})) {
            return 0;
        }
        buffer_append_bytes(&transfer->body, data, size);
        return size;
    }
    if (size > request->into_size - answer->received) {
        return 0;
    }
    memcpy(request->into + answer->received, data, size);
    answer->received += size;
    return size;
}

/* A result other than 0 ends the transfer with CURLE_ABORTED_BY_CALLBACK. */
static int watch(void *context, UNUSED curl_off_t to_receive, curl_off_t received, UNUSED curl_off_t to_send,
                 curl_off_t sent) {
    HttpTransfer *transfer = context;
    if (received + sent - transfer->moved >= LEAST_PROGRESS) {
        transfer->moved = received + sent;
        transfer->last_progress = http_milliseconds_now();
    }
    return http_milliseconds_now() - transfer->last_progress > transfer->patience;
}

/* Python workers and scripts must not inherit a connection. */
static curl_socket_t open_socket(UNUSED void *context, UNUSED curlsocktype purpose, struct curl_sockaddr *address) {
    return os_socket(address->family, address->socktype, address->protocol);
}

/* ---- Starting. ---- */

static struct curl_slist *header_list(Arena *arena, StrList headers) {
    list_push(arena, &headers, STR("User-Agent: firesteel/" FIRESTEEL_VERSION));
    struct curl_slist *list = ARENA_ARRAY(arena, struct curl_slist, headers.count);
    for (size_t at = 0; at < headers.count; at++) {
        list[at] = (struct curl_slist){.data = (char *)headers.items[at].data,
                                       .next = at + 1 < headers.count ? &list[at + 1] : NULL};
    }
    return list;
}

#define SET(option, value) (libcurl.curl_easy_setopt(transfer->handle, CURLOPT_##option, value) == CURLE_OK)

static bool describe_request(HttpTransfer *transfer) {
    const HttpRequest *request = &transfer->attempt.request;
    bool is_head = strcmp(request->method, "HEAD") == 0;
    bool ok = SET(URL, request->url.data) && SET(PATH_AS_IS, 1L) && SET(CUSTOMREQUEST, request->method) &&
              SET(NOBODY, (long)is_head) && SET(HTTPHEADER, header_list(transfer->attempt.arena, request->headers));
    bool has_body = request->method[0] == 'P';
    if (ok && has_body) {
        ok = SET(POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size) &&
             SET(POSTFIELDS, request->body.data ? request->body.data : "");
    }
    return ok;
}

static bool describe_connection(HttpTransfer *transfer) {
    const HttpServer *server = transfer->attempt.request.server;
    bool ok = SET(NOSIGNAL, 1L) && SET(HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1) &&
              SET(OPENSOCKETFUNCTION, open_socket) && SET(CONNECTTIMEOUT_MS, (long)server->connect_milliseconds);
    if (ok && server->certificate_file.size) {
        ok = SET(CAINFO, server->certificate_file.data);
    }
    if (ok && server->proxy.data) {
        ok = SET(PROXY, server->proxy.data) && SET(PROXYUSERNAME, server->proxy_user.data) &&
             SET(PROXYPASSWORD, server->proxy_password.data);
    }
    return ok;
}

static bool set_callbacks(HttpTransfer *transfer) {
    return SET(BUFFERSIZE, (long)RECEIVE_SIZE) && SET(WRITEFUNCTION, receive) && SET(WRITEDATA, transfer) &&
           SET(NOPROGRESS, 0L) && SET(XFERINFOFUNCTION, watch) && SET(XFERINFODATA, transfer) && SET(PRIVATE, transfer);
}

bool http_transfer_start(HttpTransfer *transfer, CURLM *pool) {
    ASSERT(!transfer->handle);
    const HttpRequest *request = &transfer->attempt.request;
    int64_t silence = request->server->silence_milliseconds;
    transfer->patience =
        request->server->is_down ? MIN(silence, SILENCE_WHEN_DOWN) : silence + request->work_milliseconds;
    transfer->attempt.answer = (HttpAnswer){0};
    transfer->body = (Buffer){.arena = transfer->attempt.arena};
    transfer->moved = 0;
    transfer->last_progress = http_milliseconds_now();
    transfer->handle = libcurl.curl_easy_init();
    return transfer->handle && describe_request(transfer) && describe_connection(transfer) && set_callbacks(transfer) &&
           libcurl.curl_multi_add_handle(pool, transfer->handle) == CURLM_OK;
}

/* ---- Ending. ---- */

static const char *describe_failure(const HttpTransfer *transfer, CURLcode result) {
    switch (result) {
    case CURLE_OK: return NULL;
    case CURLE_ABORTED_BY_CALLBACK:
        return arena_format(transfer->attempt.arena, "timed out after %lld ms without progress (%s)",
                            (long long)transfer->patience, transfer->attempt.request.server->silence_setting)
            .data;
    case CURLE_WRITE_ERROR: return "the response is longer than was requested, or than memory allows";
    default: return libcurl.curl_easy_strerror(result);
    }
}

void http_transfer_read_answer(HttpTransfer *transfer, CURLcode result) {
    HttpAnswer *answer = &transfer->attempt.answer;
    libcurl.curl_easy_getinfo(transfer->handle, CURLINFO_RESPONSE_CODE, &answer->status);
    answer->body = buffer_str(&transfer->body);
    answer->failure = describe_failure(transfer, result);
    answer->failure_lasts = result == CURLE_WRITE_ERROR || result == CURLE_URL_MALFORMAT ||
                            result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE;
}

void http_transfer_stop(HttpTransfer *transfer, CURLM *pool) {
    if (transfer->handle) {
        libcurl.curl_multi_remove_handle(pool, transfer->handle);
        libcurl.curl_easy_cleanup(transfer->handle);
        transfer->handle = NULL;
    }
}

Str http_header(const HttpAttempt *attempt, const char *name) {
    const HttpTransfer *transfer = (const HttpTransfer *)attempt;
    struct curl_header *header;
    bool found =
        transfer->handle && libcurl.curl_easy_header(transfer->handle, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK;
    return found ? str_from(header->value) : STR("");
}

int64_t http_date_header(const HttpAttempt *attempt, const char *name) {
    return libcurl.curl_getdate(http_header(attempt, name).data, NULL);
}
