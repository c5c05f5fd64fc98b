/* codec.c: plans as bytes. A node is its kind, a bit mask of the fields that are set, and then those fields in table
 * order. Large plans are numbered as they end, and one that comes again is REPEATED_PLAN and its number. */
#include "function/registry.h"
#include "plan/node/fields.h"
#include "vector/batch_codec.h"

enum { REPEATED_PLAN = PLAN_KIND_COUNT };

typedef struct PlanEncoder {
    Buffer *out;
    NodeMap numbers; /* a size_t for each large plan so far */
    Error *err;
} PlanEncoder;

static bool has_nonzero_byte(const void *node, const NodeField *field) {
    uint64_t bits = 0;
    for (size_t offset = 0; offset < field->size; offset += sizeof(uint64_t)) {
        bits |= node_word(node, field, offset);
    }
    return bits;
}

static bool field_is_set(const void *node, const NodeField *field) {
    switch (field->type) {
    case NODE_STR: return NODE_GET(Str, node, field).data;
    case NODE_STR_LIST: return NODE_GET(StrList, node, field).count;
    case NODE_EXPR_LIST: return NODE_GET(ExprList, node, field).count;
    case NODE_PLAN_LIST: return NODE_GET(PlanList, node, field).count;
    case NODE_SEMANTICS: return NODE_GET(Semantics, node, field).zone;
    default: return has_nonzero_byte(node, field);
    }
}

/* `type` is NODE_EXPR or NODE_PLAN. */
static bool encode_node(PlanEncoder *encoder, NodeFieldType type, const void *node);

static bool encode_nodes(PlanEncoder *encoder, NodeFieldType type, const void *const *nodes, size_t count) {
    buffer_put_number(encoder->out, count);
    for (size_t at = 0; at < count; at++) {
        if (!encode_node(encoder, type, nodes[at])) {
            return false;
        }
    }
    return true;
}

static void encode_names(StrList names, Buffer *out) {
    buffer_put_number(out, names.count);
    for (size_t at = 0; at < names.count; at++) {
        buffer_put_str(out, names.items[at]);
    }
}

static bool encode_field(PlanEncoder *encoder, const NodeField *field, const void *node) {
    Buffer *out = encoder->out;
    Error *err = encoder->err;
    switch (field->type) {
    case NODE_BYTES:
        for (size_t offset = 0; offset < field->size; offset += sizeof(uint64_t)) {
            buffer_put_number(out, node_word(node, field, offset));
        }
        break;
    case NODE_STR: buffer_put_str(out, NODE_GET(Str, node, field)); break;
    case NODE_STR_LIST: encode_names(NODE_GET(StrList, node, field), out); break;
    case NODE_TYPE: type_encode(NODE_GET(Type *, node, field), out); break;
    case NODE_FUNCTION: buffer_put_number(out, function_number(NODE_GET(Function *, node, field))); break;
    case NODE_SEMANTICS: semantics_encode(NODE_GET(Semantics, node, field), out); break;
    case NODE_SOURCE: source_encode(NODE_GET(Source *, node, field), out); break;
    case NODE_HANDLE: buffer_put_str(out, NODE_GET(PlanHandle *, node, field)->name); break;
    case NODE_VALUE: return vector_encode(NODE_GET(Vector *, node, field), out, err);
    case NODE_EXPR: return encode_node(encoder, NODE_EXPR, NODE_GET(Expr *, node, field));
    case NODE_PLAN: return encode_node(encoder, NODE_PLAN, NODE_GET(Plan *, node, field));
    case NODE_EXPR_LIST: {
        ExprList list = NODE_GET(ExprList, node, field);
        return encode_nodes(encoder, NODE_EXPR, (const void *const *)list.items, list.count);
    }
    case NODE_PLAN_LIST: {
        PlanList list = NODE_GET(PlanList, node, field);
        return encode_nodes(encoder, NODE_PLAN, (const void *const *)list.items, list.count);
    }
    case NODE_LISTING: {
        const Plan *scan = node;
        return listing_encode(scan->scan.listing, scan->scan.source->partition_schema, out, err);
    }
    }
    return true;
}

static bool encode_fields(PlanEncoder *encoder, NodeFieldType type, const void *node) {
    Buffer *out = encoder->out;
    uint32_t kind = type == NODE_EXPR ? ((const Expr *)node)->kind : ((const Plan *)node)->kind;
    NodeFields fields = type == NODE_EXPR ? expr_fields(kind) : plan_fields(kind);
    buffer_put_number(out, kind);
    uint64_t mask = 0;
    for (size_t at = 0; at < fields.count; at++) {
        mask |= (uint64_t)field_is_set(node, &fields.items[at]) << at;
    }
    buffer_put_number(out, mask);
    for (size_t at = 0; at < fields.count; at++) {
        if ((mask >> at & 1) && !encode_field(encoder, &fields.items[at], node)) {
            return false;
        }
    }
    return true;
}

static bool encode_node(PlanEncoder *encoder, NodeFieldType type, const void *node) {
    if (type == NODE_EXPR || !plan_is_large(node)) {
        return encode_fields(encoder, type, node);
    }
    const size_t *number = node_map_get(&encoder->numbers, node);
    if (number) {
        buffer_put_number(encoder->out, REPEATED_PLAN);
        buffer_put_number(encoder->out, *number);
        return true;
    }
    if (!encode_fields(encoder, type, node)) {
        return false;
    }
    node_map_put(&encoder->numbers, node, arena_copy(encoder->numbers.arena, &encoder->numbers.count, sizeof(size_t)));
    return true;
}

