#include "ops/cover.h"

#include <math.h>
#include <string.h>

#include "ops/cover_kernels.h"

/* A search gives up at either limit, which takes about a second for an object of 350 pixels. */
enum { MAX_TRIALS = 200000, MAX_DISKS_DRAWN = 200000000 };
enum { MAX_DISKS = 5000000 }; /* in one trial */

typedef struct {
    uint32_t word;
    uint8_t bit, opacity;
} edge_pixel;

struct sk_cover {
    const sk_cover_kernels *kernels;
    const sk_cutout *object;
    int canvas_px;
    bool prepared, hides_some;
    sk_mask_shape shape;
    uint32_t *solid, *trial, *hidden; /* masks, in one allocation */
    GArray *edge;                     /* of edge_pixel: those that are partly opaque */
    uint64_t weight, edge_weight;     /* sums of opacity */
    sk_disks disks;
    int *near, capacity;
};

sk_cover *sk_cover_new(void)
{
    sk_cover *cover = g_new0(sk_cover, 1);
    cover->kernels = SK_ISA_PICK(sk_covering);
    cover->edge = g_array_new(FALSE, FALSE, sizeof(edge_pixel));
    return cover;
}

void sk_cover_free(sk_cover *cover)
{
    g_array_unref(cover->edge);
    g_free(cover->solid);
    g_free(cover->near);
    g_free(cover);
}

void sk_cover_take_object(sk_cover *cover, const sk_cutout *object, int canvas_px)
{
    cover->object = object;
    cover->canvas_px = canvas_px;
    cover->prepared = false;
}

void sk_cover_reveal(sk_cover *cover)
{
    cover->hides_some = false;
}

static bool prepare_masks(sk_cover *cover, sk_error *error)
{
    const sk_box box = sk_cutout_place(cover->object, cover->canvas_px);
    const int rows = (box.height + 15) / 16 * 16;
    const size_t words = (size_t)(box.width + 31) / 32 * (size_t)rows;
    cover->shape = (sk_mask_shape){box, rows, words};
    g_free(cover->solid);
    if (!(cover->solid = sk_alloc(3 * words, sizeof(uint32_t), error)))
        return false;
    memset(cover->solid, 0, words * sizeof(uint32_t));
    cover->trial = cover->solid + words;
    cover->hidden = cover->trial + words;
    g_array_set_size(cover->edge, 0);
    cover->edge_weight = 0;
    for (int x = 0; x < box.width; x += 32)
        for (int y = 0; y < box.height; y++) {
            const uint8_t *opacity = sk_image_at(&cover->object->opacity, x, y);
            uint32_t word = (uint32_t)(x / 32 * rows + y), partial = 0;
            cover->kernels->classify(opacity, MIN(32, box.width - x), &cover->solid[word], &partial);
            for (; partial; partial &= partial - 1) {
                int bit = __builtin_ctz(partial);
                g_array_append_vals(cover->edge, &(edge_pixel){word, (uint8_t)bit, opacity[bit]}, 1);
                cover->edge_weight += opacity[bit];
            }
        }
    cover->weight = 255 * cover->kernels->count_shared(cover->solid, cover->solid, words) + cover->edge_weight;
    return cover->prepared = true;
}

static double solid_share(const sk_cover *cover, const uint32_t *mask)
{
    return (double)(255 * cover->kernels->count_shared(cover->solid, mask, cover->shape.words)) / (double)cover->weight;
}

static double exact_share(const sk_cover *cover, const uint32_t *mask)
{
    uint64_t weight = 255 * cover->kernels->count_shared(cover->solid, mask, cover->shape.words);
    for (guint i = 0; i < cover->edge->len; i++) {
        edge_pixel pixel = g_array_index(cover->edge, edge_pixel, i);
        weight += (mask[pixel.word] >> pixel.bit & 1) * pixel.opacity;
    }
    return (double)weight / (double)cover->weight;
}

