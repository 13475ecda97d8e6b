/* An operation changes a frame: the image of one object on its canvas. A condition is a chain of operations. */
#ifndef SK_OPS_OP_H
#define SK_OPS_OP_H

#include "image/cutout.h"
#include "image/fourier.h"
#include "ops/param.h"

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

typedef enum { SK_SCENES_LIGHT, SK_SCENES_HEAVY } sk_scene_level;

typedef struct {
    /* Fills the canvas with a scene of that level, and lends its name. */
    bool (*draw)(const void *scenes, sk_scene_level level, sk_random random, const sk_image *canvas, const char **name,
                 sk_error *error);
    const void *scenes;
} sk_scene_supply;

/* One thread's frame, used for one stimulus after another. */
typedef struct {
    sk_canvas canvas;
    sk_scene_supply scenes;

    const sk_cutout *object;
    sk_image plain;          /* the object on its background, before any operation */
    sk_random object_random; /* as given to sk_frame_render */

    sk_image image;
    sk_random random; /* of the running operation */
    /* How far each pixel covers the background. Kept up only while `tracks_foreground`. */
    sk_image foreground;
    bool tracks_foreground;
    double hidden, clipped;
    const char *scene;

    sk_image spare; /* a canvas for any operation to use */
    sk_fourier *fourier;
    struct sk_cover *cover;
} sk_frame;

typedef struct {
    const char *name, *summary;
    const sk_param *params;
    size_t settings_size;
    /* The level of scenes that it draws. NULL if it draws none. */
    sk_scene_level (*scene_level)(const void *settings);
    bool needs_plain_background, keeps_plain_background;
    /* Refuses settings that make no sense on this canvas, stored at this size. May be NULL. */
    bool (*check)(const void *settings, const sk_canvas *canvas, int output_px, sk_error *error);
    bool (*apply)(const void *settings, sk_frame *frame, sk_error *error);
} sk_op;

extern const sk_op sk_op_apertures, sk_op_blobs, sk_op_clutter, sk_op_deletion, sk_op_scramble;
/* Ends with NULL. */
extern const sk_op *const sk_ops[];

typedef struct {
    const sk_op *op;
    void *settings;
} sk_step;

typedef struct {
    const char *name;
    const char *place; /* in the recipe, for messages */
    sk_step *steps;
    size_t step_count;
} sk_condition;

bool sk_needs_plain_background(const sk_condition *condition);

SK_MUST_USE sk_frame *sk_frame_new(const sk_canvas *canvas, sk_scene_supply scenes, sk_error *error);
void sk_frame_free(sk_frame *frame);
/* Fills `plain` with the canvas's grey, on which the caller may draw another background. */
void sk_frame_wipe(sk_frame *frame);
/* Draws the object over `plain`, and borrows it until another is given. */
void sk_frame_take_object(sk_frame *frame, const sk_cutout *object);
/* Draws the object under a condition into `pixels`, and leaves the achieved values in the frame. */
SK_MUST_USE bool sk_frame_render(sk_frame *frame, const sk_condition *condition, sk_random random, uint8_t *pixels,
                                 sk_error *error);

/* sk_phase_scramble on a canvas, with the running operation's stream. Adds to `clipped`. */
SK_MUST_USE bool sk_frame_scramble(sk_frame *frame, uint8_t *pixels, sk_band band, sk_levels levels, sk_error *error);

#endif
