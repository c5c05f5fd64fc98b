/* decode.c: a tree that pairs the file's schema with the declared type, and the loop that follows it. */
#include "record/avro/decode.h"

#include "base/text/varint.h"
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

typedef struct AvroPlanner {
    Arena *arena;
    Semantics semantics;
    Error *err;
} AvroPlanner;

static bool is_timestamp(const Type *type) { return type->id == TYPE_TIMESTAMP || type->id == TYPE_TIMESTAMP_NTZ; }

static bool can_read(const AvroNode *node, const Type *type) {
    const Type *stored = node->type;
    switch (stored->id) {
    case TYPE_NULL: return true;
    case TYPE_INT: return type_is_integral(type) || type_is_floating(type) || type->id == TYPE_DATE;
    case TYPE_BIGINT: return type_is_integral(type) || type_is_floating(type) || is_timestamp(type);
    case TYPE_DATE: return type->id == TYPE_DATE || type->id == TYPE_INT || type->id == TYPE_BIGINT;
    case TYPE_FLOAT: return type_is_floating(type);
    case TYPE_STRING:
    case TYPE_BINARY: return type->storage == STORAGE_STRING;
    case TYPE_TIMESTAMP:
    case TYPE_TIMESTAMP_NTZ: return is_timestamp(type) || type->id == TYPE_BIGINT;
    case TYPE_MAP: return type->id == TYPE_MAP && type_child(type, 0)->id == TYPE_STRING;
    case TYPE_DECIMAL:
        return type->id == TYPE_DECIMAL && type->scale >= stored->scale &&
               type->precision - type->scale >= stored->precision - stored->scale;
    default: return type->id == stored->id;
    }
}

static size_t find_field(const AvroPlanner *planner, const Type *type, Str name) {
    size_t at = 0;
    while (at < type->fields.count && !semantics_same_name(planner->semantics, type->fields.items[at].name, name)) {
        at++;
    }
    return at;
}

static bool plan_node(const AvroPlanner *planner, const AvroNode *node, const Type *type, const bool *wanted, Str name,
                      AvroPlan *plan);

/* Of a record, or of a union that is read as a struct. */
static bool plan_fields(const AvroPlanner *planner, const AvroNode *node, const Type *type, const bool *wanted,
                        AvroPlan *plan) {
    bool *is_taken = ARENA_ARRAY(planner->arena, bool, type->fields.count);
    for (size_t at = 0, member = 0; at < node->children.count; at++) {
        const AvroNode *child = node->children.items[at];
        Str name = child->name;
        if (node->is_choice && child->kind != AVRO_NULL) {
            name = node->type->fields.items[member++].name;
        }
        size_t slot = name.data ? find_field(planner, type, name) : type->fields.count;
        bool is_read = slot < type->fields.count && (!wanted || wanted[slot]);
        if (is_read && is_taken[slot]) {
            return error_set(planner->err, ERR_INVALID_AVRO_SCHEMA,
                             param_format("reason", "several of its fields match the name %.*s", STR_ARG(name)));
        }
        if (is_read) {
            is_taken[slot] = true;
        }
        plan->children[at].slot = slot;
        if (!plan_node(planner, child, is_read ? type_child(type, slot) : NULL, NULL, name, &plan->children[at])) {
            return false;
        }
    }
    return true;
}

/* A NULL `type` means that the value is passed over. */
static bool plan_node(const AvroPlanner *planner, const AvroNode *node, const Type *type, const bool *wanted, Str name,
                      AvroPlan *plan) {
    type = node->kind == AVRO_NULL || node->mismatch.data ? NULL : type;
    plan->node = node;
    plan->is_skipped = !type;
    plan->children = ARENA_ARRAY(planner->arena, AvroPlan, node->children.count);
    bool is_plain_union = node->kind == AVRO_UNION && !node->is_choice;
    if (type && !is_plain_union) {
        if (!can_read(node, type)) {
            return error_set(planner->err, ERR_AVRO_INCOMPATIBLE_READ_TYPE, param_id("avroPath", name),
                             param_type("avroType", node->type), param_type("sqlType", type));
        }
        if (type->id == TYPE_STRUCT) {
            return plan_fields(planner, node, type, wanted, plan);
        }
        type = type_is_nested(type) ? type_child(type, type->id == TYPE_MAP) : NULL;
    }
    for (size_t at = 0; at < node->children.count; at++) {
        if (!plan_node(planner, node->children.items[at], type, NULL, name, &plan->children[at])) {
            return false;
        }
    }
    return true;
}

const AvroPlan *avro_plan(Arena *arena, const AvroNode *node, const Type *type, const bool *wanted, Semantics semantics,
                          Error *err) {
    AvroPlan *plan = ARENA_NEW(arena, AvroPlan);
    return plan_node(&(AvroPlanner){.arena = arena, .semantics = semantics, .err = err}, node, type, wanted, STR(""),
                     plan)
               ? plan
               : NULL;
}

