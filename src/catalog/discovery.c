/* discovery.c: the columns of a bare path, from its files and from the names of its folders. */
#include "catalog/known_files.h"
#include "catalog/listing.h"
#include "catalog/partition_path.h"
#include "column/date_text.h"
#include "column/decimal.h"
#include "column/number_text.h"
#include "format/formats.h"

static bool has_shape(Str text, const char *shape) {
    bool same = text.size >= strlen(shape);
    for (size_t at = 0; same && shape[at]; at++) {
        same = shape[at] == '9' ? text.data[at] >= '0' && text.data[at] <= '9' : text.data[at] == shape[at];
    }
    return same;
}

static const Type *type_of_value(Str text) {
    int64_t integer;
    NumberParts parts;
    if (!text.data) {
        return type_of(TYPE_NULL);
    }
    if (str_to_int64(text, &integer)) {
        return type_of(integer == (int32_t)integer ? TYPE_INT : TYPE_BIGINT);
    }
    if (number_split(text, &parts) && parts.whole.size + (size_t)(text.data[0] == '-') == text.size &&
        parts.whole.size <= DECIMAL_MAX_PRECISION) {
        return type_decimal((int)parts.whole.size, 0);
    }
    if (number_split(text, &parts) && number_parse_double(text, &(double){0})) {
        return type_of(TYPE_DOUBLE);
    }
    if (text.size == strlen("9999-99-99") && has_shape(text, "9999-99-99") && date_parse(text, &(int32_t){0})) {
        return type_of(TYPE_DATE);
    }
    bool is_time = (text.size == strlen("9999-99-99 99:99:99") ||
                    (text.size == strlen("9999-99-99 99:99:99.9") && has_shape(text, "9999-99-99 99:99:99.9"))) &&
                   has_shape(text, "9999-99-99 99:99:99") && timestamp_parse(text, zone_utc(), &integer);
    return type_of(is_time ? TYPE_TIMESTAMP : TYPE_STRING);
}

/* Values meet as strings wherever another type would lose something. */
static const Type *wider_type(const Type *a, const Type *b) {
    if (a->id > b->id || (a->id == b->id && a->precision > b->precision)) {
        return wider_type(b, a);
    }
    bool widens = a->id == b->id || a->id == TYPE_NULL || (a->id == TYPE_INT && type_is_numeric(b)) ||
                  (a->id == TYPE_BIGINT && b->id == TYPE_DECIMAL) || (a->id == TYPE_DATE && b->id == TYPE_TIMESTAMP);
    return !widens                                         ? type_of(TYPE_STRING)
           : a->id == TYPE_BIGINT && b->id == TYPE_DECIMAL ? type_decimal(MAX(b->precision, 20), 0)
                                                           : b;
}

static bool infer_partition_columns(const FileWalk *walk, FieldList *columns, Error *err) {
    for (const FoundFolder *folder = walk->folders.items; folder < walk->folders.items + walk->folders.count;
         folder++) {
        StrList parts = partition_path_split(walk->arena, folder->partition);
        for (size_t at = 0, is_first = !columns->count; is_first && at < parts.count; at += 2) {
            list_push(walk->arena, columns, (Field){arena_str(walk->arena, parts.items[at]), type_of(TYPE_NULL), true});
        }
        for (size_t at = 0; at < parts.count / 2; at++) {
            if (parts.count != 2 * columns->count || !str_equal_fold(parts.items[2 * at], columns->items[at].name)) {
                return error_set(err, ERR_CONFLICTING_PARTITION_COLUMNS, param_str("path", folder->path));
            }
            columns->items[at].type = wider_type(columns->items[at].type, type_of_value(parts.items[2 * at + 1]));
        }
    }
    for (size_t at = 0; at < columns->count; at++) {
        columns->items[at].type =
            columns->items[at].type->id == TYPE_NULL ? type_of(TYPE_STRING) : columns->items[at].type;
    }
    return true;
}

static const Type *schema_of_file(const PathRequest *request, Arena *arena, const DataFile *file, Error *err) {
    File *opened = path_is_object(file->path)
                       ? object_open_listed((StoredObject){file->path, file->status}, (Str){0}, err)
                       : file_open(file->path.data, err);
    const Type *schema = opened ? request->format->infer_schema(arena, &request->context, opened, err) : NULL;
    file_close(opened);
    return schema;
}

static const Type *infer_data_schema(const PathRequest *request, const FileWalk *walk, Error *err) {
    const Format *format = request->format;
    const Type *schema = NULL;
    bool reads_all = format->infers_from_all && format->infers_from_all(&request->context);
    for (const FoundFolder *folder = walk->folders.items; folder < walk->folders.items + walk->folders.count;
         folder++) {
        for (size_t at = 0; format->infer_schema && at < folder->files.count && (reads_all || !schema); at++) {
            const Type *own = schema_of_file(request, walk->arena, &folder->files.items[at], err);
            schema = own && schema ? format->merge_schemas(walk->arena, &request->context, schema, own, err) : own;
            if (!schema) {
                error_in(err, "file %s", folder->files.items[at].path.data);
                return NULL;
            }
        }
    }
    if (!schema && format == &text_format) { /* its one column needs no file */
        return format->infer_schema(walk->arena, &request->context, NULL, err);
    }
    if (!schema) {
        error_set(err, ERR_UNABLE_TO_INFER_SCHEMA, param_text("format", format->name),
                  param_str("path", request->path));
    }
    return schema && format->finish_schema ? format->finish_schema(walk->arena, &request->context, schema) : schema;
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

typedef struct Discovery {
    const PathRequest *request;
    Source *source;
} Discovery;

static bool discover(Site *site, void *context, Error *err) {
    const PathRequest *request = ((Discovery *)context)->request;
    Source *source = ((Discovery *)context)->source;
    Arena *arena = site->arena;
    FileWalk walk = {arena, site->view};
    FieldList partition_columns = {0};
    if (!file_walk_configure(&walk, source->options, source->semantics, err) ||
        !file_walk(&walk, source->location, err) || !infer_partition_columns(&walk, &partition_columns, err)) {
        return false;
    }
    if (!walk.found_path) {
        return error_set(err, ERR_PATH_NOT_FOUND, param_str("path", location_uri(arena, source->location)));
    }
    source->known = known_files_of(&walk, site);
    const Type *declared = request->schema ? request->schema : infer_data_schema(request, &walk, err);
    if (declared) {
        split_columns(arena, source, declared, partition_columns, request->schema);
    }
    return declared;
}

const Source *source_discover(Arena *arena, const PathRequest *request, Error *err) {
    Arena *scratch = arena_child(arena);
    Source source = {
        .format = request->format, .options = request->context.options, .semantics = request->context.semantics};
    bool ok = location_resolve(scratch, request->path, &source.location, err) &&
              request->format->check_options(&request->context, err) && source_check_options(&source, err);
    Site *site = ok ? site_find(scratch, glob_fixed_part(scratch, source.location), err) : NULL;
    ok = site && site_read(site, false, discover, &(Discovery){request, &source}, err);
    const Source *result = ok ? source_copy(arena, &source) : NULL;
    arena_free(scratch);
    return result;
}
