/* firesteel.h: Spark SQL and RDDs, inside your own program.
 *
 * Data     Rows cross as batches of Arrow's C data interface: a struct array with a child for each column. Types map as
 *          in Spark: BIGINT is "l", DOUBLE "g", STRING "u", DECIMAL 128 bits, TIMESTAMP microseconds, ARRAY "+l".
 *          Where a function takes `columns`, they are written as in SQL: "word STRING, count BIGINT".
 * Errors   A function that can fail takes `fst_error **error` last, and returns false or NULL. It then stores a new
 *          error there, unless `error` is NULL or `*error` is set already. A NULL session or RDD is such a failure, so
 *          a chain of calls needs one check at its end. Nothing here prints, exits or aborts.
 * Memory   Free whatever is returned, in any order: an RDD keeps its parents and its session alive, as do streams and
 *          arrays. Arguments are only borrowed, unless a comment says otherwise.
 * Threads  Every function may be called from any thread. A session runs one SQL statement at a time, and any number of
 *          actions at once. */
#ifndef FIRESTEEL_H
#define FIRESTEEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Arrow's C data and stream interfaces. Their specification fixes these declarations and their guards. ---- */

#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};
#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};
#endif

#if defined(__GNUC__)
#define FST_API __attribute__((visibility("default")))
#else
#define FST_API
#endif

typedef struct fst_error fst_error;
typedef struct fst_session fst_session;
typedef struct fst_rdd fst_rdd;
typedef struct fst_task fst_task;

/* Such as "0.1.0". */
FST_API const char *fst_version(void);

/* ---- Errors. Their texts last as long as they do. ---- */

/* Spark's name for the fault, such as "DIVIDE_BY_ZERO". */
FST_API const char *fst_error_condition(const fst_error *error);
FST_API const char *fst_error_sqlstate(const fst_error *error);
FST_API const char *fst_error_message(const fst_error *error);
/* NULL is ignored, here and in the other functions that free. */
FST_API void fst_error_free(fst_error *error);

/* ---- Sessions and SQL. ---- */

/* `settings` is NULL, or "key=value" texts and then NULL. "spark.master=local[4,3]" gives 4 threads, and each task 3
 * attempts. A session has its own threads, memory budget and caches. The settings outrank those of the site's
 * spark-defaults.conf, core-site.xml and hive-site.xml, which are found as Spark finds them. */
FST_API fst_session *fst_session_open(const char *const *settings, fst_error **error);
FST_API void fst_session_free(fst_session *session);
/* Makes the statements and actions that are running fail soon, with any that start before those have ended. It may be
 * called from a signal handler. */
FST_API void fst_session_cancel(fst_session *session);

/* From now on, `receive` is given the session's warnings, such as the number of values in a file that could not be read
 * and became NULL; and at once, any that arose when the session opened. Those of a statement or an action come just
 * before it returns, on the thread that called it, and never from two threads at once. `message` is valid until
 * `receive` returns, and `receive` must not use the session. With a NULL `receive`, warnings are dropped. */
typedef void fst_warning_fn(const char *message, void *data);
FST_API void fst_session_on_warning(fst_session *session, fst_warning_fn *receive, void *data);

/* What a statement took over from earlier work, for one cache that it filled or one target that it overwrote. */
typedef struct fst_reuse {
    const char *subject; /* the cache, table or path */
    bool is_cache;
    const char *unit; /* what the next two count, such as "partitions" */
    size_t reused;
    size_t computed;
    const char *reason;  /* why it computed everything, in which case the counts say nothing; else NULL */
    const char *message; /* all of that on one line, as `firesteel sql` prints it */
} fst_reuse;

/* From now on, `receive` is given these for each statement that succeeds, under the same rules as a warning. */
typedef void fst_reuse_fn(const fst_reuse *reuse, void *data);
FST_API void fst_session_on_reuse(fst_session *session, fst_reuse_fn *receive, void *data);

/* Runs one statement to its end. Unless `rows` is NULL, it becomes a stream of the result, which has no columns if the
 * statement has no result. */
FST_API bool fst_sql(fst_session *session, const char *statement, struct ArrowArrayStream *rows, fst_error **error);

/* ---- Callbacks.
 *
 * A callback runs on the session's threads, for many partitions at once, and again if its task is retried. It returns
 * false to fail the task. The batches that it is shown have at least one row, have no offset at any depth, and are
 * valid until it returns; it does not release them. Its `data` must outlive every RDD and view that descends from it.
 * ---- */

