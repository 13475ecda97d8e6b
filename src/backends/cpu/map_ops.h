/* The operations that have no matrix product. Each works on one image. */
#ifndef SK_BACKENDS_CPU_MAP_OPS_H
#define SK_BACKENDS_CPU_MAP_OPS_H

#include "backends/cpu/kernels.h"

size_t sk_map_op_scratch_bytes(const sk_node *node);

/* A layer norm's gains and then its offsets, each laid out as its map is. Free with g_free. */
SK_MUST_USE float *sk_layer_norm_factors(const sk_node *node, sk_error *error);

/* `inputs` has a map for each of the node's. For a layer norm, `finish` holds sk_layer_norm_factors. */
void sk_run_map_op(const sk_node *node, const float *const *inputs, float *output, sk_finish finish, void *scratch);

#endif
