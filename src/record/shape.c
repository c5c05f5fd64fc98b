/* shape.c: widening, and turning into a type. */
#include "record/shape.h"

#include "record/inferred_types.h"

void shape_add_scalar(Shape *shape, const Type *type) {
    if (type != shape->scalar && type->id != TYPE_NULL) {
        shape->scalar = shape->id == TYPE_NULL ? type
                        : shape->scalar        ? inferred_common_type(shape->scalar, type)
                                               : type_of(TYPE_STRING);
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

Shape *shape_field(Arena *arena, Shape *shape, Str name, Error *err) {
    size_t low = 0, count = shape->fields.count;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = str_compare(name, shape->fields.items[middle].name);
        if (!order) {
            return shape->fields.items[middle].shape;
        }
        *(order < 0 ? &high : &low) = middle + (order > 0);
    }
    if (count == SHAPE_MAX_FIELDS) {
        error_limit(err, "The number of fields in an inferred struct", SHAPE_MAX_FIELDS);
        return NULL;
    }
    ShapeField field = {arena_str(arena, name), ARENA_NEW(arena, Shape)};
    list_push(arena, &shape->fields, field);
    memmove(shape->fields.items + low + 1, shape->fields.items + low, sizeof(field) * (count - low));
    shape->fields.items[low] = field;
    return arena_check(arena, err) ? field.shape : NULL;
}

bool shape_add_type(Arena *arena, Shape *shape, const Type *type, Error *err) {
    if (!type_is_nested(type)) {
        shape_add_scalar(shape, type);
        return true;
    }
    size_t parts = shape_add_nested(arena, shape, type->id) ? type->fields.count : 0;
    for (size_t at = 0; at < parts; at++) {
        Shape *part = shape->element ? shape->element : shape_field(arena, shape, type->fields.items[at].name, err);
        if (!part || !shape_add_type(arena, part, type_child(type, at), err)) {
            return false;
        }
    }
    return true;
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
        list_push(arena, &fields,
                  (Field){shape->fields.items[at].name, shape_type(arena, shape->fields.items[at].shape), true});
    }
    return type_struct(arena, fields);
}

const Type *shape_merge_types(Arena *arena, const Type *a, const Type *b, Error *err) {
    Shape shape = {0};
    if (type_equal(a, b)) {
        return a;
    }
    return shape_add_type(arena, &shape, a, err) && shape_add_type(arena, &shape, b, err) ? shape_type(arena, &shape)
                                                                                          : NULL;
}

const Type *shape_settle(Arena *arena, const Type *type, bool drops_nulls) {
    if (!type_is_nested(type)) {
        return type->id != TYPE_NULL ? type : drops_nulls ? NULL : type_of(TYPE_STRING);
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
