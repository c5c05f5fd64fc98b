/* buckets.h: writing a bucketed table so that Spark and Hive find each row in the file that they expect. Reading makes
 * no use of buckets. */
#pragma once

#include "command/dml/write.h"

/* The write's rows with the bucket's number last, a bucket to a partition, and sorted as the table asks. */
MUST_USE const Plan *buckets_arrange(Command *command, const Write *write, Error *err);
