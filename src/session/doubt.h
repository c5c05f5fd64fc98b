/* doubt.h: stopping a statement that would make a change when it may not say what its author meant.
 *
 * A statement is in doubt if it depends on a ${variable} that was not set, or if its input ended before its semicolon.
 * It may still read, and define what lasts only as long as the session. A setting, SQL variable, temporary view or
 * DataFrame that it defines keeps the name of the unset variable, and hands it to each statement that uses it. */
#pragma once

#include "sql/statement.h"

typedef struct Command Command;

enum { DOUBT_NAME_SIZE = 128 };

typedef struct Doubt {
    char unset_variable[DOUBT_NAME_SIZE]; /* what stood between the braces of the first one; empty if there is none */
    bool is_unterminated;
    bool is_change; /* the statement has been found to make one, so a doubt that arises later stops it too */
} Doubt;

/* A setting's value that was made from an unset variable. It is known by its address, so the doubt ends when the
 * setting gets another value. */
typedef struct DoubtfulValue {
    const char *value;
    Str unset_variable;
} DoubtfulValue;

typedef LIST_OF(DoubtfulValue) DoubtfulValues;

/* Notes a dependence on `unset_variable`, unless that is empty. */
void doubt_inherit(Doubt *doubt, Str unset_variable);
/* Fails if the command is in doubt and is known to make a change. */
MUST_USE bool doubt_check(const Command *command, Error *err);
/* The same, for a command that is about to make a change, or to run `statement`. */
MUST_USE bool doubt_check_change(const Command *command, Error *err);
MUST_USE bool doubt_check_statement(const Command *command, const Statement *statement, Error *err);

/* The command has given the setting `key` its value. */
void doubt_note_setting(const Command *command, Str key);
/* The unset variable that a setting's `value` was made from, or absent. */
Str doubt_of_value(DoubtfulValues values, Str value);
