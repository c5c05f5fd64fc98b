/* signature.h: AWS Signature Version 4. libcurl 7 has one too, but misorders headers of which one's name begins
 * another's, as those of a copy in parts do. */
#pragma once

#include "io/s3/credentials.h"

typedef struct Signing {
    const Credentials *credentials;
    const char *region;
    const char *method;
    Str url;   /* escaped, with no query */
    Str query; /* escaped and sorted */
} Signing;

/* Adds the host, the date and the signature to `headers`, all of which it signs: Amazon refuses an unsigned
 * Content-MD5, and Ceph an unsigned Content-Type. */
MUST_USE bool signature_add(Arena *arena, const Signing *signing, StrList *headers, Error *err);
/* In base 64, for Content-MD5. */
MUST_USE bool signature_md5(Arena *arena, Str body, Str *digest, Error *err);
