/* shape.c: widening, and turning into a type. */
#include "record/shape.h"

#include "record/inferred_types.h"

void shape_add_scalar(Shape *shape, const Type *type) {
    if (type != shape->scalar && type->id != TYPE_NULL) {
        if (shape->id == TYPE_NULL) {
            shape->scalar = type;
        } else {
            shape->scalar = shape->scalar ? inferred_common_type(shape->scalar, type) : type_of(TYPE_STRING);
        }
        shape->id = shape->scalar->id;
    }
}

bool shape_add_nested(Arena *arena, Shape *shape, TypeId id) {
    if (shape->id == TYPE_NULL) {
        shape->id = id;
        shape->element = id == TYPE_ARRAY ? ARENA_NEW(arena, Shape) : NULL;
    } else if (shape->id != id) {
        shape_add_scalar(shape, type_of(TYPE_STRING));
    }
    return shape->id == id;
}

/* Where the name is, or belongs. */
static size_t find_position(const Shape *shape, Str name, bool *is_there) {
    size_t low = 0;
    for (size_t high = shape->fields.count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = str_compare(name, shape->fields.items[middle].name);
        if (!order) {
            *is_there = true;
            return middle;
        }
        *(order < 0 ? &high : &low) = middle + (order > 0);
    }
    *is_there = false;
    return low;
}

Shape *shape_find_field(const Shape *shape, Str name, size_t *guess) {
    bool is_there = *guess < shape->fields.count && str_equal(name, shape->fields.items[*guess].name);
    if (!is_there) {
        *guess = find_position(shape, name, &is_there);
    }
    return is_there ? shape->fields.items[*guess].shape : NULL;
}

Shape *shape_field(Arena *arena, Shape *shape, Str name, Error *err) {
    bool is_there;
    size_t low = find_position(shape, name, &is_there), count = shape->fields.count;
    if (is_there) {
        return shape->fields.items[low].shape;
    }
    if (count == SHAPE_MAX_FIELDS) {
        error_limit(err, "The number of fields in an inferred struct", SHAPE_MAX_FIELDS);
        return NULL;
    }
    ShapeField field = {.name = arena_str(arena, name), .shape = ARENA_NEW(arena, Shape)};
    list_push(arena, &shape->fields, field);
    memmove(shape->fields.items + low + 1, shape->fields.items + low, sizeof(field) * (count - low));
    shape->fields.items[low] = field;
    return arena_check(arena, err) ? field.shape : NULL;
}

Shape *shape_occurrence(Arena *arena, const Shape *shape, Shape *field) {
    if (field->last_object != shape->objects) {
        field->last_object = shape->objects;
        return field;
    }
    if (!field->repeated) {
        field->repeated = ARENA_NEW(arena, Shape);
    }
    return field->repeated;
}

Shape *shape_copy(Arena *arena, const Shape *shape) {
    if (!shape) {
        return NULL;
    }
    Shape *copy = ARENA_NEW(arena, Shape);
    *copy = (Shape){.id = shape->id,
                    .scalar = shape->scalar,
                    .element = shape_copy(arena, shape->element),
                    .objects = shape->objects,
                    .last_object = shape->last_object,
                    .repeated = shape_copy(arena, shape->repeated)};
    list_append(arena, &copy->fields, shape->fields);
    for (size_t at = 0; at < copy->fields.count; at++) {
        copy->fields.items[at].shape = shape_copy(arena, shape->fields.items[at].shape);
    }
    return copy;
}

/* Names need no comparing, since fields are only ever added. */
bool shape_is_same(const Shape *first, const Shape *second) {
    if (!first || !second) {
        return first == second;
    }
    bool is_same = first->id == second->id && first->fields.count == second->fields.count &&
                   (!first->scalar || type_equal(first->scalar, second->scalar)) &&
                   shape_is_same(first->element, second->element) && shape_is_same(first->repeated, second->repeated);
    for (size_t at = 0; is_same && at < first->fields.count; at++) {
        is_same = shape_is_same(first->fields.items[at].shape, second->fields.items[at].shape);
    }
    return is_same;
}

const Type *shape_type(Arena *arena, const Shape *shape) {
    if (shape->id == TYPE_ARRAY) {
        return type_array(arena, shape_type(arena, shape->element), true);
    }
    if (shape->id != TYPE_STRUCT) {
        return shape->scalar ? shape->scalar : type_of(TYPE_NULL);
    }
    FieldList fields = {0};
    for (size_t at = 0; at < shape->fields.count; at++) {
        ShapeField field = shape->fields.items[at];
        for (const Shape *part = field.shape; part; part = part->repeated) {
            list_push(arena, &fields, (Field){.name = field.name, .type = shape_type(arena, part), .nullable = true});
        }
    }
    return type_struct(arena, fields);
}

bool shape_check_names(Arena *scratch, const Type *type, bool case_sensitive, Error *err) {
    StrList names = {0};
    for (size_t at = 0; at < type->fields.count; at++) {
        Str name = type->fields.items[at].name;
        if (type->id == TYPE_STRUCT) {
            list_push(scratch, &names, case_sensitive ? name : arena_lower(scratch, name));
        }
        if (!shape_check_names(scratch, type_child(type, at), case_sensitive, err)) {
            return false;
        }
    }
    names_sort(names);
    for (size_t at = 1; at < names.count; at++) {
        if (str_equal(names.items[at - 1], names.items[at])) {
            return error_set(err, ERR_COLUMN_ALREADY_EXISTS, param_id("columnName", names.items[at]));
        }
    }
    return true;
}

const Type *shape_settle(Arena *arena, const Type *type, bool drops_nulls) {
    if (type->id == TYPE_NULL) {
        return drops_nulls ? NULL : type_of(TYPE_STRING);
    }
    if (!type_is_nested(type)) {
        return type;
    }
    FieldList fields = {0};
    for (size_t at = 0; at < type->fields.count; at++) {
        Field field = type->fields.items[at];
        field.type = shape_settle(arena, field.type, drops_nulls);
        if (field.type && field.name.size) {
            list_push(arena, &fields, field);
        }
    }
    return fields.count ? type_nested(arena, type->id, fields) : NULL;
}
