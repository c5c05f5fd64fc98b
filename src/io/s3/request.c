/* request.c: signing each attempt at a request, and reading what the store answers. */
#include "io/s3/request.h"

#include "base/hash.h"
#include "io/file_scope.h"
#include "io/http/url.h"
#include "io/s3/signature.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

enum {
    WORK_PER_MILLISECOND = 4096, /* the slowest that a store is expected to copy */
    MOST_EMPTY_PAGES = 10000,    /* a versioned bucket gives some, as it passes over deleted objects */
};

static atomic_bool is_in_use;

bool s3_is_in_use(void) { return is_in_use; }

void s3_add_header(Arena *arena, S3Request *request, const char *format, ...) {
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    char *text = arena_allocate(arena, size + 1);
    (void)vsnprintf(text, size + 1, format, again);
    va_end(again);
    va_end(arguments);
    list_push(arena, &request->headers, (Str){.data = text, .size = size});
}

/* XML 1.0 has no spelling for most control characters, so libxml2's writer cannot be used. S3 takes a reference. */
void s3_append_element(Buffer *out, const char *name, Str text) {
    buffer_format(out, "<%s>", name);
    for (size_t at = 0; at < text.size; at++) {
        unsigned char byte = (unsigned char)text.data[at];
        if (byte < ' ' || byte == '&' || byte == '<' || byte == '>') {
            buffer_format(out, "&#%d;", byte);
        } else {
            buffer_append_char(out, (char)byte);
        }
    }
    buffer_format(out, "</%s>", name);
}

Str s3_unquoted(Str tag) { return tag.size >= 2 && tag.data[0] == '"' ? str_slice(tag, 1, tag.size - 1) : tag; }

FileStatus s3_status(Str tag, uint64_t size, int64_t modified) {
    return (FileStatus){.exists = true,
                        .size = size,
                        .modified = (int64_t)((uint64_t)modified * 1000000000),
                        .inode = hash_bytes(tag.data, tag.size)};
}

static bool fail_as(ErrorCondition condition, Arena *scratch, const S3Request *request, const char *cause, Error *err) {
    Bucket *bucket = file_scope_bucket(request->path, err);
    return bucket &&
           error_set(err, condition, param_text("operation", request->operation), param_str("path", request->path),
                     param_str("endpoint", bucket_url(scratch, bucket)), param_text("cause", cause));
}

bool s3_fail(Arena *scratch, const S3Request *request, const char *cause, Error *err) {
    return fail_as(ERR_OBJECT_STORE_FAILED, scratch, request, cause, err);
}

bool s3_check_progress(Arena *scratch, const S3Request *page, size_t empty_pages, Error *err) {
    return empty_pages <= MOST_EMPTY_PAGES || s3_fail(scratch, page, "its listing keeps returning empty pages", err);
}

/* ---- Building an attempt. ---- */

typedef struct S3Batch {
    Arena *arena; /* for the answers */
    S3Request *requests;
} S3Batch;

typedef struct S3Attempt {
    S3Request *request;
    Bucket *bucket;
    const char *region;      /* for which it was signed */
    const XmlNode *document; /* of the answer; NULL if none was expected, or it is malformed */
} S3Attempt;

/* The store refuses a body that changed on its way. It wants a checksum even of an empty object under Object Lock. */
static bool describe_body(Arena *arena, const S3Request *request, StrList *headers, Error *err) {
    bool is_post = strcmp(request->method, "POST") == 0;
    if (!is_post && strcmp(request->method, "PUT") != 0) {
        return true;
    }
    list_push(arena, headers, STR("Content-Type: application/octet-stream"));
    if (request->is_copy || (is_post && !request->body.size)) {
        return true;
    }
    Str digest;
    if (!signature_md5(arena, request->body, &digest, err)) {
        return false;
    }
    list_push(arena, headers, arena_format(arena, "Content-MD5: %s", digest.data));
    return true;
}

static bool make_headers(Arena *arena, const S3Attempt *attempt, Str url, StrList *headers, Error *err) {
    const S3Request *request = attempt->request;
    const Bucket *bucket = attempt->bucket;
    list_append(arena, headers, request->headers);
    list_append(arena, headers, bucket->headers);
    if (request->creates) {
        list_append(arena, headers, bucket->creation_headers);
    }
    if (!describe_body(arena, request, headers, err)) {
        return false;
    }
    Signing signing = {.credentials = &bucket->credentials,
                       .region = attempt->region,
                       .method = request->method,
                       .url = url,
                       .query = request->query};
    bool is_anonymous = !bucket->credentials.access_key.data;
    return is_anonymous || signature_add(arena, &signing, headers, err);
}

/* With no query. */
static Str url_of(Arena *arena, const S3Request *request, Bucket *bucket) {
    Str key = request->is_for_bucket ? STR("") : url_escape_path(arena, object_key(request->path));
    const char *slash = key.size || !bucket->is_path_style ? "/" : "";
    return arena_format(arena, "%s%s%s", bucket_url(arena, bucket).data, slash, key.data);
}

static bool prepare(void *context, HttpAttempt *http, Error *err) {
    S3Request *request = &((S3Batch *)context)->requests[http->index];
    Bucket *bucket = file_scope_bucket(request->path, err);
    if (!bucket) {
        return false;
    }
    S3Attempt *attempt = ARENA_NEW(http->arena, S3Attempt);
    *attempt = (S3Attempt){.request = request, .bucket = bucket, .region = bucket_region(bucket)};
    http->state = attempt;
    Str url = url_of(http->arena, request, bucket);
    http->request = (HttpRequest){
        .server = &bucket->server,
        .method = request->method,
        .url = request->query.size ? arena_format(http->arena, "%s?%s", url.data, request->query.data) : url,
        .body = request->body,
        .work_milliseconds = (int64_t)(request->work / WORK_PER_MILLISECOND),
        .into = request->into,
        .into_size = request->into_size};
    return make_headers(http->arena, attempt, url, &http->request.headers, err);
}

