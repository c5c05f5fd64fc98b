/* zone_system.c: the machine's zone, found where a JVM looks for it. */
#include "value/datetime/zone.h"
#include "value/datetime/zone_rules.h"
#include "value/datetime/zone_table.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCAL_TIME_FILE "/etc/localtime"
#define ZONE_NAME_FILE "/etc/timezone"

static _Atomic(const Zone *) chosen_zone;

void zone_set_system(const Zone *zone) { chosen_zone = zone; }

/* Java reads GMT+8 as east of Greenwich, and no other name with a sign that is not a region's. */
static const Zone *zone_named(Str name) {
    name = str_starts_with(name, STR("posix/")) ? str_slice(name, strlen("posix/"), name.size) : name;
    Scanner in = scanner_over(name);
    while (ascii_is_letter(scanner_peek(&in))) {
        in.next++;
    }
    bool is_offset = scanner_peek(&in) == '+' || scanner_peek(&in) == '-';
    bool is_javas = !is_offset || str_starts_with(name, STR("GMT")) || zone_table_region(name);
    return is_javas ? zone_lookup(name) : NULL;
}

static const Zone *zone_of_offset(int32_t offset) {
    char name[sizeof("GMT+999999:00")];
    snprintf(name, sizeof(name), "GMT%c%02d:%02d", offset < 0 ? '-' : '+', abs(offset) / 3600, abs(offset) / 60 % 60);
    if (offset % 60) {
        return NULL;
    }
    return zone_lookup(offset ? str_from(name) : STR("GMT"));
}

/* Such as CST-8. For one with daylight saving, Java keeps for all dates the offset that held when it started. */
static const Zone *zone_of_posix_rule(Str rule) {
    int32_t offset = 0;
    return str_is_fold(rule, "UTC") || zone_rules_read_fixed(rule, &offset) ? zone_of_offset(offset) : NULL;
}

/* A file that has only one offset needs no database to be recognised. */
static const Zone *zone_of_fixed_file(Str file) {
    ZoneRules rules;
    if (!zone_rules_read(file, &rules)) {
        return NULL;
    }
    free(rules.periods);
    return rules.period_count == 1 && !rules.recurs ? zone_of_offset(rules.standard.offset) : NULL;
}

static const Zone *zone_with_same_file(const char *path) {
    Str wanted = zone_file_read(path);
    const Zone *zone = NULL;
    const ZoneRegion *region;
    /* Links share a file, so the regions that have rules of their own come first. */
    for (int pass = 0; wanted.data && !zone && pass < 2; pass++) {
        for (size_t at = 0; !zone && (region = zone_table_region_at(at)); at++) {
            bool is_main = !region->rules[0] || strcmp(region->id, "UTC") == 0;
            Str file = is_main == (pass == 0) ? zone_file_of_region(str_from(region->id)) : (Str){0};
            zone = file.data && str_equal(file, wanted) ? zone_lookup(str_from(region->id)) : NULL;
            free((char *)file.data);
        }
    }
    if (wanted.data && !zone) {
        zone = zone_of_fixed_file(wanted);
    }
    free((char *)wanted.data);
    return zone;
}

/* A link into the tz database names its zone. A copy, as Docker mounts one, is recognised by its contents. */
static const Zone *zone_of_file(const char *path) {
    char link[PATH_MAX];
    ssize_t size = readlink(path, link, sizeof(link));
    Str target = size > 0 ? (Str){.data = link, .size = (size_t)size} : str_from(path), folder = STR("zoneinfo/");
    size_t at = str_find(target, folder);
    return at == SIZE_MAX ? zone_with_same_file(path) : zone_named(str_slice(target, at + folder.size, target.size));
}

static const Zone *configured_zone;

static void read_configured_zone(void) {
    Str name = zone_file_read(ZONE_NAME_FILE);
    configured_zone = name.data ? zone_named(str_trim(name)) : NULL;
    struct stat status;
    if (!configured_zone && lstat(LOCAL_TIME_FILE, &status) == 0) {
        configured_zone = zone_of_file(LOCAL_TIME_FILE);
    } else if (!name.size) {
        configured_zone = zone_of_offset(0);
    }
    free((char *)name.data);
}

static const Zone *zone_of_variable(const char *value) {
    /* Recognising a file is slow, so the last answer is kept. */
    static _Thread_local char last_path[PATH_MAX];
    static _Thread_local const Zone *last_zone;
    value += value[0] == ':';
    if (value[0] != '/') {
        const Zone *zone = zone_named(str_from(value));
        return zone ? zone : zone_of_posix_rule(str_from(value));
    }
    if (strcmp(value, last_path) != 0) {
        snprintf(last_path, sizeof(last_path), "%s", value);
        last_zone = zone_of_file(value);
    }
    return last_zone;
}

static const char *variable(void) {
    const char *value = getenv("TZ");
    return value && value[0] ? value : NULL;
}

static const Zone *find_system_zone(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (chosen_zone) {
        return chosen_zone;
    }
    if (variable()) {
        return zone_of_variable(variable());
    }
    pthread_once(&once, read_configured_zone);
    return configured_zone;
}

bool zone_check_system(Error *err) {
    if (find_system_zone()) {
        return true;
    }
    return error_set(err, ERR_UNKNOWN_MACHINE_ZONE,
                     variable() ? param_format("timeZone", "TZ=%s", variable())
                                : param_text("timeZone", "from " ZONE_NAME_FILE " or " LOCAL_TIME_FILE));
}

const Zone *zone_system(void) {
    const Zone *zone = find_system_zone();
    return zone ? zone : zone_utc();
}
