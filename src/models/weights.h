/* Giving a graph's parameters their values. */
#ifndef SK_MODELS_WEIGHTS_H
#define SK_MODELS_WEIGHTS_H

#include "models/checkpoint.h"
#include "models/graph.h"

/* The number of classes in the file's version of the graph's head; the graph's own, if the file has no such head. */
int sk_weights_classes(const sk_graph *graph, const sk_checkpoint *file);

/* The file must hold the graph's tensors and no others. If it does not, the message says which models it would fit. */
SK_MUST_USE bool sk_weights_check(const sk_graph *graph, const sk_checkpoint *file, sk_error *error);
/* Gives every parameter memory, which the two functions below then fill. */
SK_MUST_USE bool sk_weights_allocate(sk_graph *graph, int threads, sk_error *error);

/* The file must have passed its check. */
SK_MUST_USE bool sk_weights_read(sk_graph *graph, sk_checkpoint *file, sk_error *error);

/* Each value depends only on the seed, the key and its position: docs/models.md gives the rule. */
void sk_weights_draw(sk_graph *graph, uint64_t seed);

#endif