/* Negative if the trial covers too little, positive if too much. The edge is counted only when it could matter. */
static int judge_trial(const sk_cover *cover, double target, double tolerance)
{
    double share = solid_share(cover, cover->trial);
    if (share >= target + tolerance)
        return 1;
    if (share + (double)cover->edge_weight / (double)cover->weight <= target - tolerance)
        return -1;
    share = exact_share(cover, cover->trial);
    /* Covering nothing or everything never stands in for a share between, nor the other way round. */
    bool same_kind = (share == 0) == (target == 0) && (share == 1) == (target == 1);
    return fabs(share - target) < tolerance - 1e-12 && same_kind ? 0 : share < target ? -1 : 1;
}

/* The published starts are 5 for large disks, and 15 and 50 for small ones that are to cover 0.2 and 0.6. This is the
   line through them, against the count at which disks are expected to cover the target. */
static int starting_count(const sk_cover *cover, const sk_cover_goal *goal, double target)
{
    double least = goal->radius_px[0], most = goal->radius_px[1], canvas = (double)cover->canvas_px * cover->canvas_px;
    double mean_area = G_PI * (pow((least + most) / 2, 2) + (pow(most - least + 1, 2) - 1) / 12);
    double published = fmax(5, 3.75 - 0.2185 * log(1 - fmin(target, 0.999)) * canvas / mean_area);
    /* Tiny disks take thousands: skip the counts that fall short by over six standard deviations. */
    double needed = -log(1 - fmax(target - goal->tolerance, 0)) * canvas / mean_area;
    return (int)lround(fmax(published, needed - 6 * sqrt(needed * canvas * 255 / (double)cover->weight)));
}

static bool set_count(sk_cover *cover, int count, sk_error *error)
{
    if (count > MAX_DISKS)
        return sk_bad_input(error, "that takes %d disks, which is past the limit of %d. Raise the radius", count,
                            MAX_DISKS);
    if (count > cover->capacity) {
        g_free(cover->near);
        size_t capacity = 2 * (size_t)count;
        cover->capacity = 0;
        if (!(cover->near = sk_alloc(4 * capacity, sizeof(int), error)))
            return false;
        cover->capacity = (int)capacity;
        cover->disks = (sk_disks){cover->near + capacity, cover->near + 2 * capacity, cover->near + 3 * capacity, 0};
    }
    cover->disks.count = count;
    return true;
}

/* The published stop rule: draw all disks afresh, one more or one fewer, until they cover the target. */
static bool find_disks(sk_cover *cover, const sk_cover_goal *goal, double target, sk_random random, sk_error *error)
{
    int count = target == 0 ? 0 : starting_count(cover, goal, target), trials = 0;
    for (int64_t drawn = 0; trials < MAX_TRIALS && drawn < MAX_DISKS_DRAWN; drawn += count, trials++) {
        if (!sk_keep_going(error) || !set_count(cover, count, error))
            return false;
        cover->kernels->draw_disks(&cover->disks, cover->canvas_px, goal->radius_px, &random);
        cover->kernels->stamp(&cover->disks, &cover->shape, cover->near, cover->trial);
        int excess = judge_trial(cover, target, goal->tolerance);
        if (!excess)
            return true;
        count = MAX(1, count - excess);
    }
    return sk_bad_input(error,
                        "in %d tries, no disks of radius %d to %d hid %g of this object of %.0f pixels to within %g. "
                        "Raise the tolerance, change the radius, or make the object larger",
                        trials, goal->radius_px[0], goal->radius_px[1], goal->hidden, (double)cover->weight / 255,
                        goal->tolerance);
}

const sk_disks *sk_cover_search(sk_cover *cover, const sk_cover_goal *goal, bool hide_inside, sk_random random,
                                double *all_hidden, sk_error *error)
{
    if ((!cover->prepared && !prepare_masks(cover, error)) ||
        !find_disks(cover, goal, hide_inside ? goal->hidden : 1 - goal->hidden, random, error))
        return NULL;
    if (!cover->hides_some)
        memset(cover->hidden, 0, cover->shape.words * sizeof(uint32_t));
    cover->hides_some = true;
    for (size_t i = 0; i < cover->shape.words; i++)
        cover->hidden[i] |= hide_inside ? cover->trial[i] : ~cover->trial[i];
    *all_hidden = exact_share(cover, cover->hidden);
    return &cover->disks;
}
