/* A recipe that is accepted must resolve to a recipe that resolves to itself. */
#include <math.h>

#include "confined.h"
#include "recipe/recipe.h"

static sk_json_writer *resolved(const sk_recipe *recipe)
{
    sk_json_writer *json = sk_json_writer_new(true);
    sk_recipe_write(recipe, json, NULL);
    return json;
}

static void check_shares(const sk_recipe *recipe)
{
    const sk_fine_tuning *settings = &recipe->fine_tuning;
    for (size_t r = 0; settings->images_per_category && r < settings->rendering_count; r++) {
        double sum = 0;
        for (size_t i = 0; i < recipe->condition_count; i++)
            sum += settings->condition_shares[settings->renderings[r].on_original][i];
        fuzz_require(fabs(sum - 1) < 1e-4);
    }
}

bool fuzz_one(const uint8_t *bytes, size_t size, sk_error *error)
{
    g_auto(confinement) input = {0};
    if (!confine(&input, bytes, size, error))
        return false;
    g_autoptr(sk_recipe) recipe =
        sk_recipe_load(CONFINED_INPUT, (const char *const *)input.overrides->pdata, input.overrides->len, error);
    if (!recipe)
        return false;
    check_shares(recipe);
    g_autoptr(sk_json_writer) first = resolved(recipe);
    const GString *text = sk_json_written(first);
    g_autoptr(sk_recipe) again = sk_recipe_load(fuzz_file("resolved.yaml", text->str, text->len), NULL, 0, error);
    if (!again) {
        if (!strstr(error->message, "past that")) /* sweeps and defaults may take it past a limit */
            g_error("%s", error->message);
        return true;
    }
    g_autoptr(sk_json_writer) second = resolved(again);
    g_assert_cmpstr(sk_json_written(second)->str, ==, text->str);
    return true;
}
