/* Rewriting a graph so that it gives the same outputs with less work. Pointers to nodes do not survive a pass. */
#ifndef SK_MODELS_PASSES_H
#define SK_MODELS_PASSES_H

#include "models/graph.h"

/* Drops additions of zero, merges nodes that repeat one another, and drops those that cannot reach an output. */
void sk_graph_prune(sk_graph *graph);

/* Moves every batch norm, addition and ReLU into a node's tail. No probe's value is changed by what follows it. */
void sk_graph_fuse(sk_graph *graph);

/* The factor and the offset, for each channel, that stand for a node's bias and the batch norm of its tail. They stay
   apart from the weights, which steps with different norms may share. */
void sk_fold_norm(const sk_node *node, float *scale, float *shift);

#endif
