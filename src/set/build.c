#include "base/csv.h"
#include "base/parallel.h"
#include "set/draft.h"
#include "set/studio.h"
#include "set/target.h"

static bool list_contents(sk_draft *draft, const sk_studio *studio, const char **condition_names, sk_error *error)
{
    const sk_recipe *recipe = studio->recipe;
    const sk_objects *objects = studio->objects;
    if (objects->count * recipe->condition_count > SK_MAX_STIMULI)
        return sk_bad_input(error, "%zu objects under %zu conditions are past the limit of %d stimuli in a set",
                            objects->count, recipe->condition_count, SK_MAX_STIMULI);
    draft->set = (sk_set){.name = recipe->name,
                          .width = studio->shape.width,
                          .height = studio->shape.height,
                          .channels = studio->shape.channels,
                          .categories = (const char *const *)objects->categories->pdata,
                          .category_count = objects->categories->len,
                          .conditions = condition_names,
                          .condition_count = recipe->condition_count,
                          .control = -1,
                          .mask_count = (size_t)recipe->masks.count};
    for (size_t i = recipe->condition_count; i-- > 0;) {
        condition_names[i] = recipe->conditions[i].name;
        draft->set.control = recipe->conditions[i].step_count ? draft->set.control : (int)i;
    }
    for (size_t i = 0; i < objects->count; i++) {
        const sk_object *object = &objects->all[i];
        sk_set_object row = {object->id,
                             object->candidate->photograph,
                             object->candidate->name,
                             .source_area = (double)object->source_area,
                             .source_hash = object->source_hash.text,
                             .category = object->category};
        g_array_append_val(draft->objects, row);
        for (size_t condition = 0; condition < recipe->condition_count; condition++)
            sk_draft_add_stimulus(draft, i, condition);
    }
    return true;
}

static bool make_stimulus(void *studio, size_t index G_GNUC_UNUSED, sk_stimulus *stimulus, int worker, uint8_t *pixels,
                          sk_error *error)
{
    return sk_studio_stimulus(studio, worker, stimulus, pixels, error);
}

static bool make_opacity(void *studio, size_t index, int worker, uint8_t *pixels, sk_error *error)
{
    return sk_studio_opacity(studio, worker, index, pixels, error);
}

static int64_t category_of_object(const void *studio, size_t index)
{
    return (int64_t)((const sk_studio *)studio)->objects->all[index].category;
}

static bool write_opacities(sk_draft *draft, sk_studio *studio, sk_error *error)
{
    draft->opacity_shards =
        (sk_shard_plan){"objects", {studio->shape.width, studio->shape.height, 1}, studio->objects->count, 1};
    sk_image_maker maker = {"Writing opacities", make_opacity, category_of_object, studio};
    return sk_write_shards(&draft->opacity_shards, &maker, studio->threads, draft->outdir, draft->manifest, error);
}

typedef struct {
    const sk_studio *studio;
    sk_stimulus *masks;
} masking;

static bool make_mask(void *context, size_t index, int worker, uint8_t *pixels, sk_error *error)
{
    const masking *job = context;
    sk_image image = job->studio->shape;
    image.pixels = pixels;
    if (!sk_studio_mask(job->studio, worker, index, &job->masks[index], pixels, error))
        return false;
    sk_stimulus_measure(&job->masks[index], &image);
    return true;
}

static int64_t no_category(const void *context G_GNUC_UNUSED, size_t index G_GNUC_UNUSED)
{
    return -1;
}

static bool write_masks(sk_draft *draft, const sk_studio *studio, sk_error *error)
{
    sk_shard_plan plan = {"masks", studio->shape, draft->set.mask_count, 1};
    g_autofree sk_stimulus *masks = g_new0(sk_stimulus, plan.count);
    sk_image_maker maker = {"Making masks", make_mask, no_category, &(masking){studio, masks}};
    if (!sk_write_shards(&plan, &maker, studio->threads, draft->outdir, draft->manifest, error))
        return false;
    g_autoptr(GString) csv = g_string_new("id,shard,row," SK_MEASURE_COLUMNS "\n");
    for (size_t i = 0; i < plan.count; i++) {
        g_string_append_printf(csv, "mask%zu,", i + 1);
        sk_shard_cells(csv, &plan, i);
        sk_measure_cells(csv, &masks[i]);
        sk_csv_end_row(csv);
    }
    return sk_manifest_write(draft->manifest, draft->outdir, "masks.csv", csv, error);
}

static bool write_ranking(sk_draft *draft, const sk_scenes *scenes, sk_error *error)
{
    g_autoptr(GString) csv = g_string_new("scene,ce,sc,score,level\n");
    for (size_t i = 0; i < scenes->count; i++) {
        const sk_scene *scene = scenes->ranked[i];
        sk_csv_text(csv, scene->name);
        sk_csv_number(csv, scene->contrast.energy, 7);
        sk_csv_number(csv, scene->contrast.coherence, 7);
        sk_csv_number(csv, scene->score, 7);
        sk_csv_text(csv, scene->level);
        sk_csv_end_row(csv);
    }
    return sk_manifest_write(draft->manifest, draft->outdir, "scenes.csv", csv, error);
}

static void describe(sk_json_writer *index, const void *context)
{
    const sk_studio *studio = context;
    sk_recipe_write(studio->recipe, index, "recipe");
    sk_target_write(index, &studio->objects->target);
}

bool sk_build(const sk_recipe *recipe, const char *folder, int threads, sk_error *error)
{
    g_autoptr(sk_draft) draft = sk_draft_begin(folder, error);
    g_autoptr(sk_studio) studio = draft ? sk_studio_open(recipe, sk_thread_count(threads), error) : NULL;
    g_autofree const char **condition_names = g_new(const char *, recipe->condition_count);
    return studio && list_contents(draft, studio, condition_names, error) &&
           sk_draft_write_stimuli(draft, recipe->condition_count, make_stimulus, studio, studio->threads, error) &&
           write_opacities(draft, studio, error) && (!recipe->masks.count || write_masks(draft, studio, error)) &&
           (!recipe->ranks_scenes || write_ranking(draft, studio->scenes, error)) &&
           sk_draft_commit(draft, describe, studio, error);
}
