/* The input is a COCO file, from which objects are chosen and dealt out as for a fine-tuning set. */
#include <string.h>

#include "base/text.h"
#include "fuzz.h"
#include "set/deal.h"
#include "sources/coco_index.h"

enum { MOST_PIXELS = 100000 }; /* larger masks are only slower */

static const sk_recipe *the_recipe(void)
{
    static const char yaml[] = "objects: {from: {coco: input.json, images: images}, min_area: 2, max_fragments: 2}\n"
                               "conditions: {control: []}\n"
                               "fine_tuning: {images_per_category: 4, colours: grey, validation: 0.5}\n";
    static sk_recipe *recipe;
    if (!recipe) {
        fuzz_file("images/a.jpg", "a", 1); /* they are hashed, and never decoded */
        fuzz_file("images/b.jpg", "b", 1);
        fuzz_file("images/c/d.jpg", "d", 1);
        recipe = sk_recipe_load(fuzz_file("recipe.yaml", yaml, strlen(yaml)), NULL, 0, &(sk_error){0});
        fuzz_require(recipe);
    }
    return recipe;
}

static bool is_harmless(const sk_coco_index *index, sk_error *error)
{
    for (guint i = 0; i < index->images->len; i++) {
        const sk_coco_record *image = &g_array_index(index->images, sk_coco_record, i);
        const int64_t pixels = (int64_t)image->width * image->height;
        if ((image->name && strstr(image->name, "..")) || (pixels > MOST_PIXELS && pixels <= SK_MAX_IMAGE_PIXELS))
            return sk_bad_input(error, "an image is large, or may be outside the folder");
    }
    return true;
}

static bool is_text(const char *text)
{
    return !text || g_utf8_validate(text, -1, NULL);
}

static void check_objects(const sk_objects *objects)
{
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < objects->categories->len; i++) {
        const char *name = objects->categories->pdata[i];
        fuzz_require(*name && is_text(name) && g_hash_table_add(names, sk_fold_name(name)));
    }
    g_hash_table_remove_all(names);
    for (guint i = 0; i < objects->all->len; i++) {
        const sk_object *object = sk_objects_at(objects, i);
        const sk_candidate *candidate = object->candidate;
        const sk_credit *credit = &candidate->photograph->credit;
        fuzz_require(sk_is_id(object->id, 100) && g_hash_table_add(names, g_ascii_strdown(object->id, -1)));
        fuzz_require(is_text(candidate->name) && is_text(credit->source) && is_text(credit->licence) &&
                     is_text(credit->licence_url) && is_text(credit->url));
        fuzz_require(object->category < objects->categories->len);
        g_auto(sk_specimen) specimen = {0};
        fuzz_require(candidate->source->kind->locate(candidate, &specimen, &(sk_error){0}));
        fuzz_require(!candidate->is_crowd && specimen.region.area == object->source_area && object->source_area >= 2);
        fuzz_require(sk_region_margin(&specimen.region) >= 0);
    }
}

static void check_splits(const sk_objects *objects, const GArray *dealt)
{
    g_autoptr(GHashTable) splits = sk_index_names(NULL, 0);
    fuzz_require(dealt->len == 4 * objects->categories->len);
    for (guint i = 0; i < dealt->len; i++) {
        const sk_dealt *one = &g_array_index(dealt, sk_dealt, i);
        const char *photograph = sk_objects_at(objects, one->object)->source_hash.text;
        fuzz_require(sk_look_up(splits, photograph) != !one->for_validation);
        sk_index_name(splits, photograph, one->for_validation);
    }
}

bool fuzz_one(const uint8_t *bytes, size_t size, sk_error *error)
{
    const sk_recipe *recipe = the_recipe();
    g_autoptr(sk_coco_index) index = sk_coco_index_read(fuzz_file("input.json", bytes, size), error);
    if (!index || !is_harmless(index, error))
        return false;
    sk_object_request request = {.settings = &recipe->objects, .channels = 1, .threads = 1, .most_per_category = 4};
    g_autoptr(sk_photograph_index) none = sk_photograph_index_new();
    request.avoided = none;
    g_autoptr(sk_objects) objects = sk_objects_open(request, error);
    if (!objects)
        return false;
    check_objects(objects);
    g_autoptr(GArray) dealt = sk_deal(recipe, objects, (sk_random){1}, error);
    if (dealt)
        check_splits(objects, dealt);
    return dealt;
}
