/* service.h: Spark Connect, as a front end of the server. */
#pragma once

#include "server/client.h"

extern const FrontEnd connect_front_end;
