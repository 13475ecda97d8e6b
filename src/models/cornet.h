/* What the CORnet family (Kubilius et al. 2018) shares: four areas named after the ventral stream, and a decoder. */
#ifndef SK_MODELS_CORNET_H
#define SK_MODELS_CORNET_H

#include "models/zoo.h"

enum { SK_AREA_V1, SK_AREA_V2, SK_AREA_V4, SK_AREA_IT, SK_AREA_COUNT };
enum { SK_CORNET_GROUPS = 32 };

typedef struct {
    const char *name;
    int in, out, kernel;
    int stride;    /* in the networks that do not pool */
    int shrinkage; /* of its side, from the image's */
} sk_area;

extern const sk_area sk_cornet_areas[SK_AREA_COUNT];

/* An area's state before the first step. */
sk_node *sk_cornet_rest(sk_graph *graph, const sk_area *area);
sk_layer *sk_cornet_decoder(sk_graph *graph, int classes);

#endif
