/* table_encode.c: from a Table to the record that Spark would write for it. */
#include "catalog/metastore/table_record.h"

#include "catalog/hive_storage.h"
#include "catalog/location.h"
#include "catalog/metastore/records.h"
#include "catalog/partition_storage.h"

#include <time.h>

/* What Spark gives a table that Hive is not meant to read. */
static const HiveStorage opaque_storage = {.serde = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe",
                                           .input_format = "org.apache.hadoop.mapred.SequenceFileInputFormat",
                                           .output_format =
                                               "org.apache.hadoop.hive.ql.io.HiveSequenceFileOutputFormat"};

static bool is_source(const Table *table) { return table->kind != TABLE_VIEW && !table->hive_serde; }

static FieldList all_columns(Arena *arena, const Table *table) {
    FieldList columns = table->data_schema->fields;
    list_append(arena, &columns, table->partition_schema->fields);
    return columns;
}

static const Field *column_beyond_hive(Arena *arena, const Table *table) {
    FieldList columns = all_columns(arena, table);
    for (size_t at = 0; at < columns.count; at++) {
        if (!hive_takes_column(arena, columns.items[at])) {
            return &columns.items[at];
        }
    }
    return NULL;
}

/* NULL if Hive could not read it. */
static const HiveStorage *storage_of(Arena *arena, const Table *table) {
    bool is_shared = table->hive_serde || str_is(table->provider, "parquet") || str_is(table->provider, "orc");
    return is_shared && !column_beyond_hive(arena, table) ? hive_storage_find(table->provider) : NULL;
}

static bool check_storable(Arena *arena, const Table *table, Error *err) {
    const Field *column = table->hive_serde ? column_beyond_hive(arena, table) : NULL;
    if (column) {
        return error_set(err, ERR_COLUMN_BEYOND_HIVE, param_id("columnName", column->name),
                         param_type("columnType", column->type));
    }
    for (size_t at = 0; at < table->properties.count; at++) {
        Option property = table->properties.items[at];
        if (str_is_fold(property.key, "transactional") && str_is_fold(property.value, "true")) {
            return error_unsupported(err, "transactional (ACID) tables");
        }
        if (str_is(property.key, "EXTERNAL") || (str_starts_with(property.key, STR("spark.sql.")) &&
                                                 !str_starts_with(property.key, STR(SPARK_STATISTICS)))) {
            return error_set(err, ERR_RESERVED_METASTORE_PROPERTY, param_str("property", property.key));
        }
    }
    return true;
}

/* ---- Parameters. ---- */

static void add(Arena *arena, Options *parameters, const char *key, Str value) {
    if (value.data) {
        *parameters = parameters_with(arena, *parameters, str_from(key), value);
    }
}

static void add_view_parameters(Arena *arena, Options *parameters, const Table *view) {
    Str mode = options_get(view->view_settings, VIEW_SCHEMA_MODE);
    add(arena, parameters, VIEW_PREFIX "schemaMode", mode.data ? mode : STR("COMPENSATION"));
    parameters_add_context(arena, parameters, VIEW_PREFIX, view->view_database, view->view_settings);
    parameters_add_list(arena, parameters, VIEW_PREFIX "query.out.numCols", VIEW_PREFIX "query.out.col.",
                        str_is(mode, "EVOLUTION") ? (StrList){0} : view->view_query_columns);
}

