/* The bytes are the RDDs from the root down, and then the sink. A kind is its position in a table. */
#include "rdd/stage_codec.h"

#include "rdd/materialize.h"

/* These come before the caller's. */
static const RddKind *const own_rdds[] = {&shape_rdd, &materialized_rdd};

static const RddKind *rdd_kind_at(const KindTable *kinds, uint64_t position) {
    if (position < COUNT_OF(own_rdds)) {
        return own_rdds[position];
    }
    return position - COUNT_OF(own_rdds) < kinds->rdd_count ? kinds->rdds[position - COUNT_OF(own_rdds)] : NULL;
}

static const SinkKind *sink_kind_at(const KindTable *kinds, uint64_t position) {
    if (position == 0) {
        return &materialize_sink;
    }
    return position <= kinds->sink_count ? kinds->sinks[position - 1] : NULL;
}

StageList stage_distinct_inputs(Arena *arena, const Stage *stage) {
    DependencyList dependencies = stage_inputs(arena, stage);
    StageList inputs = {0};
    for (size_t at = 0; at < dependencies.count; at++) {
        if (stage_list_find(inputs, dependencies.items[at].stage) == SIZE_MAX) {
            list_push(arena, &inputs, dependencies.items[at].stage);
        }
    }
    return inputs;
}

static bool refuse_kind(const char *name, Error *err) {
    return error_unsupported(err, "the step '%s' in another process", name);
}

static void encode_shape(const Rdd *rdd, Buffer *out) {
    type_encode(rdd->schema, out);
    buffer_put_number(out, rdd->partition_count);
}

static bool encode_sink(const Stage *stage, const KindTable *kinds, Buffer *out, Error *err) {
    uint64_t position = 0;
    while (sink_kind_at(kinds, position) != stage->sink) {
        if (!sink_kind_at(kinds, ++position)) {
            return refuse_kind(stage->sink->name, err);
        }
    }
    buffer_put_number(out, position);
    buffer_put_number(out, stage->bucket_count);
    buffer_put_number(out, stage->task_per_partition);
    return !stage->sink->codec || stage->sink->codec->encode(stage->parameters, out, err);
}

static bool encode_rdd(const Rdd *rdd, StageList inputs, const KindTable *kinds, Buffer *out, Error *err) {
    uint64_t position = 0;
    while (rdd_kind_at(kinds, position) != rdd->kind) {
        if (!rdd_kind_at(kinds, ++position)) {
            return refuse_kind(rdd->kind->name, err);
        }
    }
    encode_shape(rdd, out);
    buffer_put_number(out, position);
    if (rdd->kind->codec && !rdd->kind->codec->encode(rdd->parameters, out, err)) {
        return false;
    }
    buffer_put_number(out, rdd->dependencies.count);
    for (size_t at = 0; at < rdd->dependencies.count; at++) {
        const Dependency *dependency = &rdd->dependencies.items[at];
        ASSERT(dependency->rule != NARROW_LISTED); /* only kinds that the table lacks have such dependencies */
        buffer_put_number(out, dependency->kind);
        buffer_put_number(out, dependency->rule);
        buffer_put_number(out, dependency->operand);
        buffer_put_number(out, dependency->stage ? stage_list_find(inputs, dependency->stage) + 1 : 0);
        if (!dependency->stage && !encode_rdd(dependency->parent, inputs, kinds, out, err)) {
            return false;
        }
    }
    return true;
}

bool stage_encode_input(const Stage *input, const KindTable *kinds, Buffer *out, Error *err) {
    encode_shape(input->rdd, out);
    return encode_sink(input, kinds, out, err);
}

bool stage_encode(const Stage *stage, StageList inputs, const KindTable *kinds, Buffer *out, Error *err) {
    return encode_rdd(stage->rdd, inputs, kinds, out, err) && encode_sink(stage, kinds, out, err);
}

typedef struct StageDecoder {
    ByteReader *in;
    const KindTable *kinds;
    Arena *arena;
    StageList inputs;
} StageDecoder;

static void *damaged(Error *err) {
    error_internal(err, "A stage's bytes are damaged, or come from another build");
    return NULL;
}

static Rdd *decode_shape(StageDecoder *decoder) {
    Rdd *rdd = ARENA_NEW(decoder->arena, Rdd);
    rdd->kind = &shape_rdd;
    rdd->schema = type_decode(decoder->in, decoder->arena);
    rdd->partition_count = (uint32_t)bytes_get_number(decoder->in);
    return rdd;
}

static bool decode_parameters(StageDecoder *decoder, const ParameterCodec *codec, const void **parameters, Error *err) {
    *parameters = codec ? codec->decode(decoder->in, decoder->arena, err) : NULL;
    return !codec || *parameters;
}

static Stage *decode_sink(StageDecoder *decoder, const Rdd *rdd, Error *err) {
    const SinkKind *sink = sink_kind_at(decoder->kinds, bytes_get_number(decoder->in));
    if (!sink) {
        return damaged(err);
    }
    Stage *stage = stage_new(decoder->arena, rdd, sink, NULL, (uint32_t)bytes_get_number(decoder->in));
    stage->task_per_partition = bytes_get_number(decoder->in);
    if (!decode_parameters(decoder, sink->codec, &stage->parameters, err)) {
        return NULL;
    }
    return decoder->in->failed ? damaged(err) : stage;
}

static const Rdd *decode_rdd(StageDecoder *decoder, Error *err);

static bool decode_dependency(StageDecoder *decoder, Dependency *dependency, Error *err) {
    dependency->kind = (DependencyKind)bytes_get_number(decoder->in);
    dependency->rule = (NarrowRule)bytes_get_number(decoder->in);
    dependency->operand = (uint32_t)bytes_get_number(decoder->in);
    uint64_t input = bytes_get_number(decoder->in);
    if (input > decoder->inputs.count) {
        return damaged(err);
    }
    dependency->stage = input ? decoder->inputs.items[input - 1] : NULL;
    dependency->parent = input ? dependency->stage->rdd : decode_rdd(decoder, err);
    return dependency->parent;
}

static const Rdd *decode_rdd(StageDecoder *decoder, Error *err) {
    Rdd *rdd = decode_shape(decoder);
    rdd->kind = rdd_kind_at(decoder->kinds, bytes_get_number(decoder->in));
    if (!rdd->kind) {
        return damaged(err);
    }
    if (!decode_parameters(decoder, rdd->kind->codec, &rdd->parameters, err)) {
        return NULL;
    }
    for (size_t left = bytes_get_count(decoder->in); left > 0; left--) {
        Dependency dependency = {0};
        if (!decode_dependency(decoder, &dependency, err)) {
            return NULL;
        }
        list_push(decoder->arena, &rdd->dependencies, dependency);
    }
    return rdd;
}

Stage *stage_decode_input(ByteReader *in, const KindTable *kinds, Arena *arena, Error *err) {
    StageDecoder decoder = {.in = in, .kinds = kinds, .arena = arena};
    return decode_sink(&decoder, decode_shape(&decoder), err);
}

Stage *stage_decode(ByteReader *in, StageList inputs, const KindTable *kinds, Arena *arena, Error *err) {
    StageDecoder decoder = {.in = in, .kinds = kinds, .arena = arena, .inputs = inputs};
    const Rdd *rdd = decode_rdd(&decoder, err);
    return rdd ? decode_sink(&decoder, rdd, err) : NULL;
}
