/* The known networks. */
#ifndef SK_MODELS_ZOO_H
#define SK_MODELS_ZOO_H

#include "models/graph.h"

enum { SK_DEFAULT_CLASSES = 1000, SK_MAX_CLASSES = 1000000 };

/* The graph as the network's authors run it, without weights. */
SK_MUST_USE sk_graph *sk_zoo_graph(const char *model, int classes, sk_error *error);

typedef void sk_model_builder(sk_graph *graph, int classes);
sk_model_builder sk_build_cornet_z, sk_build_cornet_rt, sk_build_cornet_s, sk_build_resnet18;

#endif
