#include "set/draft.h"

#include <fftw3.h>
#include <math.h>

#include "base/isa.h"
#include "base/text.h"
#include "image/codec.h"
#include "image/moments.h"
#include "set/tables.h"

sk_draft *sk_draft_new(sk_outdir *outdir)
{
    sk_draft *draft = g_new(sk_draft, 1);
    *draft = (sk_draft){.set.control = -1,
                        .objects = g_array_new(FALSE, FALSE, sizeof(sk_set_object)),
                        .stimuli = g_array_new(FALSE, FALSE, sizeof(sk_stimulus)),
                        .masks = g_array_new(FALSE, FALSE, sizeof(sk_stimulus)),
                        .scenes = g_array_new(FALSE, FALSE, sizeof(sk_credit)),
                        .scene_index = sk_index_names(NULL, 0),
                        .occluders = g_array_new(FALSE, FALSE, sizeof(sk_set_object)),
                        .occluder_index = sk_index_names(NULL, 0),
                        .stimulus_ids = sk_index_names(NULL, 0),
                        .strings = g_string_chunk_new(1 << 16),
                        .outdir = outdir,
                        .manifest = sk_manifest_new()};
    return draft;
}

sk_draft *sk_draft_begin(const char *folder, sk_error *error)
{
    sk_outdir *outdir = sk_outdir_begin(folder, "set", error);
    return outdir ? sk_draft_new(outdir) : NULL;
}

void sk_draft_free(sk_draft *draft)
{
    g_array_unref(draft->objects);
    g_array_unref(draft->stimuli);
    g_array_unref(draft->masks);
    g_free(draft->making_order);
    g_array_unref(draft->scenes);
    g_hash_table_unref(draft->scene_index);
    g_array_unref(draft->occluders);
    g_hash_table_unref(draft->occluder_index);
    g_hash_table_unref(draft->stimulus_ids);
    g_string_chunk_free(draft->strings);
    sk_manifest_free(draft->manifest);
    g_clear_pointer(&draft->outdir, sk_outdir_free);
    g_free(draft);
}

const char *sk_draft_keep(sk_draft *draft, const char *text)
{
    return g_string_chunk_insert(draft->strings, text);
}

static sk_set_object *object_at(const sk_draft *draft, size_t index)
{
    return &g_array_index(draft->objects, sk_set_object, index);
}

static sk_stimulus *stimulus_at(const sk_draft *draft, size_t index)
{
    return &g_array_index(draft->stimuli, sk_stimulus, index);
}

/* `taken` holds, for each ID, the last number that was put after it. */
const char *sk_draft_unique_id(sk_draft *draft, GHashTable *taken, const char *wanted)
{
    const char *first_choice = sk_draft_keep(draft, wanted), *id = first_choice;
    for (ptrdiff_t number = sk_look_up(taken, wanted); g_hash_table_contains(taken, id);) {
        g_autofree char *numbered = g_strdup_printf("%s_%td", wanted, ++number);
        id = sk_draft_keep(draft, numbered);
        sk_index_name(taken, first_choice, (size_t)number);
    }
    sk_index_name(taken, id, 1);
    return id;
}

char *sk_stimulus_id(const char *object_id, const char *condition, const sk_stimulus *stimulus)
{
    g_autofree char *condition_id = sk_make_id(condition);
    return g_strconcat(object_id, "__", condition_id, stimulus->background ? "__" : NULL, stimulus->background, "_",
                       stimulus->colour, NULL);
}

void sk_draft_add(sk_draft *draft, sk_stimulus stimulus)
{
    const sk_set_object *object = object_at(draft, stimulus.object);
    g_autofree char *id = sk_stimulus_id(object->id, draft->set.conditions[stimulus.condition], &stimulus);
    stimulus.id = sk_draft_unique_id(draft, draft->stimulus_ids, id);
    stimulus.category = object->category;
    g_array_append_val(draft->stimuli, stimulus);
}

void sk_draft_add_stimulus(sk_draft *draft, size_t object, size_t condition)
{
    sk_draft_add(draft, (sk_stimulus){.object = object, .condition = condition, .hidden = NAN, .clipped = NAN});
}

