#include "recipe/matching.h"

#include <math.h>

#include "base/text.h"

static const char *const kind_names[SK_MATCH_KINDS] = {"luminance", "histogram", "spatial_frequency", "spectrum"};

const sk_param sk_match_params[] = {
    {"equal", SK_TEXTS, offsetof(sk_match_settings, equal),
     "What all stimuli are made to share, in order: luminance, histogram, spatial_frequency or spectrum.",
     .preset = "none", .word = "none"},
    {"rounds", SK_INTEGER, offsetof(sk_match_settings, rounds), "How often that list is gone through.", .preset = "1",
     .least = 1, .most = 50},
    {"mean", SK_NUMBER, offsetof(sk_match_settings, mean), "The mean that luminance gives them.", .unit = "grey levels",
     .preset = "average", .word = "average", .most = 255},
    {"sd", SK_NUMBER, offsetof(sk_match_settings, sd), "The SD that it gives them.", .unit = "grey levels",
     .preset = "average", .word = "average", .most = 128},
    {"rescale", SK_CHOICE, offsetof(sk_match_settings, rescale),
     "What goes to 0 and 255 after matching frequencies: the set's extremes, or the average image's. The rest clips.",
     .preset = "extremes", .choices = SK_CHOICES("extremes", "average", "none")},
    {0},
};

bool sk_match_settings_finish(sk_match_settings *settings, sk_error *error)
{
    unsigned seen = 0;
    for (size_t i = 0; i < settings->equal.count; i++) {
        g_autofree char *name = g_strdelimit(g_ascii_strdown(settings->equal.items[i], -1), "- ", '_');
        const int kind = sk_find_name(kind_names, SK_MATCH_KINDS, name);
        if (kind < 0)
            return sk_bad_input(error,
                                "'%s' cannot be matched. Did you mean '%s'? Known here: luminance, histogram, "
                                "spatial_frequency, spectrum",
                                settings->equal.items[i], sk_nearest_name(kind_names, SK_MATCH_KINDS, name));
        if (seen >> kind & 1)
            return sk_bad_input(error, "%s is listed twice. To repeat the list, give rounds", name);
        seen |= 1U << kind;
        settings->kinds[settings->kind_count++] = (sk_match_kind)kind;
    }
    return seen >> SK_MATCH_LUMINANCE & 1 || (isnan(settings->mean) && isnan(settings->sd)) ||
           sk_bad_input(error,
                        "mean and sd are the targets of luminance, which is not matched. Add it, or remove them");
}
