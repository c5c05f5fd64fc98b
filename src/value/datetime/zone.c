/* zone.c: finds zones by name, keeps them for the life of the process, and converts through them. */
#include "value/datetime/zone.h"

#include "base/hash.h"
#include "value/datetime/calendar_lanes.h"
#include "value/datetime/zone_index.h"
#include "value/datetime/zone_rules.h"
#include "value/datetime/zone_table.h"
#include "value/scanner.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#define START_OF_1900 (INT64_C(-2208988800) * MICROS_PER_SECOND)
enum { NAME_SIZE = 64, BUCKET_COUNT = 1024, OFFSET_LIMIT = 18 * 3600 };

struct Zone {
    const Zone *next_in_bucket;
    char name[NAME_SIZE];
    char id[NAME_SIZE];
    const ZoneNames *names;
    bool fixed;
    ZoneRules rules;        /* of a fixed zone, only `standard` counts */
    const ZoneIndex *index; /* NULL in a fixed zone */
};

static const Zone utc = {.name = "UTC", .id = "UTC", .fixed = true};

/* Zones are only ever added, at the head of a bucket, so finding one takes no lock. */
static _Atomic(const Zone *) buckets[BUCKET_COUNT];
static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

/* The three-letter ids of java.util.TimeZone. */
static const char *const short_ids[][2] = {
    {"ACT", "Australia/Darwin"},
    {"AET", "Australia/Sydney"},
    {"AGT", "America/Argentina/Buenos_Aires"},
    {"ART", "Africa/Cairo"},
    {"AST", "America/Anchorage"},
    {"BET", "America/Sao_Paulo"},
    {"BST", "Asia/Dhaka"},
    {"CAT", "Africa/Harare"},
    {"CNT", "America/St_Johns"},
    {"CST", "America/Chicago"},
    {"CTT", "Asia/Shanghai"},
    {"EAT", "Africa/Addis_Ababa"},
    {"ECT", "Europe/Paris"},
    {"EST", "-05:00"},
    {"HST", "-10:00"},
    {"IET", "America/Indiana/Indianapolis"},
    {"IST", "Asia/Kolkata"},
    {"JST", "Asia/Tokyo"},
    {"MIT", "Pacific/Apia"},
    {"MST", "-07:00"},
    {"NET", "Asia/Yerevan"},
    {"NST", "Pacific/Auckland"},
    {"PLT", "Asia/Karachi"},
    {"PNT", "America/Phoenix"},
    {"PRT", "America/Puerto_Rico"},
    {"PST", "America/Los_Angeles"},
    {"SST", "Pacific/Guadalcanal"},
    {"VST", "Asia/Ho_Chi_Minh"},
};

/* "+h", "+hh", "+hhmm", "+hhmmss", "+h:m" or "+h:mm:ss", where an h or an m alone may also be two digits. */
static bool parse_offset(Scanner in, int32_t *offset) {
    bool negative = scanner_take(&in, '-');
    int64_t hours, minutes = 0, seconds = 0;
    if ((!negative && !scanner_take(&in, '+')) || !scanner_take_number(&in, 1, 2, &hours)) {
        return false;
    }
    if (scanner_take(&in, ':')) {
        int least = scanner_rest(&in).size == 1 ? 1 : 2;
        if (!scanner_take_number(&in, least, 2, &minutes) ||
            (scanner_take(&in, ':') && !scanner_take_number(&in, 2, 2, &seconds))) {
            return false;
        }
    } else if (scanner_take_number(&in, 2, 2, &minutes)) {
        scanner_take_number(&in, 2, 2, &seconds);
    }
    int32_t size = (int32_t)((hours * 60 + minutes) * 60 + seconds);
    *offset = negative ? -size : size;
    return scanner_done(&in) && minutes < 60 && seconds < 60 && size <= OFFSET_LIMIT;
}

/* The length of the UTC, GMT or UT that an offset may begin with. */
static size_t prefix_size(Str name) {
    if (str_starts_with(name, STR("UTC")) || str_starts_with(name, STR("GMT"))) {
        return 3;
    }
    return str_starts_with(name, STR("UT")) ? 2 : 0;
}

static bool parse_fixed(Str name, int32_t *offset) {
    size_t prefix = prefix_size(name);
    *offset = 0;
    return str_is(name, "Z") || prefix == name.size ||
           parse_offset(scanner_over(str_slice(name, prefix, name.size)), offset);
}