static bool fail(ByteReader *in) {
    in->failed = true;
    in->next = in->end;
    return false;
}

static Str take_raw(ByteReader *in, uint64_t size) {
    if (size > (uint64_t)(in->end - in->next)) {
        fail(in);
        return (Str){.data = in->end, .size = 0};
    }
    in->next += size;
    return (Str){.data = in->next - size, .size = size};
}

Str avro_take_bytes(ByteReader *in) { return take_raw(in, (uint64_t)zigzag_read(in)); }

/* Once decoding has stopped, the rest of the row reads as zeroes, which are no cause of anything. Returns false. */
static bool refuse(AvroDecoder *decoder, const Error *cause) {
    if (!decoder->in.failed) {
        *decoder->err = *cause;
        decoder->value_refused = true;
    }
    return fail(&decoder->in);
}

static NEVER_INLINE bool refuse_overflow(AvroDecoder *decoder, const Type *type) {
    Error cause;
    error_set(&cause, ERR_STORED_VALUE_OVERFLOW, param_type("type", type));
    return refuse(decoder, &cause);
}

static NEVER_INLINE bool refuse_unresolved(AvroDecoder *decoder, const char *prefix, Str reason) {
    Error cause;
    error_set(&cause, ERR_AVRO_SCHEMAS_UNRESOLVED, param_format("reason", "%s%.*s", prefix, STR_ARG(reason)));
    return refuse(decoder, &cause);
}

static NEVER_INLINE bool rebase_ancient(AvroDecoder *decoder, TypeId id, int64_t *value) {
    Error cause;
    return rebase_read(&decoder->rebase, id, value, &cause) || refuse(decoder, &cause);
}

static bool store_integer(AvroDecoder *decoder, const AvroNode *node, int64_t value, Vector *into, size_t row) {
    const Type *type = into->type;
    if (type_is_floating(type)) {
        java_store_floating(into, row, (double)value);
        return true;
    }
    if (type_is_integral(type)) {
        return plain_store_integer(into, row, type->id, value) || refuse_overflow(decoder, type);
    }
    /* Before Avro had timestamps, Spark wrote them as plain milliseconds. */
    bool in_millis = is_timestamp(type) && (node->in_millis || node->type->id == TYPE_BIGINT);
    bool is_narrow = type->storage == STORAGE_INT32;
    if ((in_millis && __builtin_mul_overflow(value, MICROS_PER_MILLI, &value)) ||
        (is_narrow && value != (int32_t)value)) {
        return refuse_overflow(decoder, type);
    }
    if (rebase_is_ancient(type->id, value) && !rebase_ancient(decoder, type->id, &value)) {
        return false;
    }
    return plain_store_integer(into, row, is_narrow ? TYPE_INT : TYPE_BIGINT, value);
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

static bool store_symbol(AvroDecoder *decoder, const AvroNode *node, int64_t index, Vector *into, size_t row) {
    Str symbol = node->symbols.items[index];
    if (!symbol.data) {
        return refuse_unresolved(decoder, "a symbol that was written is unknown, and there is no default, in the enum ",
                                 node->full_name);
    }
    return store_bytes(node, symbol, into, row);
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
        return !into || store_bytes(node, bytes, into, row) || refuse_overflow(decoder, into->type);
    }
    if (node->kind == AVRO_BOOLEAN) {
        uint64_t truth = varint_read(in);
        return truth <= 1 && (!into || plain_store_integer(into, row, TYPE_TINYINT, (int64_t)truth));
    }
    int64_t value = zigzag_read(in);
    if (node->kind == AVRO_ENUM) {
        return (uint64_t)value < node->symbols.count && (!into || store_symbol(decoder, node, value, into, row));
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

static void decode_default(AvroDecoder *decoder, const AvroPlan *field, Slots *slots, size_t row) {
    ByteReader data = decoder->in;
    if (data.failed) {
        return;
    }
    decoder->in = bytes_reader(field->node->default_value);
    avro_decode(decoder, field, slots, row);
    bool failed = decoder->in.failed;
    decoder->in = data;
    if (failed) {
        fail(&decoder->in);
    }
}

static void decode_field(AvroDecoder *decoder, const AvroPlan *field, Slots *slots, size_t row) {
    Slots *own = field->is_skipped ? NULL : &slots->children[field->slot];
    if (!field->node->is_defaulted) {
        avro_decode(decoder, field, own, row);
    } else if (own) {
        decode_default(decoder, field, own, row);
    }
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
        if (UNLIKELY(node->children.items[branch]->mismatch.data != NULL)) {
            refuse_unresolved(decoder, "", node->children.items[branch]->mismatch);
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
