/* discovery.c: the columns of a bare path, from its files and from the names of its folders. */
#include "catalog/hive_storage.h"
#include "format/bad_files.h"
#include "format/formats.h"
#include "io/file_scope.h"
#include "record/shape.h"
#include "table/hive/history/past_version.h"
#include "table/hive/listing/data_file_set.h"
#include "table/hive/listing/known_files.h"
#include "table/hive/listing/listing.h"
#include "table/hive/listing/partition_columns.h"
#include "table/hive/provider.h"

typedef struct Discovery {
    Source *source;
    const Format *format;
    FormatContext context;
    const Type *schema; /* the user's, or NULL */
    HiveDetails details;
} Discovery;

static const Type *read_schema(const Discovery *request, Arena *arena, FileSet files, size_t file, Error *err) {
    Arena *scratch = arena_child(arena);
    File *opened = files.open(files.context, scratch, file, err);
    const Type *own = opened ? request->format->infer_schema(scratch, &request->context, opened, err) : NULL;
    file_close(opened);
    own = own ? type_copy(arena, own) : NULL;
    arena_free(scratch);
    return own;
}

typedef struct SchemasAhead {
    const Discovery *request;
    FileSet files;
    Arena **arenas;       /* of each thread */
    const Type **schemas; /* of each file; NULL where it could not be read, and must be tried again for the error */
    atomic_size_t next;
} SchemasAhead;

static void read_some_schemas(void *context, size_t thread) {
    SchemasAhead *ahead = context;
    Error found_again;
    for (size_t file; (file = ahead->next++) < ahead->files.count && !cancel_is_requested(file_scope()->cancel) &&
                      arena_check(ahead->arenas[thread], &found_again);) {
        ahead->schemas[file] = read_schema(ahead->request, ahead->arenas[thread], ahead->files, file, &found_again);
    }
}

static void free_arena(void *arena) { arena_free(arena); }

static const Type **read_schemas_ahead(const Discovery *request, Arena *arena, FileSet files) {
    size_t threads = MIN(thread_pool_size(request->context.pool), files.count), ready = 0;
    SchemasAhead ahead = {.request = request,
                          .files = files,
                          .arenas = ARENA_ARRAY(arena, Arena *, threads),
                          .schemas = ARENA_ARRAY(arena, const Type *, files.count)};
    for (Error ignored; ready < threads && (ahead.arenas[ready] = arena_create(arena_budget(arena), &ignored));) {
        arena_defer(arena, free_arena, ahead.arenas[ready++]);
    }
    thread_pool_run(request->context.pool, ready, read_some_schemas, &ahead);
    return ahead.schemas;
}

/* `*schema` is NULL until some file has been read. `own` is the file's, if that is known already. */
static bool add_file_schema(const Discovery *request, Arena *arena, FileSet files, size_t file, const Type *own,
                            const Type **schema, Error *err) {
    Str path = files.path(files.context, file);
    own = own ? own : read_schema(request, arena, files, file, err);
    if (!own && bad_file_is_skipped(&request->context, path, err)) {
        return true;
    }
    if (own && *schema && (*schema)->fields.count) {
        own = request->format->merge_schemas(arena, &request->context, *schema, own, err);
    }
    *schema = own;
    return own || error_in(err, "file %s", path.data);
}

static FileSet files_of(const FileWalk *walk) {
    DataFileList files = {0};
    for (size_t at = 0; at < walk->folders.count; at++) {
        list_append(walk->arena, &files, walk->folders.items[at].files);
    }
    return data_file_set(walk->arena, (Str){0}, files);
}

/* A NULL `schema` is a failure, which is passed on. */
static const Type *finish_schema(const Discovery *request, Arena *arena, const Type *schema, Error *err) {
    const FormatContext *context = &request->context;
    if (schema && request->format->finish_schema) {
        schema = request->format->finish_schema(arena, context, schema);
    }
    return schema && shape_check_names(arena, schema, context->semantics.case_sensitive, err) ? schema : NULL;
}

