/* graph.h: the datasets of a declarative pipeline, as they were defined.
 *
 * Each dataset has one flow: the query that gives its rows. A query may name datasets that are defined later, so it is
 * kept unresolved until the pipeline runs (run.h), and defining changes nothing outside the pipeline. A pipeline
 * belongs to the thread that is using its session. */
#pragma once

#include "session/names.h"

typedef enum DatasetKind {
    DATASET_MATERIALIZED_VIEW,
    DATASET_VIEW,           /* in the catalog. Only SQL defines one */
    DATASET_TEMPORARY_VIEW, /* only the flows of its pipeline see it */
} DatasetKind;

typedef struct Dataset {
    DatasetKind kind;
    ObjectName name;
    Str label;            /* its whole name, as events give it */
    Str place;            /* the file and line of its definition */
    DatabaseName current; /* for the names in its query */
    Options settings;     /* its own, over the pipeline's */

    /* It has one of these two, or no flow yet. */
    Str statement;         /* the CREATE that defines it, with its variables replaced */
    Str frame;             /* a DataFrame, in bytes that only the front end understands */
    Definition definition; /* of one that has no statement */
} Dataset;

/* All that it and its datasets point to lives in `arena`. */
typedef struct Pipeline {
    Arena *arena;
    DatabaseName current;
    Options settings;
    LIST_OF(Dataset) datasets; /* in the order of their definitions */
} Pipeline;

/* An absent `catalog` or `database` is the session's. It copies its arguments, and is freed with its arena. */
MUST_USE Pipeline *pipeline_new(const Command *command, Str catalog, Str database, Options settings, Error *err);

/* Adds a dataset that has no flow yet, and copies `name` and `place`. The result is valid until the next is added. */
MUST_USE Dataset *pipeline_add(Pipeline *pipeline, const Command *command, DatasetKind kind, DatabaseName current,
                               StrList name, Str place, Error *err);
/* Gives the dataset `target` its DataFrame. A second flow, or one with a name of its own, would append, and is refused.
 * It copies its arguments. */
MUST_USE const Dataset *pipeline_set_frame(Pipeline *pipeline, const Command *command, StrList target, StrList flow,
                                           Str frame, Options settings, Error *err);
/* Adds the datasets of an SQL file. Its SET and USE last to its end. In sql_file.c. */
MUST_USE bool pipeline_add_sql(Pipeline *pipeline, Command *command, Str path, Str text, Error *err);

/* The position of the dataset that `name` stands for in a query, or SIZE_MAX. */
size_t pipeline_find(const Pipeline *pipeline, const Command *command, DatabaseName current, StrList name,
                     bool sees_temporaries);

/* Fails unless the code that defines a pipeline may run `statement`, which it may if that only reads. */
MUST_USE bool pipeline_check_command(Command *command, const Statement *statement, Error *err);
