/* protocol.h: the parts of a disk's commit protocol, for the history of its table. Private to table/hive. */
#pragma once

#include "table/hive/commit/protocol.h"
#include "table/hive/local/journal.h"

/* `protocol` is one that local_protocol_find gave. */
TableFolder *local_protocol_folder(CommitProtocol *protocol);
/* As protocol_lock, but no version is given up first, however full the disk is. */
MUST_USE bool local_protocol_lock_for_restore(CommitProtocol *protocol, Error *err);
/* NULL unless `protocol` is such a one, and locked. */
Journal *local_protocol_journal(CommitProtocol *protocol);
