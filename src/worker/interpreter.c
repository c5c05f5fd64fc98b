/* interpreter.c: the package lies in share/firesteel, beside the program in a build and above it once installed. */
#include "worker/interpreter.h"

#include "base/os/system.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static const char *named_program;

void interpreter_set_program(const char *path) { named_program = path; }

Str interpreter_own_program(Arena *arena) {
    if (named_program) {
        return arena_str(arena, str_from(named_program));
    }
    Str path = os_program_path(arena);
    return path.data ? path : STR("./firesteel");
}

static Str beside_program(Arena *arena, const char *name) {
    Str program = interpreter_own_program(arena);
    return arena_format(arena, "%.*s/%s", (int)(strrchr(program.data, '/') - program.data), program.data, name);
}

/* In a virtual environment, the Python beside the program is the one that has the job's packages. */
static Str find_python(Arena *arena) {
    Str chosen = str_from(getenv("PYSPARK_PYTHON"));
    if (chosen.size) {
        return chosen;
    }
    Str beside = beside_program(arena, "python3");
    return access(beside.data, X_OK) == 0 ? beside : STR("python3");
}

StrList interpreter_command(Arena *arena, const char *module) {
    Str built = beside_program(arena, "share/firesteel");
    StrList command = {0};
    list_push(arena, &command, find_python(arena));
    list_push(arena, &command, STR("-c"));
    list_push(arena, &command,
              arena_format(arena, "import sys; sys.path[0] = sys.argv.pop(1); from firesteel.%s import main; main()",
                           module));
    list_push(arena, &command, access(built.data, F_OK) == 0 ? built : beside_program(arena, "../share/firesteel"));
    return command;
}

char **interpreter_argument_vector(Arena *arena, StrList arguments) {
    char **vector = ARENA_ARRAY(arena, char *, arguments.count + 1);
    for (size_t at = 0; at < arguments.count; at++) {
        vector[at] = (char *)arguments.items[at].data;
    }
    return vector;
}
