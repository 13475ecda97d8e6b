#include <string.h>

#include "backends/onnx/model.h"
#include "base/text.h"
#include "models/graph.h"

#define SUFFIX ".onnx"
enum { LARGEST_BATCH = 1024, MOST_BATCH_PIXELS = 1 << 26 };

bool sk_is_onnx(const char *model)
{
    size_t length = strlen(model);
    return length > strlen(SUFFIX) && !g_ascii_strcasecmp(model + length - strlen(SUFFIX), SUFFIX);
}

static void model_free(sk_foreign_model *base)
{
    sk_onnx_model *model = (sk_onnx_model *)base;
    g_clear_pointer(&model->session, sk_onnx_session_free);
    g_clear_pointer(&model->file, sk_onnx_file_free);
    g_array_unref(model->places);
    g_ptr_array_unref(model->outputs);
    g_free(model->shapes);
    g_free(model);
}

static const char *keep(sk_onnx_model *model, char *text)
{
    const char *kept = g_string_chunk_insert(model->file->texts, text);
    g_free(text);
    return kept;
}

static bool read_metadata(sk_network *network, sk_onnx_model *model, sk_error *error)
{
    const sk_onnx_file *file = model->file;
    sk_checkpoint *described = network->checkpoint = sk_checkpoint_new(file->path);
    if (!sk_checkpoint_read_metadata(described, file->metadata, error))
        return false;
    g_autofree char *name = g_path_get_basename(file->path);
    network->model =
        described->model ? described->model : keep(model, g_utf8_make_valid(name, strrchr(name, '.') - name));
    sk_network_normalise(network, described->normalised ? described->mean : (const double[])SK_IMAGENET_MEAN,
                         described->normalised ? described->sd : (const double[])SK_IMAGENET_SD);
    const char *format = sk_json_get_text(file->metadata, "Image.BitmapPixelFormat");
    model->blue_first = format && !g_ascii_strcasecmp(format, "Bgr8");
    return sk_onnx_file_hash(file, &network->weights_hash, error);
}

static void want(sk_onnx_model *model, const char *tensor)
{
    guint place = 0;
    if (!g_ptr_array_find_with_equal_func(model->outputs, tensor, g_str_equal, &place)) {
        place = model->outputs->len;
        g_ptr_array_add(model->outputs, g_string_chunk_insert(model->file->texts, tensor));
        sk_onnx_file_expose(model->file, tensor);
    }
    g_array_append_val(model->places, place);
}

