/* avro_decode.c: a tree that pairs the file's schema with the declared type, and the loop that follows it. */
#include "record/avro_decode.h"

#include "base/varint.h"
#include "record/java_values.h"
#include "record/plain_values.h"

/* Items that take no bytes, such as nulls, cannot be bounded by the size of the data. */
enum { MAX_EMPTY_ITEMS = 1 << 16 };

struct AvroPlan {
    const AvroNode *node;
    bool is_skipped;
    size_t slot;        /* among the children of the struct around it */
    AvroPlan *children; /* one for each of the node's */
};

typedef struct Planner {
    Arena *arena;
    Semantics semantics;
    Error *err;
} Planner;

static bool can_read(const AvroNode *node, const Type *type) {
    const Type *stored = node->type;
    switch (stored->id) {
    case TYPE_NULL: return true;
    case TYPE_INT:
    case TYPE_BIGINT:
        return type_is_integral(type) || type_is_floating(type) || (type->id == TYPE_DATE && node->kind == AVRO_INT);
    case TYPE_FLOAT: return type_is_floating(type);
    case TYPE_STRING:
    case TYPE_BINARY: return type->storage == STORAGE_STRING;
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_NTZ: return type->id == TYPE_TIMESTAMP || type->id == TYPE_TIMESTAMP_NTZ;
    case TYPE_MAP: return type->id == TYPE_MAP && type_child(type, 0)->id == TYPE_STRING;
    case TYPE_DECIMAL:
        return type->id == TYPE_DECIMAL && type->scale >= stored->scale &&
               type->precision - type->scale >= stored->precision - stored->scale;
    default: return type->id == stored->id;
    }
}

static size_t find_field(const Planner *planner, const Type *type, Str name) {
    size_t at = 0;
    while (at < type->fields.count && !semantics_same_name(planner->semantics, type->fields.items[at].name, name)) {
        at++;
    }
    return at;
}

/* A NULL `type` means that the value is passed over. */
static bool plan_node(const Planner *planner, const AvroNode *node, const Type *type, const bool *wanted, Str name,
                      AvroPlan *plan) {
    plan->node = node;
    plan->is_skipped = !type;
    plan->children = ARENA_ARRAY(planner->arena, AvroPlan, node->children.count);
    bool is_plain_union = node->kind == AVRO_UNION && !node->is_choice;
    if (type && !is_plain_union && !can_read(node, type)) {
        return error_set(planner->err, ERR_AVRO_INCOMPATIBLE_READ_TYPE, param_id("avroPath", name),
                         param_type("avroType", node->type), param_type("sqlType", type));
    }
    for (size_t at = 0, member = 0; at < node->children.count; at++) {
        const AvroNode *child = node->children.items[at];
        const Type *part =
            type && !is_plain_union && type->id != TYPE_STRUCT ? type_child(type, type->id == TYPE_MAP) : type;
        if (type && child->kind != AVRO_NULL && !is_plain_union && type->id == TYPE_STRUCT) {
            size_t slot = plan->children[at].slot =
                find_field(planner, type, node->type->fields.items[node->is_choice ? member++ : at].name);
            part = slot < type->fields.count && (!wanted || wanted[slot]) ? type_child(type, slot) : NULL;
        }
        if (!plan_node(planner, child, child->kind == AVRO_NULL ? NULL : part, NULL,
                       child->name.data ? child->name : name, &plan->children[at])) {
            return false;
        }
    }
    return true;
}

const AvroPlan *avro_plan(Arena *arena, const AvroNode *node, const Type *type, const bool *wanted, Semantics semantics,
                          Error *err) {
    AvroPlan *plan = ARENA_NEW(arena, AvroPlan);
    return plan_node(&(Planner){arena, semantics, err}, node, type, wanted, STR(""), plan) ? plan : NULL;
}

static bool fail(ByteReader *in) {
    in->failed = true;
    in->next = in->end;
    return false;
}

static Str take_raw(ByteReader *in, uint64_t size) {
    if (size > (uint64_t)(in->end - in->next)) {
        fail(in);
        return (Str){in->end, 0};
    }
    in->next += size;
    return (Str){in->next - size, size};
}

Str avro_take_bytes(ByteReader *in) { return take_raw(in, (uint64_t)zigzag_read(in)); }

static bool store_integer(const AvroDecoder *decoder, const AvroNode *node, int64_t value, Vector *into, size_t row) {
    TypeId id = into->type->id;
    if (type_is_floating(into->type)) {
        java_store_floating(into, row, (double)value);
        return true;
    }
    if (id == TYPE_DATE) {
        bool rebases = decoder->julian_zone && value == (int32_t)value;
        return plain_store_integer(into, row, TYPE_INT,
                                   rebases ? calendar_julian_to_gregorian_days((int32_t)value) : value);
    }
    if (node->in_millis && __builtin_mul_overflow(value, MICROS_PER_MILLI, &value)) {
        return false;
    }
    bool rebases = id == TYPE_TIMESTAMP && decoder->julian_zone;
    return plain_store_integer(into, row, id, rebases ? zone_julian_to_gregorian(decoder->julian_zone, value) : value);
}

