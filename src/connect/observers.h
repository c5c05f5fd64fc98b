/* observers.h: sending the metrics of DataFrame.observe. */
#pragma once

#include "connect/operation.h"
#include "dataframe/builder.h"

MUST_USE bool observers_respond(ServerOperation *operation, FrameBuilder *request, const Frame *frame);