/* All but the columns. */
static Options table_parameters(Arena *arena, const Table *table) {
    Options parameters = table->properties;
    StrList partition_names = {0};
    for (size_t at = 0; at < table->partition_schema->fields.count; at++) {
        list_push(arena, &partition_names, table->partition_schema->fields.items[at].name);
    }
    add(arena, &parameters, "comment", table->comment);
    add(arena, &parameters, SPARK_VERSION, STR("4.1.2"));
    add(arena, &parameters, SPARK_PROVIDER, is_source(table) ? table->provider : (Str){0});
    add(arena, &parameters, SPARK_PARTITION_PROVIDER,
        is_source(table) && partition_names.count ? STR("catalog") : (Str){0});
    add(arena, &parameters, SPARK_SCHEMA ".numBuckets",
        table->buckets.count ? arena_format(arena, "%u", table->buckets.count) : (Str){0});
    parameters_add_list(arena, &parameters, SPARK_SCHEMA ".numPartCols", SPARK_SCHEMA ".partCol.", partition_names);
    parameters_add_list(arena, &parameters, SPARK_SCHEMA ".numBucketCols", SPARK_SCHEMA ".bucketCol.",
                        table->buckets.columns);
    parameters_add_list(arena, &parameters, SPARK_SCHEMA ".numSortCols", SPARK_SCHEMA ".sortCol.",
                        table->buckets.sort_columns);
    if (table->kind == TABLE_VIEW) {
        add_view_parameters(arena, &parameters, table);
    }
    return parameters;
}

static Options serde_parameters(Arena *arena, const Table *table) {
    Options parameters = table->options;
    if (table->hive_serde) {
        add(arena, &parameters, HIVE_2_COLLECTION_DELIMITER, options_get(parameters, "collection.delim"));
    }
    add(arena, &parameters, "serialization.format",
        options_get(parameters, "serialization.format").data ? (Str){0} : STR("1"));
    add(arena, &parameters, "path", is_source(table) ? location_to_record(arena, table->location).text : (Str){0});
    return parameters;
}

/* ---- Storage. ---- */

static Thrift storage_columns(Arena *arena, const Table *table, bool for_hive) {
    Field stand_in = {
        .name = STR("col"), .type = type_array(arena, type_of(TYPE_STRING), true), .comment = STR("from deserializer")};
    return hive_columns_encode(arena,
                               for_hive ? table->data_schema->fields : (FieldList){.items = &stand_in, .count = 1});
}

/* The metastore makes a folder at this location, so for a file or a glob it is told of the folder above. */
static Thrift storage_location(Arena *arena, const Table *table) {
    if (table->kind != TABLE_EXTERNAL || table->hive_serde) {
        return location_to_record(arena, table->location);
    }
    FileStatus status;
    Error unknown;
    Str folder = location_fixed_part(arena, table->location);
    bool is_file = path_status(folder.data, &status, &unknown) && status.exists && !status.is_folder;
    return location_to_record(arena, is_file ? path_parent(arena, folder) : folder);
}

/* Spark's own buckets are not Hive's, so Hive is not told of them. */
static Thrift with_buckets(Arena *arena, Thrift storage, BucketSpec buckets) {
    StrList columns = {0};
    ThriftList order = {0};
    for (size_t at = 0; at < buckets.columns.count; at++) {
        list_push(arena, &columns, arena_lower(arena, buckets.columns.items[at]));
    }
    for (size_t at = 0; at < buckets.sort_columns.count; at++) {
        list_push(
            arena, &order,
            THRIFT_FIELDS(arena, [HIVE_ORDER_COLUMN] = thrift_text(arena_lower(arena, buckets.sort_columns.items[at])),
                          [HIVE_ORDER_ASCENDING] = thrift_number(THRIFT_I32, 1)));
    }
    storage = thrift_with(arena, storage, HIVE_STORAGE_BUCKETS,
                          thrift_number(THRIFT_I32, buckets.count ? (int64_t)buckets.count : -1));
    storage = thrift_with(arena, storage, HIVE_STORAGE_BUCKET_COLUMNS, thrift_texts(arena, columns));
    return thrift_with(arena, storage, HIVE_STORAGE_SORT_COLUMNS, thrift_list_of(THRIFT_STRUCT, order));
}

static Thrift with_classes(Arena *arena, Thrift storage, const HiveStorage *classes) {
    Thrift serde = thrift_with(arena, thrift_get(storage, HIVE_STORAGE_SERDE), HIVE_SERDE_CLASS,
                               thrift_text(str_from(classes->serde)));
    storage = thrift_with(arena, storage, HIVE_STORAGE_SERDE, serde);
    storage = thrift_with(arena, storage, HIVE_STORAGE_INPUT_FORMAT, thrift_text(str_from(classes->input_format)));
    return thrift_with(arena, storage, HIVE_STORAGE_OUTPUT_FORMAT, thrift_text(str_from(classes->output_format)));
}

