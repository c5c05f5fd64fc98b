/* connect.c: `firesteel connect`. */
#include "base/os/sockets.h"
#include "cli/subcommands.h"
#include "cli/terminal/terminal.h"
#include "command/transaction/job.h"
#include "connect/service.h"
#include "connect/timeouts.h"
#include "server/server.h"
#include "session/settings/settings.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { FLAG_PORT, FLAG_HOST, FLAG_SOCKET, FLAG_ATTACHED, FLAG_JOB };

/* For the launcher of an attached server. */
enum { EXIT_ABANDONED_TRANSACTION = 3 };

static const Flag flags[] = {
    [FLAG_PORT] = {.names = "--port",
                   .operand = "N",
                   .help = "Listen on this port; 15002 by default, and 0 for any",
                   .setting = "spark.connect.grpc.binding.port"},
    [FLAG_HOST] = {.names = "--host",
                   .operand = "ADDRESS",
                   .help = "Listen here, not on loopback. Needs SPARK_CONNECT_AUTHENTICATE_TOKEN",
                   .setting = "spark.connect.grpc.binding.address"},
    [FLAG_SOCKET] = {.names = "--socket",
                     .operand = "PATH",
                     .help = "Listen on a Unix socket that only this user can reach"},
    [FLAG_ATTACHED] = {.names = "--attached",
                       .operand = NULL,
                       .help = "Print a line once listening, and stop when standard input ends"},
    /* For `submit --atomic`. All sessions share one transaction, which a line `commit` on standard input commits. */
    [FLAG_JOB] = {.names = "--attached-atomic"},
};

static const Usage usage = {.synopsis = "firesteel connect [OPTIONS]", .flags = flags, .flag_count = COUNT_OF(flags)};

/* A pipe, by which a signal wakes the server. A second signal ends the process at once. */
static int signals[2];

static void note_signal(int number) {
    signal(number, SIG_DFL);
    UNUSED ssize_t written = write(signals[1], "", 1);
}

/* The token is taken out of the settings and the environment, where statements, reports, workers and scripts would
 * find it. The variable does not apply to a Unix socket. */
static bool take_token(Arena *arena, Launch *launch, Endpoint *endpoint, Error *err) {
    static const char key[] = "spark.connect.authenticate.token", variable[] = "SPARK_CONNECT_AUTHENTICATE_TOKEN";
    endpoint->token_variable = variable;
    if (options_get(launch->assigned, key).data) {
        return error_set(err, ERR_TOKEN_ON_COMMAND_LINE, param_text("key", key));
    }
    endpoint->token = options_get(launch->settings, key);
    if (!endpoint->token.size && !endpoint->socket_path.data) {
        endpoint->token = arena_str(arena, str_from(getenv(variable)));
    }
    settings_remove(&launch->settings, str_from(key));
    unsetenv(variable);
    return true;
}

static bool is_attached(const Launch *launch) {
    return launch->values[FLAG_ATTACHED].count || launch->values[FLAG_JOB].count;
}

static bool read_endpoint(Arena *arena, Launch *launch, Endpoint *endpoint, Error *err) {
    Str port = settings_text(launch->settings, flags[FLAG_PORT].setting);
    int64_t number;
    if (!str_to_int64(port, &number) || number < 0 || number > UINT16_MAX) {
        return error_set(err, ERR_CANNOT_LISTEN, param_str("address", port),
                         param_text("reason", "the port must be a number from 0 to 65535"));
    }
    *endpoint = (Endpoint){
        .socket_path = launch_value(launch, FLAG_SOCKET),
        .host = option_text(launch->settings, flags[FLAG_HOST].setting, "127.0.0.1"),
        .port = (uint16_t)number,
        .is_private = is_attached(launch) && launch->values[FLAG_SOCKET].count,
    };
    return take_token(arena, launch, endpoint, err) && timeouts_read(arena, launch->settings, &endpoint->timeouts, err);
}

static void announce(const Endpoint *endpoint, FILE *out) {
    if (endpoint->socket_path.data) {
        fprintf(out, "Listening on %s\n", endpoint->socket_path.data);
    } else {
        fprintf(out, "Listening on sc://%.*s:%u\n", STR_ARG(endpoint->host), endpoint->port);
    }
    fflush(out);
}

/* It does not wait, since a signal may be what stopped the server. */
static bool was_told_to_commit(void) {
    static const char order[] = "commit\n";
    char line[sizeof(order)] = {0};
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0 &&
           read(STDIN_FILENO, line, sizeof(line) - 1) > 0 && strcmp(line, order) == 0;
}

int subcommand_connect(Arena *arena, Arguments arguments) {
    Launch launch;
    int status;
    if (!launch_parse(arena, &usage, arguments, &launch, &status)) {
        return status;
    }
    Error err;
    Endpoint endpoint;
    Engine *engine =
        read_endpoint(arena, &launch, &endpoint, &err) ? engine_start(launch.settings, terminal_warnings, &err) : NULL;
    bool has_started = engine && (!launch.values[FLAG_JOB].count || job_transaction_begin(engine, false, &err));
    int listener = has_started ? endpoint_listen(arena, &endpoint, &err) : -1;
    if (listener < 0) {
        engine_stop(engine);
        return terminal_report(&err);
    }
    bool attached = is_attached(&launch);
    bool catches = os_pipe(signals) == 0;
    signal(SIGINT, catches ? note_signal : SIG_DFL);
    signal(SIGTERM, catches ? note_signal : SIG_DFL);
    announce(&endpoint, attached ? stdout : stderr);
    server_run(engine, &connect_front_end, listener, &endpoint,
               (int[]){catches ? signals[0] : -1, attached ? STDIN_FILENO : -1});
    close(listener);
    if (endpoint.socket_path.data) {
        unlink(endpoint.socket_path.data);
    }
    status = attached && engine->has_abandoned_transaction ? EXIT_ABANDONED_TRANSACTION : EXIT_SUCCESS;
    if (engine->job) {
        status = terminal_end_job(engine, NULL, was_told_to_commit() ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    return terminal_stop_engine(engine, status);
}
