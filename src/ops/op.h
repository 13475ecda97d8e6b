/* An operation changes a frame: the image of one object on its canvas. A condition is a chain of operations. */
#ifndef SK_OPS_OP_H
#define SK_OPS_OP_H

#include "image/blur.h"
#include "image/cutout.h"
#include "image/fourier.h"
#include "ops/shelf.h"
#include "stimkiln/values.h"

typedef enum { SK_GREY, SK_RGB } sk_colour;

typedef struct {
    int size_px;
    double size_deg;
    int background;
    sk_colour colour;
} sk_canvas;

static inline int sk_canvas_channels(const sk_canvas *canvas)
{
    return canvas->colour == SK_RGB ? 3 : 1;
}

static inline double sk_px_per_deg(const sk_canvas *canvas)
{
    return canvas->size_px / canvas->size_deg;
}

typedef enum { SK_SCENES_LIGHT, SK_SCENES_HEAVY } sk_scene_level;

typedef struct {
    /* Fills the canvas with a scene of that level, and lends its name. */
    bool (*draw)(const void *scenes, sk_scene_level level, sk_random random, const sk_image *canvas, const char **name,
                 sk_error *error);
    const void *scenes;
} sk_scene_supply;

typedef struct {
    sk_scene_supply scenes;
    const GPtrArray *shelves; /* of sk_shelf: one for each request of the recipe's operations */
    GHashTable *powers;       /* the sk_power of each equalise_power step, by its settings */
    const void *objects;
    /* Gives the caller an object of another category than `own`'s, and lends its ID. */
    bool (*other_object)(const void *objects, size_t own, sk_random random, int channels, sk_cutout *cutout,
                         const char **id, sk_error *error);
    /* Gives the caller an object's whole photograph, to be shown at `size_px`, and where it is in that. */
    sk_shared_picture *(*photograph)(const void *objects, size_t object, int size_px, sk_region *region,
                                     sk_error *error);
} sk_supplies;

/* The object that a stimulus shows. */
typedef struct {
    size_t index;     /* among the supplies' objects */
    bool has_mask;    /* or else it is a whole picture, and where its object lies is unknown */
    sk_random random; /* the same in every condition */
} sk_subject;

/* One thread's frame, used for one stimulus after another. */
typedef struct {
    sk_canvas canvas;
    sk_supplies supplies;

    const sk_cutout *taken;
    sk_image plain; /* that object on its background, before any operation */
    sk_subject subject;

    const sk_cutout *object; /* as it lies now: the one taken, or `reshaped` */
    sk_cutout reshaped;
    sk_silhouette silhouette; /* of the object, once it has its last shape */
    sk_image image;
    sk_random random; /* of the running operation */
    /* How far each pixel covers the background, and how far it is itself covered. Kept up only while tracked. */
    sk_image foreground, veil;
    bool tracks_foreground, tracks_veil;
    double cut_off; /* the share of the object that lies beyond the canvas; `hidden` includes it in the end */
    double hidden, clipped;
    const char *scene, *occluder;
    sk_values values;

    sk_image spare; /* a canvas for any operation to use */
    sk_fourier *fourier;
    sk_blurrer *blurrer;
    float *spectrum;
    struct sk_cover *cover;
} sk_frame;

/* The last three give the object its shape and place, with sk_frame_reshape, before anything is painted. */
typedef enum { SK_PAINTS, SK_STREWS_DISKS, SK_OCCLUDES, SK_REPLACES, SK_DEFORMS, SK_PLACES } sk_role;

typedef struct {
    const char *name, *summary;
    const sk_param *params;
    size_t settings_size;
    sk_role role;
    /* The level of scenes that it draws. NULL if it draws none by their rank. */
    sk_scene_level (*scene_level)(const void *settings);
    /* The pictures that it draws from, or with no loader the set's other objects. May be NULL. */
    sk_shelf_request (*shelf)(const void *settings);
    bool needs_plain_background, keeps_plain_background;
    bool ignores_object; /* it treats the whole image alike, wherever the object is */
    /* Refuses settings that make no sense on this canvas, stored at this size. May be NULL. */
    bool (*check)(const void *settings, const sk_canvas *canvas, int output_px, sk_error *error);
    bool (*apply)(const void *settings, sk_frame *frame, sk_error *error);
} sk_op;

