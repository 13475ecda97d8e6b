#include "analysis/neural/layers.h"

#include <string.h>

#include "analysis/neural/labels.h"
#include "base/text.h"
#include "eval/run.h"

void sk_saved_layer_free(void *item)
{
    sk_saved_layer *layer = item;
    g_free(layer->observer);
    g_free(layer->name);
    g_free(layer->provenance);
    g_clear_pointer(&layer->file, sk_safetensors_close);
    g_array_unref(layer->steps);
    g_free(layer->rows);
    g_free(layer);
}

/* Takes `provenance`. */
static sk_saved_layer *open_layer(sk_layer_list *list, const char *observer, const char *name, const char *path,
                                  char *provenance, sk_error *error)
{
    sk_saved_layer *layer = g_new(sk_saved_layer, 1);
    *layer = (sk_saved_layer){g_strdup(observer), g_strdup(name), provenance, sk_safetensors_open(path, error),
                              .steps = g_array_new(FALSE, FALSE, sizeof(sk_layer_step))};
    g_ptr_array_add(list->layers, layer);
    return layer->file ? layer : NULL;
}

static size_t row_size(const sk_tensor *tensor)
{
    size_t size = 1;
    for (int axis = 1; axis < tensor->rank; axis++)
        size *= tensor->shape[axis];
    return size;
}

static int compare_steps(const void *a, const void *b)
{
    return ((const sk_layer_step *)a)->number - ((const sk_layer_step *)b)->number;
}

static const sk_tensor *first_tensor(const sk_saved_layer *layer)
{
    return g_array_index(layer->steps, sk_layer_step, 0).tensor;
}

static bool find_steps(sk_saved_layer *layer, sk_error *error)
{
    const sk_safetensors *file = layer->file;
    for (const sk_tensor *tensor = file->tensors; tensor < file->tensors + file->count; tensor++) {
        guint64 number = 0;
        if (!g_str_equal(tensor->name, "features") &&
            !(g_str_has_prefix(tensor->name, "step_") &&
              g_ascii_string_to_unsigned(tensor->name + strlen("step_"), 10, 0, G_MAXINT, &number, NULL)))
            continue;
        g_array_append_vals(layer->steps, &(sk_layer_step){(int)number, tensor, 0, row_size(tensor)}, 1);
        layer->dimensions = row_size(first_tensor(layer));
        if (tensor->rank < 2 || !sk_tensor_bytes(tensor) || row_size(tensor) != layer->dimensions ||
            tensor->shape[0] != first_tensor(layer)->shape[0])
            return sk_bad_input(error,
                                "%s: tensor '%s' must have a row of values for each image, and the shape of "
                                "the other steps",
                                file->path, tensor->name);
    }
    g_array_sort(layer->steps, compare_steps);
    for (guint i = 1; i < layer->steps->len; i++) {
        const sk_layer_step *step = &g_array_index(layer->steps, sk_layer_step, i);
        if (step->number == step[-1].number)
            return sk_bad_input(error, "%s: the tensors '%s' and '%s' are both step %d. Leave one out", file->path,
                                step[-1].tensor->name, step->tensor->name, step->number);
    }
    return layer->steps->len ||
           sk_bad_input(error, "%s has no tensor 'features', nor 'step_0', 'step_1' and so on", file->path);
}

static bool find_logits(sk_saved_layer *layer, sk_error *error)
{
    const sk_tensor *every = sk_safetensors_find(layer->file, "step_logits");
    const sk_tensor *tensor = every ? every : sk_safetensors_find(layer->file, "logits");
    if (!tensor || tensor->rank != (every ? 3 : 2) || !sk_tensor_bytes(tensor))
        return sk_bad_input(error, "%s has no logits. Copy or make the run again", layer->file->path);
    layer->dimensions = tensor->shape[tensor->rank - 1];
    for (size_t step = 0; step < (every ? tensor->shape[1] : 1); step++)
        g_array_append_vals(layer->steps,
                            &(sk_layer_step){(int)step, tensor, step * layer->dimensions, row_size(tensor)}, 1);
    return true;
}

