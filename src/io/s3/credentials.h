/* credentials.h: finding the keys for a bucket in the settings, the AWS variables and the profile files. Nothing here
 * uses the network, and no error holds a value. */
#pragma once

#include "base/options.h"

#define S3_SETTING_PREFIX "fs.s3a."

typedef struct Credentials {
    Str access_key; /* absent for anonymous requests */
    Str secret_key;
    Str session_token; /* may be absent */
} Credentials;

/* The AWS variables by their names, and the keys of the chosen profile as `profile.KEY`. Never empty. */
Options s3_environment(Arena *arena, Options settings);

/* `settings` are one bucket's. The result borrows from both lists. */
MUST_USE bool credentials_find(Options settings, Options environment, Str bucket, Credentials *credentials, Error *err);
