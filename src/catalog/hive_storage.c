/* hive_storage.c: the table of Hive's storage classes. */
#include "catalog/hive_storage.h"

#define HIVE "org.apache.hadoop.hive."
#define TEXT_FILES                                                                                                     \
    .input_format = "org.apache.hadoop.mapred.TextInputFormat",                                                        \
    .output_format = HIVE "ql.io.HiveIgnoreKeyTextOutputFormat"

static const HiveStorage storages[] = {
    {.provider = "parquet",
     .keyword = "parquet",
     .serde = HIVE "ql.io.parquet.serde.ParquetHiveSerDe",
     .input_format = HIVE "ql.io.parquet.MapredParquetInputFormat",
     .output_format = HIVE "ql.io.parquet.MapredParquetOutputFormat"},
    {.provider = "orc",
     .keyword = "orc",
     .serde = HIVE "ql.io.orc.OrcSerde",
     .input_format = HIVE "ql.io.orc.OrcInputFormat",
     .output_format = HIVE "ql.io.orc.OrcOutputFormat"},
    {.provider = "hiveavro",
     .keyword = "avro",
     .serde = HIVE "serde2.avro.AvroSerDe",
     .input_format = HIVE "ql.io.avro.AvroContainerInputFormat",
     .output_format = HIVE "ql.io.avro.AvroContainerOutputFormat"},
    {.provider = HIVE_TEXT_PROVIDER, .keyword = "textfile", .serde = HIVE "serde2.lazy.LazySimpleSerDe", TEXT_FILES},
    {.provider = "opencsv", .serde = HIVE "serde2.OpenCSVSerde", TEXT_FILES},
    {.provider = "hivejson", .serde = "org.apache.hive.hcatalog.data.JsonSerDe", TEXT_FILES},
    {.provider = "hivejson", .serde = HIVE "serde2.JsonSerDe", TEXT_FILES},
};

/* Hive also takes PARQUETFILE, ORCFILE and AVROFILE. */
static bool is_keyword(Str name, const char *keyword) {
    size_t size = keyword ? strlen(keyword) : 0;
    return size && name.size >= size && str_is_fold(str_slice(name, 0, size), keyword) &&
           (name.size == size || str_is_fold(str_slice(name, size, name.size), "file"));
}

const HiveStorage *hive_storage_find(Str name) {
    for (size_t row = 0; row < COUNT_OF(storages); row++) {
        const HiveStorage *storage = &storages[row];
        if (str_is_fold(name, storage->provider) || is_keyword(name, storage->keyword) ||
            str_is_fold(name, storage->serde) || str_is_fold(name, storage->input_format)) {
            return storage;
        }
    }
    return NULL;
}

bool hive_storage_is_text(Str provider) {
    const HiveStorage *storage = hive_storage_find(provider);
    return storage && strstr(storage->input_format, "TextInputFormat");
}
