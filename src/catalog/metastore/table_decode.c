/* table_decode.c: from a record that Spark or Hive wrote to a Table. */
#include "catalog/metastore/table_record.h"

#include "base/hash.h"
#include "catalog/hive_storage.h"
#include "catalog/metastore/records.h"
#include "format/format.h"
#include "record/avro/schema.h"

#include <ctype.h>

#define ANSI_SETTING "spark.sql.ansi.enabled"

typedef struct TableDecoding {
    Arena *arena;
    Thrift record;
    Thrift storage;
    Options parameters;
    Table *table;
    Error *err;
} TableDecoding;

static Str parameter(const TableDecoding *decoding, const char *key) {
    return parameter_get(decoding->parameters, str_from(key));
}

static ErrorParam param_table(const Table *table) {
    return param_format("tableName", "%s.%s", param_id("", table->database).value, param_id("", table->name).value);
}

static bool refuse_corrupt(const TableDecoding *decoding, const char *cause) {
    return error_set(decoding->err, ERR_CORRUPT_METASTORE_TABLE, param_table(decoding->table),
                     param_text("cause", cause));
}

static bool get_list(const TableDecoding *decoding, const char *count_key, const char *item_prefix, StrList *items) {
    return parameters_get_list(decoding->arena, decoding->parameters, count_key, item_prefix, items) ||
           refuse_corrupt(decoding, "a list among its properties lacks an item");
}

/* ---- Properties. ---- */

static bool is_users_property(const Table *table, Str key) {
    if (str_starts_with(key, STR("spark.sql."))) {
        return str_starts_with(key, STR(SPARK_STATISTICS));
    }
    return !parameter_is_hive_statistic(key) && !str_is(key, "EXTERNAL") && !str_is(key, "comment") &&
           !str_is(key, "transient_lastDdlTime") &&
           !(table->kind == TABLE_VIEW && str_starts_with(key, STR(VIEW_PREFIX)));
}

Options storage_options_decode(Arena *arena, Thrift storage) {
    Options given = parameters_of(arena, thrift_get(storage, HIVE_STORAGE_SERDE), HIVE_SERDE_PARAMETERS), options = {0};
    for (size_t at = 0; at < given.count; at++) {
        Option option = given.items[at];
        option.key = str_is(option.key, HIVE_2_COLLECTION_DELIMITER) ? STR("collection.delim") : option.key;
        bool is_default = str_is(option.key, "serialization.format") && str_is(option.value, "1");
        if (!is_default && !str_is_fold(option.key, "path") && !options_get(options, option.key.data).data) {
            list_push(arena, &options, option);
        }
    }
    options_sort(options);
    return options;
}

/* ---- Columns. ---- */

/* Spark's schema has the partition columns too. */
static bool take_spark_columns(const TableDecoding *decoding, FieldList columns) {
    Arena *arena = decoding->arena;
    StrList names;
    FieldList data = {0}, partitions = {0};
    if (!get_list(decoding, SPARK_SCHEMA ".numPartCols", SPARK_SCHEMA ".partCol.", &names)) {
        return false;
    }
    bool *is_partition = ARENA_ARRAY(arena, bool, columns.count);
    for (size_t name = 0; name < names.count; name++) {
        size_t at = 0;
        while (at < columns.count && !str_equal(columns.items[at].name, names.items[name])) {
            at++;
        }
        if (at == columns.count) {
            return refuse_corrupt(decoding, "a partition column is not in its schema");
        }
        is_partition[at] = true;
        list_push(arena, &partitions, columns.items[at]);
    }
    for (size_t at = 0; at < columns.count; at++) {
        if (!is_partition[at]) {
            list_push(arena, &data, columns.items[at]);
        }
    }
    decoding->table->data_schema = type_struct(arena, data);
    decoding->table->partition_schema = type_struct(arena, partitions);
    return true;
}

/* Two SerDes overrule the columns that the metastore lists. */
static FieldList columns_by_serde(const TableDecoding *decoding, FieldList listed) {
    Arena *arena = decoding->arena;
    const Table *table = decoding->table;
    Options options = table->options;
    const AvroNode *avro = NULL;
    Error unreadable;
    list_append(arena, &options, table->properties);
    if (str_is(table->provider, "hiveavro") && avro_given_schema(arena, options, &avro, &unreadable) && avro) {
        listed = avro->type->fields;
    }
    FieldList columns = {0};
    for (size_t at = 0; at < listed.count; at++) {
        Field column = listed.items[at];
        column.name = arena_lower(arena, column.name);
        column.type = str_is(table->provider, "opencsv") ? type_of(TYPE_STRING) : column.type;
        list_push(arena, &columns, column);
    }
    return columns;
}

