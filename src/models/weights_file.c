#include <float.h>
#include <inttypes.h>

#include "models/weights.h"
#include "models/weights_kernels.h"
#include "models/zoo.h"

/* PyTorch's DataParallel puts "module." before every key. */
static const sk_tensor *find_tensor(const sk_safetensors *file, const char *key)
{
    g_autofree char *wrapped = g_strconcat("module.", key, NULL);
    const sk_tensor *tensor = sk_safetensors_find(file, key);
    return tensor ? tensor : sk_safetensors_find(file, wrapped);
}

int sk_weights_classes(const sk_graph *graph, const sk_safetensors *file)
{
    const sk_layer *head = graph->outputs[SK_OUTPUT_LOGITS]->layer;
    const sk_tensor *tensor = find_tensor(file, head->parameters[SK_WEIGHT]->key);
    bool plausible = tensor && tensor->rank == 2 && tensor->shape[0] >= 1 && tensor->shape[0] <= SK_MAX_CLASSES;
    return plausible ? (int)tensor->shape[0] : head->out_channels;
}

static char *shape_text(const sk_tensor *tensor)
{
    GString *text = g_string_new(NULL);
    for (int axis = 0; axis < tensor->rank; axis++)
        g_string_append_printf(text, "%s%" PRIu64, axis ? ", " : "", tensor->shape[axis]);
    return g_string_free(text, FALSE);
}

static bool check_tensor(const sk_graph *graph, const sk_parameter *parameter, const sk_tensor *tensor, sk_error *error)
{
    if (!tensor)
        return sk_bad_input(error, "there is no tensor '%s', which %s needs. Check that the file is for this model",
                            parameter->key, graph->model);
    sk_tensor wanted = {.rank = parameter->rank};
    for (int axis = 0; axis < parameter->rank; axis++)
        wanted.shape[axis] = (uint64_t)parameter->shape[axis];
    g_autofree char *found_shape = shape_text(tensor), *wanted_shape = shape_text(&wanted);
    if (!g_str_equal(found_shape, wanted_shape))
        return sk_bad_input(error,
                            "tensor '%s' has shape [%s] where %s needs [%s]. Check that the file is for this model",
                            tensor->name, found_shape, graph->model, wanted_shape);
    return g_strv_contains((const char *const[]){"F32", "F16", "BF16", NULL}, tensor->dtype) ||
           sk_bad_input(error, "tensor '%s' has type %s. Save it as F32, F16 or BF16", tensor->name, tensor->dtype);
}

static bool check_tensors(const sk_graph *graph, const sk_safetensors *file, sk_error *error)
{
    g_autoptr(GHashTable) expected = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < graph->parameters->len; i++) {
        const sk_parameter *parameter = g_ptr_array_index(graph->parameters, i);
        const sk_tensor *tensor = find_tensor(file, parameter->key);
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
    for (const sk_tensor *tensor = file->tensors; tensor < file->tensors + file->count; tensor++)
        if (!g_hash_table_contains(expected, tensor))
            return sk_bad_input(error, "%s has no use for tensor '%s'. Check that the file is for this model",
                                graph->model, tensor->name);
    return true;
}

static bool read_values(const sk_safetensors *file, const sk_tensor *tensor, float *values, size_t count,
                        sk_error *error)
{
    if (g_str_equal(tensor->dtype, "F32"))
        return sk_file_read_at(file->fd, file->path, tensor->offset, values, count * sizeof *values, error);
    const sk_weights_kernels *loops = SK_ISA_PICK(sk_weights_loops);
    g_autofree uint16_t *halves = sk_alloc(count, sizeof *halves, error);
    if (!halves || !sk_file_read_at(file->fd, file->path, tensor->offset, halves, count * sizeof *halves, error))
        return false;
    (g_str_equal(tensor->dtype, "F16") ? loops->from_f16 : loops->from_bf16)(halves, values, count);
    return true;
}

static bool read_parameter(sk_parameter *parameter, const sk_safetensors *file, sk_error *error)
{
    const sk_tensor *tensor = find_tensor(file, parameter->key);
    bool variance = parameter->role == SK_RUNNING_VAR;
    parameter->values = sk_alloc(parameter->count, sizeof(float), error);
    if (!parameter->values || !read_values(file, tensor, parameter->values, parameter->count, error))
        return false;
    return SK_ISA_PICK(sk_weights_loops)->all_from(variance ? 0 : -FLT_MAX, parameter->values, parameter->count) ||
           sk_bad_input(error, "%s: tensor '%s' holds a value that is %snot finite. Use another checkpoint", file->path,
                        tensor->name, variance ? "negative or " : "");
}

bool sk_weights_read(sk_graph *graph, const sk_safetensors *file, sk_error *error)
{
    if (!check_tensors(graph, file, error))
        return sk_fail_within(error, "%s", file->path);
    for (guint i = 0; i < graph->parameters->len; i++)
        if (!read_parameter(g_ptr_array_index(graph->parameters, i), file, error))
            return false;
    return true;
}
