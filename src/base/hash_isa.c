/* xxHash's own code, built per instruction set: its shared library is packaged for SSE2 only. */
#include "base/hash_kernels.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static void update(void *state, const void *bytes, size_t size)
{
    XXH3_128bits_update(state, bytes, size);
}

const sk_hash_kernels SK_ISA_NAME(sk_hashing) = {update};