static void spell_offset(Str prefix, int32_t offset, char id[NAME_SIZE]) {
    int size = abs(offset);
    if (!offset) {
        snprintf(id, NAME_SIZE, "%.*s%s", STR_ARG(prefix), prefix.size ? "" : "Z");
        return;
    }
    int length = snprintf(id, NAME_SIZE, "%.*s%c%02d:%02d", STR_ARG(prefix), offset < 0 ? '-' : '+', size / 3600,
                          size / 60 % 60);
    if (size % 60) {
        snprintf(id + length, NAME_SIZE - (size_t)length, ":%02d", size % 60);
    }
}

/* Each part of a region's name starts with a capital, so the name cannot leave the database's folder. */
static bool is_region_name(Str name) {
    for (size_t at = 0; at < name.size; at++) {
        char character = name.data[at];
        bool valid = !at || name.data[at - 1] == '/' ? character >= 'A' && character <= 'Z'
                                                     : ascii_is_letter(character) || ascii_is_digit(character) ||
                                                           (character && strchr("/_+-", character));
        if (!valid) {
            return false;
        }
    }
    return true;
}

static bool load_rules(Str region, ZoneRules *rules) {
    Str file = zone_file_of_region(region);
    bool loaded = file.data && zone_rules_read(file, rules);
    free((char *)file.data);
    return loaded;
}

/* A link is read through the region that Java links it to. A system may lack its file, or keep another history in it.
 */
static bool define_region(Str id, Zone *zone) {
    const ZoneRegion *region = zone_table_region(id);
    Str rules = region && region->rules[0] ? str_from(region->rules) : id;
    Scanner in = scanner_over(rules);
    int32_t offset;
    if (scanner_take_word(&in, "SystemV") && parse_offset(in, &offset)) {
        return zone_rules_of_system_v(offset, &zone->rules);
    }
    zone->fixed = parse_fixed(rules, &zone->rules.standard.offset);
    /* A zone that is newer than the table is in some area. The files that are not, such as Factory, are no zones. */
    bool may_exist = region || (is_region_name(id) && memchr(id.data, '/', id.size));
    return zone->fixed || (may_exist && load_rules(rules, &zone->rules));
}

static bool define_zone(Str name, Zone *zone) {
    memcpy(zone->name, name.data, name.size);
    for (size_t at = 0; at < COUNT_OF(short_ids); at++) {
        name = str_is(name, short_ids[at][0]) ? str_from(short_ids[at][1]) : name;
    }
    zone->fixed = parse_fixed(name, &zone->rules.standard.offset);
    if (zone->fixed) {
        spell_offset(str_slice(name, 0, prefix_size(name)), zone->rules.standard.offset, zone->id);
        return true;
    }
    memcpy(zone->id, name.data, name.size);
    if (!define_region(name, zone)) {
        return false;
    }
    zone->index = zone->fixed ? NULL : zone_index_build(&zone->rules);
    if (!zone->fixed && !zone->index) {
        free(zone->rules.periods);
        return false;
    }
    return true;
}

static const ZoneNames *names_of_id(Str id) {
    const ZoneRegion *region = zone_table_region(id);
    return region ? zone_table_names(region->names) : NULL;
}

static const Zone *search(const Zone *zone, Str name) {
    while (zone && !str_is(name, zone->name)) {
        zone = zone->next_in_bucket;
    }
    return zone;
}

static const Zone *add_zone(_Atomic(const Zone *) *bucket, Str name) {
    pthread_mutex_lock(&adding);
    const Zone *found = search(*bucket, name);
    Zone *zone = found ? NULL : calloc(1, sizeof(Zone));
    if (zone && define_zone(name, zone)) {
        zone->names = names_of_id(zone_id(zone));
        zone->next_in_bucket = *bucket;
        *bucket = found = zone;
    } else {
        free(zone);
    }
    pthread_mutex_unlock(&adding);
    return found;
}

const Zone *zone_lookup(Str name) {
    if (str_is(name, utc.name)) {
        return &utc;
    }
    if (!name.size || name.size >= NAME_SIZE) {
        return NULL;
    }
    _Atomic(const Zone *) *bucket = &buckets[hash_bytes(name.data, name.size) % BUCKET_COUNT];
    const Zone *zone = search(*bucket, name);
    return zone ? zone : add_zone(bucket, name);
}

const Zone *zone_find(Str name, Error *err) {
    const Zone *zone = zone_lookup(name);
    if (!zone) {
        error_set(err, ERR_INVALID_TIMEZONE, param_str("timeZone", name));
    }
    return zone;
}

const Zone *zone_utc(void) { return &utc; }

