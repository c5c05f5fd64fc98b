/* read_settings.h: the options of a Parquet source, where the session also puts Spark's settings of the same name.
 *
 *     binaryAsString                        true infers STRING for a BINARY that has no annotation
 *     nanosAsLong                           true infers BIGINT for a timestamp in nanoseconds, which Spark refuses
 *     inferTimestampNTZ.enabled             false infers TIMESTAMP for a timestamp that is not an instant
 *     parquet.page.verify-checksum.enabled  false reads a page that does not match its CRC. The default is strict's
 *     datetimeRebaseMode, int96RebaseMode   CORRECTED (the default), LEGACY or EXCEPTION: the calendar of ancient dates
 *                                           in files that Spark did not write. Its own files say which they use */
#pragma once

#include "format/format.h"
#include "format/parquet/footer.h"

typedef enum RebaseMode { REBASE_CORRECTED, REBASE_LEGACY, REBASE_EXCEPTION } RebaseMode;

/* How one file counts days and instants. */
typedef struct Calendars {
    RebaseMode datetime;
    RebaseMode int96;
    const Zone *zone; /* the writer's */
} Calendars;

typedef struct ReadSettings {
    bool binary_as_string;
    bool nanos_as_long;
    bool infer_timestamp_ntz;
    bool verifies_checksums;
    Calendars calendars; /* for a file that does not say */
} ReadSettings;

MUST_USE bool read_settings_parse(const FormatContext *context, ReadSettings *settings, Error *err);

MUST_USE bool calendars_of_file(const FormatContext *context, const Footer *footer, Calendars *calendars, Error *err);
