/* upload.c: multipart uploads, and ending those that were left unfinished. */
#include "io/s3/upload.h"

#include "io/file_scope.h"
#include "io/http/url.h"

static bool take_id(const S3Request *request, const XmlNode *result, UNUSED Arena *scratch, UNUSED Error *err) {
    Upload *upload = request->context;
    upload->id = url_escape(upload->arena, xml_find_text(result, "UploadId"));
    return true;
}

static bool begin(Upload *upload, Error *err) {
    S3Request request = {.operation = "write",
                         .method = "POST",
                         .path = upload->path,
                         .query = STR("uploads="),
                         .creates = true,
                         .result = "UploadId",
                         .take_result = take_id,
                         .context = upload};
    return s3_send(upload->arena, &request, 1, err);
}

bool upload_add_parts(Upload *upload, S3Request *parts, size_t count, Error *err) {
    Arena *arena = upload->arena;
    if (upload->tags.count + count > MOST_PARTS) {
        return error_limit(err, "The number of parts of an object (see fs.s3a.multipart.size)", MOST_PARTS);
    }
    if (!upload->id.data && !begin(upload, err)) {
        return false;
    }
    for (size_t at = 0; at < count; at++) {
        parts[at].operation = "write";
        parts[at].method = "PUT";
        parts[at].path = upload->path;
        parts[at].query =
            arena_format(arena, "partNumber=%zu&uploadId=%s", upload->tags.count + at + 1, upload->id.data);
    }
    if (!s3_send(arena, parts, count, err)) {
        return false;
    }
    for (const S3Request *part = parts; part < parts + count; part++) {
        list_push(arena, &upload->tags, part->tag);
    }
    return true;
}

static S3Request request_for(Arena *arena, const char *method, Str path, Str id) {
    return (S3Request){.operation = "write",
                       .method = method,
                       .path = path,
                       .query = arena_format(arena, "uploadId=%s", id.data),
                       .may_find_change = true};
}

bool upload_complete(Upload *upload, uint64_t size, Error *err) {
    Arena *arena = upload->arena;
    ASSERT(upload->id.data);
    Buffer body = {.arena = arena};
    buffer_append_text(&body, "<CompleteMultipartUpload>");
    for (size_t at = 0; at < upload->tags.count; at++) {
        buffer_format(&body, "<Part><PartNumber>%zu</PartNumber>", at + 1);
        s3_append_element(&body, "ETag", arena_format(arena, "\"%.*s\"", STR_ARG(upload->tags.items[at])));
        buffer_append_text(&body, "</Part>");
    }
    buffer_append_text(&body, "</CompleteMultipartUpload>");
    S3Request request = request_for(arena, "POST", upload->path, upload->id);
    request.body = buffer_str(&body);
    request.result = "CompleteMultipartUploadResult";
    request.work = size;
    FileStatus status = {.exists = true, .size = size};
    /* The upload is gone if an attempt whose answer was lost has completed it. */
    if (!s3_send(arena, &request, 1, err) ||
        (!s3_succeeded(&request) && !object_status(arena, upload->path, &status, err))) {
        return false;
    }
    upload->id = (Str){0};
    return (status.exists && status.size == size) || s3_fail(arena, &request, "its upload was aborted", err);
}

void upload_abort(Upload *upload) {
    if (upload->id.data) {
        FileScope uncancelled = {.access = file_scope()->access};
        const FileScope *outer = file_scope_enter(&uncancelled);
        S3Request request = request_for(upload->arena, "DELETE", upload->path, upload->id);
        UNUSED bool aborted = s3_send(upload->arena, &request, 1, &(Error){0});
        file_scope_enter(outer);
        upload->id = (Str){0};
    }
}

typedef struct UploadLister {
    Arena *arena;
    Uploads *uploads;
    Str next_query; /* stays as it is after the last page */
} UploadLister;

static bool take_uploads(const S3Request *page, const XmlNode *result, Arena *scratch, UNUSED Error *err) {
    UploadLister *lister = page->context;
    Str prefix = object_key(page->path), key = {0}, id = {0};
    int head_size = (int)(page->path.size - prefix.size);
    for (size_t at = 0; at < result->children.count; at++) {
        const XmlNode *entry = &result->children.items[at];
        if (!xml_is_named(entry, "Upload")) {
            continue;
        }
        key = xml_find_text(entry, "Key");
        id = url_escape(lister->arena, xml_find_text(entry, "UploadId"));
        if (str_starts_with(key, prefix)) {
            Str path = arena_format(lister->arena, "%.*s%.*s", head_size, page->path.data, STR_ARG(key));
            list_push(lister->arena, lister->uploads, (StoredUpload){.path = path, .id = id});
        }
    }
    if (id.data && str_is(xml_find_text(result, "IsTruncated"), "true")) {
        lister->next_query = arena_format(lister->arena, "key-marker=%s&prefix=%s&upload-id-marker=%s&uploads=",
                                          url_escape(scratch, key).data, url_escape(scratch, prefix).data, id.data);
    }
    return true;
}

bool objects_list_uploads(Arena *arena, Str prefix, Uploads *uploads, Error *err) {
    Str first_query = arena_format(arena, "prefix=%s&uploads=", url_escape(arena, object_key(prefix)).data);
    UploadLister lister = {.arena = arena, .uploads = uploads, .next_query = first_query};
    *uploads = (Uploads){0};
    for (Str asked = {0}; !str_equal(lister.next_query, asked);) {
        asked = lister.next_query;
        S3Request page = {.operation = "list the uploads of",
                          .method = "GET",
                          .path = prefix,
                          .is_for_bucket = true,
                          .query = asked,
                          .result = "ListMultipartUploadsResult",
                          .take_result = take_uploads,
                          .context = &lister};
        if (!arena_check(arena, err) || !s3_send(arena, &page, 1, err)) {
            return false;
        }
    }
    return true;
}

bool objects_abort_uploads(Arena *scratch, Uploads uploads, Error *err) {
    S3Request *requests = ARENA_ARRAY(scratch, S3Request, uploads.count);
    for (size_t at = 0; at < uploads.count; at++) {
        requests[at] = request_for(scratch, "DELETE", uploads.items[at].path, uploads.items[at].id);
    }
    return s3_send(scratch, requests, uploads.count, err);
}
