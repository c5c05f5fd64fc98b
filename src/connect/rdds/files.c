/* files.c: the messages RddListing and RddSave. */
#include "connect/rdds/files.h"

#include "catalog/location.h"
#include "command/dml/plain_files.h"
#include "exec/python/part_files.h"

/* With the longest paths, a reply is still far under the size that a client accepts. */
enum { FILES_PER_REPLY = 4096 };

static bool send_files(Execute *execute, Arena *scratch, const DataFile *files, size_t count, Error *err) {
    Arena *arena = arena_child(scratch);
    Wire__RddReply answer = WIRE__RDD_REPLY__INIT;
    answer.files = ARENA_ARRAY(arena, Wire__RddFile *, count);
    answer.n_files = count;
    for (size_t at = 0; at < count; at++) {
        answer.files[at] = WIRE_NEW(arena, rdd_file);
        answer.files[at]->path = wire_binary(files[at].path);
        answer.files[at]->size = files[at].status.size;
    }
    bool sent = rdd_reply(execute, arena, &answer, err);
    arena_free(arena);
    return sent;
}

bool rdd_files_list(Execute *execute, Arena *scratch, const Wire__RddListing *message, Error *err) {
    Str location, subfolder;
    DataFileList files;
    if (!location_resolve(scratch, wire_bytes(message->path), &location, err) ||
        !plain_files_list(scratch, location, message->recursive, &files, &subfolder, err)) {
        return false;
    }
    if (subfolder.data) {
        Wire__RddReply answer = WIRE__RDD_REPLY__INIT;
        answer.has_subfolder = true;
        answer.subfolder = wire_binary(subfolder);
        return rdd_reply(execute, scratch, &answer, err);
    }
    for (size_t first = 0; first < files.count; first += FILES_PER_REPLY) {
        if (!send_files(execute, scratch, files.items + first, MIN(files.count - first, FILES_PER_REPLY), err)) {
            return false;
        }
    }
    return true;
}

bool rdd_files_save(Execute *execute, Command *command, const Run *run, Lineage *contents, const Wire__RddSave *message,
                    Error *err) {
    Str location;
    const FileCodec *codec;
    if (!location_resolve(command->arena, wire_bytes(message->folder), &location, err) ||
        !file_codec_find(str_from(message->compression), &codec, err)) {
        return false;
    }
    if (!path_has(location, FILES_RENAME_ATOMICALLY)) {
        return error_unsupported(err, "saving the partitions of an RDD as numbered files in %s", location.data);
    }
    PlainWrite *write = plain_write_begin(command, location, message->overwrites, message->marks_success, err);
    if (!write) {
        return false;
    }
    StrList names;
    operation_end_turn(execute->operation);
    bool is_written =
        part_files_write(command->arena, run, lineage_rdd(contents), plain_write_staging(write), codec, &names, err);
    operation_take_turn(execute->operation);
    return is_written && plain_write_commit(write, names, err);
}
