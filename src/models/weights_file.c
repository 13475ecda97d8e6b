#include <float.h>
#include <inttypes.h>

#include "models/pretrained.h"
#include "models/weights.h"
#include "models/weights_kernels.h"
#include "models/zoo.h"

/* DataParallel, torch.compile and Lightning each put a prefix before every key. */
static sk_saved_tensor *find_tensor(const sk_checkpoint *file, const char *key)
{
    static const char *const prefixes[] = {"",      "module.", "_orig_mod.", "module._orig_mod.", "_orig_mod.module.",
                                           "model."};
    sk_saved_tensor *tensor = NULL;
    for (size_t i = 0; !tensor && i < G_N_ELEMENTS(prefixes); i++) {
        g_autofree char *name = g_strconcat(prefixes[i], key, NULL);
        tensor = g_hash_table_lookup(file->tensors_by_name, name);
    }
    return tensor;
}

int sk_weights_classes(const sk_graph *graph, const sk_checkpoint *file)
{
    const sk_layer *head = graph->outputs[SK_OUTPUT_LOGITS]->layer;
    const sk_saved_tensor *tensor = find_tensor(file, head->parameters[SK_WEIGHT]->key);
    bool plausible = tensor && tensor->rank == 2 && tensor->shape[0] >= 1 && tensor->shape[0] <= SK_MAX_CLASSES;
    return plausible ? (int)tensor->shape[0] : head->out_channels;
}

static char *shape_text(const sk_saved_tensor *tensor)
{
    GString *text = g_string_new(NULL);
    for (int axis = 0; axis < tensor->rank; axis++)
        g_string_append_printf(text, "%s%" PRIu64, axis ? ", " : "", tensor->shape[axis]);
    return g_string_free(text, FALSE);
}

static bool check_tensor(const sk_graph *graph, const sk_parameter *parameter, const sk_saved_tensor *tensor,
                         sk_error *error)
{
    if (!tensor)
        return sk_bad_input(error, "there is no tensor '%s', which %s needs", parameter->key, graph->model);
    sk_saved_tensor wanted = {.rank = parameter->rank};
    for (int axis = 0; axis < parameter->rank; axis++)
        wanted.shape[axis] = (uint64_t)parameter->shape[axis];
    g_autofree char *found_shape = shape_text(tensor), *wanted_shape = shape_text(&wanted);
    if (!g_str_equal(found_shape, wanted_shape))
        return sk_bad_input(error, "tensor '%s' has shape [%s] where %s needs [%s]", tensor->name, found_shape,
                            graph->model, wanted_shape);
    return g_strv_contains((const char *const[]){"F32", "F16", "BF16", NULL}, tensor->storage->dtype) ||
           sk_bad_input(error, "tensor '%s' has type %s, not F32, F16 or BF16", tensor->name, tensor->storage->dtype);
}

static bool check_tensors(const sk_graph *graph, const sk_checkpoint *file, sk_error *error)
{
    g_autoptr(GHashTable) expected = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < graph->parameters->len; i++) {
        const sk_parameter *parameter = g_ptr_array_index(graph->parameters, i);
        const sk_saved_tensor *tensor = find_tensor(file, parameter->key);
        if (!check_tensor(graph, parameter, tensor, error))
            return false;
        g_hash_table_add(expected, (void *)tensor);
    }
    /* A batch norm's counter plays no part in inference, and older files lack it. */
    for (guint i = 0; i < graph->layers->len; i++) {
        const sk_layer *layer = g_ptr_array_index(graph->layers, i);
        g_autofree char *counter = g_strconcat(layer->name, ".num_batches_tracked", NULL);
        if (layer->op == SK_OP_BATCH_NORM)
            g_hash_table_add(expected, (void *)find_tensor(file, counter));
    }
    for (guint i = 0; i < file->tensors->len; i++) {
        const sk_saved_tensor *tensor = file->tensors->pdata[i];
        if (!g_hash_table_contains(expected, tensor))
            return sk_bad_input(error, "%s has no use for tensor '%s'", graph->model, tensor->name);
    }
    return true;
}

static bool fits_model(const char *model, const sk_checkpoint *file)
{
    sk_error ignored;
    g_autoptr(sk_graph) usual = sk_zoo_graph(model, SK_DEFAULT_CLASSES, NULL, &ignored);
    g_autoptr(sk_graph) graph = usual ? sk_zoo_graph(model, sk_weights_classes(usual, file), NULL, &ignored) : NULL;
    return graph && check_tensors(graph, file, &ignored);
}

static bool suggest_models(const sk_checkpoint *file, sk_error *error)
{
    g_autoptr(GString) fitting = g_string_new(NULL);
    for (const sk_model *model = sk_models; model->name; model++)
        if (fits_model(model->name, file))
            g_string_append_printf(fitting, "%s%s", fitting->len ? " or " : "The file fits --model ", model->name);
    g_autofree char *cause = g_strdup(error->message);
    return sk_bad_input(error, "%s: %s. %s", file->path, cause,
                        fitting->len ? fitting->str : "The file fits no known model: check how it was saved");
}

/* Some models have the same tensors, as CORnet-R and CORnet-RT do, so only a file's own word tells them apart. */
static bool check_label(const sk_graph *graph, const sk_checkpoint *file, sk_error *error)
{
    const sk_public_checkpoint *namesake = sk_pretrained_named(file->path);
    const char *model = namesake ? namesake->model : file->model;
    return !model || g_str_equal(model, graph->model) || !fits_model(model, file) ||
           sk_bad_input(error, "%s has the tensors of %s, but its %s says that it is for %s. Use --model %s",
                        file->path, graph->model, namesake ? "name" : "metadata", model, model);
}

bool sk_weights_check(const sk_graph *graph, const sk_checkpoint *file, sk_error *error)
{
    return check_tensors(graph, file, error) ? check_label(graph, file, error) : suggest_models(file, error);
}

static bool check_values(const sk_parameter *parameter, const sk_checkpoint *file, sk_error *error)
{
    bool variance = parameter->role == SK_RUNNING_VAR;
    return SK_ISA_PICK(sk_weights_loops)->all_from(variance ? 0 : -FLT_MAX, parameter->values, parameter->count) ||
           sk_bad_input(error, "%s: tensor '%s' holds a value that is %snot finite. Use another checkpoint", file->path,
                        find_tensor(file, parameter->key)->name, variance ? "negative or " : "");
}

bool sk_weights_read(sk_graph *graph, sk_checkpoint *file, sk_error *error)
{
    for (guint i = 0; i < graph->parameters->len; i++) {
        sk_parameter *parameter = g_ptr_array_index(graph->parameters, i);
        find_tensor(file, parameter->key)->values = parameter->values;
    }
    bool ok = sk_checkpoint_load(file, error);
    for (guint i = 0; ok && i < graph->parameters->len; i++)
        ok = check_values(g_ptr_array_index(graph->parameters, i), file, error);
    return ok;
}
