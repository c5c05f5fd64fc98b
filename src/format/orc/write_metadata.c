/* The messages that describe a written column. The numbers are the format's field numbers. */
#include "format/orc/column_writer.h"

#include "base/text/protobuf.h"
#include "value/datetime/calendar.h"
#include "value/number/decimal.h"

static const OrcKind kinds[TYPE_ID_COUNT] = {[TYPE_BOOLEAN] = ORC_BOOLEAN,
                                             [TYPE_TINYINT] = ORC_BYTE,
                                             [TYPE_SMALLINT] = ORC_SHORT,
                                             [TYPE_INT] = ORC_INT,
                                             [TYPE_BIGINT] = ORC_LONG,
                                             [TYPE_FLOAT] = ORC_FLOAT,
                                             [TYPE_DOUBLE] = ORC_DOUBLE,
                                             [TYPE_DECIMAL] = ORC_DECIMAL,
                                             [TYPE_STRING] = ORC_STRING,
                                             [TYPE_BINARY] = ORC_BINARY,
                                             [TYPE_DATE] = ORC_DATE,
                                             [TYPE_TIMESTAMP] = ORC_TIMESTAMP,
                                             [TYPE_TIMESTAMP_NTZ] = ORC_LONG,
                                             [TYPE_YEAR_MONTH] = ORC_INT,
                                             [TYPE_DAY_TIME] = ORC_LONG,
                                             [TYPE_ARRAY] = ORC_LIST,
                                             [TYPE_MAP] = ORC_MAP,
                                             [TYPE_STRUCT] = ORC_STRUCT};

void orc_put_type(const ColumnWriter *writer, Buffer *out) {
    const Type *type = writer->type;
    protobuf_put_number(out, 1, kinds[type->id]);
    for (size_t at = 0; at < writer->children.count; at++) {
        protobuf_put_number(out, 2, writer->children.items[at]->number);
    }
    for (size_t at = 0; type->id == TYPE_STRUCT && at < type->fields.count; at++) {
        protobuf_put_bytes(out, 3, type->fields.items[at].name);
    }
    if (type->id == TYPE_DECIMAL) {
        protobuf_put_number(out, 5, type->precision);
        protobuf_put_number(out, 6, type->scale);
    }
    if (type_is_interval(type) || type->id == TYPE_TIMESTAMP_NTZ) {
        Buffer attribute = {.arena = out->arena};
        protobuf_put_bytes(&attribute, 1, STR(ORC_SPARK_TYPE_KEY));
        protobuf_put_bytes(&attribute, 2, type_name(out->arena, type));
        protobuf_put_bytes(out, 7, buffer_str(&attribute));
    }
}

static void put_bound(const Type *type, const ValueBounds *bounds, uint32_t side, Buffer *out) {
    int64_t integer = (int64_t)bounds->integers[side];
    Buffer digits = {.arena = out->arena};
    switch (kinds[type->id]) {
    case ORC_FLOAT:
    case ORC_DOUBLE: protobuf_put_double(out, 1 + side, bounds->reals[side]); break;
    case ORC_STRING: protobuf_put_bytes(out, 1 + side, growable_str(&bounds->strings[side])); break;
    case ORC_DECIMAL:
        decimal_format(&digits, (Decimal){.unscaled = bounds->integers[side], .scale = type->scale});
        protobuf_put_bytes(out, 1 + side, buffer_str(&digits));
        break;
    case ORC_TIMESTAMP:
        protobuf_put_number(out, 3 + side, zigzag_encode(floor_divide(integer, MICROS_PER_MILLI)));
        break;
    default: protobuf_put_number(out, 1 + side, zigzag_encode(integer));
    }
}

void orc_put_statistics(const ColumnWriter *writer, const ColumnTotals *totals, Buffer *out) {
    static const uint32_t details_field[ORC_KIND_COUNT] = {
        [ORC_BYTE] = 2,   [ORC_SHORT] = 2,   [ORC_INT] = 2,     [ORC_LONG] = 2, [ORC_FLOAT] = 3,  [ORC_DOUBLE] = 3,
        [ORC_STRING] = 4, [ORC_BOOLEAN] = 5, [ORC_DECIMAL] = 6, [ORC_DATE] = 7, [ORC_BINARY] = 8, [ORC_TIMESTAMP] = 9};
    OrcKind kind = kinds[writer->type->id];
    Buffer details = {.arena = out->arena};
    if (kind == ORC_BOOLEAN || kind == ORC_BINARY) {
        protobuf_put_number(&details, 1, kind == ORC_BOOLEAN ? totals->sum : zigzag_encode((int64_t)totals->sum));
    } else if (totals->bounds.any && !totals->bounds.unusable) {
        put_bound(writer->type, &totals->bounds, BOUND_LOW, &details);
        put_bound(writer->type, &totals->bounds, BOUND_HIGH, &details);
        if (kind == ORC_STRING) {
            protobuf_put_number(&details, 3, zigzag_encode((int64_t)totals->sum));
        }
    }
    protobuf_put_number(out, 1, totals->values);
    if (details.size) {
        protobuf_put_bytes(out, details_field[kind], buffer_str(&details));
    }
    protobuf_put_number(out, 10, totals->has_null);
}