static inline bool sk_shapes_object(const sk_op *op)
{
    return op->role >= SK_REPLACES;
}

extern const sk_op sk_op_apertures, sk_op_blobs, sk_op_blur, sk_op_clutter, sk_op_deform, sk_op_deletion,
    sk_op_greyscale, sk_op_occluder, sk_op_photograph, sk_op_place, sk_op_scene, sk_op_scramble, sk_op_stencil;
extern const sk_op sk_op_contrast, sk_op_equalise_power, sk_op_high_pass, sk_op_low_pass, sk_op_phase_noise,
    sk_op_rotate, sk_op_silhouette, sk_op_uniform_noise;
/* Ends with NULL. */
extern const sk_op *const sk_ops[];

/* Refuses a pair that cannot be in one condition in this order. */
SK_MUST_USE bool sk_check_order(const sk_op *earlier, const sk_op *later, sk_error *error);

enum { SK_MOST_CANVASES = 2 }; /* the longest side that an object may be given */
SK_MUST_USE bool sk_check_size(const double size_deg[2], const sk_canvas *canvas, sk_error *error);

typedef struct {
    const sk_op *op;
    void *settings;
} sk_step;

typedef struct {
    const char *name;
    const char *place; /* in the recipe, for messages */
    sk_step *steps;
    size_t step_count;
    int draws; /* stimuli for each object */
} sk_condition;

bool sk_needs_plain_background(const sk_condition *condition);
bool sk_condition_has(const sk_condition *condition, sk_role role);

SK_MUST_USE sk_frame *sk_frame_new(const sk_canvas *canvas, sk_supplies supplies, sk_error *error);
void sk_frame_free(sk_frame *frame);
/* Fills `plain` with the canvas's grey, on which the caller may draw another background. */
void sk_frame_wipe(sk_frame *frame);
/* Draws the object over `plain`, and borrows it until another is given. */
void sk_frame_take_object(sk_frame *frame, const sk_cutout *object);
/* Draws the object under a condition into `pixels`, and leaves the achieved values in the frame. The object
   need not have been taken if an operation replaces it. */
SK_MUST_USE bool sk_frame_render(sk_frame *frame, const sk_condition *condition, sk_subject subject, uint8_t *pixels,
                                 sk_error *error);

/* The rest is for operations. */

/* NaN stands for the canvas's background. */
static inline double sk_frame_grey(const sk_frame *frame, double grey)
{
    return isnan(grey) ? frame->canvas.background : grey;
}

/* The frame owns the result. */
SK_MUST_USE sk_blurrer *sk_frame_blurrer(sk_frame *frame, sk_error *error);
/* Draws a value evenly with the running operation's stream, and records it. */
double sk_frame_draw(sk_frame *frame, sk_value column, const double interval[2]);
/* Takes over the object's new shape, which may reach beyond the canvas. Without colour, it is already in the image. */
void sk_frame_reshape(sk_frame *frame, sk_cutout *object);
/* The share of the object that this would hide by itself. */
double sk_frame_share_under(const sk_frame *frame, const sk_cutout *cover);
/* Draws a cover that lies within the canvas, in `grey` if it has no colour. Unless it is `in_front`, it is background.
 */
void sk_frame_cover(sk_frame *frame, const sk_cutout *cover, int grey, bool in_front);
/* Swaps the plain background for a canvas's worth of pixels. */
void sk_frame_put_behind(const sk_frame *frame, const uint8_t *behind);
/* sk_phase_scramble on a canvas, with the running operation's stream. Adds to `clipped`. */
SK_MUST_USE bool sk_frame_scramble(sk_frame *frame, uint8_t *pixels, sk_band band, sk_levels levels, sk_error *error);

#endif
