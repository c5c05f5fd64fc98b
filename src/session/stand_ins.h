/* stand_ins.h: plans that take the place of tables' names in a session's queries, while a pipeline runs in it. */
#pragma once

#include "catalog/catalog.h"
#include "plan/plan.h"

typedef struct Command Command;

typedef struct StandInRequest {
    StrList name;
    DatabaseName current;
    bool is_statement; /* the statement itself has the name, and not a view or a function that it uses */

    /* The answer, in the command's arena. With no plan, the name means what it always does. */
    const Plan *plan;
    StrList qualifier; /* of the plan's columns */
} StandInRequest;

typedef struct StandIns {
    /* NULL if there are none. It is asked about each name before temporary views and catalogs are. */
    bool (*find)(void *context, Command *command, StandInRequest *request, Error *err);
    void *context;
} StandIns;

static inline MUST_USE bool stand_ins_find(StandIns stand_ins, Command *command, StandInRequest *request, Error *err) {
    return !stand_ins.find || stand_ins.find(stand_ins.context, command, request, err);
}