void sk_draft_add_scene(sk_draft *draft, sk_credit scene)
{
    sk_index_name(draft->scene_index, scene.source, draft->scenes->len);
    g_array_append_val(draft->scenes, scene);
}

void sk_draft_add_occluder(sk_draft *draft, sk_set_object occluder)
{
    sk_index_name(draft->occluder_index, occluder.id, draft->occluders->len);
    g_array_append_val(draft->occluders, occluder);
}

/* What is learned by making an image. It holds no pointer, so that it can be stored and resumed. */
typedef struct {
    double hidden, clipped;
    sk_moments moments;
    ptrdiff_t scene, occluder; /* or -1 */
    sk_values values;
    sk_hash pixels; /* if it is its object's portrait */
} outcome;

typedef struct {
    sk_draft *draft;
    GArray *items; /* the draft's stimuli or its masks */
    sk_stimulus_maker *make;
    void *context;
    size_t *portraits; /* for each object, the stimulus whose pixels stand for it; NULL for masks */
    outcome *outcomes;
} making;

static bool make_and_measure(void *context, size_t index, int worker, uint8_t *pixels, sk_error *error)
{
    const making *job = context;
    const sk_image image = {job->draft->set.width, job->draft->set.height, job->draft->set.channels, pixels};
    sk_stimulus made = g_array_index(job->items, sk_stimulus, index);
    if (!job->make(job->context, index, &made, worker, pixels, error))
        return false;
    job->outcomes[index] = (outcome){made.hidden,
                                     made.clipped,
                                     sk_image_moments(&image),
                                     made.scene ? sk_look_up(job->draft->scene_index, made.scene) : -1,
                                     made.occluder ? sk_look_up(job->draft->occluder_index, made.occluder) : -1,
                                     made.values};
    if (job->portraits && job->portraits[made.object] == index)
        job->outcomes[index].pixels = sk_hash_bytes(pixels, sk_image_bytes(&image));
    return true;
}

static int64_t label_of(const void *context, size_t index)
{
    const making *job = context;
    return job->portraits ? (int64_t)stimulus_at(job->draft, index)->category : -1;
}

static bool write_items(making *job, const sk_shard_plan *plan, const char *label, int threads, sk_error *error)
{
    sk_draft *draft = job->draft;
    sk_image_maker maker = {label, make_and_measure, label_of, job, job->outcomes, sizeof(outcome)};
    if (!sk_write_shards(plan, &maker, threads, draft->outdir, draft->manifest, error))
        return false;
    if (sk_outdir_is_part(draft->outdir))
        return true; /* the part that completes the set learns all outcomes from the shards' notes */
    for (size_t i = plan->first; i < plan->first + plan->count; i++) {
        sk_stimulus *item = &g_array_index(job->items, sk_stimulus, i);
        const outcome *learned = &job->outcomes[i];
        item->hidden = learned->hidden;
        item->clipped = learned->clipped;
        item->mean = learned->moments.mean;
        item->sd = learned->moments.sd;
        item->scene = learned->scene < 0 ? NULL : g_array_index(draft->scenes, sk_credit, learned->scene).source;
        if (learned->occluder >= 0)
            item->occluder = g_array_index(draft->occluders, sk_set_object, learned->occluder).id;
        item->values = learned->values;
    }
    return true;
}

/* An object's portrait is its first control, or else its first stimulus of any condition. */
static size_t *choose_portraits(const sk_draft *draft)
{
    size_t *portraits = g_new(size_t, draft->objects->len);
    for (guint i = 0; i < draft->objects->len; i++)
        portraits[i] = SIZE_MAX;
    for (int only_control = 0; only_control <= 1; only_control++)
        for (size_t i = draft->stimuli->len; i-- > 0;)
            if (!only_control || stimulus_at(draft, i)->condition == (size_t)draft->set.control)
                portraits[stimulus_at(draft, i)->object] = i;
    return portraits;
}

static sk_image shape_of(const sk_set *set)
{
    return (sk_image){set->width, set->height, set->channels, NULL};
}

void sk_draft_split_shards(sk_draft *draft, size_t training_count)
{
    const size_t count = draft->stimuli->len;
    const size_t *order = draft->making_order = g_new(size_t, count);
    draft->stimulus_shards[0] = (sk_shard_plan){"shards/train-", shape_of(&draft->set), 0, training_count, 1, order};
    draft->stimulus_shards[1] =
        (sk_shard_plan){"shards/validation-", shape_of(&draft->set), training_count, count - training_count, 1, order};
}

