/* The input is a file that names what masks show: ADE20K's JSON or its table of classes, or a list of labels. */
#include <string.h>

#include "fuzz.h"
#include "image/codec.h"
#include "recipe/recipe.h"

enum { SIDE = 4 };

static void write_image(const char *name, int channels, const uint8_t *pixels)
{
    sk_error error;
    const sk_image image = {.width = SIDE, .height = 1, .channels = channels, .pixels = (uint8_t *)pixels};
    g_autoptr(GString) png = sk_png_encode(&image, &error);
    fuzz_file(name, png->str, png->len);
}

static const sk_recipe *the_recipe(void)
{
    static const char yaml[] = "conditions: {control: []}\n"
                               "objects: {from: [{ade20k: full}, {ade20k: parsing},\n"
                               "  {masks: parsing/annotations, images: parsing/images, labels: labels.txt}]}\n";
    static sk_recipe *recipe;
    if (!recipe) {
        write_image("full/a_seg.png", 3, (uint8_t[3 * SIDE]){0, 0, 0, 0, 7, 10, 0, 7, 20, 10, 1, 30});
        write_image("parsing/annotations/a.png", 1, (uint8_t[SIDE]){0, 1, 2, 255});
        fuzz_file("parsing/images/a.jpg", "", 0);
        recipe = sk_recipe_load(fuzz_file("recipe.yaml", yaml, strlen(yaml)), NULL, 0, &(sk_error){0});
        fuzz_require(recipe);
    }
    return recipe;
}

static bool read_source(const sk_source *source, sk_catalogue *catalogue, sk_error *error)
{
    if (!sk_catalogue_list(catalogue, source, error))
        return false;
    uint64_t area = 0;
    for (guint i = 0; i < catalogue->candidates->len; i++) {
        const sk_candidate *candidate = &g_array_index(catalogue->candidates, sk_candidate, i);
        g_auto(sk_specimen) specimen = {0};
        if (!source->kind->locate(candidate, &specimen, error))
            return false;
        area += specimen.region.area;
    }
    fuzz_require(area < SIDE); /* no pixel is in two objects, and the background is in none */
    return true;
}

bool fuzz_one(const uint8_t *bytes, size_t size, sk_error *error)
{
    static const char *const files[] = {"full/a.json", "parsing/objectInfo150.txt", "labels.txt"};
    const int form = size && *bytes == '{' ? 0 : size && *bytes == 'I' ? 1 : 2;
    const sk_recipe *recipe = the_recipe();
    fuzz_file(files[form], bytes, size);
    sk_catalogue *catalogue = sk_catalogue_new(&recipe->objects.categories, false, 1);
    const bool ok = read_source(&recipe->objects.sources[form], catalogue, error);
    sk_catalogue_free(catalogue);
    return ok;
}
