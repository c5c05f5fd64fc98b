/* handles.h: what lies behind the public handles, and the steps that every public function shares. */
#pragma once

#include "command/command.h"
#include "exec/lineages.h"
#include "exec/lower.h"
#include "firesteel.h"
#include "io/file_scope.h"
#include "rdd/materialize.h"

#include <pthread.h>

/* Not in an arena, since it outlives the budget. Each RDD, stream and array counts as a reference. */
struct fst_session {
    atomic_size_t references;
    Engine *engine;
    pthread_mutex_t turn; /* over `sql` and `views` */
    Session *sql;
    Arena *views;        /* keeps the RDDs that SQL can name */
    Semantics semantics; /* as it started */
    pthread_mutex_t access_lock;
    FileAccess *access; /* as of the last command, for RDD actions, which take no turn */
    Arena *access_arena;
    atomic_size_t running;
    Cancel cancel;
    pthread_mutex_t warning_lock; /* over the rest, and held during the callback */
    fst_warning_fn *on_warning;
    void *warning_data;
    fst_reuse_fn *on_reuse;
    void *reuse_data;
    char opening_warnings[ERROR_MESSAGE_SIZE]; /* for the first callback; each ends in a NUL */
    size_t opening_warnings_size;
};

struct fst_rdd {
    fst_session *session;
    Lineage *lineage;
};

fst_session *session_retain(fst_session *session);

/* Hands `err` to the caller. Returns false. */
bool api_fail(fst_error **error, const Error *err);
/* INVALID_API_CALL, unless `holds`. */
static inline MUST_USE bool api_require(bool holds, const char *reason, Error *err) {
    if (!holds) {
        error_set(err, ERR_API_MISUSE, param_text("reason", reason));
    }
    return holds;
}

/* A statement or an action starts. The caller decrements `running` when it has ended. */
void session_begin_call(fst_session *session);

/* An action, from its start to its end. The session can cancel it. */
typedef struct ApiJob {
    fst_session *session;
    Arena *arena;
    int64_t start;
    Run run;
    FileScope scope; /* for the threads that work on it */
} ApiJob;

MUST_USE ApiJob *api_job_begin(fst_session *session, Error *err);
/* Passes on its warnings, adds it to the report, and frees it. `failure` is NULL if it succeeded. */
void api_job_end(ApiJob *job, const Error *failure);

/* Runs `work` as a job, on a deep stack. */
typedef bool ApiWork(const Run *run, void *context, Error *err);
MUST_USE bool api_run(fst_session *session, ApiWork *work, void *context, Error *err);

/* An RDD being made. The first failure sticks, and rdd_builder_finish reports it. */
typedef struct RddBuilder {
    fst_session *session;
    Arena *arena;
    Rdd rdd;
    bool ok;
    Error err;
} RddBuilder;

/* Each returns building->ok. */
bool rdd_builder_start(RddBuilder *building, fst_session *session);
/* Starts with the parent's columns and partitions, and no dependencies. */
bool rdd_builder_from(RddBuilder *building, const fst_rdd *parent);
bool rdd_builder_from_two(RddBuilder *building, const fst_rdd *left, const fst_rdd *right);
/* The same, with a one-to-one dependency. */
bool rdd_builder_over(RddBuilder *building, const fst_rdd *parent, const RddKind *kind);
bool rdd_builder_require(RddBuilder *building, bool holds, const char *reason);
/* NULL leaves the columns as they are. */
bool rdd_builder_columns(RddBuilder *building, const char *columns);
#define rdd_builder_parameters(building, ...)                                                                          \
    ((building)->rdd.parameters = arena_copy((building)->arena, &(__VA_ARGS__), sizeof(__VA_ARGS__)))
/* For adding SQL's operators to its graph. */
Lowering rdd_builder_lowering(RddBuilder *building);
fst_rdd *rdd_builder_finish(RddBuilder *building, fst_error **error);

/* Takes over the reference to `lineage`. */
MUST_USE fst_rdd *rdd_handle(fst_session *session, Lineage *lineage, Error *err);

/* Copies of the fields of a struct type from `first` on, added to `fields`. */
FieldList api_fields_from(Arena *arena, FieldList fields, const Type *schema, size_t first);
/* A plan with no rows and new columns, which stands for an RDD below an operator's node. It borrows `schema`. */
const Plan *api_leaf(Arena *arena, const Type *schema);
/* The columns of `left`, then those of `right`. */
Batch api_batch_beside(Arena *arena, const Batch *left, const Batch *right);

/* Runs an action whose result lasts as long as `arena`. */
MUST_USE const Stage *api_rdd_collect(const fst_rdd *rdd, Arena *arena, PartitionNumbers wanted, Error *err);
