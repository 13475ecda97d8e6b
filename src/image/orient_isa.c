#include "image/orient.h"

#include "base/simd.h"

enum { TILE = 16 };
typedef uint8_t tile_row __attribute__((vector_size(TILE)));

#define INTERLEAVED(a, b, i)                                                                                           \
    (tile_row)                                                                                                         \
    {                                                                                                                  \
        (a)[i], (b)[i], (a)[(i) + 1], (b)[(i) + 1], (a)[(i) + 2], (b)[(i) + 2], (a)[(i) + 3], (b)[(i) + 3],            \
            (a)[(i) + 4], (b)[(i) + 4], (a)[(i) + 5], (b)[(i) + 5], (a)[(i) + 6], (b)[(i) + 6], (a)[(i) + 7],          \
            (b)[(i) + 7]                                                                                               \
    }

SK_INLINE void transpose_tile(const uint8_t *from, ptrdiff_t from_pitch, uint8_t *to, ptrdiff_t to_pitch)
{
    tile_row rows[TILE], mixed[TILE];
#pragma GCC unroll 16
    for (int i = 0; i < TILE; i++)
        memcpy(&rows[i], from + i * from_pitch, TILE);
#pragma GCC unroll 4
    for (int round = 1; round < TILE; round *= 2) {
#pragma GCC unroll 8
        for (int i = 0; i < TILE / 2; i++) {
            const tile_row a = rows[i], b = rows[i + TILE / 2];
            mixed[2 * i] = INTERLEAVED(a, b, 0);
            mixed[2 * i + 1] = INTERLEAVED(a, b, 8);
        }
#pragma GCC unroll 16
        for (int i = 0; i < TILE; i++)
            rows[i] = mixed[i];
    }
#pragma GCC unroll 16
    for (int i = 0; i < TILE; i++)
        memcpy(to + i * to_pitch, &rows[i], TILE);
}

SK_INLINE void reverse(const uint8_t *restrict from, ptrdiff_t count, const int step, uint8_t *restrict to)
{
    for (ptrdiff_t i = 0; i < count; i++)
        for (int channel = 0; channel < step; channel++)
            to[i * step + channel] = from[(count - 1 - i) * step + channel];
}

/* The last tiles overlap those before them. */
SK_INLINE void transpose(const uint8_t *from, ptrdiff_t from_pitch, int width, int height, uint8_t *to,
                         ptrdiff_t to_pitch, const int step)
{
    const int wide = MIN(width, TILE), high = MIN(height, TILE);
    for (int top = 0; top < height; top += TILE)
        for (int left = 0; left < width; left += TILE) {
            const ptrdiff_t x = MIN(left, width - wide), y = MIN(top, height - high);
            const uint8_t *tile = from + y * from_pitch + x * step;
            uint8_t *turned = to + x * to_pitch + y * step;
            if (step == 1 && wide == TILE && high == TILE)
                transpose_tile(tile, from_pitch, turned, to_pitch);
            else
                for (ptrdiff_t column = 0; column < wide; column++)
#pragma GCC unroll 4
                    for (ptrdiff_t row = 0; row < high; row++)
                        memcpy(turned + column * to_pitch + row * step, tile + row * from_pitch + column * step, step);
        }
}

/* Rows are read from the bottom up to mirror them, and written so to mirror the columns that they come from. */
SK_INLINE void move_by(const sk_image *from, sk_box box, sk_orientation turn, const sk_image *to, const int step)
{
    const int left = turn.mirrors_x ? from->width - box.x - box.width : box.x;
    const int top = turn.mirrors_y ? from->height - box.y - box.height : box.y;
    const uint8_t *rows = sk_image_at(from, box.x, box.y + (turn.mirrors_y ? box.height - 1 : 0));
    const ptrdiff_t from_pitch = (turn.mirrors_y ? -step : step) * from->width;
    if (turn.transposes) {
        transpose(rows, from_pitch, box.width, box.height,
                  sk_image_at(to, top, left + (turn.mirrors_x ? box.width - 1 : 0)),
                  (turn.mirrors_x ? -step : step) * to->width, step);
        return;
    }
    for (int y = 0; y < box.height; y++)
        if (turn.mirrors_x)
            reverse(rows + y * from_pitch, box.width, step, sk_image_at(to, left, top + y));
        else
            memcpy(sk_image_at(to, left, top + y), rows + y * from_pitch, (size_t)box.width * (size_t)step);
}

static void move(const sk_image *from, sk_box box, sk_orientation orientation, const sk_image *to)
{
    if (from->channels == 1)
        move_by(from, box, orientation, to, 1);
    else if (from->channels == 2)
        move_by(from, box, orientation, to, 2);
    else if (from->channels == 3)
        move_by(from, box, orientation, to, 3);
    else
        move_by(from, box, orientation, to, 4);
}

const sk_orient_kernels SK_ISA_NAME(sk_orienting) = {move};
