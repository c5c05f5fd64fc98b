/* unsupported.c: the functions of Spark that this engine lacks, and why. */
#include "base/os/files.h"
#include "function/registry.h"

static const struct {
    const char *names;
    const char *reason;
} lacking[] = {
    {.names = "@(reflect|try_reflect|java_method)", .reason = "calls Java"},
    {.names = "@(?(try_)parse_json|*variant*)", .reason = "needs the VARIANT type"},
    {.names = "@(current_time|make_time|?(try_)to_time|time|time_diff|time_trunc)", .reason = "needs the TIME type"},
    {.names = "@(collate|collation|collations)", .reason = "needs collations"},
    {.names = "st_*", .reason = "needs geospatial types"},
    {.names = "@(hll_*|kll_*|theta_*|approx_top_k_*)", .reason = "needs the formats of Apache DataSketches"},
    {.names = "@(from|to)_protobuf", .reason = "needs Protocol Buffers descriptors"},
};

bool function_refuse(Str name, Arena *arena, Error *err) {
    const char *lower = arena_lower(arena, name).data;
    for (size_t at = 0; at < COUNT_OF(lacking); at++) {
        if (os_name_matches(lacking[at].names, lower)) {
            return error_unsupported(err, "the function %s, which %s", lower, lacking[at].reason);
        }
    }
    return error_set(err, ERR_UNRESOLVED_ROUTINE, param_id("routineName", name));
}
