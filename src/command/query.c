/* query.c: a statement that is a query. */
#include "session/query.h"

#include "command/command.h"
#include "command/dry_run_commands.h"
#include "exec/stream.h"
#include "session/relations.h"

bool run_query(Command *command, const Statement *statement, Error *err) {
    const Plan *plan = command_resolve(command, statement->query, err);
    if (plan && command_is_dry_run(command)) {
        return dry_run_query(command, plan, err);
    }
    PreparedQuery query;
    if (!plan || !query_prepare(command, plan, &query, err)) {
        return false;
    }
    ResultSink sink = command->sink;
    sink.begin(sink.context,
               (ResultShape){.schema = expr_schema(command->arena, plan->output), .zone = command->semantics.zone});
    return exec_stream(&query.execution, query.plan, sink.receive, sink.context, err);
}
