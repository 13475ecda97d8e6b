#include "set/studio.h"

#include "base/parallel.h"
#include "image/resize.h"
#include "set/matcher.h"
#include "set/powers.h"
#include "set/ranking.h"
#include "set/target.h"

/* What one thread needs to draw in one colour. */
typedef struct {
    sk_frame *frame;
    sk_cutout cutout;
    const sk_object *object; /* whose cutout that is */
    bool on_original;
    sk_image canvas;     /* if the output is of another size or colour */
    sk_resizer *resizer; /* if it is of another size */
    sk_image scaled;     /* if it is both */
} desk;

typedef struct sk_easel {
    desk desks[2];       /* by sk_colour */
    sk_fourier *fourier; /* at the size of the output */
} easel;

sk_random sk_recipe_stream(const sk_recipe *recipe, const char *purpose)
{
    return sk_random_child((sk_random){recipe->seed}, purpose);
}

static bool read_avoided(const sk_texts *sets, sk_photograph_index *avoided, sk_error *error)
{
    for (size_t i = 0; i < sets->count; i++) {
        sk_set *set = sk_set_open(sets->values[i], error);
        if (!set)
            return sk_fail_within(error, "%s: build this set first", sets->place);
        const bool known = sk_knows_photographs(set);
        sk_photograph_index_add(avoided, set);
        sk_set_close(set);
        if (!known)
            return sk_bad_input(
                error,
                "%s: %s does not say which photographs it comes from. Pack it from a table that gives their "
                "file names as source",
                sets->place, sets->values[i]);
    }
    return true;
}

static void log_selection(const sk_objects *objects, FILE *log)
{
    const GPtrArray *skipped = objects->catalogue->skipped;
    g_autofree char *account = sk_objects_account(objects);
    for (guint i = 0; i < skipped->len; i++)
        fprintf(log, "Skipped %s\n", (char *)skipped->pdata[i]);
    if (objects->all->len < objects->catalogue->candidates->len || objects->request.settings->avoid.count)
        fprintf(log, "%s.\n", account);
}

/* Objects that are scaled when first examined stay in memory. That pays if examining them decodes them anyway, or if
   they are used again as occluders. */
static bool is_worth_keeping(const sk_recipe *recipe)
{
    bool worth = recipe->objects.sources->kind == &sk_source_cutouts;
    for (size_t i = 0; i < recipe->condition_count; i++)
        worth |= sk_condition_has(&recipe->conditions[i], SK_OCCLUDES);
    return worth;
}

static bool open_sources(sk_studio *studio, bool for_drawing, sk_error *error)
{
    const sk_recipe *recipe = studio->recipe;
    const sk_path *target_set = &recipe->objects.equalise_to;
    sk_luma_pool target = {0};
    if (target_set->actual && !sk_target_read(target_set->actual, &target, error))
        return sk_fail_within(error, "%s", target_set->place);
    if (!read_avoided(&recipe->objects.avoid, studio->avoided, error))
        return false;
    if (recipe->uses_scenes) {
        if (!(studio->scenes =
                  sk_scenes_open(&recipe->scenes, &recipe->canvas, recipe->objects.avoid.count ? studio->avoided : NULL,
                                 sk_recipe_stream(recipe, "scenes"), error)))
            return false;
        studio->mask_scenes = sk_scenes_shuffled(studio->scenes, sk_recipe_stream(recipe, "mask scenes"));
    }
    bool pools = for_drawing && !target_set->actual && recipe->objects.equalise != SK_EQUALISE_NONE;
    studio->objects = sk_objects_open((sk_object_request){&recipe->objects, studio->shape.channels, studio->threads,
                                                          recipe->fine_tuning.images_per_category,
                                                          pools || (for_drawing && is_worth_keeping(recipe)),
                                                          studio->avoided, sk_recipe_stream(recipe, "selection")},
                                      error);
    if (studio->objects && !pools)
        studio->objects->target = target;
    return studio->objects && sk_stores_open(&studio->stores, recipe, studio->objects, studio->scenes, error);
}

/* With every kind of operation in use. */
static size_t bytes_per_thread(const sk_recipe *recipe)
{
    const size_t side = (size_t)MAX(recipe->canvas.size_px, recipe->output.size_px);
    return side * side * (22 + 14 * (size_t)sk_canvas_channels(&recipe->canvas));
}

