#include "image/resize.h"
#include "ops/op.h"

typedef struct {
    sk_fit fit;
} scene;

static const sk_param params[] = {
    {"fit", SK_CHOICE, offsetof(scene, fit), "Take the scene's middle square, or stretch all of it to the canvas.",
     .preset = "crop", .choices = SK_CHOICES(SK_FIT_NAMES)},
    {0},
};

static sk_shelf_request shelf_of(const void *settings)
{
    return (sk_shelf_request){sk_load_scene, NULL, (int)((const scene *)settings)->fit};
}

static bool apply(const void *settings, sk_frame *frame, sk_error *error)
{
    sk_shelf *shelf = sk_shelf_find(frame->supplies.shelves, shelf_of(settings));
    const size_t index = (size_t)sk_shelf_next(shelf, frame->random, -1);
    g_auto(sk_cutout) room = {0};
    const sk_cutout *picture = sk_shelf_take(shelf, index, &frame->image, &room, error);
    if (!picture)
        return false;
    frame->scene = shelf->names->pdata[index];
    sk_frame_put_behind(frame, picture->colour.pixels);
    return true;
}

const sk_op sk_op_scene = {"scene",
                           "Puts one of the scenes behind the object, as it is.",
                           params,
                           sizeof(scene),
                           .shelf = shelf_of,
                           .needs_plain_background = true,
                           .apply = apply};
