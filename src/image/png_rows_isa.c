#include "image/png_rows.h"

#include <stdlib.h>

#include "base/simd.h"

enum { NONE, SUB, UP, AVERAGE, PAETH };
enum { STRETCH = 48 }; /* a whole number of pixels of any size */

SK_INLINE int predict(int left, int above, int corner, const int filter)
{
    if (filter != PAETH)
        return filter == SUB ? left : (left + above) / 2;
    int to_left = abs(above - corner), to_above = abs(left - corner), to_corner = abs(left + above - 2 * corner);
    int nearer = to_above <= to_corner ? above : corner;
    return to_left <= MIN(to_above, to_corner) ? left : nearer;
}

SK_INLINE void undo_by(const uint8_t *restrict from, const uint8_t *restrict above, uint8_t *restrict row, int bytes,
                       const int filter, const int step)
{
    static const uint8_t zeros[STRETCH];
    uint8_t left[4] = {0}, corner[4] = {0};
    for (int first = 0; first < bytes; first += STRETCH) {
        const int end = MIN(first + STRETCH, bytes);
        /* Where a row has matched the one above and adds nothing, Paeth's filter goes on copying it. */
        if (filter == PAETH && end - first == STRETCH && !memcmp(left, corner, 4) &&
            !memcmp(from + first, zeros, STRETCH)) {
            memcpy(row + first, above + first, STRETCH);
            for (int c = 0; c < step; c++)
                left[c] = corner[c] = above[end - step + c];
            continue;
        }
        for (int x = first; x < end; x += step)
            for (int c = 0; c < step; c++) {
                row[x + c] = left[c] = (uint8_t)(from[x + c] + predict(left[c], above[x + c], corner[c], filter));
                corner[c] = above[x + c];
            }
    }
}

SK_INLINE bool unfilter_by(const uint8_t *filtered, const uint8_t *above, const sk_image *image, const int step)
{
    const int bytes = image->width * step;
    for (int y = 0; y < image->height; y++, filtered += bytes) {
        uint8_t *restrict row = sk_image_at(image, 0, y);
        const int filter = *filtered++;
        if (filter == NONE)
            memcpy(row, filtered, (size_t)bytes);
        else if (filter == UP)
            for (int x = 0; x < bytes; x++)
                row[x] = (uint8_t)(filtered[x] + above[x]);
        else if (filter == SUB)
            undo_by(filtered, above, row, bytes, SUB, step);
        else if (filter == AVERAGE)
            undo_by(filtered, above, row, bytes, AVERAGE, step);
        else if (filter == PAETH)
            undo_by(filtered, above, row, bytes, PAETH, step);
        else
            return false;
        above = row;
    }
    return true;
}

static bool unfilter(const uint8_t *filtered, const uint8_t *zero_row, const sk_image *image)
{
    return image->channels == 1   ? unfilter_by(filtered, zero_row, image, 1)
           : image->channels == 2 ? unfilter_by(filtered, zero_row, image, 2)
           : image->channels == 3 ? unfilter_by(filtered, zero_row, image, 3)
                                  : unfilter_by(filtered, zero_row, image, 4);
}

const sk_png_row_kernels SK_ISA_NAME(sk_png_rows) = {unfilter};