sk_studio *sk_studio_open(const sk_recipe *recipe, bool for_drawing, int threads, FILE *log, sk_error *error)
{
    threads = sk_threads_within_memory(threads, bytes_per_thread(recipe));
    g_autoptr(sk_studio) studio = g_new(sk_studio, 1);
    *studio =
        (sk_studio){recipe, sk_photograph_index_new(),
                    .shape = {recipe->output.size_px, recipe->output.size_px, sk_canvas_channels(&recipe->canvas)},
                    .easels = g_new0(easel, threads), .threads = threads};
    if (!open_sources(studio, for_drawing, error))
        return NULL;
    if (log)
        log_selection(studio->objects, log);
    if (log && recipe->fine_tuning.unshared_count)
        fprintf(log, "Conditions that fine_tuning.shares leaves no share for are left out: %zu.\n",
                recipe->fine_tuning.unshared_count);
    return g_steal_pointer(&studio);
}

static bool rank_scenes(const sk_studio *studio, const sk_outdir *outdir, sk_part part, sk_error *error)
{
    const sk_recipe *recipe = studio->recipe;
    if (recipe->scene_levels == (1U << SK_SCENES_LIGHT | 1U << SK_SCENES_HEAVY) && studio->scenes->count < 2)
        return sk_bad_input(error, "%s has one scene, and light and heavy clutter need at least two",
                            recipe->scenes.from.actual);
    return !recipe->scene_levels || sk_rank_scenes(studio->scenes, outdir, part, studio->threads, error);
}

void sk_studio_describe(sk_json_writer *index, const void *studio)
{
    const sk_objects *objects = ((const sk_studio *)studio)->objects;
    sk_recipe_write(((const sk_studio *)studio)->recipe, index, "recipe");
    sk_json_open_object(index, "selection");
    sk_json_integer(index, "candidates", objects->catalogue->candidates->len);
    sk_json_integer(index, "passed", (int64_t)objects->verdicts[SK_FIT]);
    sk_json_integer(index, "skipped_as_damaged", objects->catalogue->skipped->len);
    sk_json_open_object(index, "removed_by");
    for (sk_verdict verdict = SK_FIT + 1; verdict < SK_VERDICT_COUNT; verdict++)
        sk_json_integer(index, sk_verdict_key(verdict), (int64_t)objects->verdicts[verdict]);
    sk_json_close_object(index);
    sk_json_close_object(index);
    if (objects->target.objects)
        sk_target_write(index, &objects->target);
}

void sk_studio_free(sk_studio *studio)
{
    for (int i = 0; i < 2 * studio->threads; i++) {
        desk *own = &studio->easels[i / 2].desks[i % 2];
        g_clear_pointer(&own->frame, sk_frame_free);
        g_clear_pointer(&own->resizer, sk_resizer_free);
        sk_cutout_clear(&own->cutout);
        sk_image_clear(&own->canvas);
        sk_image_clear(&own->scaled);
    }
    for (int i = 0; i < studio->threads; i++)
        g_clear_pointer(&studio->easels[i].fourier, sk_fourier_free);
    g_clear_pointer(&studio->matcher, sk_matcher_free);
    sk_stores_clear(&studio->stores);
    g_free(studio->easels);
    g_free(studio->mask_scenes);
    g_clear_pointer(&studio->objects, sk_objects_free);
    g_clear_pointer(&studio->scenes, sk_scenes_free);
    sk_photograph_index_free(studio->avoided);
    g_free(studio);
}

static desk *desk_for(const sk_studio *studio, int worker, sk_colour colour, sk_error *error)
{
    desk *own = &studio->easels[worker].desks[colour];
    sk_canvas canvas = studio->recipe->canvas;
    canvas.colour = colour;
    const int from = canvas.size_px, to = studio->shape.width, channels = sk_canvas_channels(&canvas);
    bool ready = own->frame || (sk_image_alloc(&own->canvas, from, from, channels, error) &&
                                sk_image_alloc(&own->scaled, to, to, channels, error) &&
                                (from == to || (own->resizer = sk_resizer_new(from, from, to, to, channels, error))) &&
                                (own->frame = sk_frame_new(&canvas, sk_stores_supply(&studio->stores), error)));
    return ready ? own : NULL;
}

/* Where to draw: the output itself, if it is of the same size and colour. */
static sk_image canvas_for(const desk *own, int channels, uint8_t *pixels)
{
    sk_image canvas = own->canvas;
    canvas.pixels = own->resizer || channels != canvas.channels ? canvas.pixels : pixels;
    return canvas;
}