/* ---- Judging an attempt. ---- */

/* A store may quote the request back. */
static Str without_credentials(const Credentials *keys, Str text) {
    Str secrets[] = {keys->access_key, keys->secret_key, keys->session_token};
    for (size_t at = 0; at < COUNT_OF(secrets); at++) {
        if (secrets[at].size && str_find(text, secrets[at]) != SIZE_MAX) {
            return STR("");
        }
    }
    return text;
}

static const char *describe_refusal(Arena *arena, const S3Attempt *attempt, Str code) {
    if (s3_succeeded(attempt->request) && !code.data) {
        return "the response is not an S3 response";
    }
    const Credentials *keys = &attempt->bucket->credentials;
    Str message = without_credentials(keys, xml_find_text(attempt->document, "Message"));
    message.size -= str_ends_with(message, STR("."));
    code = without_credentials(keys, code);
    Buffer cause = {.arena = arena};
    buffer_format(&cause, "HTTP %ld", attempt->request->status);
    if (code.size) {
        buffer_format(&cause, " %.*s", STR_ARG(code));
    }
    if (message.size) {
        buffer_format(&cause, ": %.*s", STR_ARG(message));
    }
    return buffer_str(&cause).data;
}

static ErrorCondition condition_of(long status, Str code) {
    if (str_is(code, "AccessDenied")) {
        return ERR_OBJECT_STORE_DENIED;
    }
    bool is_refusal = status == HTTP_UNAUTHORIZED || status == HTTP_FORBIDDEN;
    return is_refusal ? ERR_OBJECT_STORE_REFUSED : ERR_OBJECT_STORE_FAILED;
}

/* Takes the region that the answer names, for the next attempt. */
static bool is_in_another_region(const HttpAttempt *http) {
    const S3Attempt *attempt = http->state;
    Str region = http_header(http, "x-amz-bucket-region");
    if (!region.size) {
        region = xml_find_text(attempt->document, "Region");
    }
    if (region.size && !str_is(region, attempt->region)) {
        bucket_correct_region(attempt->bucket, region);
    }
    return bucket_region(attempt->bucket) != attempt->region;
}

/* A long operation can report its failure after it has sent the status 200. */
static bool is_acceptable(const S3Attempt *attempt, Str code) {
    const S3Request *request = attempt->request;
    if (s3_succeeded(request)) {
        return !request->result || (xml_find(attempt->document, request->result) && !code.data);
    }
    bool is_change = (request->status == HTTP_NOT_FOUND && !str_is(code, "NoSuchBucket")) ||
                     request->status == HTTP_PRECONDITION_FAILED || request->status == HTTP_BAD_RANGE;
    return is_change && request->may_find_change;
}

static bool keep_answer(Arena *arena, const HttpAttempt *http, Error *err) {
    const S3Attempt *attempt = http->state;
    S3Request *request = attempt->request;
    int64_t length = 0, now = http_date_header(http, "Date");
    (void)str_to_int64(http_header(http, "Content-Length"), &length);
    Str tag = request->is_copy ? xml_find_text(attempt->document, "ETag") : http_header(http, "ETag");
    request->answer = request->result ? STR("") : arena_str(arena, http->answer.body);
    request->tag = arena_str(arena, s3_unquoted(tag));
    request->size = request->into ? http->answer.received : (uint64_t)length;
    request->modified = http_date_header(http, "Last-Modified");
    request->now = now > 0 ? now : time(NULL);
    if (!request->take_result || !s3_succeeded(request)) {
        return true;
    }
    return request->take_result(request, xml_find(attempt->document, request->result), http->arena, err);
}

static HttpVerdict judge(void *context, HttpAttempt *http, Error *err) {
    S3Attempt *attempt = http->state;
    S3Request *request = attempt->request;
    request->status = http->answer.status;
    if (http->answer.failure) {
        s3_fail(http->arena, request, http->answer.failure, err);
        return http->answer.failure_lasts ? HTTP_FAIL : HTTP_RETRY;
    }
    /* A store sends spaces while it works, to keep the connection open, and XML allows none before its declaration. */
    Str text = request->result || !s3_succeeded(request) ? str_trim(http->answer.body) : STR("");
    if (text.size && !xml_parse(http->arena, text, &attempt->document, err)) {
        return HTTP_FAIL;
    }
    Str code = xml_find_text(attempt->document, "Code");
    if (is_acceptable(attempt, code)) {
        return keep_answer(((S3Batch *)context)->arena, http, err) ? HTTP_ACCEPT : HTTP_FAIL;
    }
    const char *cause = describe_refusal(http->arena, attempt, code);
    fail_as(condition_of(request->status, code), http->arena, request, cause, err);
    /* A conflict is another writer's conditional request that is still under way. */
    bool may_pass = s3_succeeded(request) || http_is_transient(request->status) || request->status == HTTP_CONFLICT ||
                    str_is(code, "RequestTimeout") || str_is(code, "BadDigest") || is_in_another_region(http);
    return may_pass ? HTTP_RETRY : HTTP_FAIL;
}

bool s3_send(Arena *arena, S3Request *requests, size_t count, Error *err) {
    if (count && !is_in_use) {
        is_in_use = true;
    }
    HttpBatch batch = {.count = count,
                       .cancel = file_scope()->cancel,
                       .context = &(S3Batch){.arena = arena, .requests = requests},
                       .prepare = prepare,
                       .judge = judge};
    return http_send(arena, &batch, err);
}