static Options serde_parameters_of(Arena *arena, Thrift storage) {
    return parameters_of(arena, thrift_get(storage, HIVE_STORAGE_SERDE), HIVE_SERDE_PARAMETERS);
}

static Thrift with_serde_parameters(Arena *arena, Thrift storage, Options parameters) {
    Thrift serde = thrift_get(storage, HIVE_STORAGE_SERDE);
    return thrift_with(arena, storage, HIVE_STORAGE_SERDE,
                       thrift_with(arena, serde, HIVE_SERDE_PARAMETERS, thrift_map(arena, parameters)));
}

static bool lists_columns_for_hive(Arena *arena, const Table *table) {
    return table->kind == TABLE_VIEW ? !column_beyond_hive(arena, table) : storage_of(arena, table) != NULL;
}

static Thrift encode_storage(Arena *arena, const Table *table) {
    const HiveStorage *classes = storage_of(arena, table);
    Thrift storage = THRIFT_FIELDS(
        arena, [HIVE_STORAGE_COLUMNS] = storage_columns(arena, table, lists_columns_for_hive(arena, table)),
        [HIVE_STORAGE_LOCATION] = storage_location(arena, table),
        [HIVE_STORAGE_PARAMETERS] = thrift_map(arena, (Options){0}));
    storage = with_classes(arena, storage, classes ? classes : &opaque_storage);
    storage = with_serde_parameters(arena, storage, serde_parameters(arena, table));
    return with_buckets(arena, storage, table->hive_serde ? table->buckets : (BucketSpec){0});
}

/* ---- Records. ---- */

Thrift table_record_with_parameter(Arena *arena, Thrift record, const char *key, Str value) {
    Options parameters =
        parameters_with(arena, parameters_of(arena, record, HIVE_TABLE_PARAMETERS), str_from(key), value);
    return thrift_with(arena, record, HIVE_TABLE_PARAMETERS, thrift_map(arena, parameters));
}

Thrift table_record_with_kind(Arena *arena, Thrift record, TableKind kind) {
    static const char *const types[] = {
        [TABLE_MANAGED] = "MANAGED_TABLE", [TABLE_EXTERNAL] = "EXTERNAL_TABLE", [TABLE_VIEW] = "VIRTUAL_VIEW"};
    record = table_record_with_parameter(arena, record, "EXTERNAL", kind == TABLE_EXTERNAL ? STR("TRUE") : (Str){0});
    return thrift_with(arena, record, HIVE_TABLE_TYPE, thrift_text(str_from(types[kind])));
}

Thrift table_record_with_path(Arena *arena, Thrift record, Str location) {
    Thrift storage = thrift_get(record, HIVE_TABLE_STORAGE);
    Options parameters = serde_parameters_of(arena, storage);
    if (options_get(parameters, "path").data) {
        parameters = options_with(arena, parameters, STR("path"), location_to_record(arena, location).text);
    }
    return thrift_with(arena, record, HIVE_TABLE_STORAGE, with_serde_parameters(arena, storage, parameters));
}

/* A new table may leave out its partition schema. */
static Table completed(Arena *arena, const Table *table) {
    Table copy = *table;
    copy.partition_schema = table->partition_schema ? table->partition_schema : type_struct(arena, (FieldList){0});
    return copy;
}