/* A tensor's name, such as /encoder/Add_output_0, becomes that of a file. */
static bool want_layer(sk_network *network, sk_onnx_model *model, const char *layer, sk_error *error)
{
    const sk_onnx_file *file = model->file;
    const char *tensor = file->features && g_str_equal(layer, "features") ? file->features : layer;
    if (!g_hash_table_contains(file->producers, tensor))
        return sk_bad_input(error, "%s computes no tensor '%s'. Did you mean '%s'?", file->path, layer,
                            sk_nearest_name((const char *const *)file->tensors->pdata, file->tensors->len, layer));
    const char *name = keep(model, g_strcanon(g_strdup(layer), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.-", '_'));
    for (size_t i = 0; i < network->recording_count; i++)
        if (g_str_equal(network->recordings[i].name, name))
            return sk_bad_input(error, "two of the layers asked for would be saved as '%s'. Leave one out", name);
    network->recordings[network->recording_count++] = (sk_recording){.name = name, .steps = 1};
    want(model, tensor);
    return true;
}

static bool settle_input(sk_network *network, sk_onnx_model *model, int asked_size, sk_error *error)
{
    const char *path = model->file->path;
    int64_t *sides = model->input.sides;
    model->channels_last = sides[3] == 3 && sides[1] != 3;
    int64_t *channels = &sides[model->channels_last ? 3 : 1], *picture = &sides[model->channels_last ? 1 : 2];
    int64_t fixed = MAX(picture[0], picture[1]);
    if (model->input.rank != 4 || (*channels >= 0 && *channels != 3) || !sides[0] || sides[0] > LARGEST_BATCH ||
        !fixed || fixed > SK_ONNX_LARGEST_SIDE || (picture[0] != picture[1] && MIN(picture[0], picture[1]) >= 0))
        return sk_bad_input(error, "the input of %s must be square images of up to %d px, [N, 3, S, S] or [N, S, S, 3]",
                            path, SK_ONNX_LARGEST_SIDE);
    if (fixed < 0 && !asked_size)
        return sk_bad_input(error, "%s takes images of any size. Give --input-size, such as 224", path);
    if (fixed > 0 && asked_size && asked_size != fixed)
        return sk_bad_input(error, "%s takes images of %d px only. Leave out --input-size", path, (int)fixed);
    picture[0] = picture[1] = network->input_size = fixed > 0 ? (int)fixed : asked_size;
    *channels = 3;
    sides[0] = MAX(sides[0], 1);
    return sides[0] * picture[0] * picture[1] <= MOST_BATCH_PIXELS ||
           sk_bad_input(error,
                        "%s takes %d images of %d px at once, and the limit is %d pixels. Export it for one image",
                        path, (int)sides[0], network->input_size, MOST_BATCH_PIXELS);
}

static bool note_shape(void *model, size_t number, const sk_onnx_shape *shape, const float *values G_GNUC_UNUSED,
                       sk_error *error G_GNUC_UNUSED)
{
    ((sk_onnx_model *)model)->shapes[number] = *shape;
    return true;
}

/* Files seldom state the shapes of their inner tensors, so a blank image finds them. */
static bool find_shapes(sk_onnx_model *model, sk_error *error)
{
    g_autofree float *blank = sk_alloc(sk_onnx_count(&model->input, 0), sizeof *blank, error);
    if (!blank)
        return false;
    memset(blank, 0, sk_onnx_count(&model->input, 0) * sizeof *blank);
    model->shapes = g_new0(sk_onnx_shape, model->outputs->len);
    return sk_onnx_session_run(model->session, &model->input, blank, model->outputs, note_shape, model, error);
}

/* One image's share of an output. */
static bool measure(const sk_onnx_model *model, size_t part, sk_recording *sizes, sk_error *error)
{
    guint place = g_array_index(model->places, guint, part);
    const sk_onnx_shape *shape = &model->shapes[place];
    int64_t batch = model->input.sides[0];
    size_t first = shape->rank && shape->sides[0] == batch, count = sk_onnx_count(shape, first);
    if ((!first && batch > 1) || shape->rank > first + 3 || !count || count > G_MAXINT)
        return sk_bad_input(error, "%s: '%s' is not an axis of images followed by up to three others",
                            model->file->path, (const char *)model->outputs->pdata[place]);
    int *sides[] = {&sizes->channels, &sizes->height, &sizes->width};
    for (size_t axis = 0; axis < G_N_ELEMENTS(sides); axis++)
        *sides[axis] = first + axis < shape->rank ? (int)shape->sides[first + axis] : 1;
    return true;
}

static bool describe_outputs(sk_network *network, const sk_onnx_model *model, sk_error *error)
{
    sk_recording logits, features;
    if (!measure(model, SK_ONNX_LOGITS, &logits, error) || !measure(model, SK_ONNX_FEATURES, &features, error))
        return false;
    network->classes = logits.channels * logits.height * logits.width;
    network->features = model->file->features ? features.channels * features.height * features.width : 0;
    if (network->classes != MAX(logits.channels, MAX(logits.height, logits.width)))
        return sk_bad_input(error, "%s is not a classifier: '%s' has %d x %d x %d values for an image, not one row",
                            model->file->path, model->file->logits, logits.channels, logits.height, logits.width);
    bool ok = true;
    for (size_t i = 0; ok && i < network->recording_count; i++)
        ok = measure(model, SK_ONNX_FIRST_RECORDING + i, &network->recordings[i], error);
    return ok;
}

static bool start(sk_network *network, sk_onnx_model *model, int input_size, const sk_network_options *options,
                  sk_error *error)
{
    sk_onnx_file *file = model->file;
    want(model, file->logits);
    want(model, file->features ? file->features : file->logits);
    for (size_t i = 0; i < options->layer_count; i++)
        if (!want_layer(network, model, options->layers[i], error))
            return false;
    model->session = sk_onnx_session_new(file, &model->input, error);
    sk_onnx_file_drop_bytes(file);
    if (!model->session)
        return false;
    model->base.runtime = keep(model, g_strconcat("ONNX Runtime ", sk_onnx_session_version(model->session), NULL));
    return settle_input(network, model, input_size, error) && find_shapes(model, error) &&
           describe_outputs(network, model, error);
}

sk_network *sk_onnx_open(const char *path, int input_size, const sk_network_options *options, sk_error *error)
{
    if (options->steps || options->every_step || options->mask_step || options->schedule) {
        sk_error_set(error, SK_BAD_INPUT, "%s has no time steps that can be seen from outside. Leave out %s", path,
                     "--steps, --schedule, --mask-step and --threshold");
        return NULL;
    }
    sk_onnx_model *model = g_new(sk_onnx_model, 1);
    *model = (sk_onnx_model){.base.free = model_free,
                             .file = sk_onnx_file_read(path, error),
                             .places = g_array_new(FALSE, FALSE, sizeof(guint)),
                             .outputs = g_ptr_array_new()};
    g_autoptr(sk_network) network = g_new(sk_network, 1);
    *network = (sk_network){.steps = 1,
                            .output_steps = 1,
                            .output_sources = {SK_FROM_STIMULUS},
                            .recordings = g_new(sk_recording, options->layer_count),
                            .foreign = &model->base};
    bool ok = model->file && start(network, model, input_size, options, error) && read_metadata(network, model, error);
    return ok ? g_steal_pointer(&network) : NULL;
}
