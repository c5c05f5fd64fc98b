/* function.h: what a built-in function is. One row holds every fact about it, and other code asks the row. Each family
 * of functions is a file with its kernels and a table of rows:
 *
 *     static const Function functions[] = {
 *         {.name = "lpad", .signature = "string, int, [string] -> string", .kernel = left_pad,
 *          .summary = "Pads a string on the left to a length.", .defaults = WORDS(" ")},
 *         {.name = "zeroifnull", .signature = "T -> T", .rewrite = "coalesce(a, 0)", .summary = "Zero for NULL."},
 *     };
 *     FUNCTION_FAMILY(padding, functions);
 *
 * and one line in families.def. An overload is another row with the same name. Operators are functions too, named by
 * their symbols. tests/unit/function_rows_test.c checks what the comments below require of a row. */
#pragma once

#include "function/rules.h"
#include "io/file_system.h"
#include "value/semantics.h"
#include "vector/vector.h"

typedef struct Function Function;
typedef struct Aggregate Aggregate;
typedef struct WindowFunction WindowFunction;

/* A call whose types are being decided. */
typedef struct Binding {
    Arena *arena;
    Semantics semantics;
    size_t count;
    /* In: each argument's type. Out: the type that the caller must cast it to. */
    const Type **types;
    const Type *const *given; /* for `bind`: the types before the signature was applied */
    const bool *nullables;
    /* An argument's value, of its original type, where it is the same for every row; else NULL. */
    const Vector *const *constants;
    /* The call and its arguments as the user would recognise them, for errors. */
    Str call_text;
    const Str *argument_texts;

    /* Out. */
    const Function *function;
    const Type *result;
    bool nullable;
    bool try_casts; /* an argument that cannot be cast becomes NULL */
} Binding;

typedef struct Call Call;

/* Computes `out->count` rows, at least one. Every argument is FLAT with that many rows, which may exceed BATCH_ROWS.
 *
 * `out` comes from vector_new in call->scratch. Unless the function has FUNCTION_SEES_NULLS, it is already NULL
 * wherever an argument is, in a bitmap of its own; those rows may be skipped, and must raise nothing. A kernel may
 * point `out` at its arguments' strings and children, or at anything in call->scratch or call->arena.
 *
 * Room that may be far more than the arguments' size is taken by a call that can fail, such as arena_try. After that
 * failure the kernel is called again for fewer rows. A long kernel asks call_check (call_check.h) as it goes. */
typedef bool Kernel(Call *call, const Vector *const *args, Vector *out, Error *err);

/* One call site in one task. */
struct Call {
    const Function *function; /* NULL for a cast */
    Semantics semantics;
    const Type *result;
    size_t count;
    const Type *const *types;
    const Vector *const *constants; /* an argument's single value if it is a literal, else NULL */
    uint32_t partition;             /* the partition being computed */
    const FileRange *input_file;    /* where the rows come from; may be NULL */
    Arena *arena;                   /* lasts as long as the call site */
    Arena *scratch;                 /* lasts for one batch, and may be another arena in the next */
    Kernel *kernel;                 /* starts as the row's; `prepare` may choose another */
    void *state;                    /* for `prepare` and the kernel */
    /* Evaluates the lambda that is argument `index`, whose own vector is NULL. Row i takes row i of each of `variables`
     * and the other values that it reads from row rows[i] of the call. There is at least one. The result is FLAT. */
    const Vector *(*apply)(Call *call, size_t index, const Vector *const *variables, Selection rows, Error *err);
};

typedef enum FunctionFlag {
    FUNCTION_SEES_NULLS = 1 << 0,       /* a NULL argument does not by itself make the result NULL */
    FUNCTION_MAY_BE_NULL = 1 << 1,      /* the result can be NULL though no argument is */
    FUNCTION_NEVER_NULL = 1 << 2,       /* with FUNCTION_SEES_NULLS */
    FUNCTION_NEVER_FAILS = 1 << 3,      /* no value raises an error, so it may run on rows that a filter would drop */
    FUNCTION_NONDETERMINISTIC = 1 << 4, /* never folded, shared or moved. A seed is its last argument */
    FUNCTION_COMMUTATIVE = 1 << 5,
    FUNCTION_TAKES_SEED = 1 << 6, /* called without its last argument, it is given a random BIGINT by the analyzer */
    FUNCTION_FAILS_ONLY_IN_ANSI = 1 << 7,
    FUNCTION_INTERNAL = 1 << 8,       /* it stands for syntax: only an `implicit` call can name it */
    FUNCTION_TAKES_NAMES = 1 << 9,    /* the analyzer puts each argument's name, or its position, before them all */
    FUNCTION_TAKES_SCHEMA = 1 << 10,  /* the analyzer parses its second argument, and puts a NULL of that type there */
    FUNCTION_CASTS_NOTHING = 1 << 11, /* an argument has its parameter's type already, or is an untyped NULL */
    FUNCTION_NEEDS_TYPED_LIST = 1 << 12, /* an untyped NULL is no array or map. This holds wherever there is a lambda */
    FUNCTION_CASTS_ITS_ONLY_ARGUMENT = 1 << 13, /* with one argument it is a cast to its result's type */
    FUNCTION_NEEDS_NO_BRACKETS = 1 << 14,       /* its bare name calls it, unless a column has that name */
    FUNCTION_OF_DATAFRAMES = 1 << 15,           /* with FUNCTION_INTERNAL: a DataFrame can call it, though SQL cannot */
    FUNCTION_TRY_OPERATOR = 1 << 16,          /* the try_ form of an operator: a cast of its operands gives NULL too */
    FUNCTION_MAY_IGNORE_NULLS = 1 << 17,      /* it takes IGNORE NULLS; an aggregate does so as a second argument */
    FUNCTION_NEEDS_WHOLE_PARTITION = 1 << 18, /* an aggregate that sorts its rows: its OVER has no order or frame */
    FUNCTION_NULL_WITHOUT_ROWS = 1 << 19,     /* an aggregate that is known to give NULL for no rows */
    FUNCTION_READS_LITTLE = 1 << 20, /* its time and memory do not grow with the size of a string or an array */
} FunctionFlag;

