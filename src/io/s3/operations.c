/* operations.c: listing, reading, copying and deleting objects. */
#include "io/s3/operations.h"

#include "io/http/url.h"
#include "io/s3/upload.h"

#include <inttypes.h>
#include <time.h>

enum { DELETES_PER_REQUEST = 1000, FEW_DELETES = 2 };

typedef LIST_OF(S3Request) S3Requests;

/* ---- Listing. ---- */

/* The listing of several prefixes, in rounds that each fetch one page of every prefix that has more. */
typedef struct Lister {
    Arena *arena;   /* for the objects */
    Arena *scratch; /* for the requests */
    int64_t page_size;
    Str after;
    StoredObjects *objects;
    size_t entries; /* all that the store gave */
    S3Requests next_round;
} Lister;

static bool take_page(const S3Request *page, const XmlNode *result, Arena *scratch, Error *err);

/* Keys are asked for percent-encoded, because XML cannot hold every character that a key can. */
static S3Request page_request(Lister *lister, Str prefix, Str token) {
    Buffer query = {.arena = lister->scratch};
    if (token.size) {
        buffer_format(&query, "continuation-token=%s&", url_escape(lister->scratch, token).data);
    }
    buffer_format(&query, "encoding-type=url&list-type=2&max-keys=%" PRId64 "&prefix=%s", lister->page_size,
                  url_escape(lister->scratch, object_key(prefix)).data);
    if (lister->after.data && !token.size) {
        buffer_format(&query, "&start-after=%s", url_escape(lister->scratch, object_key(lister->after)).data);
    }
    return (S3Request){.operation = "list",
                       .method = "GET",
                       .path = prefix,
                       .is_for_bucket = true,
                       .query = buffer_str(&query),
                       .result = "ListBucketResult",
                       .take_result = take_page,
                       .context = lister};
}

static bool add_entry(const S3Request *page, const XmlNode *entry, bool is_escaped, Arena *scratch, Error *err) {
    Lister *lister = page->context;
    Str key = xml_find_text(entry, "Key"), modified = xml_find_text(entry, "LastModified");
    struct tm calendar = {0};
    int64_t size;
    if (!key.data || !modified.data || !strptime(modified.data, "%Y-%m-%dT%H:%M:%S", &calendar) ||
        !str_to_int64(xml_find_text(entry, "Size"), &size) || size < 0) {
        return s3_fail(scratch, page, "an entry of its listing is malformed", err);
    }
    if (is_escaped) {
        key = url_unescape_form(scratch, key);
    }
    int head_size = (int)(page->path.size - object_key(page->path).size);
    Str path = arena_format(lister->arena, "%.*s%s", head_size, page->path.data, key.data);
    FileStatus status = s3_status(s3_unquoted(xml_find_text(entry, "ETag")), (uint64_t)size, timegm(&calendar));
    if (str_starts_with(path, page->path)) {
        list_push(lister->arena, lister->objects, (StoredObject){.path = path, .status = status});
    }
    lister->entries++;
    return true;
}

/* Adds the request for the page after `page`, if there is one. */
static bool ask_for_more(const S3Request *page, const XmlNode *result, Error *err) {
    Lister *lister = page->context;
    if (!str_is(xml_find_text(result, "IsTruncated"), "true")) {
        return true;
    }
    Str token = xml_find_text(result, "NextContinuationToken");
    S3Request next = page_request(lister, page->path, token);
    list_push(lister->scratch, &lister->next_round, next);
    return (token.size && !str_equal(next.query, page->query)) ||
           s3_fail(lister->scratch, page, "its listing is truncated, but has no new continuation token", err);
}

static bool take_page(const S3Request *page, const XmlNode *result, Arena *scratch, Error *err) {
    /* A store that ignores the request for encoded keys does not say this. */
    bool is_escaped = str_is(xml_find_text(result, "EncodingType"), "url");
    for (size_t at = 0; at < result->children.count; at++) {
        const XmlNode *child = &result->children.items[at];
        if (xml_is_named(child, "Contents") && !add_entry(page, child, is_escaped, scratch, err)) {
            return false;
        }
    }
    return ask_for_more(page, result, err) && arena_check(((Lister *)page->context)->arena, err);
}

bool objects_list(Arena *arena, StrList prefixes, ObjectListing *listing, Error *err) {
    listing->is_partial = false;
    if (!prefixes.count) {
        return true;
    }
    const Bucket *bucket = file_scope_bucket(prefixes.items[0], err);
    if (!bucket) {
        return false;
    }
    Lister lister = {.arena = arena,
                     .scratch = arena_child(arena),
                     .page_size = bucket->page_size,
                     .after = listing->after,
                     .objects = &listing->objects};
    for (size_t at = 0; at < prefixes.count; at++) {
        list_push(lister.scratch, &lister.next_round, page_request(&lister, prefixes.items[at], STR("")));
    }
    bool ok = true;
    size_t max_rounds = listing->max_pages ? listing->max_pages : SIZE_MAX, empty_rounds = 0;
    for (size_t round = 0; ok && lister.next_round.count && round < max_rounds; round++) {
        size_t known = listing->objects.count;
        S3Requests pages = lister.next_round;
        lister.next_round = (S3Requests){0};
        ok = s3_send(lister.scratch, pages.items, pages.count, err);
        empty_rounds = listing->objects.count == known ? empty_rounds + 1 : 0;
        ok = ok && s3_check_progress(lister.scratch, pages.items, empty_rounds, err);
        if (round == 0) {
            listing->now = pages.items[0].now;
        }
    }
    listing->is_partial = lister.next_round.count;
    arena_free(lister.scratch);
    return ok;
}