bool table_record_encode(Arena *arena, const Table *given, Thrift *record, Error *err) {
    Table table = completed(arena, given);
    Options parameters = spark_schema_put(arena, table_parameters(arena, &table), all_columns(arena, &table));
    *record = THRIFT_FIELDS(arena, [HIVE_TABLE_NAME] = thrift_text(arena_lower(arena, table.name)),
                            [HIVE_TABLE_DATABASE] = thrift_text(arena_lower(arena, table.database)),
                            [HIVE_TABLE_OWNER] = thrift_text(record_user(arena)),
                            [HIVE_TABLE_CREATED] = thrift_number(THRIFT_I32, time(NULL)),
                            [HIVE_TABLE_STORAGE] = encode_storage(arena, &table),
                            [HIVE_TABLE_PARTITION_KEYS] = hive_columns_encode(arena, table.partition_schema->fields),
                            [HIVE_TABLE_PARAMETERS] = thrift_map(arena, parameters),
                            [HIVE_TABLE_ORIGINAL_TEXT] = thrift_text(table.view_text),
                            [HIVE_TABLE_EXPANDED_TEXT] = thrift_text(table.view_text));
    *record = table_record_with_kind(arena, *record, table.kind);
    return check_storable(arena, &table, err);
}

static Thrift patch_storage(Arena *arena, Thrift storage, const Table *table, const Table *changed) {
    Options parameters = parameters_patch(arena, serde_parameters_of(arena, storage), serde_parameters(arena, table),
                                          serde_parameters(arena, changed));
    storage = with_serde_parameters(arena, storage, parameters);
    if (!str_equal(table->location, changed->location)) {
        storage = thrift_with(arena, storage, HIVE_STORAGE_LOCATION, storage_location(arena, changed));
    }
    /* A table that Hive cannot read stays so. One whose new column Hive cannot take lists it as a string. */
    bool is_opaque = is_source(table) && !hive_storage_find(thrift_get_text(storage, HIVE_STORAGE_INPUT_FORMAT));
    if (table->data_schema != changed->data_schema && !is_opaque) {
        storage = thrift_with(arena, storage, HIVE_STORAGE_COLUMNS, storage_columns(arena, changed, true));
    }
    return str_equal(table->provider, changed->provider) ? storage
                                                         : with_classes(arena, storage, storage_of(arena, changed));
}

Thrift storage_record_patch(Arena *arena, Thrift storage, const PartitionStorage *before,
                            const PartitionStorage *after) {
    Options old = serde_parameters(arena, &(Table){.hive_serde = true, .options = before->options});
    Options wanted = serde_parameters(arena, &(Table){.hive_serde = true, .options = after->options});
    storage = with_serde_parameters(arena, storage,
                                    parameters_patch(arena, serde_parameters_of(arena, storage), old, wanted));
    const HiveStorage *classes = hive_storage_find(after->provider);
    return classes && !str_equal(before->provider, after->provider) ? with_classes(arena, storage, classes) : storage;
}

bool table_record_patch(Arena *arena, const Table *table, const Table *given, Thrift *record, Error *err) {
    Table changed = completed(arena, given);
    if (!check_storable(arena, &changed, err)) {
        return false;
    }
    Options parameters = parameters_of(arena, *record, HIVE_TABLE_PARAMETERS);
    if (table->data_schema == changed.data_schema) {
        parameters =
            parameters_patch(arena, parameters, table_parameters(arena, table), table_parameters(arena, &changed));
    } else {
        /* What Spark needs beside its schema may not be there yet, if Hive made the table. */
        Options old = table_parameters(arena, table);
        parameters = parameters_patch(arena, parameters_patch(arena, parameters, (Options){0}, old), old,
                                      table_parameters(arena, &changed));
        parameters = spark_schema_put(arena, parameters, all_columns(arena, &changed));
    }
    if (!str_equal(table->view_text, changed.view_text)) {
        *record = thrift_with(arena, *record, HIVE_TABLE_ORIGINAL_TEXT, thrift_text(changed.view_text));
        *record = thrift_with(arena, *record, HIVE_TABLE_EXPANDED_TEXT, thrift_text(changed.view_text));
    }
    *record = thrift_with(arena, *record, HIVE_TABLE_PARAMETERS, thrift_map(arena, parameters));
    *record = thrift_with(arena, *record, HIVE_TABLE_STORAGE,
                          patch_storage(arena, thrift_get(*record, HIVE_TABLE_STORAGE), table, &changed));
    return true;
}
