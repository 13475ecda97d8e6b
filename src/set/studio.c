#include "set/studio.h"

#include "image/resize.h"
#include "set/target.h"

typedef struct sk_easel {
    sk_frame *frame;
    sk_cutout cutout;
    const sk_object *object; /* whose cutout that is */
    /* When the output is not of the canvas's size: */
    sk_image canvas;
    sk_resizer *resizer, *opacity_resizer;
} easel;

static sk_random stream_of(const sk_recipe *recipe, const char *purpose)
{
    return sk_random_child((sk_random){recipe->seed}, purpose);
}

static bool open_sources(sk_studio *studio, sk_error *error)
{
    const sk_recipe *recipe = studio->recipe;
    const sk_path *target_set = &recipe->objects.equalise_to;
    sk_luma_pool target;
    if (target_set->actual && !sk_target_read(target_set->actual, &target, error))
        return sk_fail_within(error, "%s", target_set->place);
    if (recipe->ranks_scenes || recipe->masks.count) {
        if (!(studio->scenes = sk_scenes_open(recipe->scenes.from.actual, &recipe->canvas, error)))
            return sk_fail_within(error, "%s", recipe->scenes.from.place);
        studio->mask_scenes = sk_scenes_shuffled(studio->scenes, stream_of(recipe, "mask scenes"));
    }
    studio->objects = sk_objects_open(&recipe->objects, studio->shape.channels, stream_of(recipe, "selection"),
                                      studio->threads, error);
    if (!studio->objects)
        return false;
    if (target_set->actual)
        studio->objects->target = target;
    return !recipe->ranks_scenes || sk_scenes_rank(studio->scenes, recipe->scenes.share, studio->threads, error);
}

sk_studio *sk_studio_open(const sk_recipe *recipe, int threads, sk_error *error)
{
    g_autoptr(sk_studio) studio = g_new(sk_studio, 1);
    *studio = (sk_studio){
        recipe, .shape = {recipe->output.size_px, recipe->output.size_px, sk_canvas_channels(&recipe->canvas)},
        .easels = g_new0(easel, threads), .threads = threads};
    return open_sources(studio, error) ? g_steal_pointer(&studio) : NULL;
}

void sk_studio_free(sk_studio *studio)
{
    for (easel *own = studio->easels; own < studio->easels + studio->threads; own++) {
        g_clear_pointer(&own->frame, sk_frame_free);
        g_clear_pointer(&own->resizer, sk_resizer_free);
        g_clear_pointer(&own->opacity_resizer, sk_resizer_free);
        sk_cutout_clear(&own->cutout);
        sk_image_clear(&own->canvas);
    }
    g_free(studio->easels);
    g_free(studio->mask_scenes);
    g_clear_pointer(&studio->objects, sk_objects_free);
    g_clear_pointer(&studio->scenes, sk_scenes_free);
    g_free(studio);
}

static bool set_up(const sk_studio *studio, easel *own, sk_error *error)
{
    const int from = studio->recipe->canvas.size_px, to = studio->shape.width, channels = studio->shape.channels;
    if (own->frame)
        return true;
    if (from != to && !(sk_image_alloc(&own->canvas, from, from, channels, error) &&
                        (own->resizer = sk_resizer_new(from, from, to, to, channels, error)) &&
                        (own->opacity_resizer = sk_resizer_new(from, from, to, to, 1, error))))
        return false;
    own->frame = sk_frame_new(&studio->recipe->canvas, sk_scenes_supply(studio->scenes), error);
    return own->frame != NULL;
}

static bool take_object(const sk_studio *studio, easel *own, size_t index, sk_error *error)
{
    const sk_object *object = &studio->objects->all[index];
    if (own->object == object)
        return true;
    own->object = NULL;
    sk_cutout_clear(&own->cutout);
    if (!set_up(studio, own, error) || !sk_objects_get(studio->objects, index, &own->cutout, error))
        return false;
    own->object = object;
    sk_frame_take_object(own->frame, &own->cutout, sk_random_child(stream_of(studio->recipe, "objects"), object->id));
    return true;
}

/* Where to draw: the output itself if it needs no scaling. */
static uint8_t *canvas_for(const easel *own, uint8_t *pixels)
{
    return own->resizer ? own->canvas.pixels : pixels;
}

static void deliver(const easel *own, sk_resizer *resizer, uint8_t *pixels)
{
    if (resizer)
        sk_resizer_run(resizer, own->canvas.pixels, pixels);
}

bool sk_studio_stimulus(const sk_studio *studio, int worker, sk_stimulus *stimulus, uint8_t *pixels, sk_error *error)
{
    easel *own = &studio->easels[worker];
    const sk_condition *condition = &studio->recipe->conditions[stimulus->condition];
    if (!take_object(studio, own, stimulus->object, error))
        return false;
    if (!sk_frame_render(own->frame, condition, canvas_for(own, pixels), error))
        return sk_fail_within(error, "%s: condition %s of object %s", condition->place, condition->name,
                              own->object->id);
    deliver(own, own->resizer, pixels);
    stimulus->hidden = own->frame->hidden;
    stimulus->clipped = own->frame->clipped;
    stimulus->scene = own->frame->scene;
    return true;
}

bool sk_studio_opacity(const sk_studio *studio, int worker, size_t object, uint8_t *pixels, sk_error *error)
{
    easel *own = &studio->easels[worker];
    const int size = studio->recipe->canvas.size_px;
    if (!take_object(studio, own, object, error))
        return false;
    sk_cutout_draw_opacity(&own->cutout, &(sk_image){size, size, 1, canvas_for(own, pixels)});
    deliver(own, own->opacity_resizer, pixels);
    return true;
}

bool sk_studio_mask(const sk_studio *studio, int worker, size_t index, sk_stimulus *mask, uint8_t *pixels,
                    sk_error *error)
{
    easel *own = &studio->easels[worker];
    const sk_scene *scene = studio->mask_scenes[index % studio->scenes->count];
    g_autofree char *number = g_strdup_printf("%zu", index);
    if (!set_up(studio, own, error) || !sk_scene_draw(studio->scenes, scene, canvas_for(own, pixels), error))
        return false;
    own->frame->random = sk_random_child(stream_of(studio->recipe, "masks"), number);
    own->frame->clipped = 0;
    if (!sk_frame_scramble(own->frame, canvas_for(own, pixels), (sk_band){0}, studio->recipe->masks.levels, error))
        return false;
    deliver(own, own->resizer, pixels);
    mask->clipped = own->frame->clipped;
    mask->scene = scene->name;
    return true;
}