static bool take_hive_columns(const TableDecoding *decoding) {
    Arena *arena = decoding->arena;
    FieldList data, partitions = {0};
    Str lacking = hive_columns_decode(arena, thrift_get(decoding->storage, HIVE_STORAGE_COLUMNS), &data);
    lacking = lacking.data
                  ? lacking
                  : hive_columns_decode(arena, thrift_get(decoding->record, HIVE_TABLE_PARTITION_KEYS), &partitions);
    decoding->table->data_schema = type_struct(arena, columns_by_serde(decoding, data));
    decoding->table->partition_schema = type_struct(arena, partitions);
    return !lacking.data || error_unsupported(decoding->err, "the type %s in %s", param_str("", lacking).value,
                                              param_table(decoding->table).value);
}

static bool is_alike(Arena *arena, const Type *a, const Type *b) {
    return str_equal_fold(type_name(arena, a), type_name(arena, b));
}

static bool take_spark_buckets(const TableDecoding *decoding) {
    BucketSpec *buckets = &decoding->table->buckets;
    Str text = parameter(decoding, SPARK_SCHEMA ".numBuckets");
    int64_t count = 0;
    if (text.data && (!str_to_int64(text, &count) || count < 0 || count > INT32_MAX)) {
        return refuse_corrupt(decoding, "its number of buckets is malformed");
    }
    buckets->count = (uint32_t)count;
    return get_list(decoding, SPARK_SCHEMA ".numBucketCols", SPARK_SCHEMA ".bucketCol.", &buckets->columns) &&
           get_list(decoding, SPARK_SCHEMA ".numSortCols", SPARK_SCHEMA ".sortCol.", &buckets->sort_columns);
}

/* As in Spark, an order with a descending column counts as none. */
static void take_hive_buckets(const TableDecoding *decoding) {
    BucketSpec buckets = {
        .count = (uint32_t)MAX(thrift_get(decoding->storage, HIVE_STORAGE_BUCKETS).number, 0),
        .columns = thrift_to_texts(decoding->arena, thrift_get(decoding->storage, HIVE_STORAGE_BUCKET_COLUMNS))};
    ThriftList order = thrift_get(decoding->storage, HIVE_STORAGE_SORT_COLUMNS).items;
    bool ascends = true;
    for (size_t at = 0; at < order.count; at++) {
        ascends &= thrift_get(order.items[at], HIVE_ORDER_ASCENDING).number == 1;
        list_push(decoding->arena, &buckets.sort_columns, thrift_get_text(order.items[at], HIVE_ORDER_COLUMN));
    }
    buckets.sort_columns.count *= ascends;
    decoding->table->buckets = buckets.count && buckets.columns.count ? buckets : (BucketSpec){0};
}

/* Of a table that Hive can alter, Spark's columns count only while they agree with Hive's. */
static bool take_columns(const TableDecoding *decoding) {
    Arena *arena = decoding->arena;
    Table *table = decoding->table;
    Str json;
    if (!spark_schema_get(arena, decoding->parameters, &json)) {
        return refuse_corrupt(decoding, "a part of its schema is missing");
    }
    const Type *schema = json.data ? spark_schema_decode(arena, json, &table->added_defaults) : NULL;
    if (json.data && !schema) {
        return error_unsupported(decoding->err, "a type or a collation among the columns of %s",
                                 param_table(table).value);
    }
    if (schema && !table->hive_serde) {
        return take_spark_columns(decoding, schema->fields) && take_spark_buckets(decoding);
    }
    if (!take_hive_columns(decoding)) {
        return false;
    }
    take_hive_buckets(decoding);
    Table by_hive = *table;
    if (schema && (!take_spark_columns(decoding, schema->fields) || !take_spark_buckets(decoding))) {
        return false;
    }
    if (!is_alike(arena, table->data_schema, by_hive.data_schema) ||
        !is_alike(arena, table->partition_schema, by_hive.partition_schema)) {
        *table = by_hive;
    }
    return true;
}

/* ---- Storage. ---- */

