/* shape.h: the type that is being inferred for nested records, widened in place as each is seen.
 * Parts that cannot meet, such as an array and a number, become a string. Start with a zeroed Shape. */
#pragma once

#include "type/type.h"

enum { SHAPE_MAX_FIELDS = 100000 };

typedef struct Shape Shape;

typedef struct ShapeField {
    Str name;
    Shape *shape;
} ShapeField;

struct Shape {
    TypeId id;
    const Type *scalar; /* unless it is nested or NULL's */
    Shape *element;
    LIST_OF(ShapeField) fields; /* in the order of their names */
    uint64_t objects;           /* how many values of a struct have been seen; the caller counts them */
    size_t first_position;      /* of the field that the latest of them began with */
    /* As a field. */
    size_t next_position; /* of the field that last followed it */
    uint64_t last_object;
    Shape *repeated; /* a second field of the same name, if some object has had it twice */
};

void shape_add_scalar(Shape *shape, const Type *type);
/* Says that a struct or an array was seen. False if the shape is then a string, and the value's parts mean nothing. */
bool shape_add_nested(Arena *arena, Shape *shape, TypeId id);
/* The field of a struct, which is added if it is new. Fails past SHAPE_MAX_FIELDS. */
MUST_USE Shape *shape_field(Arena *arena, Shape *shape, Str name, Error *err);
/* The same, or NULL if it would be new. It looks at position `*guess` first, and sets that to the right one. */
Shape *shape_find_field(const Shape *shape, Str name, size_t *guess);
/* Says that the current object of `shape` has `field`, and gives the shape that takes its value. */
Shape *shape_occurrence(Arena *arena, const Shape *shape, Shape *field);

/* A copy that can grow apart from `shape`. It borrows the names. */
Shape *shape_copy(Arena *arena, const Shape *shape);
/* Whether a copy still stands for the same type as its original. Either may be NULL. */
bool shape_is_same(const Shape *first, const Shape *second);

/* It borrows the names. */
const Type *shape_type(Arena *arena, const Shape *shape);

/* Fails with COLUMN_ALREADY_EXISTS if some struct in `type` has two fields of one name. */
MUST_USE bool shape_check_names(Arena *scratch, const Type *type, bool case_sensitive, Error *err);
/* Drops structs with no fields, and makes what was always NULL a string or drops it. NULL if nothing is left. */
const Type *shape_settle(Arena *arena, const Type *type, bool drops_nulls);
