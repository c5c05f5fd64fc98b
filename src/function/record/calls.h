/* calls.h: what the functions that read and write JSON, CSV and XML share.
 *
 * Their options are a constant map, which is the last argument. A function with FUNCTION_TAKES_SCHEMA is given a NULL
 * of the schema's type in the place of the schema's text. */
#pragma once

#include "function/row_kernel.h"
#include "record/record_options.h"
#include "record/slots.h"

/* Of argument `index`, which may be missing. */
MUST_USE bool record_bind_options(const Binding *binding, size_t index, Options *options, Error *err);
/* The same, checked against the options of a format. */
MUST_USE bool record_bind_format_options(const Binding *binding, size_t index, const OptionTable *table, PatternUse use,
                                         Options *options, Error *err);
Options record_call_options(const Call *call, size_t index);

/* Of every map in `type`. */
bool record_has_string_keys(const Type *type);
/* For from_json and its like: sets the result, and refuses DROPMALFORMED and a corrupt-record column of another type.
 */
MUST_USE bool record_bind_parser(Binding *binding, const RecordOptions *options, Error *err);
/* For schema_of_json and its like: the first argument, called `name`, must be a constant string. */
MUST_USE bool record_bind_sample(const Binding *binding, const char *name, Error *err);

/* A copy of a row's text, with the padding that the parsers need. */
static inline Str record_row_text(const Row *row) { return arena_str(row->call->scratch, row_str(row, 0)); }

/* Fails in FAILFAST mode. Otherwise `*column` is the corrupt-record column of the result, or SIZE_MAX. */
MUST_USE bool record_note_malformed(const Row *row, const RecordOptions *options, size_t *column);

/* A kernel that calls `parse` for each row whose text is not NULL, to fill that row of `slots`, which is the result. */
MUST_USE bool record_parse_rows(Row row, bool (*parse)(const Row *row, Slots *slots));

/* A kernel that calls `write` for each row that is not NULL, to append its first argument to row_start_text. A large
 * value's room is asked for first, since its parts may all be one long string. */
MUST_USE bool record_write_rows(Row row, bool (*write)(Row *row));

#define RECORD_PARSER (FUNCTION_TAKES_SCHEMA | FUNCTION_SEES_NULLS | FUNCTION_MAY_BE_NULL)
