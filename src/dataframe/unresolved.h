/* unresolved.h: the nodes of unresolved plans and expressions, made in a builder's arena. They borrow their parts. */
#pragma once

#include "dataframe/builder.h"

/* ---- Plans. ---- */

const Plan *unresolved_leaf(FrameBuilder *builder, Relation relation);
/* The request's context must last as long as the builder. */
const Plan *unresolved_subquery(FrameBuilder *builder, FrameRequest request);
/* The same, and it becomes the frame's second input when it is resolved. */
const Plan *unresolved_lateral_input(FrameBuilder *builder, FrameRequest request);
/* `node` over one child. */
const Plan *unresolved_over(FrameBuilder *builder, const Plan *child, Plan node);
const Plan *unresolved_select(FrameBuilder *builder, const Plan *child, ExprList items, ExprList keys);

/* ---- Expressions. ---- */

const Expr *unresolved_node(FrameBuilder *builder, ExprKind kind, ExprList children);
const Expr *unresolved_call(FrameBuilder *builder, const char *name, ExprList arguments);
#define NODE(builder, kind, ...) unresolved_node(builder, kind, EXPR_LIST((builder)->arena, __VA_ARGS__))
#define CALL(builder, name, ...) unresolved_call(builder, name, EXPR_LIST((builder)->arena, __VA_ARGS__))
const Expr *unresolved_alias(FrameBuilder *builder, const Expr *value, Str name);
/* A name of one part, whatever it holds. */
const Expr *unresolved_name(FrameBuilder *builder, Str name);
/* A name by the rules of col(): dots lead into structs, except between backquotes. It borrows nothing. */
const Expr *unresolved_column(FrameBuilder *builder, Str text);
const Expr *unresolved_cast(FrameBuilder *builder, const Expr *value, const Type *type);
const Expr *unresolved_field(FrameBuilder *builder, const Expr *record, Str name);
const Expr *unresolved_ascending(FrameBuilder *builder, const Expr *value);
const Expr *unresolved_double(FrameBuilder *builder, double value);
/* A NULL of no type. It also stands for an expression that has failed. */
const Expr *unresolved_null(FrameBuilder *builder);
