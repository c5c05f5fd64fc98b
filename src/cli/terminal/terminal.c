/* terminal.c: errors with their place, warnings, and signals. */
#include "cli/terminal/terminal.h"

#include "cli/terminal/progress.h"
#include "command/transaction/job.h"
#include "report/report.h"
#include "session/secrets/session_secrets.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Of a long line, this many bytes are shown on each side of the place. */
enum { CONTEXT_SIZE = 100 };

static void print_warning(UNUSED void *context, const char *message) {
    char shown[ERROR_MESSAGE_SIZE];
    snprintf(shown, sizeof(shown), "%s", message);
    redact_message_alone((Options){0}, shown);
    progress_clear();
    fprintf(stderr, "Warning: %s\n", shown);
}

const Warnings terminal_warnings = {.report = print_warning};

int terminal_report(const Error *err) {
    char message[ERROR_MESSAGE_SIZE];
    Error shown = *err;
    redact_error_alone((Options){0}, &shown); /* it may not have come through a session */
    progress_clear();
    fflush(stdout);
    fprintf(stderr, "%s\n", error_message(&shown, message));
    return EXIT_FAILURE;
}

int terminal_end_job(Engine *engine, const Cancel *cancel, int status) {
    Error err;
    if (status != EXIT_SUCCESS) {
        fputs("The job did not succeed, so --atomic has left every table as it was.\n", stderr);
        return status;
    }
    if (job_commit(engine, cancel, &err)) {
        return EXIT_SUCCESS;
    }
    terminal_report(&err);
    return err.condition == ERR_CANCELLED ? EXIT_INTERRUPTED : EXIT_FAILURE;
}

int terminal_stop_engine(Engine *engine, int status) {
    Error err;
    if (engine && !report_write(engine, &err)) {
        terminal_report(&err);
        status = status ? status : EXIT_FAILURE;
    }
    engine_stop(engine);
    return status;
}

static bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

Position terminal_position_after(Position start, Str text) {
    for (size_t at = 0; at < text.size; at++) {
        start.line += text.data[at] == '\n';
        start.column = text.data[at] == '\n' ? 1 : start.column + starts_character(text.data[at]);
    }
    return start;
}

static void print_underlined(Str text, size_t offset, size_t size) {
    size_t from = offset, to = offset;
    while (from > 0 && text.data[from - 1] != '\n' &&
           (offset - from < CONTEXT_SIZE || !starts_character(text.data[from]))) {
        from--;
    }
    while (to < text.size && text.data[to] != '\n' && text.data[to] != '\r' &&
           (to - offset < CONTEXT_SIZE || !starts_character(text.data[to]))) {
        to++;
    }
    fprintf(stderr, "    %.*s\n    ", STR_ARG(str_slice(text, from, to)));
    for (size_t at = from; at < MIN(offset + size, to); at++) {
        if (starts_character(text.data[at])) {
            char blank = text.data[at] == '\t' ? '\t' : ' '; /* a tab keeps the two lines aligned */
            fputc(at >= offset ? '^' : blank, stderr);
        }
    }
    fputs(offset == to ? "^\n" : "\n", stderr);
}

void terminal_report_at(Arena *scratch, const Session *session, const Error *err, Str statement, Position start) {
    terminal_report(err);
    size_t offset = MIN(err->origin.offset, statement.size);
    Position place = terminal_position_after(start, str_slice(statement, 0, offset));
    fprintf(stderr, "  at %.*s%sline %zu, column %zu:\n", STR_ARG(place.file), place.file.size ? ", " : "", place.line,
            place.column);
    Origin origin = {.offset = (uint32_t)offset, .size = err->origin.size};
    Str shown = redact_statement(session_redactor(session, scratch), statement, &origin);
    print_underlined(shown, origin.offset, MAX(origin.size, 1U));
}

static Cancel interrupt;

static void request_cancel(int number) {
    if (atomic_exchange(&interrupt.requested, true)) {
        _exit(128 + number);
    }
}

Cancel *terminal_catch_interrupts(void) {
    struct sigaction action = {.sa_handler = request_cancel, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    return &interrupt;
}
