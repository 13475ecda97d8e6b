/* Giving a graph's parameters their values. */
#ifndef SK_MODELS_WEIGHTS_H
#define SK_MODELS_WEIGHTS_H

#include "base/safetensors.h"
#include "models/graph.h"

/* The number of classes in the file's version of the graph's head; the graph's own, if the file has no such head. */
int sk_weights_classes(const sk_graph *graph, const sk_safetensors *file);

/* The file must hold the graph's tensors and no others, with or without "module." before each key. */
SK_MUST_USE bool sk_weights_read(sk_graph *graph, const sk_safetensors *file, sk_error *error);

/* Each value depends only on the seed, the key and its position: docs/models.md gives the rule. */
SK_MUST_USE bool sk_weights_draw(sk_graph *graph, uint64_t seed, sk_error *error);

#endif
