/* document.h: moved to io/xml, and its XPath part to path.h. */
#pragma once

#include "io/xml/document.h"
#include "record/xml/path.h"
