/* Content hashes: XXH3 with 128 bits, in hexadecimal as `xxh128sum` prints it. */
#ifndef SK_BASE_HASH_H
#define SK_BASE_HASH_H

#include <stdint.h>

#include "base/error.h"

typedef struct {
    char text[33];
} sk_hash;

typedef struct sk_hasher sk_hasher;

sk_hasher *sk_hasher_new(void);
void sk_hasher_add(sk_hasher *hasher, const void *bytes, size_t size);
sk_hash sk_hasher_result(const sk_hasher *hasher);
void sk_hasher_free(sk_hasher *hasher);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_hasher, sk_hasher_free)

sk_hash sk_hash_bytes(const void *bytes, size_t size);
SK_MUST_USE bool sk_hash_file(const char *path, sk_hash *hash, sk_error *error);

#endif