bool sk_draft_write_stimuli(sk_draft *draft, size_t group, sk_stimulus_maker *make, void *context, int threads,
                            sk_error *error)
{
    const size_t count = draft->stimuli->len;
    sk_shard_plan *plans = draft->stimulus_shards;
    if (!draft->making_order)
        plans[0] = (sk_shard_plan){"shards/", shape_of(&draft->set), 0, count, group};
    g_autofree size_t *portraits = choose_portraits(draft);
    g_autofree outcome *outcomes = sk_alloc(count, sizeof *outcomes, error);
    making job = {draft, draft->stimuli, make, context, portraits, outcomes};
    if (!outcomes || !write_items(&job, &plans[0], "Making stimuli", threads, error) ||
        (plans[1].count && !write_items(&job, &plans[1], "Making stimuli for validation", threads, error)))
        return false;
    for (guint i = 0; !sk_outdir_is_part(draft->outdir) && i < draft->objects->len; i++) {
        sk_set_object *object = object_at(draft, i);
        object->pixel_hash =
            portraits[i] == SIZE_MAX ? object->source_hash : sk_draft_keep(draft, outcomes[portraits[i]].pixels.text);
        object->source_hash = object->source_hash ? object->source_hash : object->pixel_hash;
    }
    return true;
}

bool sk_draft_write_masks(sk_draft *draft, sk_stimulus_maker *make, void *context, int threads, sk_error *error)
{
    const sk_set *set = &draft->set;
    for (size_t i = draft->masks->len; i < set->mask_count; i++) {
        g_autofree char *id = g_strdup_printf("mask%zu", i + 1);
        g_array_append_vals(draft->masks, &(sk_stimulus){sk_draft_keep(draft, id)}, 1);
    }
    draft->mask_shards = (sk_shard_plan){"masks/", shape_of(set), 0, set->mask_count, 1};
    g_autofree outcome *outcomes = sk_alloc(set->mask_count, sizeof *outcomes, error);
    making job = {draft, draft->masks, make, context, NULL, outcomes};
    return outcomes && write_items(&job, &draft->mask_shards, "Making masks", threads, error);
}

void sk_describe_libraries(sk_json_writer *index)
{
    sk_json_open_object(index, "libraries");
    sk_json_text(index, "fftw", fftwf_version);
    sk_json_text(index, "libjpeg-turbo", sk_jpeg_version());
    sk_json_text(index, "libpng", sk_png_version());
    sk_json_close_object(index);
    sk_json_text(index, "instruction_set", sk_isa_name(sk_isa_current()));
}

static const char *mask_origin(const sk_draft *draft)
{
    const char *scene = g_array_index(draft->masks, sk_stimulus, 0).scene;
    return draft->set.own_masks ? "stimuli" : scene && *scene ? "scenes" : "pink_noise";
}

bool sk_draft_commit(sk_draft *draft, void (*describe)(sk_json_writer *, const void *), const void *context,
                     sk_error *error)
{
    const sk_set *set = &draft->set;
    g_autoptr(sk_json_writer) index = sk_index_begin("set", SK_SET_FORMAT);
    sk_describe_libraries(index);
    sk_json_text(index, "name", set->name);
    sk_json_integer(index, "width", set->width);
    sk_json_integer(index, "height", set->height);
    sk_json_integer(index, "channels", set->channels);
    sk_json_integer(index, "stimuli", draft->stimuli->len);
    sk_json_integer(index, "masks", (int64_t)set->mask_count);
    sk_json_text(index, "masks_from", !set->mask_count ? NULL : mask_origin(draft));
    sk_json_texts(index, "categories", set->categories, set->category_count);
    sk_json_texts(index, "conditions", set->conditions, set->condition_count);
    sk_json_text(index, "control", set->control < 0 ? NULL : set->conditions[set->control]);
    sk_json_text(index, "identity_problem", set->identity_problem);
    if (describe)
        describe(index, context);
    return sk_write_tables(draft, error) && sk_index_commit(index, "set", draft->manifest, draft->outdir, error);
}