static void deliver(const desk *own, int channels, uint8_t *pixels)
{
    const bool widens = channels != own->canvas.channels;
    if (own->resizer)
        sk_resizer_run(own->resizer, own->canvas.pixels, widens ? own->scaled.pixels : pixels);
    if (widens)
        sk_image_convert_into(own->resizer ? &own->scaled : &own->canvas, channels, pixels);
}

static bool take_object(const sk_studio *studio, desk *own, size_t index, bool on_original, sk_error *error)
{
    const sk_object *object = sk_objects_at(studio->objects, index);
    if (own->object == object && own->on_original == on_original)
        return true;
    own->object = NULL;
    sk_cutout_clear(&own->cutout);
    sk_frame_wipe(own->frame);
    if (!sk_object_load(studio->objects, index, own->canvas.channels, on_original ? &own->frame->plain : NULL,
                        &own->cutout, error))
        return false;
    own->object = object;
    own->on_original = on_original;
    sk_frame_take_object(own->frame, &own->cutout);
    return true;
}

static const char *const background_names[] = {"plain", "original"}, *const colour_names[] = {"grey", "rgb"};

void sk_stimulus_render_as(sk_stimulus *stimulus, sk_rendering rendering)
{
    stimulus->background = background_names[rendering.on_original];
    stimulus->colour = colour_names[rendering.colour];
}

/* In a fine-tuning set, each rendering and repeat draws afresh. In any other, each further draw does. */
static sk_subject subject_of(const sk_studio *studio, const sk_stimulus *stimulus)
{
    const sk_object *object = sk_objects_at(studio->objects, stimulus->object);
    sk_random random = sk_random_child(sk_recipe_stream(studio->recipe, "objects"),
                                       studio->recipe->fine_tuning.images_per_category ? stimulus->id : object->id);
    if (stimulus->draw)
        random = sk_random_child((sk_random){random.state + (uint64_t)stimulus->draw}, "draw");
    return (sk_subject){stimulus->object, object->candidate->source->kind != &sk_source_photographs, random};
}

static bool render(const sk_studio *studio, desk *own, const sk_stimulus *stimulus, const sk_condition *condition,
                   uint8_t *canvas, sk_error *error)
{
    if (!sk_condition_has(condition, SK_REPLACES) &&
        !take_object(studio, own, stimulus->object, stimulus->background == background_names[true], error))
        return false;
    return sk_frame_render(own->frame, condition, subject_of(studio, stimulus), canvas, error) ||
           sk_fail_within(error, "%s: condition %s of object %s", condition->place, condition->name,
                          sk_objects_at(studio->objects, stimulus->object)->id);
}

sk_frame *sk_studio_sketch(const sk_studio *studio, int worker, size_t object, const sk_condition *condition,
                           sk_error *error)
{
    desk *own = desk_for(studio, worker, studio->recipe->canvas.colour, error);
    bool ok = own && render(studio, own, &(sk_stimulus){.object = object}, condition, own->canvas.pixels, error);
    return ok ? own->frame : NULL;
}

static bool draw_unmatched(void *context, size_t index G_GNUC_UNUSED, sk_stimulus *stimulus, int worker,
                           uint8_t *pixels, sk_error *error)
{
    const sk_studio *studio = context;
    const sk_recipe *recipe = studio->recipe;
    const sk_condition *condition = &recipe->conditions[stimulus->condition];
    sk_colour colour = !recipe->fine_tuning.images_per_category   ? recipe->canvas.colour
                       : stimulus->colour == colour_names[SK_RGB] ? SK_RGB
                                                                  : SK_GREY;
    desk *own = desk_for(studio, worker, colour, error);
    if (!own ||
        !render(studio, own, stimulus, condition, canvas_for(own, studio->shape.channels, pixels).pixels, error))
        return false;
    deliver(own, studio->shape.channels, pixels);
    stimulus->hidden = own->frame->hidden;
    stimulus->clipped = own->frame->clipped;
    stimulus->scene = own->frame->scene;
    stimulus->occluder = own->frame->occluder;
    stimulus->values = own->frame->values;
    return true;
}

