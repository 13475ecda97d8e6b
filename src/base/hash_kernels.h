#ifndef SK_BASE_HASH_KERNELS_H
#define SK_BASE_HASH_KERNELS_H

#include "base/isa.h"

typedef struct {
    void (*update)(void *state, const void *bytes, size_t size);
} sk_hash_kernels;

SK_ISA_DECLARE(sk_hash_kernels, sk_hashing);

#endif