typedef bool fst_batch_fn(fst_task *task, const struct ArrowArray *batch, void *data);
typedef bool fst_pair_fn(fst_task *task, const struct ArrowArray *left, const struct ArrowArray *right, void *data);
/* `keep` has an entry for each row, and they start as false. */
typedef bool fst_filter_fn(fst_task *task, const struct ArrowArray *batch, bool *keep, void *data);
typedef bool fst_compute_fn(fst_task *task, uint32_t partition, void *data);

/* Adds rows to the callback's output. The batch has the layout that fst_rdd_schema gives for the declared columns, and
 * any length. It is only borrowed, so it may lie on the stack and need have no `release`. After false, return false. */
FST_API bool fst_task_emit(fst_task *task, const struct ArrowArray *batch);
/* Gives the reason for a failure. Returns false. */
FST_API bool fst_task_fail(fst_task *task, const char *message);
/* The partition that the callback is computing. */
FST_API uint32_t fst_task_partition(const fst_task *task);
/* 0 at the first attempt. */
FST_API uint32_t fst_task_attempt(const fst_task *task);
/* In an fst_compute_fn: shows `visit` each batch of one of the partitions that a dependency names for this one. `visit`
 * may emit, and read other dependencies. */
FST_API bool fst_task_read(fst_task *task, size_t dependency, uint32_t partition, fst_batch_fn *visit, void *data);

/* ---- Making RDDs. Nothing is computed until an action needs it, unless a comment says so. ---- */

/* The rows of a query. Its files are listed and its scalar subqueries run now; later writes do not change it. */
FST_API fst_rdd *fst_rdd_from_sql(fst_session *session, const char *query, fst_error **error);
/* Copies the rest of a stream, and divides it into equal runs of rows. The caller still releases the stream. */
FST_API fst_rdd *fst_rdd_from_arrow(fst_session *session, struct ArrowArrayStream *rows, uint32_t partitions,
                                    fst_error **error);

/* Child partition i reads the parent's partitions[offsets[i]] up to, and not including, partitions[offsets[i + 1]]. If
 * `offsets` is NULL, it reads partition i. Where children share a partition, the parent is computed once in an action.
 */
typedef struct fst_dependency {
    fst_rdd *parent;
    const uint32_t *offsets;
    const uint32_t *partitions;
} fst_dependency;

/* An RDD of your own, whose `compute` emits a partition. For a wide dependency, depend on fst_rdd_partition_by. */
FST_API fst_rdd *fst_rdd_define(fst_session *session, const char *columns, uint32_t partitions,
                                const fst_dependency *dependencies, size_t dependency_count, fst_compute_fn *compute,
                                void *data, fst_error **error);

FST_API void fst_rdd_free(fst_rdd *rdd);

/* ---- Narrow steps. NULL `columns` are those of the (left) parent. ---- */

/* `map` emits a row for each that it is shown. */
FST_API fst_rdd *fst_rdd_map(fst_rdd *rdd, const char *columns, fst_batch_fn *map, void *data, fst_error **error);
/* `map` emits any number of rows. */
FST_API fst_rdd *fst_rdd_flat_map(fst_rdd *rdd, const char *columns, fst_batch_fn *map, void *data, fst_error **error);
FST_API fst_rdd *fst_rdd_filter(fst_rdd *rdd, fst_filter_fn *filter, void *data, fst_error **error);
/* The partitions of `left`, then those of `right`. Their columns have the same types. */
FST_API fst_rdd *fst_rdd_union(fst_rdd *left, fst_rdd *right, fst_error **error);
/* The columns of both, row by row. They have as many partitions, and as many rows in each. */
FST_API fst_rdd *fst_rdd_zip(fst_rdd *left, fst_rdd *right, fst_error **error);
/* Joins neighbouring partitions, to leave at most this many. */
FST_API fst_rdd *fst_rdd_coalesce(fst_rdd *rdd, uint32_t partitions, fst_error **error);
/* Every pair of rows, with the columns of both. Of n x m partitions, i reads left i / m and right i % m. Nothing is
 * shuffled, and no partition of a parent is computed twice in an action. */
FST_API fst_rdd *fst_rdd_cartesian(fst_rdd *left, fst_rdd *right, fst_error **error);
/* The same partitions, but no pair is built: `tile` is shown each left batch with each right one, and emits any rows.
 */
FST_API fst_rdd *fst_rdd_cartesian_tiles(fst_rdd *left, fst_rdd *right, const char *columns, fst_pair_fn *tile,
                                         void *data, fst_error **error);

/* ---- Wide steps. The key is the first `keys` columns. Keys compare as in GROUP BY, so NULL equals NULL. The output of
 * a shuffle is kept for later actions, as long as its RDD is. ---- */

