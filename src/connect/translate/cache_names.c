/* cache_names.c: naming a cache after its place in the client's program. */
#include "connect/translate/cache_names.h"

#include "session/shown_reuse.h"

/* Expression.common. It is left undeclared, so that only a call of persist() pays for reading it. */
enum { EXPRESSION_COMMON_FIELD = 18 };

static Str without_folder(Str path) {
    size_t start = path.size;
    while (start > 0 && path.data[start - 1] != '/' && path.data[start - 1] != '\\') {
        start--;
    }
    return str_slice(path, start, path.size);
}

/* Empty if it has none, or has one of another language. */
static Str call_site_of(Arena *arena, const ProtobufCMessage *expression) {
    Str bytes = wire_undeclared_text(expression, EXPRESSION_COMMON_FIELD);
    Error ignored;
    const Wire__ExpressionCommon *common =
        bytes.size ? wire_read(arena, &wire__expression_common__descriptor, bytes, &ignored) : NULL;
    if (!common || !common->origin || !common->origin->python) {
        return (Str){0};
    }
    return without_folder(wire_bytes(common->origin->python->call_site));
}

typedef struct Messages {
    const ProtobufCMessage *const *items; /* some may be NULL */
    size_t count;
} Messages;

static Messages messages_in(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field) {
    const void *member = (const char *)message + field->offset;
    const void *quantifier = (const char *)message + field->quantifier_offset;
    if (field->type != PROTOBUF_C_TYPE_MESSAGE) {
        return (Messages){0};
    }
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        return (Messages){.items = *(const void *const *)member, .count = *(const size_t *)quantifier};
    }
    bool is_other_case = field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF && *(const uint32_t *)quantifier != field->id;
    return (Messages){.items = member, .count = !is_other_case};
}

static Str last_call_site(Arena *arena, const ProtobufCMessage *message);

static Str call_site_below(Arena *arena, const ProtobufCMessage *message, bool in_relations) {
    Str site = {0};
    for (size_t number = 0; !site.size && number < message->descriptor->n_fields; number++) {
        const ProtobufCFieldDescriptor *field = &message->descriptor->fields[number];
        if ((field->descriptor == &wire__relation__descriptor) != in_relations) {
            continue;
        }
        Messages children = messages_in(message, field);
        for (size_t at = 0; !site.size && at < children.count; at++) {
            site = children.items[at] ? last_call_site(arena, children.items[at]) : site;
        }
    }
    return site;
}

/* A step's own expressions were written after those of its inputs. */
static Str last_call_site(Arena *arena, const ProtobufCMessage *message) {
    Str site = message->descriptor == &wire__expression__descriptor ? call_site_of(arena, message) : (Str){0};
    site = site.size ? site : call_site_below(arena, message, false);
    return site.size ? site : call_site_below(arena, message, true);
}

static Str choose_name(FrameBuilder *builder, const Wire__Relation *message, const char *kind) {
    Arena *arena = builder->arena;
    const Wire__RelationCommon *common = message->common;
    if (!common || !common->call_site) {
        Str site = last_call_site(arena, &message->base);
        return site.size ? arena_format(arena, "%s near %.*s", kind, STR_ARG(site)) : str_from(kind);
    }
    if (!common->variable) {
        return str_from(common->call_site);
    }
    /* Jobs use one variable for many DataFrames, one after another. */
    if (cache_has_name(builder->request->session->engine->cache, str_from(common->variable))) {
        return arena_format(arena, "%s (%s)", common->variable, common->call_site);
    }
    return str_from(common->variable);
}

Str translate_cache_name(FrameBuilder *builder, const Wire__Relation *message, const char *kind) {
    Str name = command_shown_text(builder->request, builder->arena, choose_name(builder, message, kind));
    return cache_abbreviate(builder->arena, name);
}
