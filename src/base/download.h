/* Files from the web, kept on disk and known by their SHA-256. */
#ifndef SK_BASE_DOWNLOAD_H
#define SK_BASE_DOWNLOAD_H

#include "base/error.h"

/* `sha256` is the hash in hexadecimal, or its first digits; "" accepts any file. */

/* Fetches an http or https address. The file appears at `path` whole and checked, or not at all. */
SK_MUST_USE bool sk_download(const char *address, const char *path, const char *sha256, sk_error *error);

/* SHA-256 is slow, so a file that passes gets a note beside it with a quick hash, which later calls go by. */
SK_MUST_USE bool sk_check_download(const char *path, const char *sha256, sk_error *error);

#endif