/* Rows with equal keys go to one partition, whose number depends only on the key and on `partitions`. */
FST_API fst_rdd *fst_rdd_partition_by(fst_rdd *rdd, size_t keys, uint32_t partitions, fst_error **error);
/* A row for each key. `combine` is shown two batches of equal length, of the columns after the key, and emits one like
 * them whose row i combines row i of each. It must be associative. */
FST_API fst_rdd *fst_rdd_reduce_by_key(fst_rdd *rdd, size_t keys, uint32_t partitions, fst_pair_fn *combine, void *data,
                                       fst_error **error);
/* A row for each key: the key, and `values`, an array of structs of the other columns. */
FST_API fst_rdd *fst_rdd_group_by_key(fst_rdd *rdd, size_t keys, uint32_t partitions, fst_error **error);

typedef enum fst_join_kind {
    FST_JOIN_INNER = 0,
    FST_JOIN_LEFT = 1,
    FST_JOIN_RIGHT = 2,
    FST_JOIN_FULL = 3
} fst_join_kind;

/* The key, the other columns of `left`, then those of `right`. The keys have the same types. */
FST_API fst_rdd *fst_rdd_join(fst_rdd *left, fst_rdd *right, size_t keys, fst_join_kind kind, uint32_t partitions,
                              fst_error **error);
/* NULL is the lowest value. The RDD is counted and sampled now, unless `partitions` is 1. */
FST_API fst_rdd *fst_rdd_sort_by_key(fst_rdd *rdd, size_t keys, bool descending, uint32_t partitions,
                                     fst_error **error);

/* ---- Keeping rows. ---- */

/* While it is on, each partition is kept once an action has computed it: in memory, or on disk when that runs short. */
FST_API void fst_rdd_cache(fst_rdd *rdd, bool on);
/* Computes and keeps every partition now, for good, and lets go of the parents. */
FST_API bool fst_rdd_checkpoint(fst_rdd *rdd, fst_error **error);
/* Makes or replaces a temporary view, for SQL. The session keeps the RDD from then on. */
FST_API bool fst_rdd_create_view(fst_rdd *rdd, const char *name, fst_error **error);

/* ---- Actions. Rows come in the order of their partitions. ---- */

FST_API bool fst_rdd_count(fst_rdd *rdd, uint64_t *count, fst_error **error);
FST_API bool fst_rdd_collect(fst_rdd *rdd, struct ArrowArrayStream *rows, fst_error **error);
/* The same, but it returns at once, and the rows are computed while they are read. The action pauses while they are
 * not, and ends when the stream does or is released. Its failure is that of `get_next`, after the rows before it. */
FST_API bool fst_rdd_stream(fst_rdd *rdd, struct ArrowArrayStream *rows, fst_error **error);
/* Computes no more than that partition needs. */
FST_API bool fst_rdd_collect_partition(fst_rdd *rdd, uint32_t partition, struct ArrowArrayStream *rows,
                                       fst_error **error);
/* The first rows. It tries the first partition, and then ever more of them. */
FST_API bool fst_rdd_take(fst_rdd *rdd, uint64_t count, struct ArrowArrayStream *rows, fst_error **error);
/* One row, or none if there are none. `combine` is as for fst_rdd_reduce_by_key with no key. */
FST_API bool fst_rdd_reduce(fst_rdd *rdd, fst_pair_fn *combine, void *data, struct ArrowArrayStream *rows,
                            fst_error **error);
/* `visit` emits nothing. */
FST_API bool fst_rdd_foreach(fst_rdd *rdd, fst_batch_fn *visit, void *data, fst_error **error);

/* ---- Looking at an RDD. A NULL one has no partitions and no dependencies. ---- */

FST_API bool fst_rdd_schema(fst_rdd *rdd, struct ArrowSchema *schema, fst_error **error);
FST_API uint32_t fst_rdd_partition_count(const fst_rdd *rdd);
/* One for each parent, in the order of the arguments that made it. A source or a checkpoint has none. */
FST_API size_t fst_rdd_dependency_count(const fst_rdd *rdd);
/* Whether it is a shuffle. */
FST_API bool fst_rdd_dependency_is_wide(const fst_rdd *rdd, size_t dependency);
/* How many of the parent's partitions the partition `child` reads; 0 if there is no such dependency or child. Their
 * numbers are stored in `partitions`, as far as `capacity` goes. */
FST_API size_t fst_rdd_dependency_partitions(const fst_rdd *rdd, size_t dependency, uint32_t child,
                                             uint32_t *partitions, size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
