/* The bytes are: each input stage with its blocks, then the stage's sink, then its RDDs from the root down. */
#include "rdd/stage_codec.h"

#include "rdd/hold.h"
#include "rdd/scheduler.h"
#include "rdd/stage_output.h"

bool blocks_encode(BlockList blocks, Buffer *out, Error *err) {
    buffer_put_number(out, blocks.count);
    for (size_t at = 0; at < blocks.count; at++) {
        if (!block_encode(blocks.items[at], out, err)) {
            return false;
        }
    }
    return true;
}

bool blocks_decode(ByteReader *in, Arena *arena, BlockList *blocks, Error *err) {
    for (size_t left = bytes_get_count(in); left > 0; left--) {
        Block *block = block_decode(in, arena_budget(arena), err);
        if (!block) {
            return false;
        }
        list_push(arena, blocks, block);
    }
    return true;
}

static void encode_shape(const Rdd *rdd, Buffer *out) {
    type_encode(rdd->schema, out);
    buffer_put_number(out, rdd->partition_count);
}

static bool encode_sink(const Stage *stage, Buffer *out, Error *err) {
    buffer_put_str(out, str_from(stage->sink->name));
    buffer_put_number(out, stage->bucket_count);
    buffer_put_number(out, stage->bucket_is_position);
    buffer_put_number(out, stage->task_per_partition);
    buffer_put_number(out, stage->chosen.count);
    for (size_t at = 0; at < stage->chosen.count; at++) {
        buffer_put_number(out, stage->chosen.items[at]);
    }
    return !stage->sink->codec || stage->sink->codec->encode(stage->parameters, out, err);
}

static bool encode_rdd(const Rdd *rdd, StageList inputs, Buffer *out, Error *err) {
    encode_shape(rdd, out);
    buffer_put_str(out, str_from(rdd->kind->name));
    if (rdd->kind->codec && !rdd->kind->codec->encode(rdd->parameters, out, err)) {
        return false;
    }
    buffer_put_number(out, rdd->dependencies.count);
    for (size_t at = 0; at < rdd->dependencies.count; at++) {
        const Dependency *dependency = &rdd->dependencies.items[at];
        buffer_put_number(out, dependency->kind);
        buffer_put_number(out, dependency->rule);
        buffer_put_number(out, dependency->operand);
        buffer_put_number(out, dependency->stage ? stage_list_find(inputs, dependency->stage) + 1 : 0);
        if (!dependency->stage && !encode_rdd(dependency->parent, inputs, out, err)) {
            return false;
        }
    }
    return true;
}

bool stage_encode(Arena *scratch, const Stage *stage, Buffer *out, Error *err) {
    DependencyList dependencies = stage_inputs(scratch, stage);
    StageList inputs = {0};
    for (size_t at = 0; at < dependencies.count; at++) {
        if (stage_list_find(inputs, dependencies.items[at].stage) == SIZE_MAX) {
            list_push(scratch, &inputs, dependencies.items[at].stage);
        }
    }
    buffer_put_number(out, inputs.count);
    for (size_t at = 0; at < inputs.count; at++) {
        encode_shape(inputs.items[at]->rdd, out);
        if (!encode_sink(inputs.items[at], out, err) || !blocks_encode(inputs.items[at]->output->blocks, out, err)) {
            return false;
        }
    }
    return encode_rdd(stage->rdd, inputs, out, err) && encode_sink(stage, out, err);
}

typedef struct Decoder {
    ByteReader *in;
    const KindTable *kinds;
    Arena *arena;
    StageList inputs;
} Decoder;

static Rdd *decode_shape(Decoder *decoder) {
    Rdd *rdd = ARENA_NEW(decoder->arena, Rdd);
    rdd->schema = type_decode(decoder->in, decoder->arena);
    rdd->partition_count = (uint32_t)bytes_get_number(decoder->in);
    return rdd;
}

static bool decode_parameters(Decoder *decoder, const ParameterCodec *codec, const void **parameters, Error *err) {
    *parameters = codec ? codec->decode(decoder->in, decoder->arena, err) : NULL;
    return !codec || *parameters;
}

static Stage *decode_sink(Decoder *decoder, const Rdd *rdd, Error *err) {
    Str name = bytes_get_str(decoder->in, decoder->arena);
    const SinkKind *sink = str_is(name, hold_sink.name) ? &hold_sink : NULL;
    for (size_t at = 0; !sink && at < decoder->kinds->sink_count; at++) {
        sink = str_is(name, decoder->kinds->sinks[at]->name) ? decoder->kinds->sinks[at] : NULL;
    }
    if (!sink) {
        error_internal(err, "No kind of sink is named '%.*s'", STR_ARG(name));
        return NULL;
    }
    Stage *stage = stage_new(decoder->arena, rdd, sink, NULL, (uint32_t)bytes_get_number(decoder->in));
    stage->bucket_is_position = bytes_get_number(decoder->in);
    stage->task_per_partition = bytes_get_number(decoder->in);
    for (size_t left = bytes_get_count(decoder->in); left > 0; left--) {
        list_push(decoder->arena, &stage->chosen, (uint32_t)bytes_get_number(decoder->in));
    }
    return decode_parameters(decoder, sink->codec, &stage->parameters, err) ? stage : NULL;
}

static const Rdd *decode_rdd(Decoder *decoder, Error *err);

static bool decode_dependency(Decoder *decoder, Dependency *dependency, Error *err) {
    dependency->kind = (DependencyKind)bytes_get_number(decoder->in);
    dependency->rule = (NarrowRule)bytes_get_number(decoder->in);
    dependency->operand = (uint32_t)bytes_get_number(decoder->in);
    uint64_t input = bytes_get_number(decoder->in);
    if (input > decoder->inputs.count) {
        return error_internal(err, "A stage reads an input that it was not sent");
    }
    dependency->stage = input ? decoder->inputs.items[input - 1] : NULL;
    dependency->parent = input ? dependency->stage->rdd : decode_rdd(decoder, err);
    return dependency->parent;
}

static const Rdd *decode_rdd(Decoder *decoder, Error *err) {
    Rdd *rdd = decode_shape(decoder);
    Str name = bytes_get_str(decoder->in, decoder->arena);
    for (size_t at = 0; !rdd->kind && at < decoder->kinds->rdd_count; at++) {
        rdd->kind = str_is(name, decoder->kinds->rdds[at]->name) ? decoder->kinds->rdds[at] : NULL;
    }
    if (!rdd->kind) {
        error_internal(err, "No kind of RDD is named '%.*s'", STR_ARG(name));
        return NULL;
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

Stage *stage_decode(ByteReader *in, const KindTable *kinds, Arena *arena, Error *err) {
    Decoder decoder = {in, kinds, arena};
    for (size_t left = bytes_get_count(in); left > 0; left--) {
        Stage *input = decode_sink(&decoder, decode_shape(&decoder), err);
        if (!input || !blocks_decode(in, arena, &input->output->blocks, err)) {
            return NULL;
        }
        input->output->complete = true;
        list_push(arena, &decoder.inputs, input);
    }
    const Rdd *rdd = decode_rdd(&decoder, err);
    Stage *stage = rdd ? decode_sink(&decoder, rdd, err) : NULL;
    if (stage && in->failed) {
        error_internal(err, "A stage's bytes end early");
        return NULL;
    }
    return stage;
}
