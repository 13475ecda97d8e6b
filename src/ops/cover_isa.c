#include "ops/cover_kernels.h"

#include "base/simd.h"

static void draw_disks(sk_disks *disks, int canvas_px, const int radius_px[2], sk_random *random)
{
    int *restrict x = disks->x, *restrict y = disks->y, *restrict radius = disks->radius;
    const int count = disks->count, least = radius_px[0], radii = radius_px[1] - least + 1;
    sk_random stream = *random;
    for (int i = 0; i < count; i++) {
        uint64_t place = sk_random_next(&stream), size = sk_random_next(&stream);
        x[i] = (int)sk_random_scale((uint32_t)place, (uint32_t)canvas_px);
        y[i] = (int)sk_random_scale((uint32_t)(place >> 32), (uint32_t)canvas_px);
        radius[i] = least + (int)sk_random_scale((uint32_t)size, (uint32_t)radii);
    }
    *random = stream;
}

/* The bits from `first` up, for any `first`. */
SK_INLINE uint32_t bits_from(int first)
{
    return first > 31 ? 0 : UINT32_MAX << MAX(first, 0);
}

/* Each lane takes one row. */
SK_INLINE void stamp_disk(int x, int y, int radius, const sk_mask_shape *shape, uint32_t *restrict mask)
{
    const int rows = shape->rows, bottom = MIN(y + radius, shape->box.height - 1);
    const int first_strip = MAX(x - radius, 0) / 32, last_strip = MIN(x + radius, shape->box.width - 1) / 32;
    for (int top = MAX(y - radius, 0) / SK_LANES * SK_LANES; top <= bottom; top += SK_LANES) {
        int half[SK_LANES];
#pragma omp simd
        for (int lane = 0; lane < SK_LANES; lane++) {
            int squared = radius * radius - (top + lane - y) * (top + lane - y);
            half[lane] = (int)sqrtf((float)MAX(squared, 0)) - (squared < 0);
        }
        for (int strip = first_strip; strip <= last_strip; strip++) {
            uint32_t *words = mask + strip * rows + top;
#pragma omp simd
            for (int lane = 0; lane < SK_LANES; lane++)
                words[lane] |= bits_from(x - 32 * strip - half[lane]) & ~bits_from(x - 32 * strip + half[lane] + 1);
        }
    }
}

static void stamp(const sk_disks *disks, const sk_mask_shape *shape, int *near, uint32_t *mask)
{
    const sk_box box = shape->box;
    int count = 0;
    for (int i = 0; i < disks->count; i++) { /* without branches, which would be guesses */
        int x = disks->x[i] - box.x, y = disks->y[i] - box.y, radius = disks->radius[i];
        near[count] = i;
        count += ((unsigned)(x + radius) < (unsigned)(box.width + 2 * radius)) &
                 ((unsigned)(y + radius) < (unsigned)(box.height + 2 * radius));
    }
    memset(mask, 0, shape->words * sizeof *mask);
    for (int i = 0; i < count; i++)
        stamp_disk(disks->x[near[i]] - box.x, disks->y[near[i]] - box.y, disks->radius[near[i]], shape, mask);
}

static uint64_t count_shared(const uint32_t *a, const uint32_t *b, size_t words)
{
    uint64_t count = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < words; i += 2) {
        uint64_t from_a, from_b;
        memcpy(&from_a, a + i, sizeof from_a);
        memcpy(&from_b, b + i, sizeof from_b);
        count += (uint64_t)__builtin_popcountll(from_a & from_b);
    }
    return count;
}

static void classify(const uint8_t *opacity, int count, uint32_t *solid, uint32_t *partial)
{
    uint32_t full = 0, some = 0;
    for (int i = 0; i < count; i++) {
        full |= (uint32_t)(opacity[i] == 255) << i;
        some |= (uint32_t)(opacity[i] != 0) << i;
    }
    *solid = full;
    *partial = some & ~full;
}

const sk_cover_kernels SK_ISA_NAME(sk_covering) = {draw_disks, stamp, count_shared, classify};
