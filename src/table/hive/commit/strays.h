/* strays.h: what must leave a folder so that only some paths remain in it. Private to table/hive. */
#pragma once

#include "table/hive/commit/protocol.h"

/* Adds the highest paths under `folder` that are not in `lasting`, which is sorted, and hold none that is. It looks
 * into no lasting path, and passes over the protocol's own folders. The protocol is locked. */
MUST_USE bool strays_find(const CommitProtocol *protocol, Str folder, StrList lasting, StrList *strays, Error *err);
/* Adds all of its subfolders, but for the protocol's own. */
MUST_USE bool strays_find_subfolders(const CommitProtocol *protocol, Str folder, StrList *strays, Error *err);