/* A list of strings, which ends at a NULL. A list that is NULL itself is empty. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline size_t words_count(const char *const *words) {
    size_t count = 0;
    while (words && words[count]) {
        count++;
    }
    return count;
}

/* Patterns for the text of a call, by its number of arguments, as in BY_COUNT([2] = "$1 LIKE $2"). `$n` stands for
 * argument n. */
enum { PATTERN_COUNT = 4 };
#define BY_COUNT(...) ((const char *const[PATTERN_COUNT]){__VA_ARGS__})

/* NULL if there is none for that many arguments. */
static inline const char *pattern_for_count(const char *const *patterns, size_t count) {
    return patterns && count < PATTERN_COUNT ? patterns[count] : NULL;
}

/* Where Spark does not name the column of a call as the call was written. */
typedef struct ColumnNaming {
    const char *name;            /* shown in place of the name that was written */
    const char *const *patterns; /* BY_COUNT: the whole name, which takes precedence over the other fields */
    bool only_if_chosen;         /* `patterns` hold only where the arguments' types choose this row */
    bool hides_last_argument;    /* the last parameter of the signature is never shown */
    uint8_t lambda_variables[2]; /* how many variables each lambda shows, if it was written as a plain expression */
} ColumnNaming;

/* A row is computed by a `kernel`, an `aggregate` or a `window`. A row with none of these has a `rewrite` or a `rule`,
 * and its signature only gives the number of its arguments and its line in the reference.
 *
 * What is needed before the arguments have types is read from the first row of the name that takes that many
 * (function_for_call). So such rows must agree in `rule`, `parameters`, `syntax` and `column.name`. */
struct Function {
    const char *name;           /* in lower case */
    const char *const *aliases; /* WORDS: other names, which share everything else in the row */
    /* "parameters -> result". A parameter is a type that arguments are implicitly cast to (boolean, tinyint, smallint,
     * int, bigint, float, double, string, binary, date, timestamp, timestamp_ntz) or a class that keeps the argument's
     * own type (any, integral, numeric, decimal, year_month, day_time, array, map, struct). `[x]` is optional and
     * `x...` is any number. Arguments named T are all cast to their common type. The result is a type, `array<type>`,
     * T, `$n` for the type of argument n (from 1), `session_timestamp` for the one that spark.sql.timestampType names,
     * or `?` where `bind` decides.
     *
     * Among rows of one name, the one that needs the fewest casts is taken, and of those the first. */
    const char *signature;
    /* One sentence, for the reference. A row with none is not listed, because another row of its name describes it. */
    const char *summary;
    unsigned flags;
    int variant; /* lets one kernel serve several rows */

    /* Optional. A row that does not claim the arguments is taken only if no other row of its name fits them. */
    bool (*claims)(const Binding *binding);
    /* Optional. Runs after the signature has matched, and may change types, result and nullable, or refuse the call. */
    bool (*bind)(Binding *binding, Error *err);
    /* Optional. Runs once for a call site, to compile a constant pattern or choose a kernel by type. It leaves errors
     * about values to the kernel, because the call may stand in a branch that is never taken. */
    bool (*prepare)(Call *call, Error *err);
    Kernel *kernel;
    /* Optional. Whether a call with these literals, NULL for the other arguments, is as with FUNCTION_NEVER_FAILS. */
    bool (*is_safe)(const Vector *const *constants, size_t count);
    /* In a function that takes lambdas, as its last `lambda` parameters. Given the arguments before them, it may change
     * their types, and lists the variables that argument `index` can have, of which it needs the first `*least`. */
    bool (*variables)(Binding *binding, size_t index, FieldList *variables, size_t *least, Error *err);
    /* Set, instead of `kernel`, in an aggregate function. */
    const Aggregate *aggregate;
    /* The same in a function that needs an OVER clause. */
    const WindowFunction *window;
    /* Set, instead of `kernel`, in a function that stands for an expression. It is SQL made of calls, operators, AND,
     * OR and literals, in which a, b, c... are the arguments. One that is large, or is not deterministic, is computed
     * once, however often it is read. */
    const char *rewrite;
    FunctionRule rule;
    FunctionEvaluation evaluation;

    /* WORDS: a name for each parameter, if arguments may be given as `name => value`. */
    const char *const *parameters;
    /* WORDS: the values of the last parameters where they are left out, as the column's name shows them. The kernel
     * supplies them itself. Only a call with named arguments is given these, as strings or as NULL. */
    const char *const *defaults;
    /* BY_COUNT: how a call is printed in names, errors and plans, if not as name(a, b) or (a + b). */
    const char *const *syntax;
    ColumnNaming column;
};

static inline bool function_is_computed(const Function *row) { return row->kernel || row->aggregate || row->window; }

static inline bool function_is_generator(const Function *row) {
    return row->rule >= RULE_EXPLODE && row->rule <= RULE_STACK;
}

typedef struct FunctionFamily {
    const char *name;
    const Function *functions;
    size_t count;
} FunctionFamily;

#define FUNCTION_FAMILY(family, table)                                                                                 \
    const FunctionFamily family##_family = {.name = #family, .functions = table, .count = COUNT_OF(table)}
