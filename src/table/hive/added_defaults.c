/* added_defaults.c: looking for such columns in the files' own schemas. */
#include "table/hive/added_defaults.h"

#include "table/hive/details.h"
#include "table/hive/listing/data_file_set.h"

static bool has_column(const Type *schema, Str name) {
    bool found = false;
    for (size_t at = 0; at < schema->fields.count; at++) {
        found |= str_equal_fold(schema->fields.items[at].name, name);
    }
    return found;
}

/* Only a format that keeps statistics has one schema for all of a file's rows. */
static const Type *columns_in(Arena *arena, const Source *source, Str root, const DataFile *data, Error *err) {
    if (!source->format->statistics) {
        return type_struct(arena, (FieldList){0});
    }
    File *file = data_file_open(arena, root, data, err);
    FormatContext context = {.options = source->options, .semantics = source->semantics};
    const Type *schema = file ? source->format->infer_schema(arena, &context, file, err) : NULL;
    file_close(file);
    return schema;
}

bool added_defaults_check(Arena *scratch, const Source *source, const Listing *listing, Error *err) {
    StrList columns = hive_details(source)->added_defaults;
    if (!columns.count) {
        return true;
    }
    Arena *arena = arena_child(scratch);
    bool ok = true;
    for (size_t at = 0; ok && at < listing->files.count; at++) {
        const DataFile *file = &listing->files.items[at];
        arena_reset(arena);
        const Type *schema = columns_in(arena, source, listing->root, file, err);
        ok = schema;
        for (size_t column = 0; ok && column < columns.count; column++) {
            ok = has_column(schema, columns.items[column]) ||
                 error_unsupported(err, "giving the DEFAULT of the column %s to rows that may lack it, as in %s",
                                   param_id("", columns.items[column]).value, file->path.data);
        }
    }
    arena_free(arena);
    return ok;
}
