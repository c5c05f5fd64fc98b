/* warnings.h: sending a session's warnings to its own client.
 *
 * The protocol has no field for the warnings of a query, so they follow its result as two observed metrics:
 *
 *   - "firesteel.warnings" has a string for each. Any client can read it.
 *   - "__python_accumulator__" is how Spark sends pickled values to PySpark, which loads each as it arrives. Loading
 *     ours logs one warning to the logger "firesteel", which prints it unless the program has set up logging.
 *
 * Warnings of other calls, such as those of inferring a schema, wait for the client's next operation. */
#pragma once

#include "connect/operation.h"

/* Sends and forgets the warnings of the operation's client, whose turn the operation has. If there is no memory for
 * that, they wait for the next operation. */
void warnings_respond(ServerOperation *operation);
