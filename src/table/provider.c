/* provider.c: the registry of providers. */
#include "table/provider.h"

#include "table/hive/provider.h"

#include <time.h>

enum { MAX_REGISTERED = 16 };

/* Written only before there are other threads. */
static const TableProvider *registered[MAX_REGISTERED];
static size_t registered_count;

static const TableProvider *find_registered(Str name) {
    for (size_t at = 0; at < registered_count; at++) {
        if (str_is_fold(name, registered[at]->name)) {
            return registered[at];
        }
    }
    return NULL;
}

void table_provider_register(const TableProvider *provider) {
    ASSERT(registered_count < MAX_REGISTERED && !find_registered(str_from(provider->name)));
    registered[registered_count++] = provider;
}

const TableProvider *table_provider_find(Str name, const Format **format, Error *err) {
    const TableProvider *provider = find_registered(name);
    *format = provider ? NULL : format_find(name, err);
    return *format ? &hive_provider : provider;
}

const TableProvider *table_provider_of(const Table *table) {
    const TableProvider *provider = find_registered(table->provider);
    return provider ? provider : &hive_provider;
}

static bool make_room(const TableProvider *provider, const Retention *retention, Str path) {
    return provider->history && provider->history->make_room && provider->history->make_room(retention, path);
}

bool table_providers_make_room(const Retention *retention, Str path) {
    bool has_room = make_room(&hive_provider, retention, path);
    for (size_t at = 0; !has_room && at < registered_count; at++) {
        has_room = make_room(registered[at], retention, path);
    }
    return has_room;
}

bool table_provider_refuse(const TableProvider *provider, const char *operation, Error *err) {
    return error_set(err, ERR_PROVIDER_LACKS_OPERATION, param_text("provider", provider->name),
                     param_text("operation", operation));
}

bool table_provider_require(const TableProvider *provider, TableCapability capability, const char *operation,
                            Error *err) {
    return provider->capabilities & capability || table_provider_refuse(provider, operation, err);
}

int64_t table_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}