static bool is_wanted(const sk_layer_list *list, const char *name)
{
    return !list->wanted || g_strv_contains(list->wanted, name);
}

/* A second run or file of one name goes by its path. */
static const char *observer_of(const sk_layer_list *list, const char *name, const char *path)
{
    for (guint i = 0; i < list->layers->len; i++)
        if (g_str_equal(((sk_saved_layer *)list->layers->pdata[i])->observer, name))
            return path;
    return name;
}

static bool add_run_layers(sk_layer_list *list, const sk_run *run, const size_t *rows, size_t stimuli, sk_error *error)
{
    const GPtrArray *records = run->manifest->records;
    const char *observer = observer_of(list, run->observer, run->path);
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    for (guint i = 0; i < records->len; i++)
        if (g_str_has_prefix(((sk_file_record *)records->pdata[i])->name, SK_RUN_FEATURES))
            g_ptr_array_add(files, ((sk_file_record *)records->pdata[i])->name);
    const bool logits = !files->len;
    if (logits) {
        g_ptr_array_add(files, SK_RUN_OUTPUTS);
        sk_add_note(list->notes,
                    "%s saved no layer, so its logits stand in for one. The paper uses the layer before "
                    "them: save it with eval --features.",
                    run->path);
    }
    const guint earlier = list->layers->len;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i], *base = file + strlen(SK_RUN_FEATURES);
        g_autofree char *name = logits ? g_strdup("logits") : g_strndup(base, strlen(base) - strlen(".safetensors"));
        g_autofree char *path = g_build_filename(run->path, file, NULL);
        g_string_append_printf(names, "%s%s", i ? ", " : "", name);
        if (!is_wanted(list, name))
            continue;
        sk_saved_layer *layer =
            open_layer(list, observer, name, path,
                       g_strdup_printf("%s: %s with weights %s (%.8s), on the set %s (%.8s)", path, run->model,
                                       run->weights, run->weights_hash, run->set_name, run->set_hash),
                       error);
        if (!layer || !sk_manifest_verify(run->manifest, run->path, file, error) ||
            !(logits ? find_logits(layer, error) : find_steps(layer, error)))
            return false;
        if (first_tensor(layer)->shape[0] != stimuli)
            return sk_bad_input(error, "%s does not have a row for each of the set's %zu stimuli. Make the run again",
                                path, stimuli);
        if (!sk_index_check_current(run->manifest, run->path, "run", error))
            return false;
        layer->rows = g_memdup2(rows, list->images->count * sizeof *rows);
    }
    return list->layers->len > earlier ||
           sk_bad_input(error, "%s has none of the layers that --layer names. It has: %s", run->path, names->str);
}

static bool add_run(sk_layer_list *list, const char *path, sk_error *error)
{
    g_autoptr(sk_run) run = sk_run_open_any(path, error);
    sk_set *set = run ? sk_run_open_set(run, error) : NULL;
    if (!set)
        return false;
    list->set = list->set ? list->set : set;
    list->images = list->images ? list->images : sk_images_of_set(set, error);
    g_autofree size_t *rows = list->images ? sk_images_locate(list->images, set, error) : NULL;
    if (rows && set->stimulus_count > list->images->count)
        sk_add_note(list->notes, "%s has %zu stimuli, and is analysed on the %zu of %s alone.", path,
                    set->stimulus_count, list->images->count, list->images->origin);
    if (set == list->set && set->identity_problem)
        sk_add_note(list->notes,
                    "The set %s does not say which stimuli show the same object, so a decoder may be "
                    "tested on objects that it was trained on: %s.",
                    set->name, set->identity_problem);
    if (!g_str_equal(set->hash, list->set->hash))
        sk_add_note(
            list->notes,
            "%s is a run on %s, and the first on %s. Their stimuli are matched by name, but the pixels may differ.",
            path, set->path, list->set->path);
    if (run->untrained)
        sk_add_note(list->notes,
                    "%s has random weights. Its results are a baseline, and say nothing of the trained "
                    "network.",
                    path);
    if (run->time.mask_step)
        sk_add_note(list->notes, "%s saw a mask from step %d on.", path, (int)run->time.mask_step);
    const bool ok = rows && add_run_layers(list, run, rows, set->stimulus_count, error);
    if (set != list->set)
        sk_set_close(set);
    return ok;
}

