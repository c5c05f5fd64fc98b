/* fields.h: refusing what a message holds beyond the fields that the server reads.
 *
 * A field that wire/ does not declare must be listed as harmless in wire/undeclared.def. Any other is refused, by name
 * if that file has one for it and otherwise by number. So is a value that its enum does not declare. */
#pragma once

#include "base/error.h"

#include <protobuf-c/protobuf-c.h>

/* Checks the messages within it too, by recursion, and replaces each wrapped expression by what it wraps. */
MUST_USE bool wire_check_fields(ProtobufCMessage *message, Error *err);
