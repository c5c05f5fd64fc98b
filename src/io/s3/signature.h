/* signature.h: AWS Signature Version 4.
 *
 * libcurl has CURLOPT_AWS_SIGV4, but 7.88.1, which Debian 12 ships, sorts the headers wrongly when one's name begins
 * another's. Against the store in tests/s3_servers.py it gets 403 for a copy in parts (x-amz-copy-source and
 * x-amz-copy-source-range) and for a write with a KMS key (x-amz-server-side-encryption and ...-aws-kms-key-id). */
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
