#include "sources/source.h"

#include <string.h>

#include "base/text.h"

const sk_source_kind *const sk_source_kinds[] = {&sk_source_cutouts,
                                                 &sk_source_photographs,
                                                 &sk_source_coco,
                                                 &sk_source_ade20k,
                                                 &sk_source_voc,
                                                 &sk_source_masks,
                                                 NULL};

const sk_param sk_shared_source_params[] = {
    {"rename", SK_PAIRS, offsetof(sk_source, rename), "Gives labels other names. Those that get one name are merged.",
     .preset = "none", .word = "none"},
    {"categories", SK_TEXTS, offsetof(sk_source, categories), "Take only these from this source, by their new names.",
     .preset = "all", .word = "all"},
    {"licence", SK_TEXT, offsetof(sk_source, licence), "The licence of photographs that have none of their own.",
     .preset = "none", .word = "none"},
    {"credits", SK_PATH, offsetof(sk_source, credits),
     "A CSV with `file` and any of `licence`, `licence_url`, `url` and `photograph`, or a COCO file.", .preset = "none",
     .word = "none"},
    {0},
};

void sk_specimen_clear(sk_specimen *specimen)
{
    sk_region_clear(&specimen->region);
    sk_image_clear(&specimen->picture);
}

char *sk_photograph_path(const sk_photograph *photograph)
{
    return g_build_filename(photograph->folder, photograph->credit.source, NULL);
}

char *sk_object_id(const char *category, const char *name)
{
    g_autofree char *joined = g_strconcat(category, "_", name, NULL);
    bool repeats_category = g_str_has_prefix(name, category) && g_ascii_isdigit(name[strlen(category)]);
    for (size_t i = 0; category[i]; i++)
        joined[i] = strchr(" -", category[i]) ? '_' : category[i];
    return sk_make_id(repeats_category ? name : joined);
}

char *sk_path_stem(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && !strchr(dot, '/') ? g_strndup(path, (gsize)(dot - path)) : g_strdup(path);
}
