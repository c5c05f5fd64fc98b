/* submit.c: `firesteel submit` and `firesteel pipelines`, which become the Python that runs the job. As with
 * spark-submit, the engine starts when the job asks for its session, so the job's own settings count too. */
#include "cli/subcommands.h"
#include "cli/terminal/terminal.h"
#include "worker/interpreter.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FLAG_ATOMIC };

static const Flag flags[] = {
    [FLAG_ATOMIC] = {.names = "--atomic", .operand = NULL, .help = "Commit all changes at the end, or none"},
    {.names = "--py-files",
     .operand = "LIST",
     .help = "Modules and .zip files that the job and its functions can import",
     .setting = "spark.submit.pyFiles"},
    {.names = "--files", .operand = "LIST", .help = "Files that SparkFiles.get finds", .setting = "spark.files"},
};

/* `module` of python/firesteel takes the operands, of which the first is `needed`. */
static int become_python(Arena *arena, Arguments arguments, const char *module, const char *synopsis,
                         const char *needed) {
    Usage usage = {.synopsis = synopsis, .flags = flags, .flag_count = COUNT_OF(flags), .takes_operands = true};
    Launch launch;
    int status;
    if (!launch_parse(arena, &usage, arguments, &launch, &status)) {
        return status;
    }
    if (!launch.operands.count) {
        fprintf(stderr, "firesteel: %s needs %s\n\nUsage: %s\n", module, needed, synopsis);
        return EXIT_USAGE;
    }
    StrList command = interpreter_command(arena, module);
    for (size_t at = 0; at < launch.operands.count; at++) {
        list_push(arena, &command, str_from(launch.operands.items[at]));
    }
    setenv("FIRESTEEL", interpreter_own_program(arena).data, true);
    setenv("FIRESTEEL_SUBMIT_SETTINGS", launch_settings_json(arena, launch.settings).data, true);
    if (launch.values[FLAG_ATOMIC].count) {
        setenv("FIRESTEEL_SUBMIT_ATOMIC", "1", true);
    }
    setenv("PYTHONHASHSEED", "0", false); /* as the workers have it, so that the job places keys as they do */
    execvp(command.items[0].data, interpreter_argument_vector(arena, command));
    Error err;
    error_set(&err, ERR_PYTHON_WORKER_NOT_STARTED, param_str("python", command.items[0]),
              param_text("reason", strerror(errno)));
    return terminal_report(&err);
}

int subcommand_submit(Arena *arena, Arguments arguments) {
    return become_python(arena, arguments, "submit", "firesteel submit [OPTIONS] JOB.py [ARGUMENTS]", "a job to run");
}

int subcommand_pipelines(Arena *arena, Arguments arguments) {
    return become_python(arena, arguments, "pipelines", "firesteel pipelines [OPTIONS] run|dry-run|init [ARGUMENTS]",
                         "a command");
}
