/* The registry of file systems, with one in memory under a scheme of its own; and the parts of paths and URLs. */
#include "io/file_copy.h"
#include "io/file_driver.h"
#include "io/http/url.h"
#include "property.h"

#include <stdlib.h>

/* ---- A file system of one folder, with only the required operations. ---- */

enum { MAX_FILES = 4, MAX_SIZE = 64 };

typedef struct ToyFile {
    char name[MAX_SIZE]; /* without its scheme; empty in a free place */
    char bytes[MAX_SIZE];
    size_t size;
} ToyFile;

typedef struct OpenToyFile {
    File base;
    ToyFile *stored;
} OpenToyFile;

static ToyFile toy_files[MAX_FILES];

static ToyFile *find_toy(const char *path) {
    Str name = path_without_scheme(str_from(path));
    for (size_t at = 0; at < MAX_FILES; at++) {
        if (str_is(name, toy_files[at].name)) {
            return &toy_files[at];
        }
    }
    return NULL;
}

static void name_toy(ToyFile *file, const char *path) {
    Str name = path_without_scheme(str_from(path));
    memcpy(file->name, name.data, name.size + 1);
}

static void toy_close(File *file) { free(file); }
static bool toy_sync(UNUSED File *file, UNUSED Error *err) { return true; }
static bool toy_create_folder(UNUSED const char *path, UNUSED Error *err) { return true; }

static bool toy_read(File *file, uint64_t offset, void *into, size_t size, UNUSED Error *err) {
    memcpy(into, ((OpenToyFile *)file)->stored->bytes + offset, size);
    return true;
}

static bool toy_write(File *file, const void *data, size_t size, UNUSED Error *err) {
    ToyFile *stored = ((OpenToyFile *)file)->stored;
    memcpy(stored->bytes + stored->size, data, size);
    stored->size += size;
    return true;
}

static bool toy_status(const char *path, FileStatus *status, UNUSED Error *err) {
    const ToyFile *file = find_toy(path);
    *status = (FileStatus){.exists = file, .size = file ? file->size : 0};
    return true;
}

static bool toy_list(Arena *arena, UNUSED const char *path, FolderEntries *entries, UNUSED Error *err) {
    for (const ToyFile *file = toy_files; file < toy_files + MAX_FILES; file++) {
        if (file->name[0]) {
            list_push(arena, entries, (FolderEntry){.name = path_name(str_from(file->name))});
        }
    }
    return true;
}

static bool toy_remove(const char *path, UNUSED Error *err) {
    *find_toy(path) = (ToyFile){0};
    return true;
}

static bool toy_rename(const char *from, const char *to, UNUSED Error *err) {
    name_toy(find_toy(from), to);
    return true;
}

static File *toy_open(const char *path, Error *err) {
    static const FileDriver driver = {.close = toy_close, .read = toy_read, .write = toy_write, .sync = toy_sync};
    ToyFile *stored = find_toy(path);
    if (!stored) {
        error_set(err, ERR_FILE_NOT_EXIST, param_text("path", path));
        return NULL;
    }
    OpenToyFile *file = malloc(sizeof(OpenToyFile));
    file->base = (File){.driver = &driver, .path = stored->name, .status = {.exists = true, .size = stored->size}};
    file->stored = stored;
    return &file->base;
}

static File *toy_create(const char *path, Error *err) {
    name_toy(find_toy(""), path);
    return toy_open(path, err);
}

static const FileSystem toy_file_system = {
    .description = "a toy file system",
    .schemes = {"toy", "toy+2"},
    .capabilities = FILES_RENAME_ATOMICALLY,
    .setting_prefixes = {"fs.toy."},
    .status = toy_status,
    .list = toy_list,
    .create_folder = toy_create_folder,
    .remove = toy_remove,
    .rename = toy_rename,
    .open = toy_open,
    .create = toy_create,
};

static int register_toy(UNUSED void **state) { return !file_system_register(&toy_file_system, &(Error){0}); }

/* ---- Tests. ---- */

static void write_whole(const char *path, Str text) {
    Error err;
    File *file = file_create(path, &err);
    assert_true(file && file_write(file, text.data, text.size, &err) && file_sync_later(file, &err));
    file_close(file);
}

static void assert_says(const Error *err, const char *words) {
    char message[ERROR_MESSAGE_SIZE];
    assert_non_null(strstr(error_message(err, message), words));
}