bool plan_encode(const Plan *plan, Buffer *out, Error *err) {
    return encode_node(&(PlanEncoder){.out = out, .numbers = {.arena = out->arena}, .err = err}, NODE_PLAN, plan);
}

typedef struct PlanDecoder {
    ByteReader *in;
    Arena *arena;
    size_t depth;
    PlanList numbered;
    Error *err;
} PlanDecoder;

static const void *decode_node(PlanDecoder *decoder, NodeFieldType type);

static void *damaged(const PlanDecoder *decoder) {
    error_internal(decoder->err, "An encoded plan is damaged");
    return NULL;
}

static const void *decode_pointee(PlanDecoder *decoder, NodeFieldType type, const void *node) {
    ByteReader *in = decoder->in;
    Arena *arena = decoder->arena;
    switch (type) {
    case NODE_EXPR:
    case NODE_PLAN: return decode_node(decoder, type);
    case NODE_SOURCE: return source_decode(in, arena, decoder->err);
    case NODE_TYPE: {
        const Type *decoded = type_decode(in, arena);
        return decoded ? decoded : damaged(decoder);
    }
    case NODE_FUNCTION: {
        uint64_t number = bytes_get_number(in);
        return number < function_count() ? function_at(number) : damaged(decoder);
    }
    case NODE_VALUE: {
        const Expr *literal = node;
        return literal->type ? vector_decode(in, literal->type, arena, decoder->err) : damaged(decoder);
    }
    case NODE_LISTING: {
        const Source *source = ((const Plan *)node)->scan.source;
        return source ? listing_decode(in, source->partition_schema, arena, decoder->err) : damaged(decoder);
    }
    default: return arena_copy(arena, &(PlanHandle){.name = bytes_get_str(in, arena)}, sizeof(PlanHandle));
    }
}

static bool decode_list(PlanDecoder *decoder, const NodeField *field, void *node) {
    for (size_t left = bytes_get_count(decoder->in); left > 0; left--) {
        if (field->type == NODE_STR_LIST) {
            list_push(decoder->arena, &NODE_SLOT(StrList, node, field), bytes_get_str(decoder->in, decoder->arena));
            continue;
        }
        const void *item = decode_pointee(decoder, field->type == NODE_EXPR_LIST ? NODE_EXPR : NODE_PLAN, node);
        if (!item) {
            return false;
        }
        if (field->type == NODE_EXPR_LIST) {
            list_push(decoder->arena, &NODE_SLOT(ExprList, node, field), item);
        } else {
            list_push(decoder->arena, &NODE_SLOT(PlanList, node, field), item);
        }
    }
    return true;
}

static bool decode_field(PlanDecoder *decoder, const NodeField *field, void *node) {
    switch (field->type) {
    case NODE_BYTES:
        for (size_t offset = 0; offset < field->size; offset += sizeof(uint64_t)) {
            uint64_t word = bytes_get_number(decoder->in);
            memcpy((char *)node + field->offset + offset, &word, MIN(field->size - offset, sizeof(word)));
        }
        break;
    case NODE_STR: NODE_SLOT(Str, node, field) = bytes_get_str(decoder->in, decoder->arena); break;
    case NODE_SEMANTICS: NODE_SLOT(Semantics, node, field) = semantics_decode(decoder->in, decoder->arena); break;
    case NODE_STR_LIST:
    case NODE_EXPR_LIST:
    case NODE_PLAN_LIST: return decode_list(decoder, field, node);
    default:
        NODE_SLOT(const void *, node, field) = decode_pointee(decoder, field->type, node);
        return NODE_GET(void *, node, field);
    }
    return true;
}

static const void *decode_node(PlanDecoder *decoder, NodeFieldType type) {
    uint32_t kind = (uint32_t)bytes_get_number(decoder->in);
    if (type == NODE_PLAN && kind == REPEATED_PLAN) {
        uint64_t number = bytes_get_number(decoder->in);
        return number < decoder->numbered.count ? decoder->numbered.items[number] : damaged(decoder);
    }
    NodeFields fields = type == NODE_EXPR ? expr_fields(kind) : plan_fields(kind);
    if (!fields.count || ++decoder->depth > 2 * (size_t)TREE_MAX_HEIGHT) {
        return damaged(decoder);
    }
    void *node = arena_zeroed(decoder->arena, type == NODE_EXPR ? sizeof(Expr) : sizeof(Plan));
    uint64_t mask = bytes_get_number(decoder->in);
    for (size_t at = 0; at < fields.count; at++) {
        if ((mask >> at & 1) && !decode_field(decoder, &fields.items[at], node)) {
            return NULL;
        }
    }
    decoder->depth--;
    if (type == NODE_PLAN && plan_is_large(node)) {
        list_push(decoder->arena, &decoder->numbered, node);
    }
    uint32_t decoded_kind = type == NODE_EXPR ? ((const Expr *)node)->kind : ((const Plan *)node)->kind;
    return decoder->in->failed || decoded_kind != kind ? damaged(decoder) : node;
}

const Plan *plan_decode(ByteReader *in, Arena *arena, Error *err) {
    return decode_node(&(PlanDecoder){.in = in, .arena = arena, .err = err}, NODE_PLAN);
}
