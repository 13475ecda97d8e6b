/* What a safetensors file says of its weights: see docs/weights.md. */
#include "models/checkpoint.h"

static const char *kept_text(sk_checkpoint *file, const sk_json *metadata, const char *key)
{
    const char *text = sk_json_get_text(metadata, key);
    return text ? g_string_chunk_insert(file->texts, text) : NULL;
}

static bool read_classes(sk_checkpoint *file, const char *text, sk_error *error)
{
    g_autoptr(sk_json) names = sk_json_parse(text, file->path, error);
    bool ok = YAJL_IS_ARRAY(names);
    for (size_t i = 0; ok && i < names->u.array.len; i++) {
        ok = YAJL_IS_STRING(names->u.array.values[i]);
        if (ok && !sk_checkpoint_add_class(file, names->u.array.values[i]->u.string, error))
            return sk_fail_within(error, "%s", file->path);
    }
    return ok || sk_bad_input(error, "%s: the metadata 'classes' must be a JSON list of names, as json.dumps writes it",
                              file->path);
}

static bool read_channels(const char *text, double values[3])
{
    g_autoptr(sk_json) list = text ? sk_json_parse(text, "", &(sk_error){0}) : NULL;
    bool ok = YAJL_IS_ARRAY(list) && list->u.array.len == 3;
    for (size_t c = 0; ok && c < 3; c++) {
        values[c] = YAJL_IS_DOUBLE(list->u.array.values[c]) ? YAJL_GET_DOUBLE(list->u.array.values[c]) : -1;
        ok = values[c] >= 0 && values[c] <= 1;
    }
    return ok;
}

static bool read_normalisation(sk_checkpoint *file, const char *mean, const char *sd, sk_error *error)
{
    file->normalised = true;
    return (read_channels(mean, file->mean) && read_channels(sd, file->sd) &&
            (float)MIN(file->sd[0], MIN(file->sd[1], file->sd[2])) > 0) ||
           sk_bad_input(error,
                        "%s: the metadata 'mean' and 'sd' go together. Each is a JSON list of three numbers from 0 to "
                        "1, and those of 'sd' are above 0",
                        file->path);
}

static bool read_training(sk_checkpoint *file, const sk_json *metadata, sk_error *error)
{
    const char *seed = sk_json_get_text(metadata, "seed");
    guint64 number = 0;
    if (seed && !g_ascii_string_to_unsigned(seed, 10, 0, G_MAXINT64, &number, NULL))
        return sk_bad_input(error, "%s: the metadata 'seed' must be a whole number from 0 to 2^63 - 1", file->path);
    file->training = (sk_training){.seed = seed ? (int64_t)number : -1,
                                   .regimen = kept_text(file, metadata, "regimen"),
                                   .settings = kept_text(file, metadata, "training"),
                                   .photographs = kept_text(file, metadata, "photographs")};
    return true;
}

bool sk_checkpoint_read_metadata(sk_checkpoint *file, const sk_json *metadata, sk_error *error)
{
    const char *classes = sk_json_get_text(metadata, "classes");
    const char *mean = sk_json_get_text(metadata, "mean"), *sd = sk_json_get_text(metadata, "sd");
    file->model = kept_text(file, metadata, "model");
    return (!classes || read_classes(file, classes, error)) &&
           (!(mean || sd) || read_normalisation(file, mean, sd, error)) && read_training(file, metadata, error);
}
