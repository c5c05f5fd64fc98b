/* report.h: the run's log as one HTML page that needs nothing else. */
#pragma once

#include "session/engine.h"

/* Writes it to the file that spark.firesteel.report names, if that is set. */
MUST_USE bool report_write(const Engine *engine, Error *err);
