/* write.c: staging the files of a write, and committing them. */
#include "session/write.h"

#include "base/uuid.h"
#include "session/buckets.h"
#include "session/changes.h"
#include "session/query.h"
#include "session/rehearsal.h"
#include "session/write_checks.h"

static bool set_target(Command *command, Write *write, Source target, Error *err) {
    const Session *session = command->session;
    target.options = settings_for_writing(command->arena, session->settings, target.format->name, target.options);
    write->target = arena_copy(command->arena, &target, sizeof(target));
    write->request.location = target.location;
    write->request.partition_column_count = target.partition_schema->fields.count;
    return target.format->open_writer || error_unsupported(err, "writing %s files", target.format->name);
}

bool write_to_table(Command *command, Write *write, const Table *table, Error *err) {
    const Source *source = table_source(command->arena, table, command->semantics, err);
    write->request.catalog = command->session->catalog;
    write->request.table = table;
    write->request.marks_success = !table->hive_serde;
    write->buckets = table->buckets;
    return source && set_target(command, write, *source, err);
}

bool write_to_path(Command *command, Write *write, const Source *path, Error *err) {
    write->request.marks_success = true;
    return set_target(command, write, *path, err);
}

const Plan *write_plan(Command *command, const Write *write, Error *err) {
    return write->buckets.count ? buckets_arrange(command, write, err) : write->rows;
}

static void close_file(void *file) { file_close(file); }

/* A folder tells its columns only through its files, so Spark writes one even for no rows. */
static bool write_empty_file(const Command *command, const Source *target, Error *err) {
    Arena *arena = command->arena;
    const Format *format = target->format;
    FormatContext context = {target->options, target->semantics, &command->session->engine->warnings};
    Str id;
    if (!uuid_random(arena, &id, err)) {
        return false;
    }
    Str name = arena_format(arena, "part-00000-%s-c000%.*s", id.data, STR_ARG(format->file_suffix(arena, &context)));
    File *file = file_create(path_join(arena, target->location, name).data, err);
    if (!file) {
        return false;
    }
    arena_defer(arena, close_file, file);
    Writer *writer = format->open_writer(arena, &(WriteRequest){context, file, target->data_schema}, err);
    return writer && format->finish(writer, err) && file_sync(file, err);
}

static bool stage_files(Command *command, const Write *write, Str staging, Error *err) {
    Source staged = *write->target;
    staged.location = staging;
    if (write->buckets.count) {
        staged.partition_schema = buckets_partition_schema(command->arena, staged.partition_schema);
    }
    const Plan *plan = write_plan(command, write, err);
    PreparedQuery query;
    WrittenFiles files;
    if (!plan || !query_prepare(command, plan, &query, err)) {
        return false;
    }
    bool ok = exec_write(&query.execution, query.plan, &staged, &files, err) &&
              (!write->buckets.count || buckets_name_files(command->arena, write, staging, files, err));
    arena_free(query.execution.arena);
    bool needs_file = !files.count && !staged.partition_schema->fields.count &&
                      (!write->request.table || write->request.creates_table);
    return ok && (!needs_file || write_empty_file(command, &staged, err));
}

bool write_run(Command *command, const Write *writes, size_t count, Error *err) {
    if (!write_checks_pass(command, writes, count, err)) {
        return false;
    }
    if (is_rehearsal(command)) {
        bool ok = true;
        for (size_t at = 0; ok && at < count; at++) {
            ok = rehearse_write(command, &writes[at], err);
        }
        return ok;
    }
    Commit **commits = ARENA_ARRAY(command->arena, Commit *, count);
    for (size_t at = 0; at < count; at++) {
        const CommitRequest *request = &writes[at].request;
        bool is_safe = request->mode == COMMIT_APPEND || check_spares_warehouse(command, request->location, err);
        commits[at] = is_safe ? commit_begin(command->arena, request, err) : NULL;
        if (!commits[at] || !stage_files(command, &writes[at], commit_staging(commits[at]), err) ||
            !change_will_happen(command, request->location, err)) {
            return false;
        }
    }
    if (!cancel_check(command->cancel, err) || !arena_check(command->arena, err)) {
        return false;
    }
    for (size_t at = 0; at < count; at++) {
        if (!commit_finish(commits[at], err)) {
            return false;
        }
        change_has_happened(command, writes[at].request.location);
    }
    return true;
}

Str write_describe(Arena *arena, const Write *write) {
    static const char *const verbs[] = {
        [COMMIT_APPEND] = "Append to",
        [COMMIT_OVERWRITE] = "Overwrite",
        [COMMIT_OVERWRITE_WRITTEN] = "Overwrite the written partitions of",
        [COMMIT_CREATE] = "Create",
        [COMMIT_REWRITE] = "Rewrite partitions of",
    };
    const CommitRequest *request = &write->request;
    const Table *table = request->table;
    Str name =
        table ? arena_format(arena, "%.*s.%.*s", STR_ARG(table->database), STR_ARG(table->name)) : request->location;
    return arena_format(arena, "%s %.*s%s%.*s as %s", verbs[request->mode], STR_ARG(name),
                        request->static_prefix.size ? "/" : "", STR_ARG(request->static_prefix),
                        write->target->format->name);
}