static const Type *infer_data_schema(const Discovery *request, const FileWalk *walk, Error *err) {
    const Format *format = request->format;
    FileSet files = files_of(walk);
    if (format->infer_from_files && (files.count || walk->found_empty_file)) {
        const Type *inferred = format->infer_from_files(walk->arena, &request->context, files, err);
        return finish_schema(request, walk->arena, inferred, err);
    }
    const Type *schema = NULL;
    bool reads_all = format->infers_from_all && format->infers_from_all(&request->context);
    const Type **known = reads_all ? read_schemas_ahead(request, walk->arena, files) : NULL;
    for (size_t at = 0; format->infer_schema && at < files.count; at++) {
        /* Old writers leave a file with no columns where they had no rows. */
        bool is_needed = reads_all || !schema || !schema->fields.count;
        if (is_needed && !add_file_schema(request, walk->arena, files, at, known ? known[at] : NULL, &schema, err)) {
            return NULL;
        }
    }
    if (!schema && format == &text_format) { /* its one column needs no file */
        return format->infer_schema(walk->arena, &request->context, NULL, err);
    }
    if (!schema) {
        error_set(err, ERR_UNABLE_TO_INFER_SCHEMA, param_text("format", format->name),
                  param_str("path", request->source->location));
    }
    return finish_schema(request, walk->arena, schema, err);
}

/* A column that is both in `declared` and in the folders' names is a partition column, of the declared type. */
static void split_columns(Arena *arena, Source *source, const Type *declared, FieldList partition_columns,
                          bool by_user) {
    FieldList data_columns = {0};
    for (const Field *field = declared->fields.items; field < declared->fields.items + declared->fields.count;
         field++) {
        size_t at = 0;
        while (at < partition_columns.count &&
               !semantics_same_name(source->semantics, partition_columns.items[at].name, field->name)) {
            at++;
        }
        if (at == partition_columns.count) {
            list_push(arena, &data_columns, *field);
        } else if (by_user) {
            partition_columns.items[at] = *field;
        }
    }
    source->data_schema = type_as_read(arena, type_struct(arena, data_columns));
    source->partition_schema = type_as_read(arena, type_struct(arena, partition_columns));
}

static bool discover(CommitProtocol *protocol, void *context, Error *err) {
    Discovery *request = context;
    Source *source = request->source;
    Arena *arena = protocol->arena;
    FileWalk walk = {
        .arena = arena, .view = protocol->view, .pool = source->past.is_set ? NULL : request->context.pool};
    FieldList partition_columns = {0};
    const OpenVersion *past = source->past.is_set ? past_version_show(protocol, source, false, err) : NULL;
    if ((source->past.is_set && !past) || !file_walk_configure(&walk, source->options, source->semantics, err) ||
        !file_walk_source(&walk, source, (Str){0}, err) ||
        !partition_columns_infer(&walk, source, &partition_columns, err)) {
        return false;
    }
    if (!walk.found_path) {
        return error_set(err, ERR_PATH_NOT_FOUND, param_str("path", location_uri(arena, source->location)));
    }
    for (size_t at = 0; past && at < walk.folders.count; at++) {
        past_version_locate_files(past, walk.folders.items[at].files);
    }
    request->details.known = past ? (KnownFiles){0} : known_files_of(&walk, protocol);
    const Type *declared = request->schema ? request->schema : infer_data_schema(request, &walk, err);
    if (declared) {
        split_columns(arena, source, declared, partition_columns, request->schema);
    }
    return declared;
}

/* A listing leaves out one of several paths that has gone, but each must exist at first. */
static bool check_paths_exist(Arena *scratch, const Source *source, Error *err) {
    bool ok = true;
    for (size_t at = 0; ok && at < source->paths.count; at++) {
        DataFileList files;
        ok = location_list_files(scratch, source->paths.items[at], source->semantics, &files, NULL, err);
    }
    return ok;
}

/* Partition columns and their types are inferred as Spark infers them. */
const Source *hive_discover(const TableContext *context, const Source *partial, const Type *schema, Error *err) {
    Arena *scratch = arena_child(context->arena);
    Source source = *partial;
    Discovery discovery = {.source = &source,
                           .format = source.format,
                           .context = {.options = source.options,
                                       .semantics = source.semantics,
                                       .warnings = context->warnings,
                                       .pool = context->pool},
                           .schema = schema};
    source.details = &discovery.details;
    source.ignores_path_refresh = hive_storage_is_text(str_from(source.format->name));
    bool ok = source_check_options(&source, err) && check_paths_exist(scratch, &source, err);
    CommitProtocol *protocol = ok ? source_find_protocol(scratch, &source, err) : NULL;
    ok = protocol && protocol_read(protocol, false, discover, &discovery, err);
    const Source *result = ok ? source_copy(context->arena, &source) : NULL;
    arena_free(scratch);
    return result;
}