static bool is_run(const char *folder)
{
    g_autofree char *index = g_build_filename(folder, SK_RUN_INDEX, NULL);
    return g_file_test(index, G_FILE_TEST_EXISTS);
}

static bool add_folder_of_runs(sk_layer_list *list, const char *folder, sk_error *error)
{
    const guint earlier = list->layers->len;
    g_autoptr(GPtrArray) files = sk_folder_files(folder, error);
    for (guint i = 0; files && i < files->len; i++) {
        g_autofree char *path = g_build_filename(folder, files->pdata[i], NULL), *run = g_path_get_dirname(path);
        if (g_str_has_suffix(path, "/" SK_RUN_INDEX) && !add_run(list, run, error))
            return false;
    }
    return files &&
           (list->layers->len > earlier || sk_bad_input(error,
                                                        "%s holds no run. Make one with stimkiln eval --features "
                                                        "LAYER. A folder of trials goes after --behaviour",
                                                        folder));
}

static bool place_rows(sk_saved_layer *layer, const sk_images *images, const GPtrArray *names, sk_error *error)
{
    layer->rows = g_new(size_t, images->count);
    for (size_t i = 0; i < images->count; i++)
        layer->rows[i] = SIZE_MAX;
    for (guint row = 0; row < names->len; row++) {
        const ptrdiff_t image = sk_images_find(images, names->pdata[row]);
        if (image >= 0 && layer->rows[image] != SIZE_MAX)
            return sk_bad_input(error, "%s names image '%s' twice. Give it one row", layer->file->path,
                                images->all[image].name);
        if (image >= 0)
            layer->rows[image] = row;
    }
    for (size_t i = 0; i < images->count; i++)
        if (layer->rows[i] == SIZE_MAX)
            return sk_bad_input(error, "%s has no row for image '%s' of %s. Give them the same names",
                                layer->file->path, images->all[i].name, images->origin);
    return true;
}

static bool images_of_file(sk_layer_list *list, const sk_safetensors *file, const GPtrArray *names, sk_error *error)
{
    g_autoptr(GPtrArray) categories = NULL;
    if (!sk_read_labels(file, "category", names->len, &categories, error))
        return false;
    if (!categories)
        return sk_bad_input(error, "%s has no 'category': that of each row. Add it as a JSON list in the metadata",
                            file->path);
    list->images = sk_images_new(file->path);
    for (size_t i = 0, position = 0; i < names->len; i++)
        if (!sk_images_add(list->images, names->pdata[i], categories->pdata[i], NULL, &position, error))
            return sk_fail_within(error, "%s: row %zu", file->path, i + 1);
    return true;
}

static bool add_file(sk_layer_list *list, const char *path, sk_error *error)
{
    g_autofree char *observer = g_path_get_basename(path);
    g_autoptr(GPtrArray) names = NULL;
    if (g_str_has_suffix(observer, ".safetensors"))
        *strrchr(observer, '.') = '\0';
    sk_saved_layer *layer = open_layer(list, observer_of(list, observer, path), "", path, g_strdup(path), error);
    if (!layer || !find_steps(layer, error) ||
        !sk_read_labels(layer->file, "image", first_tensor(layer)->shape[0], &names, error))
        return false;
    if (!names)
        return sk_bad_input(error,
                            "%s has no 'image': the name of each row. Add it as a JSON list in the metadata, "
                            "or, if the file is in a run, name the run's folder",
                            path);
    return (list->images || images_of_file(list, layer->file, names, error)) &&
           place_rows(layer, list->images, names, error);
}

bool sk_layers_add(sk_layer_list *list, const char *path, sk_error *error)
{
    return !g_file_test(path, G_FILE_TEST_IS_DIR) ? add_file(list, path, error)
           : is_run(path)                         ? add_run(list, path, error)
                                                  : add_folder_of_runs(list, path, error);
}