static void a_registered_scheme_serves_every_call(void **state) {
    Error err;
    write_whole("toy://host/z", STR("first"));
    assert_true(file_copy(*state, STR("toy://host/z"), STR("copied"), &err));
    assert_true(file_copy(*state, STR("copied"), STR("toy+2://host/b"), &err) && path_remove("copied", &err));
    Rename rename = {.from = STR("toy://host/b"), .to = STR("toy://host/a")};
    assert_true(files_rename((Renames){.items = &rename, .count = 1}, &err));

    FolderEntries entries;
    assert_true(folder_list(*state, "toy://host", &entries, &err));
    assert_int_equal(entries.count, 2);
    assert_true(str_is(entries.items[0].name, "a") && str_is(entries.items[1].name, "z"));
    Str contents;
    assert_true(file_read_all(*state, "toy://host/a", &contents, &err) && str_is(contents, "first"));
    File *listed = file_open_listed(STR("toy://host/a"), entries.items[0].status, &err);
    assert_int_equal(file_status(listed).size, strlen("first"));
    file_close(listed);

    FileStatus status;
    assert_true(path_remove("toy://host/a", &err) && path_status("toy://host/a", &status, &err) && !status.exists);
}

static void each_file_system_states_its_capabilities(UNUSED void **state) {
    assert_true(path_has(STR("toy://h/a"), FILES_RENAME_ATOMICALLY));
    assert_false(path_has(STR("toy://h/a"), FILES_ARE_LOCAL) || path_has(STR("toy://h/a"), FILES_LIST_BY_PREFIX));
    assert_true(path_has(STR("s3://b/a"), FILES_LIST_BY_PREFIX));
    assert_false(path_has(STR("s3://b/a"), FILES_RENAME_ATOMICALLY));
    assert_true(path_has(STR("toy"), FILES_ARE_LOCAL) && path_has(STR("file:///a"), FILES_ARE_LOCAL));
    assert_ptr_equal(path_file_system(STR("s3://a")), path_file_system(STR("s3a://b")));
    assert_true(file_systems_read_setting(STR("fs.toy.user")) && !file_systems_read_setting(STR("fs.other.user")));
}

static void a_scheme_has_one_file_system(UNUSED void **state) {
    Error err;
    assert_false(file_system_register(&(FileSystem){.schemes = {"new", "s3a"}}, &err));
    assert_false(file_system_register(&(FileSystem){.schemes = {"file"}}, &err));
    assert_false(path_status("new://host/a", &(FileStatus){0}, &err));
    assert_says(&err, "new://");
}

static void a_path_is_refused_where_it_cannot_be_used(UNUSED void **state) {
    Error err;
    assert_null(path_local("toy://host/a", &err));
    assert_says(&err, "a toy file system");
    assert_false(path_rename("toy://host/a", "a", &err));
    assert_says(&err, "another file system");
    assert_false(path_check(STR("s3://user:secret@bucket/a"), &err));
    assert_int_equal(err.condition, ERR_OBJECT_PATH_INVALID);
}

static void a_uri_has_a_scheme_an_authority_and_a_root(UNUSED void **state) {
    Str uri = STR("toy+2://host:80/a/b");
    assert_true(str_is(path_scheme(uri), "toy+2") && str_is(path_authority(uri), "host:80"));
    assert_true(str_is(path_without_scheme(uri), "host:80/a/b"));
    assert_int_equal(path_root_size(uri), strlen("toy+2://host:80"));
    assert_int_equal(path_root_size(STR("s3://bucket")), strlen("s3://bucket"));
    assert_int_equal(path_root_size(STR("/a/b")), 0);
    assert_null(path_scheme(STR("day=1:2/a")).data);
    assert_null(path_scheme(str_slice(uri, 0, strlen("toy+2:"))).data);
}

static void any_bytes_survive_percent_encoding(void **state) {
    for (int trial = 0; trial < 200; trial++) {
        uint64_t bytes = draw();
        Str text = {.data = (const char *)&bytes, .size = (size_t)draw_between(0, sizeof(bytes))};
        assert_true(str_equal(url_unescape_form(*state, url_escape(*state, text)), text));
    }
    assert_true(str_is(url_escape_path(*state, STR("a b/~+\xc3\xa9")), "a%20b/~%2B%C3%A9"));
    assert_true(str_is(url_unescape_form(*state, STR("a+b%2b%zz%4")), "a b+%zz%4"));
}

int main(void) {
    const struct CMUnitTest tests[] = {PROPERTY(a_registered_scheme_serves_every_call),
                                       PROPERTY(each_file_system_states_its_capabilities),
                                       PROPERTY(a_scheme_has_one_file_system),
                                       PROPERTY(a_path_is_refused_where_it_cannot_be_used),
                                       PROPERTY(a_uri_has_a_scheme_an_authority_and_a_root),
                                       PROPERTY(any_bytes_survive_percent_encoding)};
    return cmocka_run_group_tests(tests, register_toy, NULL);
}
