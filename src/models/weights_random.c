#include <math.h>

#include "models/weights.h"
#include "models/weights_kernels.h"

typedef struct {
    double centre, radius;
} interval;

static uint64_t fnv1a(const char *text)
{
    uint64_t hash = 0xCBF29CE484222325U;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001B3U;
    return hash;
}

static interval interval_of(const sk_parameter *parameter)
{
    if (parameter->role == SK_BIAS || parameter->role == SK_RUNNING_MEAN)
        return (interval){0, 0.0625};
    if (parameter->role == SK_RUNNING_VAR)
        return (interval){1.25, 0.5};
    /* A small gain on the last norm of a branch keeps deep residual sums small. */
    if (strstr(parameter->key, ".bn3.") || strstr(parameter->key, ".norm3_"))
        return (interval){0.25, 0.0625};
    if (parameter->rank % 2 == 1)
        return (interval){1, 0.25};
    size_t fan_in = parameter->count / (size_t)parameter->shape[0];
    return (interval){0, sqrt(6 / (double)fan_in)};
}

void sk_weights_draw(sk_graph *graph, uint64_t seed)
{
    for (guint i = 0; i < graph->parameters->len; i++) {
        sk_parameter *parameter = g_ptr_array_index(graph->parameters, i);
        interval range = interval_of(parameter);
        sk_random stream = {fnv1a(parameter->key) ^ seed};
        SK_ISA_PICK(sk_weights_loops)
            ->draw_uniform(stream, range.centre, range.radius, parameter->values, parameter->count);
    }
}