/* A decimal is big-endian, in two's complement. */
static bool store_bytes(const AvroNode *node, Str bytes, Vector *into, size_t row) {
    if (into->type->id != TYPE_DECIMAL) {
        return plain_value(bytes, TYPE_STRING, into, row);
    }
    Int128 value = bytes.size && bytes.data[0] & 0x80 ? -1 : 0;
    for (size_t at = 0; at < bytes.size; at++) {
        if (__builtin_mul_overflow(value, 256, &value)) {
            return false;
        }
        value |= (uint8_t)bytes.data[at];
    }
    if (!decimal_fits(value, node->type->precision)) {
        return false;
    }
    decimal_store(into->values, row, into->type->width, value * decimal_powers[into->type->scale - node->type->scale]);
    return true;
}

static bool decode_floating(ByteReader *in, AvroKind kind, Vector *into, size_t row) {
    float single = 0;
    double value = 0;
    Str bytes = take_raw(in, kind == AVRO_FLOAT ? sizeof(single) : sizeof(value));
    memcpy(kind == AVRO_FLOAT ? (void *)&single : &value, bytes.data, bytes.size);
    if (into) {
        java_store_floating(into, row, kind == AVRO_FLOAT ? single : value);
    }
    return true;
}

/* `into` is NULL for a value that is passed over. */
static bool decode_scalar(AvroDecoder *decoder, const AvroNode *node, Vector *into, size_t row) {
    ByteReader *in = &decoder->in;
    if (node->kind == AVRO_FLOAT || node->kind == AVRO_DOUBLE) {
        return decode_floating(in, node->kind, into, row);
    }
    if (node->kind == AVRO_BYTES || node->kind == AVRO_STRING || node->kind == AVRO_FIXED) {
        Str bytes = node->kind == AVRO_FIXED ? take_raw(in, node->size) : avro_take_bytes(in);
        return !into || store_bytes(node, bytes, into, row);
    }
    if (node->kind == AVRO_BOOLEAN) {
        uint64_t truth = varint_read(in);
        return truth <= 1 && (!into || plain_store_integer(into, row, TYPE_TINYINT, (int64_t)truth));
    }
    int64_t value = zigzag_read(in);
    if (node->kind == AVRO_ENUM) {
        return (uint64_t)value < node->symbols.count &&
               (!into || store_bytes(node, node->symbols.items[value], into, row));
    }
    return !into || store_integer(decoder, node, value, into, row);
}

static bool add_slot(AvroDecoder *decoder, Slots *slots) {
    decoder->out_of_memory = decoder->out_of_memory || (slots && !slots_add(slots, decoder->err));
    return !decoder->out_of_memory || fail(&decoder->in);
}

/* Items come in blocks, each after its count. A negative count is followed by the block's size. */
static void decode_items(AvroDecoder *decoder, const AvroPlan *plan, Slots *slots, size_t row) {
    ByteReader *in = &decoder->in;
    bool is_map = plan->node->kind == AVRO_MAP;
    Slots *keys = slots && is_map ? slots->children : NULL, *items = slots ? &slots->children[is_map] : NULL;
    uint32_t first = items ? items->vector.count : 0;
    uint64_t allowed = (uint64_t)(in->end - in->next) + MAX_EMPTY_ITEMS;
    for (int64_t header; (header = zigzag_read(in));) {
        uint64_t count = header < 0 ? -(uint64_t)header : (uint64_t)header;
        if (header < 0) {
            zigzag_read(in);
        }
        if (count > allowed) {
            fail(in);
        }
        for (allowed -= count; count && !in->failed && add_slot(decoder, keys) && add_slot(decoder, items); count--) {
            Str key = is_map ? avro_take_bytes(in) : (Str){0};
            if (keys) {
                slots_set_str(keys, keys->vector.count - 1, key);
            }
            avro_decode(decoder, plan->children, items, items ? items->vector.count - 1 : 0);
        }
    }
    if (slots) {
        slots_set_list(slots, row, first);
    }
}

static void decode_field(AvroDecoder *decoder, const AvroPlan *field, Slots *slots, size_t row) {
    avro_decode(decoder, field, field->is_skipped ? NULL : &slots->children[field->slot], row);
}

void avro_decode(AvroDecoder *decoder, const AvroPlan *plan, Slots *slots, size_t row) {
    const AvroNode *node = plan->node;
    slots = plan->is_skipped ? NULL : slots;
    if (node->kind == AVRO_UNION) {
        uint64_t branch = (uint64_t)zigzag_read(&decoder->in);
        if (branch >= node->children.count) {
            fail(&decoder->in);
            return;
        }
        (node->is_choice ? decode_field : avro_decode)(decoder, &plan->children[branch], slots, row);
        if (!node->is_choice || plan->children[branch].node->kind == AVRO_NULL) {
            return;
        }
    } else if (node->kind == AVRO_RECORD) {
        for (size_t at = 0; at < node->children.count; at++) {
            decode_field(decoder, &plan->children[at], slots, row);
        }
    } else if (node->kind == AVRO_ARRAY || node->kind == AVRO_MAP) {
        decode_items(decoder, plan, slots, row);
    } else if (node->kind != AVRO_NULL && !decode_scalar(decoder, node, slots ? &slots->vector : NULL, row)) {
        fail(&decoder->in);
    }
    if (slots) {
        slots_set_valid(slots, row);
    }
}