bool objects_exist_under(Arena *scratch, Str prefix, bool *exist, Error *err) {
    Lister lister = {.arena = scratch, .scratch = scratch, .page_size = 1, .objects = &(StoredObjects){0}};
    list_push(scratch, &lister.next_round, page_request(&lister, prefix, STR("")));
    for (size_t at = 0; at < lister.next_round.count && !lister.entries; at++) {
        S3Request page = lister.next_round.items[at];
        if (!s3_check_progress(scratch, &page, at, err) || !s3_send(scratch, &page, 1, err)) {
            return false;
        }
    }
    *exist = lister.entries;
    return true;
}

/* ---- Single objects. ---- */

bool object_status(Arena *scratch, Str path, FileStatus *status, Error *err) {
    S3Request request = {.operation = "examine", .method = "HEAD", .path = path, .may_find_change = true};
    bool ok = !object_key(path).size || s3_send(scratch, &request, 1, err);
    *status = ok && s3_succeeded(&request) ? s3_status(request.tag, request.size, request.modified) : (FileStatus){0};
    return ok;
}

bool object_get(Arena *arena, Str path, ObjectVersion *version, Error *err) {
    S3Request request = {.operation = "read", .method = "GET", .path = path, .may_find_change = true};
    if (!s3_send(arena, &request, 1, err)) {
        return false;
    }
    FileStatus status = s3_status(request.tag, request.answer.size, request.modified);
    *version =
        s3_succeeded(&request)
            ? (ObjectVersion){.contents = request.answer, .tag = request.tag, .now = request.now, .status = status}
            : (ObjectVersion){.now = request.now};
    return true;
}

/* ---- Many objects. ---- */

bool objects_put_empty(Arena *scratch, StrList paths, Error *err) {
    S3Request *requests = ARENA_ARRAY(scratch, S3Request, paths.count);
    for (size_t at = 0; at < paths.count; at++) {
        requests[at] = (S3Request){.operation = "write", .method = "PUT", .path = paths.items[at], .creates = true};
    }
    return s3_send(scratch, requests, paths.count, err);
}

static S3Request copy_request(Arena *arena, const ObjectCopy *copy, uint64_t size, const char *result) {
    S3Request request = {
        .operation = "write", .method = "PUT", .path = copy->to, .is_copy = true, .work = size, .result = result};
    s3_add_header(arena, &request, "x-amz-copy-source: /%s", url_escape_path(arena, object_name(copy->from)).data);
    return request;
}

static bool copy_in_parts(Arena *scratch, const ObjectCopy *copy, uint64_t part_size, Error *err) {
    S3Requests parts = {0};
    part_size = MAX(part_size, copy->size / MOST_PARTS + 1);
    for (uint64_t offset = 0; offset < copy->size; offset += part_size) {
        uint64_t size = MIN(part_size, copy->size - offset);
        S3Request part = copy_request(scratch, copy, size, "CopyPartResult");
        s3_add_header(scratch, &part, "x-amz-copy-source-range: bytes=%" PRIu64 "-%" PRIu64, offset, offset + size - 1);
        list_push(scratch, &parts, part);
    }
    Upload upload = {.arena = scratch, .path = copy->to};
    bool ok = upload_add_parts(&upload, parts.items, parts.count, err) && upload_complete(&upload, copy->size, err);
    upload_abort(&upload);
    return ok;
}

bool objects_copy(Arena *scratch, ObjectCopies copies, Error *err) {
    S3Requests whole = {0};
    for (const ObjectCopy *copy = copies.items; copy < copies.items + copies.count; copy++) {
        const Bucket *bucket = file_scope_bucket(copy->to, err);
        if (!bucket) {
            return false;
        }
        /* Parts are copied side by side, as whole objects are, so only what would hold up the rest is divided. */
        if (copy->size <= (uint64_t)bucket->copy_part_size * MIN(copies.count, 4)) {
            list_push(scratch, &whole, copy_request(scratch, copy, copy->size, "CopyObjectResult"));
            whole.items[whole.count - 1].creates = true;
        } else if (!copy_in_parts(scratch, copy, (uint64_t)bucket->copy_part_size, err)) {
            return false;
        }
    }
    return s3_send(scratch, whole.items, whole.count, err);
}

/* Deletes as many of `paths`, from the first, as one request can name. */
static S3Request delete_request(Arena *arena, StrList paths, size_t *taken) {
    Buffer body = {.arena = arena};
    buffer_append_text(&body, "<Delete><Quiet>true</Quiet>");
    for (*taken = 0; *taken < MIN(paths.count, DELETES_PER_REQUEST) &&
                     str_equal(object_bucket(paths.items[*taken]), object_bucket(paths.items[0]));
         ++*taken) {
        buffer_append_text(&body, "<Object>");
        s3_append_element(&body, "Key", object_key(paths.items[*taken]));
        buffer_append_text(&body, "</Object>");
    }
    buffer_append_text(&body, "</Delete>");
    return (S3Request){.operation = "delete",
                       .method = "POST",
                       .path = paths.items[0],
                       .is_for_bucket = true,
                       .query = STR("delete="),
                       .body = buffer_str(&body),
                       .result = "DeleteResult"};
}

bool objects_delete(Arena *scratch, StrList paths, Error *err) {
    S3Requests requests = {0};
    for (size_t at = 0, taken = 1; at < paths.count; at += taken) {
        S3Request request = {
            .operation = "delete", .method = "DELETE", .path = paths.items[at], .may_find_change = true};
        if (paths.count > FEW_DELETES) {
            request = delete_request(scratch, (StrList){.items = paths.items + at, .count = paths.count - at}, &taken);
        }
        list_push(scratch, &requests, request);
    }
    return s3_send(scratch, requests.items, requests.count, err);
}
