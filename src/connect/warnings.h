/* warnings.h: sending a session's warnings, and what its statements reused, to its own client.
 *
 * The protocol has no field for either, so they follow a result as two observed metrics:
 *
 *   - "firesteel.warnings" or "firesteel.reuse" has a string for each line. Any client can read it.
 *   - "__python_accumulator__" is how Spark sends pickled values to PySpark, which loads each as it arrives. Loading
 *     ours logs one line: a warning to the logger "firesteel", which prints it unless the program has set up logging,
 *     or reuse to "firesteel.reuse" at the level INFO.
 *
 * Warnings of other calls, such as those of inferring a schema, wait for the client's next operation. */
#pragma once

#include "connect/operation.h"

/* Sends and forgets the warnings of the operation's client, whose turn the operation has. If there is no memory for
 * that, they wait for the next operation. */
void warnings_respond(ServerOperation *operation);

/* Sends what the statement that has just ended reused. The operation has its client's turn. */
void warnings_respond_with_reuse(const Execute *execute);
