/* library.h: the functions of libcurl, and the pools of connections that the process keeps. Private to io/http. */
#pragma once

#include "base/os/lazy_library.h"

/* Its checking macros cannot be called through a pointer. */
#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>

#undef curl_easy_setopt
#undef curl_easy_getinfo
#undef curl_multi_setopt

enum { HTTP_PARALLEL_REQUESTS = 16 };

/* clang-format off */
#define CURL_FUNCTIONS(X)                                                                                              \
    X(curl_global_init) X(curl_getdate) X(curl_easy_init) X(curl_easy_cleanup) X(curl_easy_setopt)                     \
    X(curl_easy_getinfo) X(curl_easy_strerror) X(curl_easy_header) X(curl_multi_init) X(curl_multi_cleanup)            \
    X(curl_multi_setopt) X(curl_multi_add_handle) X(curl_multi_remove_handle) X(curl_multi_perform)                    \
    X(curl_multi_poll) X(curl_multi_info_read)
/* clang-format on */

typedef struct CurlLibrary {
    CURL_FUNCTIONS(LIBRARY_MEMBER)
} CurlLibrary;

/* Usable once a pool has been taken. */
extern CurlLibrary libcurl;

/* Connections for one thread, until it returns them with no transfer left in them. */
MUST_USE CURLM *http_pool_take(Error *err);
void http_pool_return(CURLM *pool);
