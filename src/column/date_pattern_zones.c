/* date_pattern_zones.c: the English names of widely used zones, which the tz database does not have. */
#include "column/date_pattern_parts.h"

static const struct {
    const char *abbreviation;
    int32_t offset_minutes;
    const char *name;
    const char *region;
} names[] = {
    {"UTC", 0, "Coordinated Universal Time", "UTC"},
    {"GMT", 0, "Greenwich Mean Time", "GMT"},
    {"HST", -600, "Hawaii-Aleutian Standard Time", "Pacific/Honolulu"},
    {"AKST", -540, "Alaska Standard Time", "America/Juneau"},
    {"AKDT", -480, "Alaska Daylight Time", "America/Juneau"},
    {"PST", -480, "Pacific Standard Time", "America/Los_Angeles"},
    {"PDT", -420, "Pacific Daylight Time", "America/Los_Angeles"},
    {"MST", -420, "Mountain Standard Time", "America/Denver"},
    {"MDT", -360, "Mountain Daylight Time", "America/Denver"},
    {"CST", -360, "Central Standard Time", "America/Chicago"},
    {"CDT", -300, "Central Daylight Time", "America/Chicago"},
    {"EST", -300, "Eastern Standard Time", "America/New_York"},
    {"EDT", -240, "Eastern Daylight Time", "America/New_York"},
    {"AST", -240, "Atlantic Standard Time", "America/Halifax"},
    {"ADT", -180, "Atlantic Daylight Time", "America/Halifax"},
    {"BST", 60, "British Summer Time", "Europe/London"},
    {"WET", 0, "Western European Standard Time", "Atlantic/Canary"},
    {"WEST", 60, "Western European Summer Time", "Atlantic/Canary"},
    {"CET", 60, "Central European Standard Time", "Europe/Paris"},
    {"CEST", 120, "Central European Summer Time", "Europe/Paris"},
    {"EET", 120, "Eastern European Standard Time", "Europe/Bucharest"},
    {"EEST", 180, "Eastern European Summer Time", "Europe/Bucharest"},
    {"MSK", 180, "Moscow Standard Time", "Europe/Moscow"},
    {"IST", 330, "India Standard Time", "Asia/Kolkata"},
    {"CST", 480, "China Standard Time", "Asia/Shanghai"},
    {"HKT", 480, "Hong Kong Standard Time", "Asia/Hong_Kong"},
    {"JST", 540, "Japan Standard Time", "Asia/Tokyo"},
    {"KST", 540, "Korean Standard Time", "Asia/Seoul"},
    {"AEST", 600, "Australian Eastern Standard Time", "Australia/Sydney"},
    {"AEDT", 660, "Australian Eastern Daylight Time", "Australia/Sydney"},
    {"NZST", 720, "New Zealand Standard Time", "Pacific/Auckland"},
    {"NZDT", 780, "New Zealand Daylight Time", "Pacific/Auckland"},
};

const char *date_pattern_long_zone_name(Str abbreviation, int32_t offset) {
    for (size_t at = 0; at < COUNT_OF(names); at++) {
        if (names[at].offset_minutes * 60 == offset && str_is(abbreviation, names[at].abbreviation)) {
            return names[at].name;
        }
    }
    return NULL;
}

const Zone *date_pattern_take_zone_name(Scanner *in, bool full) {
    for (size_t at = 0; at < COUNT_OF(names); at++) {
        Scanner after = *in;
        /* In "GMT+8" and "EST5EDT" the name is only the start of an id. */
        if (scanner_take_word(&after, full ? names[at].name : names[at].abbreviation) &&
            (scanner_done(&after) || !strchr("+-0123456789", *after.next))) {
            *in = after;
            return zone_lookup(str_from(names[at].region));
        }
    }
    return NULL;
}
