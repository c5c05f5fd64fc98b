/* rdds.h: the RDDs of a Python SparkContext, by their ids. All sessions of the server share them, since a context has a
 * server of its own. */
#pragma once

#include "connect/operation.h"
#include "connect/translate/translate.h"

#define RDD_REQUEST_TYPE "firesteel/RddRequest"
#define RDD_RELATION_TYPE "firesteel/RddRelation"

MUST_USE bool rdds_run_request(Execute *execute, FrameBuilder *request, const Wire__Any *message);
FrameRule translate_rdd;

/* Once no client is left. */
void rdds_free(Clients *clients);
