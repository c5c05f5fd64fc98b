/* translate.h: from a client's messages to calls of src/dataframe.
 *
 * A rule reads a relation's inputs as frames, turns its other fields into expressions, types and names, and calls the
 * step. Errors stick as dataframe/builder.h says. Results live in the builder's arena, and borrow nothing from the
 * message. */
#pragma once

#include "connect/state.h"
#include "dataframe/steps/steps.h"

/* ---- translate.c ---- */

/* The builder of a request, which lasts as long as the command. */
FrameBuilder *translate_start(Client *client, Command *command, Error *err);
Client *translate_client(const FrameBuilder *builder);

/* Valid as long as the builder's arena. */
MUST_USE Frame *translate_relation(FrameBuilder *builder, const Wire__Relation *message);
/* The plan of a relation as the session would resolve it now, whatever it meant when the client first sent it. Only
 * retained frames and checkpoints stay as they were. It is valid as long as the command's arena. */
MUST_USE const Plan *translate_afresh(Client *client, Command *command, const Wire__Relation *message, Error *err);
/* Adds it as the builder's next input. */
MUST_USE const FrameInput *translate_input(FrameBuilder *builder, const Wire__Relation *message);
/* For a relation that the analyzer will ask for. */
FrameRequest translate_request(FrameBuilder *builder, const Wire__Relation *message);

/* The DataFrames that the expressions of the builder's relation name by their plan ids; NULL if there are none. */
const Wire__WithRelations *translate_references(const FrameBuilder *builder);

/* The name of a table, by SQL's rules. */
StrList translate_table_name(FrameBuilder *builder, const char *text);

/* ---- One rule for each kind of relation. ---- */

typedef bool FrameRule(FrameBuilder *builder, const Wire__Relation *message);

/* sources.c */
FrameRule translate_read, translate_sql, translate_range, translate_table_function, translate_checkpoint;
/* local_rows.c */
FrameRule translate_local, translate_uploaded;
/* columns.c */
FrameRule translate_project, translate_with_columns, translate_drop, translate_to_df, translate_rename,
    translate_relation_alias, translate_to_schema;
/* rows.c */
FrameRule translate_filter, translate_sort, translate_limit, translate_offset, translate_tail, translate_sample,
    translate_sample_by, translate_repartition, translate_repartition_by, translate_hint, translate_watermark,
    translate_observe, translate_show;
/* combinations.c */
FrameRule translate_join, translate_lateral_join, translate_as_of_join, translate_nearest_by_join;
FrameRule translate_set_operation;
/* grouping.c */
FrameRule translate_aggregate, translate_deduplicate, translate_unpivot, translate_transpose;
/* statistics.c */
FrameRule translate_fill_na, translate_drop_na, translate_replace, translate_describe, translate_summary,
    translate_crosstab, translate_covariance, translate_correlation, translate_quantiles, translate_frequent_items;
/* python.c */
FrameRule translate_map_partitions, translate_group_map, translate_cogroup_map, translate_user_table_function;
/* catalog.c */
FrameRule translate_catalog;

/* ---- values.c ---- */

const Type *translate_type(FrameBuilder *builder, const Wire__DataType *message);
/* JSON, a list of columns, or a type, as SQL spells them. */
const Type *translate_type_text(FrameBuilder *builder, Str text);
const Expr *translate_literal(FrameBuilder *builder, const Wire__Literal *message);
ExprList translate_literals(FrameBuilder *builder, Wire__Literal *const *messages, size_t count);
Wire__DataType *wire_type(Arena *arena, const Type *type);
/* With the metadata of its columns. */
Wire__DataType *wire_schema(Arena *arena, const Frame *frame);
/* NULL for a type that no literal has. */
Wire__Literal *wire_literal(Arena *arena, const Vector *vector, size_t row);

/* ---- expressions.c ---- */

const Expr *translate_expression(FrameBuilder *builder, const Wire__Expression *message);
/* df["*"] and colRegex become their columns. */
ExprList translate_expressions(FrameBuilder *builder, Wire__Expression *const *messages, size_t count);
ExprList translate_sort_keys(FrameBuilder *builder, Wire__SortOrder *const *messages, size_t count);
/* As unresolved_column. NULL is an empty name. */
const Expr *translate_name(FrameBuilder *builder, const char *text);
/* It borrows from the message. */
ColumnReference translate_column_reference(const Wire__ColumnName *message);

/* ---- calls.c ---- */

const Expr *translate_call(FrameBuilder *builder, const Wire__FunctionCall *message);

/* ---- sources.c ---- */

/* The statement of a relation that is SQL, with its parameters and the DataFrames that it names. */
MUST_USE const Statement *translate_statement(FrameBuilder *builder, const Wire__Relation *message);

/* ---- python.c ---- */

PythonFunction translate_function(FrameBuilder *builder, const Wire__UserFunction *message);
const Expr *translate_python_call(FrameBuilder *builder, const Wire__UserFunction *message);

/* ---- catalog.c ---- */

/* The default where `message` is NULL. */
StorageLevel translate_level(const Command *command, const Wire__StorageLevel *message);