/* A provider may be a class, such as org.apache.spark.sql.parquet. */
static const Format *format_of_provider(Str provider) {
    static const char *const packages[] = {"org.apache.spark.sql.execution.datasources.", "org.apache.spark.sql.hive.",
                                           "org.apache.spark.sql.", "com.databricks.spark."};
    Error unknown;
    for (size_t at = 0; at < COUNT_OF(packages); at++) {
        if (str_starts_with(provider, str_from(packages[at]))) {
            provider = str_slice(provider, strlen(packages[at]), provider.size);
            provider.size = MIN(str_find(provider, STR(".")), provider.size);
        }
    }
    return format_find(provider, &unknown);
}

static void take_source_storage(const TableDecoding *decoding, Str provider) {
    Arena *arena = decoding->arena;
    Table *table = decoding->table;
    const Format *format = format_of_provider(provider);
    Str path = options_get(
        parameters_of(arena, thrift_get(decoding->storage, HIVE_STORAGE_SERDE), HIVE_SERDE_PARAMETERS), "path");
    table->location = path.size ? location_from_record(arena, path) : table->location;
    table->provider = format ? str_from(format->name) : provider;
    if (!format) {
        table->unsupported = arena_format(arena, "tables of the provider %s", provider.data);
    } else if (parameter(decoding, SPARK_SCHEMA ".numPartCols").data &&
               !str_is(parameter(decoding, SPARK_PARTITION_PROVIDER), "catalog")) {
        table->unsupported =
            STR("tables whose partitions the metastore does not list (MSCK REPAIR TABLE in Spark adds them)");
    }
}

static void take_hive_storage(const TableDecoding *decoding) {
    Table *table = decoding->table;
    Str serde = thrift_get_text(thrift_get(decoding->storage, HIVE_STORAGE_SERDE), HIVE_SERDE_CLASS);
    Str input_format = thrift_get_text(decoding->storage, HIVE_STORAGE_INPUT_FORMAT);
    const HiveStorage *storage = hive_storage_find(serde);
    bool is_known = storage && str_is(input_format, storage->input_format);
    table->hive_serde = true;
    table->provider = is_known ? str_from(storage->provider) : STR("hive");
    if (!is_known) {
        table->unsupported = arena_format(decoding->arena, "tables that are stored by %s",
                                          param_str("", storage ? input_format : serde).value);
    }
}

/* What another program keeps more of than its files, or lays out in its own way. */
static Str find_unsupported(const TableDecoding *decoding) {
    Str type = thrift_get_text(decoding->record, HIVE_TABLE_TYPE), handler = parameter(decoding, "storage_handler");
    handler = handler.data ? handler : parameter(decoding, "table_type");
    if (str_is_fold(options_get(decoding->parameters, "transactional"), "true")) {
        return STR("transactional (ACID) tables");
    }
    if (str_is_fold(parameter(decoding, "presto_view"), "true")) {
        return STR("the views of Trino and Presto");
    }
    if (thrift_get(decoding->storage, HIVE_STORAGE_IN_SUBFOLDERS).number) {
        return STR("skewed tables that are STORED AS DIRECTORIES");
    }
    if (!str_is(type, "MANAGED_TABLE") && !str_is(type, "EXTERNAL_TABLE") && !str_is(type, "VIRTUAL_VIEW")) {
        handler = type.data ? type : STR("none");
    }
    return handler.data ? arena_format(decoding->arena, "tables of the kind %s", handler.data)
                        : decoding->table->unsupported;
}

/* ---- Views. ---- */

/* Hive calls a column that has no name _c0, and Spark then matches all of them by position. */
static StrList own_column_names(Arena *arena, FieldList columns) {
    StrList names = {0};
    for (size_t at = 0; at < columns.count; at++) {
        Str name = columns.items[at].name;
        if (str_starts_with(name, STR("_c")) && name.size > 2 && isdigit((unsigned char)name.data[2])) {
            return (StrList){0};
        }
        list_push(arena, &names, name);
    }
    return names;
}

