/* The warp is a chain of wavy shears. Each keeps areas and can be undone, so the object never folds, tears or grows. */
#include <math.h>
#include <string.h>

#include "image/warp.h"
#include "ops/op.h"

enum { WAVES = 6, GRID_SIDE = 48, LEAST_POINTS = 400, MOST_ROUNDS = 50 };

typedef struct {
    double strength[2], cycles;
} deform;

static const sk_param params[] = {
    {"strength", SK_INTERVAL, offsetof(deform, strength), "The root mean square of how far the object's points move.",
     .unit = "shares of its longer side", .most = 0.15},
    {"cycles", SK_NUMBER, offsetof(deform, cycles), "About how many waves fit along that side.", .preset = "1.5",
     .least = 0.5, .most = 8},
    {0},
};

/* Points of the object, and where the waves take them. */
typedef struct {
    int count;
    float *x, *y, *weight, *moved_x, *moved_y;
} sample;

static sample new_sample(int capacity)
{
    const size_t room = (size_t)capacity + 16;
    float *memory = g_new0(float, 5 * room);
    return (sample){0, memory, memory + room, memory + 2 * room, memory + 3 * room, memory + 4 * room};
}

static void add_point(sample *points, double x, double y, float weight)
{
    points->x[points->count] = (float)x;
    points->y[points->count] = (float)y;
    points->weight[points->count++] = weight;
}

/* A grid over the object, made finer until it meets enough of it. */
static sample sample_area(const sk_image *opacity)
{
    for (int step = MAX(MAX(opacity->width, opacity->height) / GRID_SIDE, 1);; step /= 2) {
        sample points = new_sample((opacity->width / step + 1) * (opacity->height / step + 1));
        for (int y = step / 2; y < opacity->height; y += step)
            for (int x = step / 2; x < opacity->width; x += step)
                if (*sk_image_at(opacity, x, y))
                    add_point(&points, x + 0.5, y + 0.5, *sk_image_at(opacity, x, y));
        if (points.count >= LEAST_POINTS || step == 1)
            return points;
        g_free(points.x);
    }
}

static void move_points(const sample *points, const sk_wave *waves)
{
    memcpy(points->moved_x, points->x, (size_t)points->count * sizeof(float));
    memcpy(points->moved_y, points->y, (size_t)points->count * sizeof(float));
    sk_waves_move(waves, WAVES, points->moved_x, points->moved_y, points->count);
}

/* The root mean square of the points' movement about its mean, which goes in `drift`. */
static double measure_movement(const sample *points, const sk_wave *waves, double drift[2])
{
    double total = 0, across = 0, down = 0, squares = 0;
    move_points(points, waves);
    for (int i = 0; i < points->count; i++) {
        const double dx = points->moved_x[i] - points->x[i], dy = points->moved_y[i] - points->y[i];
        total += points->weight[i];
        across += points->weight[i] * dx;
        down += points->weight[i] * dy;
        squares += points->weight[i] * (dx * dx + dy * dy);
    }
    drift[0] = across / total;
    drift[1] = down / total;
    return sqrt(fmax(squares / total - drift[0] * drift[0] - drift[1] * drift[1], 0));
}

/* Directions are evenly spread, and each is far from the last. */
static void draw_waves(sk_wave waves[WAVES], double frequency, double amplitude, sk_random *random)
{
    const double first_angle = 2 * G_PI * sk_random_share(random);
    for (int i = 0; i < WAVES; i++) {
        const int sixths = i / 2 + i % 2 * WAVES / 2;
        const double angle = first_angle + G_PI * sixths / WAVES;
        const double own = frequency * exp2(sk_random_share(random) - 0.5);
        waves[i] = (sk_wave){{(float)(own * cos(angle)), (float)(own * sin(angle))},
                             (float)sk_random_share(random),
                             {(float)(-amplitude * sin(angle)), (float)(amplitude * cos(angle))}};
    }
}

static void scale_waves(sk_wave waves[WAVES], double gain)
{
    for (int i = 0; i < 2 * WAVES; i++)
        waves[i / 2].amplitude[i % 2] *= (float)gain;
}

static bool calibrate(sk_wave waves[WAVES], const sk_image *opacity, double wanted_px, double drift[2])
{
    const sample points = sample_area(opacity);
    g_autofree float *memory G_GNUC_UNUSED = points.x;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const double moved_px = measure_movement(&points, waves, drift);
        if (fabs(moved_px - wanted_px) <= 1e-3 * wanted_px + 1e-4)
            return true;
        if (moved_px < wanted_px / 100)
            break;
        scale_waves(waves, pow(wanted_px / moved_px, round < 4 ? 1 : 0.5));
    }
    return false;
}

/* Since nothing folds, the box's border still encloses the object once both are moved. */
static sk_bounds moved_bounds(const sk_image *opacity, const sk_wave *waves)
{
    sample border = new_sample(2 * (opacity->width + opacity->height + 2));
    g_autofree float *memory G_GNUC_UNUSED = border.x;
    for (int far = 0; far <= 1; far++) {
        for (int x = 0; x <= opacity->width; x++)
            add_point(&border, x, far * opacity->height, 0);
        for (int y = 0; y <= opacity->height; y++)
            add_point(&border, far * opacity->width, y, 0);
    }
    move_points(&border, waves);
    sk_bounds bounds = {INFINITY, INFINITY, -INFINITY, -INFINITY};
    for (int i = 0; i < border.count; i++)
        bounds = sk_bounds_with(bounds, border.moved_x[i], border.moved_y[i]);
    return bounds;
}

static bool apply(const void *settings, sk_frame *frame, sk_error *error)
{
    const deform *self = settings;
    const sk_image *opacity = &frame->object->opacity;
    const sk_box place = sk_cutout_place(frame->object, frame->canvas.size_px);
    const double side = MAX(place.width, place.height);
    const double wanted_px = side * sk_frame_draw(frame, SK_DEFORMATION, self->strength);
    sk_wave waves[WAVES], undoing[WAVES];
    double drift[2];
    draw_waves(waves, self->cycles / side, wanted_px / sqrt(WAVES / 2.0), &frame->random);
    if (!calibrate(waves, opacity, wanted_px, drift))
        return sk_bad_input(error,
                            "no warp of that strength was found for this object. Make it larger, or raise cycles");
    for (int i = 0; i < WAVES; i++)
        undoing[i] = waves[WAVES - 1 - i];
    scale_waves(undoing, -1);
    /* The drift is taken out, so the object's centre of mass stays where it is. */
    const double left = place.x - drift[0], top = place.y - drift[1];
    const sk_bounds moved = moved_bounds(opacity, waves);
    const sk_box box =
        sk_bounds_box((sk_bounds){moved.left + left, moved.top + top, moved.right + left, moved.bottom + top}, 2);
    g_auto(sk_cutout) bent = {0};
    if (!sk_cutout_warp(frame->object, &(sk_warp){{{1, 0, -left}, {0, 1, -top}}, undoing, WAVES}, box,
                        frame->canvas.size_px, &bent, error) ||
        !sk_cutout_trim(&bent, frame->canvas.size_px, error))
        return false;
    sk_frame_reshape(frame, &bent);
    return true;
}

const sk_op sk_op_deform = {"deform",
                            "Bends the object by a smooth random warp that keeps its area.",
                            params,
                            sizeof(deform),
                            .role = SK_DEFORMS,
                            .needs_plain_background = true,
                            .keeps_plain_background = true,
                            .apply = apply};
