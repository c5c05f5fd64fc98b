/* hadoop_xml.c: properties, includes and references, by the rules of Hadoop's class Configuration. */
#include "session/site/hadoop_xml.h"

#include "config/hadoop_settings.h"
#include "io/file_system.h"
#include "io/xml/document.h"
#include "session/settings/settings.h"
#include "session/settings/variables.h"

#include <stdlib.h>

enum { MAX_INCLUDE_DEPTH = 16, MAX_REPLACEMENTS = 20 /* as in Hadoop */ };

/* ---- Reading. ---- */

typedef struct XmlFile {
    Arena *arena;
    Str path;
    unsigned depth; /* of includes */
    HadoopProperties *properties;
} XmlFile;

static bool read_file(const XmlFile *file, Error *err);
static bool read_children(const XmlFile *file, const XmlNode *element, Error *err);

static const XmlNode *find_named(XmlNodes nodes, const char *name) {
    for (size_t at = 0; at < nodes.count; at++) {
        if (xml_is_named(&nodes.items[at], name)) {
            return &nodes.items[at];
        }
    }
    return NULL;
}

/* The trimmed text of the child element `name`, or else of the attribute. Absent if there is neither. */
static Str field_of(Arena *arena, const XmlNode *element, const char *name) {
    const XmlNode *child = find_named(element->children, name);
    if (!child) {
        const XmlNode *attribute = find_named(element->attributes, name);
        return attribute ? arena_str(arena, str_trim(attribute->text)) : (Str){0};
    }
    Buffer text = {.arena = arena};
    for (size_t at = 0; at < child->children.count; at++) {
        buffer_append(&text, child->children.items[at].text);
    }
    return arena_str(arena, str_trim(buffer_str(&text)));
}

static void read_property(const XmlFile *file, const XmlNode *element) {
    HadoopProperties *properties = file->properties;
    Str name = field_of(file->arena, element, "name");
    Str value = field_of(file->arena, element, "value");
    if (!name.size) {
        return;
    }
    name = hadoop_setting_name(name);
    if (options_get(properties->finals, name.data).data) {
        return;
    }
    if (value.size) {
        settings_put(file->arena, &properties->values, name, value);
    }
    if (str_is(field_of(file->arena, element, "final"), "true")) {
        settings_put(file->arena, &properties->finals, name, STR(""));
    }
}

static bool read_include(const XmlFile *file, const XmlNode *element, Error *err) {
    if (file->depth == MAX_INCLUDE_DEPTH) {
        return error_limit(err, "The nesting of xi:include", MAX_INCLUDE_DEPTH);
    }
    Str reference = field_of(file->arena, element, "href");
    if (!reference.size) {
        return error_unsupported(err, "xi:include without href");
    }
    const char *local = path_local(reference.data, err);
    if (!local) {
        return false;
    }
    XmlFile included = *file;
    included.depth++;
    included.path = str_from(local);
    if (local[0] != '/') {
        Str folder = str_slice(file->path, 0, file->path.size - path_name(file->path).size);
        included.path = arena_format(file->arena, "%.*s%s", STR_ARG(folder), local);
    }
    FileStatus status;
    if (!path_status(included.path.data, &status, err)) {
        return false;
    }
    const XmlNode *fallback = find_named(element->children, "fallback");
    return !status.exists && fallback ? read_children(file, fallback, err) : read_file(&included, err);
}

static bool read_element(const XmlFile *file, const XmlNode *element, Error *err) {
    if (xml_is_named(element, "property")) {
        read_property(file, element);
        return true;
    }
    if (xml_is_named(element, "include")) {
        return read_include(file, element, err) || error_in(err, "included by %s", file->path.data);
    }
    return read_children(file, element, err);
}

static bool read_children(const XmlFile *file, const XmlNode *element, Error *err) {
    bool ok = true;
    for (size_t at = 0; ok && at < element->children.count; at++) {
        ok = read_element(file, &element->children.items[at], err);
    }
    return ok;
}

static bool read_file(const XmlFile *file, Error *err) {
    Str text;
    const XmlNode *root;
    if (!file_read_all(file->arena, file->path.data, &text, err) || !xml_parse(file->arena, text, &root, err)) {
        return false;
    }
    /* A file that is included may be a single property. */
    if (!root || (!file->depth && !xml_is_named(root, "configuration"))) {
        return error_set(err, ERR_MALFORMED_SITE_FILE, param_str("path", file->path));
    }
    return read_element(file, root, err) && arena_check(file->arena, err);
}

bool hadoop_xml_read(Arena *arena, Str path, HadoopProperties *properties, Error *err) {
    return read_file(&(XmlFile){.arena = arena, .path = arena_str(arena, path), .properties = properties}, err);
}

/* ---- Expanding. ---- */

/* X, X-default for when X is not set, or X:-default for when it is empty too. */
static Str environment_value(Arena *arena, Str reference) {
    size_t dash = str_find(reference, STR("-"));
    Str name = str_slice(reference, 0, MIN(dash, reference.size));
    bool replaces_empty = dash != SIZE_MAX && str_ends_with(name, STR(":"));
    name.size -= replaces_empty;
    Str value = str_from(getenv(arena_str(arena, name).data));
    bool is_missing = replaces_empty ? !value.size : !value.data;
    return dash != SIZE_MAX && is_missing ? str_slice(reference, dash + 1, reference.size) : value;
}

static Str value_of(Arena *arena, Options values, Str reference) {
    if (str_starts_with(reference, STR("env."))) {
        return environment_value(arena, str_slice(reference, strlen("env."), reference.size));
    }
    Str value = variables_system_property(arena, reference);
    return value.data ? value : hadoop_setting(values, reference);
}

/* What stands between the braces of the first reference that holds no other. Absent if there is none. */
static Str innermost_reference(const char *text) {
    for (const char *start = strstr(text, "${"); start; start = strstr(start + 1, "${")) {
        Str name = {.data = start + 2, .size = strcspn(start + 2, "}$ ")};
        if (name.size && name.data[name.size] == '}') {
            return name;
        }
    }
    return (Str){0};
}

bool hadoop_xml_expand(Arena *arena, Options values, Str text, Str *expanded, Error *err) {
    *expanded = arena_str(arena, text);
    for (int replacements = 0;; replacements++) {
        Str reference = innermost_reference(expanded->data);
        Str value = reference.data ? value_of(arena, values, reference) : (Str){0};
        if (!value.data) {
            return true;
        }
        if (replacements == MAX_REPLACEMENTS) {
            return error_set(err, ERR_CIRCULAR_VARIABLE, param_str("name", reference));
        }
        Str before = {.data = expanded->data, .size = (size_t)(reference.data - expanded->data) - strlen("${")};
        const char *after = reference.data + reference.size + strlen("}");
        *expanded = arena_format(arena, "%.*s%.*s%s", STR_ARG(before), STR_ARG(value), after);
    }
}
