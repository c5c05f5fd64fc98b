/* transcode.h: rewrites a page's values from any encoding that uses no dictionary as PLAIN, so that one decoder serves
 * them all and can pick values at random. Booleans become a byte each. */
#pragma once

#include "format/parquet/read/pages/page_reader.h"

/* `*values` are those of the reader's current page, and are replaced. The result may lie in `room`. */
MUST_USE bool transcode_to_plain(const PageReader *pages, Growable *room, Str *values, Error *err);
