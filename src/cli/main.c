/* main.c: the `firesteel` command, which hands over to a subcommand. */
#include "cli/subcommands.h"
#include "cli/terminal/terminal.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

static const struct {
    const char *name;
    Subcommand *run;
    const char *summary;
} subcommands[] = {
    {.name = "sql", .run = subcommand_sql, .summary = "Run SQL from a file, an argument or a shell, as spark-sql does"},
    {.name = "submit", .run = subcommand_submit, .summary = "Run a PySpark job, as spark-submit does"},
    {.name = "pipelines",
     .run = subcommand_pipelines,
     .summary = "Run a declarative pipeline, as spark-pipelines does"},
    {.name = "connect", .run = subcommand_connect, .summary = "Serve Spark Connect clients"},
    {.name = "register",
     .run = subcommand_register,
     .summary = "Make tables of the Parquet and ORC folders that Spark or Hive left"},
};

static void print_usage(FILE *out) {
    fputs("Usage: firesteel COMMAND [OPTIONS]\n\n", out);
    for (size_t at = 0; at < COUNT_OF(subcommands); at++) {
        fprintf(out, "  %-10s%s\n", subcommands[at].name, subcommands[at].summary);
    }
    fputs("\nEach command has --help.\n", out);
}

/* A transaction keeps two files open for each table that it changes, and a process usually starts with leave for 1024.
 * Some programs that it starts would try to close every possible one, so it does not ask for all that it could have. */
static void raise_open_file_limit(void) {
    enum { WANTED = 1 << 16 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < WANTED) {
        limit.rlim_cur = MIN(limit.rlim_max, (rlim_t)WANTED);
        (void)setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static int run(Subcommand *subcommand, Arguments arguments) {
    /* A file-size limit must fail a write as a full disk does, so that the statement is undone. */
    signal(SIGXFSZ, SIG_IGN);
    raise_open_file_limit();
    Error err;
    Budget *budget = budget_create(0);
    Arena *arena = budget ? arena_create(budget, &err) : NULL;
    if (!arena) {
        fputs("firesteel: out of memory\n", stderr);
        return EXIT_FAILURE;
    }
    int status = subcommand(arena, arguments);
    arena_free(arena);
    budget_free(budget);
    return status;
}

int main(int count, char **words) {
    Str first = str_from(count > 1 ? words[1] : "");
    for (size_t at = 0; at < COUNT_OF(subcommands); at++) {
        if (str_is(first, subcommands[at].name)) {
            return run(subcommands[at].run, (Arguments){.items = words + 2, .count = (size_t)count - 2});
        }
    }
    if (str_is(first, "--version")) {
        puts("Firesteel " FIRESTEEL_VERSION);
        return EXIT_SUCCESS;
    }
    bool asked = str_is(first, "--help") || str_is(first, "-h");
    if (!asked && first.size) {
        fprintf(stderr, "firesteel: unrecognized command '%s'\n\n", first.data);
    }
    print_usage(asked ? stdout : stderr);
    return asked ? EXIT_SUCCESS : EXIT_USAGE;
}
