/* The input is a COCO segmentation. Its mask must come back the same from both run-length forms, and a polygon's must
   hold the pixels that are plainly inside it and none that are plainly outside. */
#include <math.h>

#include "fuzz.h"
#include "sources/coco_mask.h"

enum { WIDTH = 13, HEIGHT = 9, PIXELS = WIDTH * HEIGHT };

/* Down the columns. */
static bool decode(const sk_json *segmentation, bool mask[PIXELS], sk_error *error)
{
    g_auto(sk_region) region = {0};
    if (!segmentation || !sk_coco_mask(segmentation, WIDTH, HEIGHT, &region, error))
        return false;
    uint64_t area = 0;
    for (int i = 0; i < PIXELS; i++) {
        const int x = i / HEIGHT - region.box.x, y = i % HEIGHT - region.box.y;
        const bool boxed = region.area && x >= 0 && x < region.box.width && y >= 0 && y < region.box.height;
        area += mask[i] = boxed && *sk_image_at(&region.opacity, x, y);
    }
    fuzz_require(area == region.area);
    return true;
}

static void append_packed(GString *text, int count)
{
    for (bool more = true; more;) {
        const int bits = count & 31;
        count = (count - bits) / 32;
        more = count != (bits & 16 ? -1 : 0);
        const char c = (char)('0' + bits + 32 * more);
        g_string_append_printf(text, "%s%c", c == '\\' ? "\\" : "", c);
    }
}

static void check_round_trip(const bool mask[PIXELS], bool packed)
{
    int runs[PIXELS + 1] = {0}, last = 0;
    for (int i = 0; i < PIXELS; i++)
        runs[last += mask[i] != last % 2]++;
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "{\"size\": [%d, %d], \"counts\": %c", HEIGHT, WIDTH, packed ? '"' : '[');
    for (int i = 0; i <= last; i++)
        if (packed)
            append_packed(text, runs[i] - (i > 2 ? runs[i - 2] : 0));
        else
            g_string_append_printf(text, "%s%d", i ? "," : "", runs[i]);
    sk_error error;
    bool again[PIXELS];
    g_autoptr(sk_json) encoded = sk_json_parse(g_string_append(text, packed ? "\"}" : "]}")->str, "runs", &error);
    fuzz_require(decode(encoded, again, &error) && !memcmp(mask, again, sizeof again));
}

/* By the even-odd rule. Notes whether the outline passes so near that rounding may decide. */
static bool encloses(const sk_json *ring, double x, double y, bool *near)
{
    bool inside = false;
    for (size_t i = 0, count = ring->u.array.len; i < count; i += 2) {
        sk_json *const *from = ring->u.array.values + i, *const *to = ring->u.array.values + (i + 2) % count;
        const double x0 = from[0]->u.number.d - x, y0 = from[1]->u.number.d - y;
        const double dx = to[0]->u.number.d - x - x0, dy = to[1]->u.number.d - y - y0;
        const double along = fmin(fmax(-(x0 * dx + y0 * dy) / (dx * dx + dy * dy), 0), 1);
        *near |= hypot(x0 + along * dx, y0 + along * dy) < 1;
        inside ^= (y0 > 0) != (to[1]->u.number.d > y) && x0 - y0 * dx / dy > 0;
    }
    return inside;
}

static void check_polygon(const sk_json *rings, const bool mask[PIXELS])
{
    const bool bare = YAJL_IS_NUMBER(rings->u.array.values[0]);
    for (int x = 0; x < WIDTH; x++)
        for (int y = 0; y < HEIGHT; y++) {
            bool inside = false, near = false;
            for (size_t i = 0; i < (bare ? 1 : rings->u.array.len); i++)
                inside |= encloses(bare ? rings : rings->u.array.values[i], x + 0.5, y + 0.5, &near);
            fuzz_require(near || inside == mask[x * HEIGHT + y]);
        }
}

bool fuzz_one(const uint8_t *bytes, size_t size, sk_error *error)
{
    g_autofree char *text = g_strndup((const char *)bytes, size);
    g_autoptr(sk_json) segmentation = sk_json_parse(text, "the input", error);
    bool mask[PIXELS];
    if (!decode(segmentation, mask, error))
        return false;
    check_round_trip(mask, false);
    check_round_trip(mask, true);
    if (YAJL_IS_ARRAY(segmentation))
        check_polygon(segmentation, mask);
    return true;
}