static bool take_view(const TableDecoding *decoding) {
    Arena *arena = decoding->arena;
    Table *view = decoding->table;
    Str mode = parameter(decoding, VIEW_PREFIX "schemaMode"),
        database = parameter(decoding, VIEW_PREFIX "default.database");
    view->view_text = thrift_get_text(decoding->record, HIVE_TABLE_EXPANDED_TEXT);
    view->view_database = database.data ? database : view->database;
    view->view_settings = parameters_get_context(arena, decoding->parameters, VIEW_PREFIX, &view->view_database);
    list_push(arena, &view->view_settings,
              (Option){.key = STR(VIEW_SCHEMA_MODE), .value = mode.data ? mode : STR("BINDING")});
    if (!options_get(view->view_settings, ANSI_SETTING).data &&
        !str_starts_with(parameter(decoding, SPARK_VERSION), STR("4."))) {
        list_push(arena, &view->view_settings, (Option){.key = STR(ANSI_SETTING), .value = STR("false")});
    }
    /* Hive's views may be partitioned, which means nothing to a query. */
    FieldList columns = view->data_schema->fields;
    list_append(arena, &columns, view->partition_schema->fields);
    view->data_schema = type_struct(arena, columns);
    view->partition_schema = type_struct(arena, (FieldList){0});
    if (!get_list(decoding, VIEW_PREFIX "query.out.numCols", VIEW_PREFIX "query.out.col.", &view->view_query_columns)) {
        return false;
    }
    if (view->view_query_columns.count != columns.count) {
        view->view_query_columns = own_column_names(arena, columns);
    }
    return view->view_text.data || refuse_corrupt(decoding, "it is a view with no text");
}

/* ---- The whole. ---- */

TableKind table_kind_decode(Str table_type) {
    if (str_is(table_type, "MANAGED_TABLE")) {
        return TABLE_MANAGED;
    }
    return str_is(table_type, "VIRTUAL_VIEW") ? TABLE_VIEW : TABLE_EXTERNAL;
}

/* The metastore shows no id, and its times are whole seconds. */
static int64_t identify(const TableDecoding *decoding) {
    const Table *table = decoding->table;
    Str traits = arena_format(decoding->arena, "%.*s.%.*s %lld %.*s", STR_ARG(table->database), STR_ARG(table->name),
                              (long long)table->created, STR_ARG(parameter(decoding, COMMIT_PARAMETER)));
    return (int64_t)(hash_bytes(traits.data, traits.size) >> 2) + 1;
}

const Table *table_record_decode(Arena *arena, Thrift record, Error *err) {
    Table *table = ARENA_NEW(arena, Table);
    TableDecoding decoding = {.arena = arena,
                              .record = record,
                              .storage = thrift_get(record, HIVE_TABLE_STORAGE),
                              .parameters = parameters_of(arena, record, HIVE_TABLE_PARAMETERS),
                              .table = table,
                              .err = err};
    *table = (Table){.database = thrift_get_text(record, HIVE_TABLE_DATABASE),
                     .name = thrift_get_text(record, HIVE_TABLE_NAME),
                     .kind = table_kind_decode(thrift_get_text(record, HIVE_TABLE_TYPE)),
                     .created = thrift_get(record, HIVE_TABLE_CREATED).number,
                     .comment = parameter(&decoding, "comment")};
    table->id = identify(&decoding);
    for (size_t at = 0; at < decoding.parameters.count; at++) {
        if (is_users_property(table, decoding.parameters.items[at].key)) {
            list_push(arena, &table->properties, decoding.parameters.items[at]);
        }
    }
    options_sort(table->properties);
    if (table->kind != TABLE_VIEW) {
        Str provider = parameter(&decoding, SPARK_PROVIDER);
        table->kind = str_is_fold(parameter(&decoding, "EXTERNAL"), "true") ? TABLE_EXTERNAL : table->kind;
        table->location = location_from_record(arena, thrift_get_text(decoding.storage, HIVE_STORAGE_LOCATION));
        table->options = storage_options_decode(arena, decoding.storage);
        provider.data && !str_is_fold(provider, "hive") ? take_source_storage(&decoding, provider)
                                                        : take_hive_storage(&decoding);
    }
    table->unsupported = find_unsupported(&decoding);
    if (!table->database.data || !table->name.data) {
        refuse_corrupt(&decoding, "it has no name");
        return NULL;
    }
    if (!take_columns(&decoding) || (table->kind == TABLE_VIEW && !take_view(&decoding))) {
        return NULL;
    }
    if (table->kind != TABLE_VIEW && (!table->location.size || !table->data_schema->fields.count)) {
        table->location = table->location.data ? table->location : STR("");
        table->unsupported =
            table->unsupported.data ? table->unsupported : STR("tables that have no location or no columns");
    }
    return table;
}
