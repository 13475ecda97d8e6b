/* A model with its weights, ready for a back end. */
#ifndef SK_MODELS_NETWORK_H
#define SK_MODELS_NETWORK_H

#include "base/hash.h"

typedef struct {
    const char *model;
    int input_size, classes, features;
    int steps;            /* time steps of the whole network; 1 if it has no such loop */
    float mean[3], sd[3]; /* the input is (byte / 255 - mean) / sd */
    bool untrained;       /* the weights are random */
    uint64_t seed;        /* of random weights */
    sk_hash weights_hash;
    struct sk_graph *graph;
} sk_network;

/* `weights` is a safetensors file or random:SEED. */
SK_MUST_USE sk_network *sk_network_load(const char *model, const char *weights, sk_error *error);
void sk_network_free(sk_network *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_network, sk_network_free)

#endif
