#include "base/text.h"
#include "recipe/recipe.h"

static const double slack = 1e-6;

static bool list_renderings(sk_recipe *recipe, sk_error *error)
{
    sk_fine_tuning *settings = &recipe->fine_tuning;
    for (int original = 0; original <= 1; original++)
        for (sk_colour colour = SK_GREY; colour <= SK_RGB; colour++)
            if (settings->backgrounds != (original ? SK_ONLY_PLAIN : SK_ONLY_ORIGINAL) &&
                settings->colours != (colour == SK_RGB ? SK_ONLY_GREY : SK_ONLY_RGB))
                settings->renderings[settings->rendering_count++] = (sk_rendering){original, colour};
    if (settings->colours != SK_ONLY_GREY && recipe->canvas.colour == SK_GREY)
        return sk_bad_input(error, "images in colour need canvas.colour: rgb. Set that, or colours: grey");
    for (size_t i = 0; settings->backgrounds != SK_ONLY_PLAIN && i < recipe->objects.source_count; i++)
        if (!recipe->objects.sources[i].kind->has_backgrounds)
            return sk_bad_input(error, "a source of %s has no original backgrounds. Set backgrounds: plain",
                                recipe->objects.sources[i].kind->params->name);
    if ((size_t)settings->images_per_category % settings->rendering_count)
        return sk_bad_input(error, "images_per_category must be a multiple of the %zu renderings",
                            settings->rendering_count);
    return recipe->objects.per_category <= settings->images_per_category ||
           sk_bad_input(error,
                        "images_per_category is too few to show the %d objects of objects.per_category. Lower that, or "
                        "set it to all",
                        recipe->objects.per_category);
}

static void drop_unshared_conditions(sk_recipe *recipe, double *shares)
{
    size_t kept = 0;
    for (size_t i = 0; i < recipe->condition_count; i++) {
        recipe->conditions[kept] = recipe->conditions[i];
        recipe->condition_names[kept] = recipe->condition_names[i];
        shares[kept] = shares[i];
        kept += shares[i] > 0;
    }
    recipe->fine_tuning.unshared_count = recipe->condition_count - kept;
    recipe->condition_count = kept;
}

static bool read_shares(sk_recipe *recipe, double *shares, sk_error *error)
{
    const sk_texts *given = &recipe->fine_tuning.shares;
    const char *const *names = recipe->condition_names;
    g_autoptr(GHashTable) index = sk_index_names(names, recipe->condition_count);
    double rest = 1;
    for (size_t i = 0; i < given->count; i++) {
        const ptrdiff_t condition = sk_look_up(index, given->items[i]);
        if (condition < 0)
            return sk_bad_input(error, "shares names '%s', which is no condition. Did you mean '%s'?", given->items[i],
                                sk_nearest_name(names, recipe->condition_count, given->items[i]));
        if (!sk_parse_number(given->values[i], &shares[condition]) || shares[condition] <= 0 || shares[condition] > 1)
            return sk_bad_input(error, "the share of '%s' must be above 0 and at most 1, not '%s'", given->items[i],
                                given->values[i]);
        rest -= shares[condition];
    }
    const size_t unnamed = recipe->condition_count - given->count;
    if (rest < -slack || (rest > slack && !unnamed))
        return sk_bad_input(error, "the shares add up to %g, and must add up to 1", 1 - rest);
    for (size_t i = 0; rest > slack && i < recipe->condition_count; i++)
        shares[i] = shares[i] > 0 ? shares[i] : rest / (double)unnamed;
    drop_unshared_conditions(recipe, shares);
    return true;
}

/* Clutter takes the background's place, so it can go only on plain renderings. It gets more of those and the other
   conditions fewer, which keeps both the shares and the balance of renderings. */
static bool spread_shares(sk_recipe *recipe, sk_error *error)
{
    sk_fine_tuning *settings = &recipe->fine_tuning;
    double *on_plain = sk_tree_keep(recipe->tree, g_new0(double, 2 * recipe->condition_count));
    double *on_original = on_plain + recipe->condition_count, confined = 0;
    settings->condition_shares[0] = on_plain;
    settings->condition_shares[1] = on_original;
    if (!read_shares(recipe, on_plain, error))
        return false;
    const double plain = settings->backgrounds == SK_BOTH_BACKGROUNDS ? 0.5 : settings->backgrounds == SK_ONLY_PLAIN;
    for (size_t i = 0; i < recipe->condition_count; i++)
        confined += sk_needs_plain_background(&recipe->conditions[i]) ? on_plain[i] : 0;
    if (confined > 0 && confined > plain + (plain > 0) * slack)
        return sk_bad_input(error,
                            "conditions with clutter, scene, place, deform or silhouette have a share of %g, but need "
                            "a plain background, which only %g of the images have. Lower their share, or set "
                            "backgrounds: plain",
                            confined, plain);
    for (size_t i = 0; plain < 1 && i < recipe->condition_count; i++) {
        bool is_confined = sk_needs_plain_background(&recipe->conditions[i]);
        on_original[i] = is_confined ? 0 : on_plain[i] / (1 - confined);
        on_plain[i] = 2 * on_plain[i] - on_original[i];
    }
    return true;
}

bool sk_read_fine_tuning(sk_recipe *recipe, const sk_yaml *section, sk_error *error)
{
    sk_fine_tuning *settings = &recipe->fine_tuning;
    if (settings->images_per_category)
        return (list_renderings(recipe, error) && spread_shares(recipe, error)) ||
               sk_fail_within(error, "%s: fine_tuning", section->place);
    settings->renderings[settings->rendering_count++] = (sk_rendering){false, recipe->canvas.colour};
    return !section || !section->children->len || sk_yaml_child(section, "images_per_category") ||
           sk_bad_input(error, "%s: fine_tuning needs images_per_category", section->place);
}
