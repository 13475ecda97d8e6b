#include "sources/coco_mask.h"

#include <math.h>
#include <stdlib.h>

enum { FINE = 5 }; /* outlines are traced on a grid this much finer than the pixels */
enum { MAX_OUTLINE_PX = 2000000 };

typedef struct {
    int width, height;
    GArray *flips; /* of uint32_t: where the mask changes, counted down the columns */
    int traced;    /* steps of the fine grid */
} tracer;

typedef struct {
    int x, y;
} point;

/* The outline flips the mask wherever it crosses the middle of a column. */
static void note_step(const tracer *self, point from, point to)
{
    int column = MIN(from.x, to.x) - FINE / 2;
    if (from.x == to.x || column < 0 || column % FINE || column / FINE >= self->width)
        return;
    int row = (MIN(from.y, to.y) - FINE / 2 + FINE - 1) / FINE;
    uint32_t place = (uint32_t)(column / FINE * self->height + CLAMP(row, 0, self->height));
    g_array_append_val(self->flips, place);
}

/* Unit steps along the longer axis, with the other rounded as seen from the lower end. `last` is the point before. */
static void trace_edge(const tracer *self, point from, point to, point *last)
{
    const bool along_x = abs(to.x - from.x) >= abs(to.y - from.y);
    const bool backwards = along_x ? from.x > to.x : from.y > to.y;
    const point low = backwards ? to : from, high = backwards ? from : to;
    const int length = along_x ? high.x - low.x : high.y - low.y;
    const double slope = length ? (double)(along_x ? high.y - low.y : high.x - low.x) / length : 0;
    for (int i = 0; i <= length; i++) {
        int t = backwards ? length - i : i, other = (int)((along_x ? low.y : low.x) + slope * t + 0.5);
        point next = along_x ? (point){low.x + t, other} : (point){other, low.y + t};
        if (last->x != INT_MIN)
            note_step(self, *last, next);
        *last = next;
    }
}

static bool read_point(const tracer *self, const sk_json *ring, size_t index, point *fine)
{
    const sk_json *x = ring->u.array.values[2 * index], *y = ring->u.array.values[2 * index + 1];
    const double reach = 2.0 * MAX(self->width, self->height); /* an outline may leave the image, within reason */
    if (!YAJL_IS_DOUBLE(x) || !YAJL_IS_DOUBLE(y) || fabs(x->u.number.d) > reach || fabs(y->u.number.d) > reach)
        return false;
    *fine = (point){(int)(FINE * x->u.number.d + 0.5), (int)(FINE * y->u.number.d + 0.5)};
    return true;
}

static int compare_places(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void add_runs(const tracer *self, GArray *runs)
{
    const uint32_t *flips = (const uint32_t *)self->flips->data, total = (uint32_t)(self->width * self->height);
    for (guint i = 0; i < self->flips->len; i += 2)
        g_array_append_vals(runs, &(sk_pixel_run){flips[i], i + 1 < self->flips->len ? flips[i + 1] : total}, 1);
}

static bool trace_ring(tracer *self, const sk_json *ring, GArray *runs, sk_error *error)
{
    if (!YAJL_IS_ARRAY(ring) || ring->u.array.len % 2)
        return sk_bad_input(error, "its polygon is not a list of x, y pairs");
    const size_t count = ring->u.array.len / 2;
    point from, to, last = {INT_MIN, 0};
    g_array_set_size(self->flips, 0);
    for (size_t i = 0; i < count; i++) {
        if (!read_point(self, ring, i, &from) || !read_point(self, ring, (i + 1) % count, &to))
            return sk_bad_input(error, "its polygon has a point that is no number, or is far outside the image");
        if ((self->traced += MAX(abs(to.x - from.x), abs(to.y - from.y))) > FINE * MAX_OUTLINE_PX)
            return sk_bad_input(error, "its outline is longer than the limit of %d pixels", MAX_OUTLINE_PX);
        trace_edge(self, from, to, &last);
    }
    g_array_sort(self->flips, compare_places);
    add_runs(self, runs);
    return true;
}

/* Five bits to a character, lowest first; the sixth says that more follow. */
static bool next_count(const char **text, int64_t *count)
{
    *count = 0;
    for (int shift = 0; shift < 40; shift += 5) {
        int bits = **text - '0';
        if (bits < 0 || bits > 63)
            return false;
        ++*text;
        *count |= (int64_t)(bits & 31) << shift;
        if (!(bits & 32)) {
            *count -= bits & 16 ? (int64_t)32 << shift : 0;
            return true;
        }
    }
    return false;
}

/* Some tools write every number with a point. */
static bool read_count(const sk_json *value, int64_t *count)
{
    const double number = YAJL_IS_DOUBLE(value) ? value->u.number.d : -1;
    *count = number >= 0 && number < 1e15 ? (int64_t)number : -1;
    return *count >= 0 && (double)*count == number;
}

static bool read_counts(const tracer *self, const sk_json *counts, GArray *runs, sk_error *error)
{
    const char *text = YAJL_GET_STRING(counts);
    const int64_t total = (int64_t)self->width * self->height;
    int64_t place = 0, earlier[2] = {0, 0};
    for (size_t i = 0; text ? *text != '\0' : YAJL_IS_ARRAY(counts) && i < counts->u.array.len; i++) {
        int64_t count = 0;
        if (!(text ? next_count(&text, &count) : read_count(counts->u.array.values[i], &count)))
            return sk_bad_input(error, "its run lengths cannot be read");
        count += text && i > 2 ? earlier[i % 2] : 0; /* text holds differences from the fourth run on */
        if (count < 0 || count > total - place)
            return sk_bad_input(error, "its run lengths add up to more than the image");
        if (i % 2)
            g_array_append_vals(runs, &(sk_pixel_run){(uint32_t)place, (uint32_t)(place + count)}, 1);
        place += earlier[i % 2] = count;
    }
    return place == total || sk_bad_input(error, "its run lengths add up to less than the image");
}

static bool read_encoded(const tracer *self, const sk_json *encoded, GArray *runs, sk_error *error)
{
    const sk_json *size = sk_json_get(encoded, "size", yajl_t_array);
    int64_t height = 0, width = 0;
    if (!size || size->u.array.len != 2 || !read_count(size->u.array.values[0], &height) ||
        !read_count(size->u.array.values[1], &width) || height != self->height || width != self->width)
        return sk_bad_input(error, "its mask's size is not the image's [height, width], which is [%d, %d]",
                            self->height, self->width);
    return read_counts(self, sk_json_get(encoded, "counts", yajl_t_any), runs, error);
}

bool sk_coco_mask(const sk_json *segmentation, int width, int height, sk_region *region, sk_error *error)
{
    g_autoptr(GArray) flips = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) runs = g_array_sized_new(FALSE, FALSE, sizeof(sk_pixel_run), 1); /* its data is never NULL */
    tracer self = {width, height, flips};
    bool ok = true;
    if (!YAJL_IS_ARRAY(segmentation))
        ok = read_encoded(&self, segmentation, runs, error);
    else if (!segmentation->u.array.len)
        ok = sk_bad_input(error, "its segmentation is empty, as in an export of boxes alone");
    else if (YAJL_IS_NUMBER(segmentation->u.array.values[0])) /* some tools leave out the outer list */
        ok = trace_ring(&self, segmentation, runs, error);
    else
        for (size_t i = 0; ok && i < segmentation->u.array.len; i++)
            ok = trace_ring(&self, segmentation->u.array.values[i], runs, error);
    return ok && sk_region_from_runs((const sk_pixel_run *)runs->data, runs->len, width, height, region, error);
}