bool sk_studio_prepare(sk_studio *studio, const GArray *stimuli, const sk_outdir *outdir, sk_part part, sk_error *error)
{
    const sk_recipe *recipe = studio->recipe;
    const sk_match_request request = {&recipe->match,
                                      studio->shape,
                                      (const sk_stimulus *)stimuli->data,
                                      stimuli->len,
                                      sk_stimuli_per_object(recipe),
                                      draw_unmatched,
                                      studio,
                                      recipe->seed,
                                      studio->threads};
    return rank_scenes(studio, outdir, part, error) && sk_pool_powers(studio, error) &&
           (!recipe->match.kind_count || (studio->matcher = sk_matcher_new(request, error)));
}

bool sk_studio_stimulus(void *studio, size_t index, sk_stimulus *stimulus, int worker, uint8_t *pixels, sk_error *error)
{
    sk_matcher *matcher = ((const sk_studio *)studio)->matcher;
    return matcher ? sk_matcher_make(matcher, index, stimulus, worker, pixels, error)
                   : draw_unmatched(studio, index, stimulus, worker, pixels, error);
}

bool sk_studio_opacity(const sk_studio *studio, int worker, size_t object, uint8_t *pixels, sk_error *error)
{
    const desk *own = desk_for(studio, worker, SK_GREY, error);
    g_auto(sk_cutout) cutout = {0};
    if (!own || !sk_object_load(studio->objects, object, 0, NULL, &cutout, error))
        return false;
    sk_image canvas = canvas_for(own, 1, pixels);
    sk_cutout_draw_opacity(&cutout, &canvas);
    deliver(own, 1, pixels);
    return true;
}

static sk_fourier *output_fourier(const sk_studio *studio, int worker, sk_error *error)
{
    sk_fourier **fourier = &studio->easels[worker].fourier;
    return *fourier ? *fourier : (*fourier = sk_fourier_new(studio->shape.width, studio->shape.channels, error));
}

/* These are made at the size of the output, since scaling would bend their spectrum. */
static bool draw_pink_mask(const sk_studio *studio, int worker, sk_random random, sk_stimulus *mask, uint8_t *pixels,
                           sk_error *error)
{
    enum { USUAL_SD = 35 };
    sk_fourier *fourier = output_fourier(studio, worker, error);
    sk_levels levels = studio->recipe->masks.levels;
    levels.mean = isnan(levels.mean) ? studio->recipe->canvas.background : levels.mean;
    levels.sd = isnan(levels.sd) ? USUAL_SD : levels.sd;
    if (levels.range == SK_RANGE_FIT && (levels.mean < 1 || levels.mean > 254))
        return sk_bad_input(error, "pink noise around a grey of %g has no room. Give masks.mean", levels.mean);
    if (fourier)
        mask->clipped = sk_pink_noise(fourier, levels, random, pixels);
    return fourier;
}

bool sk_studio_mask(const sk_studio *studio, int worker, size_t index, sk_stimulus *mask, uint8_t *pixels,
                    sk_error *error)
{
    g_autofree char *number = g_strdup_printf("%zu", index);
    const sk_random random = sk_random_child(sk_recipe_stream(studio->recipe, "masks"), number);
    if (studio->recipe->masks.from == SK_MASKS_FROM_PINK_NOISE)
        return draw_pink_mask(studio, worker, random, mask, pixels, error);
    const desk *own = desk_for(studio, worker, studio->recipe->canvas.colour, error);
    if (!own)
        return false;
    const sk_scene *scene = studio->mask_scenes[index % studio->scenes->count];
    sk_image canvas = canvas_for(own, studio->shape.channels, pixels);
    own->frame->random = random;
    own->frame->clipped = 0;
    const bool recurs = (size_t)studio->recipe->masks.count > studio->scenes->count;
    if (!sk_scene_draw(studio->scenes, scene, recurs, &canvas, error) ||
        !sk_frame_scramble(own->frame, canvas.pixels, (sk_band){0}, studio->recipe->masks.levels, error))
        return false;
    deliver(own, studio->shape.channels, pixels);
    mask->clipped = own->frame->clipped;
    mask->scene = scene->credit.source;
    return true;
}

bool sk_studio_own_mask(sk_studio *studio, size_t index, sk_stimulus stimulus, int worker, sk_stimulus *mask,
                        uint8_t *pixels, sk_error *error)
{
    sk_fourier *fourier = output_fourier(studio, worker, error);
    if (!fourier || !sk_studio_stimulus(studio, index, &stimulus, worker, pixels, error))
        return false;
    mask->clipped = sk_phase_scramble(fourier, pixels, (sk_band){0}, studio->recipe->masks.levels,
                                      sk_random_child(sk_recipe_stream(studio->recipe, "masks"), stimulus.id), pixels);
    return true;
}
