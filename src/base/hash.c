#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/files.h"
#include "base/hash_kernels.h"

struct sk_hasher {
    XXH3_state_t state;
};

sk_hasher *sk_hasher_new(void)
{
    sk_hasher *hasher = g_aligned_alloc0(1, sizeof *hasher, _Alignof(sk_hasher));
    XXH3_128bits_reset(&hasher->state);
    return hasher;
}

void sk_hasher_add(sk_hasher *hasher, const void *bytes, size_t size)
{
    SK_ISA_PICK(sk_hashing)->update(&hasher->state, bytes, size);
}

sk_hash sk_hasher_result(const sk_hasher *hasher)
{
    XXH128_hash_t value = XXH3_128bits_digest(&hasher->state);
    sk_hash hash;
    for (int digit = 0; digit < 32; digit++)
        hash.text[digit] = "0123456789abcdef"[(digit < 16 ? value.high64 : value.low64) >> (60 - digit % 16 * 4) & 15];
    hash.text[32] = '\0';
    return hash;
}

void sk_hasher_free(sk_hasher *hasher)
{
    g_aligned_free(hasher);
}

sk_hash sk_hash_bytes(const void *bytes, size_t size)
{
    sk_hasher hasher;
    XXH3_INITSTATE(&hasher.state);
    XXH3_128bits_reset(&hasher.state);
    sk_hasher_add(&hasher, bytes, size);
    return sk_hasher_result(&hasher);
}

bool sk_hash_file(const char *path, sk_hash *hash, sk_error *error)
{
    const uint64_t block_size = 256 << 10;
    uint64_t size = 0;
    g_auto(sk_fd) fd = sk_file_open(path, &size, error);
    if (fd < 0)
        return false;
    g_autofree uint8_t *block = g_malloc(MIN(size, block_size));
    g_autoptr(sk_hasher) hasher = sk_hasher_new();
    for (uint64_t offset = 0; offset < size; offset += block_size) {
        size_t count = MIN(block_size, size - offset);
        if (!sk_keep_going(error) || !sk_file_read_at(fd, path, offset, block, count, error))
            return false;
        sk_hasher_add(hasher, block, count);
    }
    *hash = sk_hasher_result(hasher);
    return true;
}
