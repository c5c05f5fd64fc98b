/* storage.h: the old place of catalog/hive_storage.h. */
#pragma once

#include "catalog/hive_storage.h"
