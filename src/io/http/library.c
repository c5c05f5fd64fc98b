/* library.c: loading libcurl, and keeping idle connections. */
#include "io/http/library.h"

#include <pthread.h>

enum { MAX_IDLE_POOLS = 64 };

CurlLibrary libcurl;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the three below */
static bool is_loaded;
static CURLM *idle_pools[MAX_IDLE_POOLS];
static size_t idle_count;

static bool load(Error *err) {
    static const char *const symbols[] = {CURL_FUNCTIONS(LIBRARY_SYMBOL) NULL};
    if (!library_load("libcurl.so.4", symbols, &libcurl, err)) {
        return false;
    }
    return libcurl.curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK || error_internal(err, "libcurl did not start");
}

static CURLM *new_pool(Error *err) {
    CURLM *pool = libcurl.curl_multi_init();
    if (pool && libcurl.curl_multi_setopt(pool, CURLMOPT_MAXCONNECTS, (long)HTTP_PARALLEL_REQUESTS) == CURLM_OK) {
        return pool;
    }
    libcurl.curl_multi_cleanup(pool);
    error_internal(err, "libcurl is out of memory");
    return NULL;
}

CURLM *http_pool_take(Error *err) {
    pthread_mutex_lock(&lock);
    is_loaded = is_loaded || load(err);
    bool is_usable = is_loaded;
    CURLM *pool = idle_count ? idle_pools[--idle_count] : NULL;
    pthread_mutex_unlock(&lock);
    return pool || !is_usable ? pool : new_pool(err);
}

void http_pool_return(CURLM *pool) {
    pthread_mutex_lock(&lock);
    bool is_kept = idle_count < MAX_IDLE_POOLS;
    if (is_kept) {
        idle_pools[idle_count++] = pool;
    }
    pthread_mutex_unlock(&lock);
    if (!is_kept) {
        libcurl.curl_multi_cleanup(pool);
    }
}
