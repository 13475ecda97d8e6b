/* Memory for weights. The system takes longer to hand over fresh pages than a file takes to fill them, so all threads
   ask for them first. */
#include "base/parallel.h"
#include "models/weights.h"

enum { PAGE_FLOATS = 1024, SLICE_FLOATS = 1 << 20 };

typedef struct {
    float *values;
    size_t count;
} slice;

static bool touch(void *context, size_t index, G_GNUC_UNUSED int worker, G_GNUC_UNUSED sk_error *error)
{
    slice own = ((const slice *)context)[index];
    for (size_t i = 0; i < own.count; i += PAGE_FLOATS)
        own.values[i] = 0;
    return true;
}

bool sk_weights_allocate(sk_graph *graph, int threads, sk_error *error)
{
    g_autoptr(GArray) slices = g_array_new(FALSE, FALSE, sizeof(slice));
    for (guint i = 0; i < graph->parameters->len; i++) {
        sk_parameter *parameter = g_ptr_array_index(graph->parameters, i);
        parameter->values = sk_alloc(parameter->count, sizeof(float), error);
        if (!parameter->values)
            return false;
        for (size_t first = 0; first < parameter->count; first += SLICE_FLOATS) {
            slice one = {parameter->values + first, MIN(parameter->count - first, SLICE_FLOATS)};
            g_array_append_val(slices, one);
        }
    }
    return sk_parallel_for(NULL, slices->len, threads, touch, slices->data, error);
}