Str zone_name(const Zone *zone) { return str_from(zone->name); }
Str zone_id(const Zone *zone) { return str_from(zone->id); }

const ZoneNames *zone_names(const Zone *zone) { return zone == &utc ? names_of_id(zone_id(zone)) : zone->names; }

bool zone_is_fixed(const Zone *zone) { return zone->fixed; }

const ZoneIndex *zone_index(const Zone *zone) { return zone->index; }

static const ZonePeriod *period_at(const Zone *zone, int64_t instant) {
    return zone->fixed ? &zone->rules.standard : zone_rules_at(&zone->rules, floor_divide(instant, MICROS_PER_SECOND));
}

int32_t zone_offset(const Zone *zone, int64_t instant) {
    const ZoneSpan *span = zone->index ? zone_index_find(zone->index, instant) : NULL;
    return span ? (int32_t)(span->offset / MICROS_PER_SECOND) : period_at(zone, instant)->offset;
}

bool zone_saves_daylight(const Zone *zone, int64_t instant) { return period_at(zone, instant)->daylight; }

int32_t zone_standard_offset(const Zone *zone, int64_t instant) {
    return zone->fixed ? zone->rules.standard.offset
                       : zone_rules_standard_at(&zone->rules, floor_divide(instant, MICROS_PER_SECOND));
}

int32_t zone_current_saving(const Zone *zone) {
    return zone->rules.recurs ? zone->rules.daylight.offset - zone->rules.standard.offset : 0;
}

int32_t zone_legacy_offset(const Zone *zone, int64_t instant) {
    return instant < START_OF_1900 ? zone->rules.standard.offset : zone_offset(zone, instant);
}

/* Stops at the ends of the range. */
static int64_t add_seconds(int64_t micros, int32_t seconds) {
    int64_t sum;
    if (__builtin_add_overflow(micros, seconds * MICROS_PER_SECOND, &sum)) {
        return micros < 0 ? INT64_MIN : INT64_MAX;
    }
    return sum;
}

int64_t zone_to_local(const Zone *zone, int64_t instant) { return add_seconds(instant, zone_offset(zone, instant)); }

static int32_t offset_of_local(const Zone *zone, int64_t local_seconds) {
    if (zone->fixed) {
        return zone->rules.standard.offset;
    }
    const ZoneSpan *span = lane_is_within(local_seconds, 40)
                               ? zone_index_find_steady(zone->index, local_seconds * MICROS_PER_SECOND)
                               : NULL;
    if (span) {
        return (int32_t)(span->offset / MICROS_PER_SECOND);
    }
    /* No zone changes its offset twice within two days, so the answer is the offset on one side or the other. */
    const ZoneRules *rules = &zone->rules;
    int32_t before = zone_rules_at(rules, local_seconds - SECONDS_PER_DAY)->offset;
    int32_t after = zone_rules_at(rules, local_seconds - before)->offset;
    return after == before || zone_rules_at(rules, local_seconds - after)->offset == after ? after : before;
}

int64_t zone_to_instant(const Zone *zone, int64_t local) {
    return add_seconds(local, -offset_of_local(zone, floor_divide(local, MICROS_PER_SECOND)));
}

int64_t zone_to_instant_near(const Zone *zone, int64_t local, int32_t preferred) {
    int64_t instant = add_seconds(local, -preferred);
    return zone_offset(zone, instant) == preferred ? instant : zone_to_instant(zone, local);
}

bool zone_instant_of(const Zone *zone, int64_t days, int64_t time_of_day, int64_t *instant) {
    int64_t offset = offset_of_local(zone, days * SECONDS_PER_DAY + floor_divide(time_of_day, MICROS_PER_SECOND));
    Int128 micros = (Int128)days * MICROS_PER_DAY + time_of_day - offset * MICROS_PER_SECOND;
    if (micros != (int64_t)micros) {
        return false;
    }
    *instant = (int64_t)micros;
    return true;
}

/* java.util.TimeZone, which the old writers used, knows no changes before 1900 and takes today's standard offset. */
int64_t zone_julian_to_gregorian(const Zone *zone, int64_t instant) {
    if (instant >= START_OF_1900) {
        return instant;
    }
    return zone_to_instant(zone,
                           calendar_julian_to_gregorian_micros(add_seconds(instant, zone->rules.standard.offset)));
}

int64_t zone_gregorian_to_julian(const Zone *zone, int64_t instant) {
    if (instant >= START_OF_1900) {
        return instant;
    }
    return add_seconds(calendar_gregorian_to_julian_micros(zone_to_local(zone, instant)), -zone->rules.standard.offset);
}
