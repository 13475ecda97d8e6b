#include "set/contents.h"

#include "set/deal.h"
#include "set/shuffle.h"

static void describe_set(const sk_studio *studio, sk_draft *draft)
{
    const sk_recipe *recipe = studio->recipe;
    draft->set = (sk_set){.name = recipe->name,
                          .width = studio->shape.width,
                          .height = studio->shape.height,
                          .channels = studio->shape.channels,
                          .categories = (const char *const *)studio->objects->categories->pdata,
                          .category_count = studio->objects->categories->len,
                          .conditions = recipe->condition_names,
                          .condition_count = recipe->condition_count,
                          .control = -1,
                          .mask_count = (size_t)recipe->masks.count,
                          .own_masks = recipe->masks.from == SK_MASKS_FROM_STIMULI};
    for (size_t i = recipe->condition_count; i-- > 0;)
        draft->set.control = recipe->conditions[i].step_count ? draft->set.control : (int)i;
    for (size_t i = 0; i < studio->objects->all->len; i++) {
        const sk_object *object = sk_objects_at(studio->objects, i);
        const sk_credit *credit = &object->candidate->photograph->credit;
        sk_set_object row = {object->id,
                             credit->source,
                             object->candidate->name,
                             credit->licence,
                             (double)object->source_area,
                             object->source_hash.text,
                             NULL,
                             object->category,
                             credit->licence_url,
                             credit->url,
                             object->file_hash.text};
        g_array_append_val(draft->objects, row);
        if (studio->stores.tickets)
            sk_draft_add_occluder(draft, row);
    }
    for (size_t i = 0; studio->scenes && i < studio->scenes->count; i++)
        sk_draft_add_scene(draft, studio->scenes->all[i].credit);
    for (guint i = 0; i < studio->stores.shelves->len; i++) {
        const sk_shelf *shelf = studio->stores.shelves->pdata[i];
        for (size_t j = 0; shelf->request.folder && j < shelf->count; j++)
            sk_draft_add_occluder(draft, (sk_set_object){shelf->names->pdata[j], shelf->names->pdata[j]});
    }
}

static bool list_for_fine_tuning(const sk_studio *studio, sk_draft *draft, sk_error *error)
{
    g_autoptr(GArray) dealt =
        sk_deal(studio->recipe, studio->objects, sk_recipe_stream(studio->recipe, "splits"), error);
    if (!dealt)
        return false;
    size_t training_count = 0;
    for (int validation = 0; validation <= 1; validation++)
        for (guint i = 0; i < dealt->len; i++) {
            const sk_dealt *one = &g_array_index(dealt, sk_dealt, i);
            sk_stimulus stimulus = {
                .object = one->object, .condition = one->condition, .split = validation ? "validation" : "train"};
            sk_stimulus_render_as(&stimulus, one->rendering);
            if (one->for_validation == validation)
                sk_draft_add(draft, stimulus);
            training_count += !validation && !one->for_validation;
        }
    sk_draft_split_shards(draft, training_count);
    for (int split = 0; split <= 1; split++)
        sk_shuffle(draft, &draft->stimulus_shards[split], studio->objects, sk_recipe_stream(studio->recipe, "order"));
    return true;
}

bool sk_list_contents(const sk_studio *studio, sk_draft *draft, sk_error *error)
{
    const sk_recipe *recipe = studio->recipe;
    const size_t objects = studio->objects->all->len, per_category = (size_t)recipe->fine_tuning.images_per_category;
    const size_t count =
        per_category ? per_category * studio->objects->categories->len : objects * sk_stimuli_per_object(recipe);
    if (count > SK_MAX_STIMULI)
        return sk_bad_input(error, "the recipe makes %zu stimuli, and the limit is %d in a set", count, SK_MAX_STIMULI);
    describe_set(studio, draft);
    draft->set.mask_count += draft->set.own_masks ? count : 0;
    if (per_category)
        return list_for_fine_tuning(studio, draft, error);
    for (size_t object = 0; object < objects; object++)
        for (size_t condition = 0; condition < recipe->condition_count; condition++)
            for (int draw = 0; draw < recipe->conditions[condition].draws; draw++)
                sk_draft_add(draft, (sk_stimulus){.object = object, .condition = condition, .draw = draw});
    return true;
}
