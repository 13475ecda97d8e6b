#include "image/region.h"

#include <string.h>

#include "image/cutout_kernels.h"
#include "image/orient.h"

bool sk_region_from_opacity(const sk_image *image, sk_region *region, sk_error *error)
{
    *region = (sk_region){image->width, image->height};
    SK_ISA_PICK(sk_cutting)->find_extent(image, region);
    const sk_box box = region->box;
    if (!region->area)
        return true;
    if (!sk_image_alloc(&region->opacity, box.width, box.height, 1, error))
        return false;
    const int step = image->channels;
    for (int y = 0; y < box.height; y++) {
        const uint8_t *from = sk_image_at(image, box.x, box.y + y) + step - 1;
        uint8_t *to = sk_image_at(&region->opacity, 0, y);
        for (int x = 0; x < box.width; x++)
            to[x] = from[x * step];
    }
    return true;
}

static sk_box box_of_runs(const sk_pixel_run *runs, size_t count, int width, int height)
{
    int left = width, right = -1, top = height, bottom = -1;
    for (const sk_pixel_run *run = runs; run < runs + count; run++) {
        if (run->first == run->end)
            continue;
        int first = (int)run->first, last = (int)run->end - 1;
        bool wraps = first / height != last / height;
        left = MIN(left, first / height);
        right = MAX(right, last / height);
        top = MIN(top, wraps ? 0 : first % height);
        bottom = MAX(bottom, wraps ? height - 1 : last % height);
    }
    return (sk_box){left, top, right - left + 1, bottom - top + 1};
}

bool sk_region_from_runs(const sk_pixel_run *runs, size_t count, int width, int height, sk_region *region,
                         sk_error *error)
{
    const sk_box box = box_of_runs(runs, count, width, height);
    *region = (sk_region){width, height, box};
    if (box.width <= 0)
        return true;
    g_auto(sk_image) columns = {0}; /* as rows, in which a run is quick to fill */
    if (!sk_image_alloc(&columns, box.height, box.width, 1, error) ||
        !sk_image_alloc(&region->opacity, box.width, box.height, 1, error))
        return false;
    memset(columns.pixels, 0, sk_image_bytes(&columns));
    for (const sk_pixel_run *run = runs; run < runs + count; run++)
        for (int at = (int)run->first, length; at < (int)run->end; at += length) {
            length = MIN((int)run->end - at, height - at % height);
            memset(sk_image_at(&columns, at % height - box.y, at / height - box.x), 255, (size_t)length);
        }
    sk_orient(&columns, sk_image_box(&columns), (sk_orientation){.transposes = true}, &region->opacity);
    SK_ISA_PICK(sk_cutting)->find_extent(&region->opacity, region);
    region->box = box;
    return true;
}

void sk_region_clear(sk_region *region)
{
    sk_image_clear(&region->opacity);
}

int sk_region_margin(const sk_region *region)
{
    const sk_box box = region->box;
    int across = MIN(box.x, region->width - box.x - box.width), down = MIN(box.y, region->height - box.y - box.height);
    return MIN(across, down);
}

typedef struct {
    int first, end; /* columns */
    guint parent;   /* leads to the one stretch that stands for its piece */
} stretch;

static guint piece_of(stretch *stretches, guint index)
{
    while (stretches[index].parent != index)
        index = stretches[index].parent = stretches[stretches[index].parent].parent;
    return index;
}

int sk_region_fragments(const sk_region *region)
{
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(stretch));
    int pieces = 0;
    guint above = 0;
    for (int y = 0; y < region->opacity.height; y++) {
        const uint8_t *row = sk_image_at(&region->opacity, 0, y);
        const guint row_start = found->len;
        for (int x = 0; x < region->opacity.width; x++) {
            stretch next = {x, x, found->len};
            while (x < region->opacity.width && row[x] >= 128)
                next.end = ++x;
            if (next.end == next.first)
                continue;
            stretch *all = (stretch *)g_array_append_val(found, next)->data;
            pieces++;
            while (above < row_start && all[above].end < next.first)
                above++;
            for (guint touching = above; touching < row_start && all[touching].first <= next.end; touching++) {
                guint other = piece_of(all, touching);
                pieces -= other != next.parent;
                all[other].parent = next.parent;
            }
        }
        above = row_start;
    }
    return pieces;
}
