/* clauses.c: properties, partition specifications and Hive's storage clauses. */
#include "catalog/hive_storage.h"
#include "sql/statement/rules.h"

Str parse_property_key(Parser *parser) {
    if (parser_peek(parser, 0).kind == TOKEN_STRING) {
        return token_value(parser->arena, parser_next(parser));
    }
    Buffer key = {.arena = parser->arena};
    buffer_append(&key, parse_identifier(parser));
    while (parser_accept(parser, ".")) {
        buffer_append_char(&key, '.');
        buffer_append(&key, parse_identifier(parser));
    }
    return buffer_str(&key);
}

static Str parse_property_value(Parser *parser) {
    size_t first = parser->at;
    if (parser_accept(parser, "TRUE") || parser_accept(parser, "FALSE")) {
        return arena_lower(parser->arena, parser_text(parser, first));
    }
    if (parser_accept(parser, "-") || parser_peek(parser, 0).kind == TOKEN_NUMBER) {
        parser_next(parser);
        return arena_str(parser->arena, parser_text(parser, first));
    }
    return parse_string(parser);
}

Options parse_properties(Parser *parser) {
    Options properties = {0};
    parser_expect(parser, "(");
    do {
        size_t first = parser->at;
        Str key = parse_property_key(parser);
        parser_accept(parser, "=");
        if (!parser->failed && options_get(properties, key.data).data) {
            parser_fail(parser, first, ERR_DUPLICATE_KEY, param_id("keyColumn", key));
        }
        list_push(parser->arena, &properties, (Option){.key = key, .value = parse_property_value(parser)});
    } while (parser_accept(parser, ","));
    parser_expect(parser, ")");
    return properties;
}

Options parse_table_properties(Parser *parser) {
    static const char *const reserved[] = {"provider", "location", "owner", "external"};
    size_t first = parser->at;
    Options properties = parse_properties(parser);
    for (size_t at = 0; at < properties.count; at++) {
        for (size_t row = 0; row < COUNT_OF(reserved); row++) {
            if (str_is(properties.items[at].key, reserved[row])) {
                parser_fail(parser, first, ERR_RESERVED_TABLE_PROPERTY, param_text("property", reserved[row]));
            }
        }
    }
    return properties;
}

PartitionSpec parse_partition_spec(Parser *parser) {
    PartitionSpec spec = {0};
    if (!parser_accept(parser, "PARTITION (")) {
        return spec;
    }
    do {
        size_t first = parser->at;
        PartitionValue value = {.column = parse_identifier(parser)};
        for (size_t at = 0; at < spec.values.count; at++) {
            if (semantics_same_name(parser->semantics, spec.values.items[at].column, value.column)) {
                parser_fail(parser, first, ERR_DUPLICATE_KEY, param_id("keyColumn", value.column));
            }
        }
        if (parser_accept(parser, "=") || parser_accept(parser, "==")) {
            value.value = parse_expression(parser);
        }
        list_push(parser->arena, &spec.values, value);
    } while (parser_accept(parser, ","));
    parser_expect(parser, ")");
    return spec;
}

/* ---- ROW FORMAT and STORED AS. ---- */

static void parse_delimiter(Parser *parser, Definition *definition, const char *words, const char *key) {
    if (parser_accept(parser, words)) {
        definition->options = options_with(parser->arena, definition->options, str_from(key), parse_string(parser));
    }
}

static void parse_delimiters(Parser *parser, Definition *definition) {
    parse_delimiter(parser, definition, "FIELDS TERMINATED BY", "field.delim");
    parse_delimiter(parser, definition, "ESCAPED BY", "escape.delim");
    parse_delimiter(parser, definition, "COLLECTION ITEMS TERMINATED BY", "collection.delim");
    parse_delimiter(parser, definition, "MAP KEYS TERMINATED BY", "mapkey.delim");
    parse_delimiter(parser, definition, "LINES TERMINATED BY", "line.delim");
    parse_delimiter(parser, definition, "NULL DEFINED AS", HIVE_NULL_CLAUSE);
    Str line_end = options_get(definition->options, "line.delim");
    if (line_end.data && !str_is(line_end, "\n")) {
        parser_unsupported(parser, "LINES TERMINATED BY anything but '\\n'");
    }
}

/* `name` is a STORED AS keyword, or the class of a SerDe or an input format. */
static void choose_hive_format(Parser *parser, Definition *definition, Str name) {
    const HiveStorage *storage = hive_storage_find(name);
    if (!storage) {
        parser_unsupported(parser, arena_format(parser->arena, "the Hive storage %.*s", STR_ARG(name)).data);
        return;
    }
    /* Plain text is only what holds the lines, so a SerDe that was named with it decides. */
    Str provider = str_from(storage->provider);
    if (!definition->hive_serde || str_is(definition->provider, HIVE_TEXT_PROVIDER)) {
        definition->provider = provider;
    } else if (!str_is(provider, HIVE_TEXT_PROVIDER) && !str_equal(provider, definition->provider)) {
        parser_unsupported(parser, "a SerDe of one format over the files of another");
    }
    definition->hive_serde = true;
}

bool parse_hive_storage(Parser *parser, Definition *definition) {
    size_t first = parser->at;
    bool has_using = definition->provider.data && !definition->hive_serde;
    if (parser_accept(parser, "ROW FORMAT DELIMITED")) {
        choose_hive_format(parser, definition, STR("textfile"));
        parse_delimiters(parser, definition);
    } else if (parser_accept(parser, "ROW FORMAT SERDE")) {
        choose_hive_format(parser, definition, parse_string(parser));
        if (parser_accept(parser, "WITH SERDEPROPERTIES")) {
            list_append(parser->arena, &definition->options, parse_properties(parser));
        }
    } else if (parser_accept(parser, "STORED AS INPUTFORMAT")) {
        choose_hive_format(parser, definition, parse_string(parser));
        parser_expect(parser, "OUTPUTFORMAT");
        parse_string(parser);
    } else if (parser_accept(parser, "STORED AS")) {
        choose_hive_format(parser, definition, parse_identifier(parser));
    } else {
        return false;
    }
    if (has_using) {
        parser_fail(parser, first, ERR_INVALID_STATEMENT_OR_CLAUSE,
                    param_format("operation", "USING with %.*s", STR_ARG(parser_text(parser, first))));
    }
    return true;
}
