/* The known networks. */
#ifndef SK_MODELS_ZOO_H
#define SK_MODELS_ZOO_H

#include "models/graph.h"

enum { SK_DEFAULT_CLASSES = 0 /* stands for the model's own number */, SK_MAX_CLASSES = 1000000 };

typedef void sk_model_builder(sk_graph *graph, int classes);

typedef struct {
    const char *name, *paper_name; /* the second is that of Maniquet et al. 2025, or NULL */
    const char *family, *recurrence;
    sk_model_builder *build;
    int input_size, classes;
    int steps;          /* 1 unless the whole network loops */
    bool delayed;       /* an area may read the one below from the step before, so a sweep is another schedule */
    bool reconstructed; /* from a paper's text, without its authors' code */
} sk_model;

/* Ends with an empty entry. */
extern const sk_model sk_models[];

SK_MUST_USE const sk_model *sk_zoo_find(const char *name, sk_error *error);

/* The graph without weights, before any pass. `options` may be NULL. Refuses those that the model cannot honour. */
SK_MUST_USE sk_graph *sk_zoo_graph(const char *name, int classes, const sk_network_options *options, sk_error *error);

/* The fewest steps in which a `source` (SK_FROM_...) reaches the output under `options`; 0 if it never does. */
int sk_zoo_steps_needed(const sk_model *model, const sk_network_options *options, unsigned source);

sk_model_builder sk_build_cornet_z, sk_build_cornet_rt, sk_build_cornet_s, sk_build_cornet_v1v1, sk_build_cornet_itit,
    sk_build_cornet_t, sk_build_cornet_lt, sk_build_cornet_d, sk_build_b, sk_build_bl, sk_build_bt, sk_build_blt,
    sk_build_bd, sk_build_vgg11_bn_small, sk_build_vgg16_bn, sk_build_cornet_r, sk_build_alexnet, sk_build_vgg16,
    sk_build_resnet18, sk_build_resnet50, sk_build_resnet101, sk_build_inception_v3, sk_build_inception_v4;

#endif
