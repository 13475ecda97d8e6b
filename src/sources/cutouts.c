#include <string.h>

#include "image/codec.h"
#include "sources/source.h"

static const sk_param params[] = {
    {"cutouts", SK_PATH, 0, .summary = "A folder of <category>/<name>.png, each with a transparent background."},
    {0},
};

static bool list(const sk_source *source, sk_catalogue *catalogue, sk_error *error)
{
    const char *folder = sk_source_path(source)->actual;
    g_autoptr(GPtrArray) files = sk_folder_images(folder, error);
    for (guint i = 0; files && i < files->len; i++) {
        const char *file = files->pdata[i], *slash = strchr(file, '/');
        if (!slash)
            return sk_bad_input(error, "%s/%s is in no category. Move it into a folder named after one", folder, file);
        g_autofree char *category = g_strndup(file, (gsize)(slash - file));
        g_autofree char *name = sk_path_stem(slash + 1);
        sk_catalogue_add(catalogue, (sk_candidate){source, category, name, file});
    }
    return files != NULL;
}

static bool load(const sk_candidate *candidate, sk_image *picture, sk_error *error)
{
    g_autofree char *path = g_build_filename(sk_source_path(candidate->source)->actual, candidate->photograph, NULL);
    return sk_image_read(path, false, picture, error) &&
           (sk_image_has_alpha(picture) ||
            sk_bad_input(error, "%s has no alpha channel. Save it as a PNG with a transparent background", path));
}

const sk_source_kind sk_source_cutouts = {"Objects that are already cut out.", params, sizeof(sk_path), list, load};
