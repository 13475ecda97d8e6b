/* A model with its weights, ready for a back end. */
#ifndef SK_MODELS_NETWORK_H
#define SK_MODELS_NETWORK_H

#include "base/hash.h"
#include "models/checkpoint.h"
#include "models/options.h"
#include "models/pretrained.h"

#define SK_RANDOM_PREFIX "random:"

/* A recorded layer. It has a value at `steps` steps from `first_step` on; in cornet_s those are its area's own. */
typedef struct {
    const char *name;
    int channels, height, width;
    int first_step, steps;
} sk_recording;

/* The values of one image at one step. */
static inline size_t sk_recording_size(const sk_recording *recording)
{
    return (size_t)recording->channels * recording->height * recording->width;
}

/* What takes the place of the graph in a model that another library runs. Its back end adds the rest. */
typedef struct sk_foreign_model {
    const char *runtime; /* the library, with its version */
    void (*free)(struct sk_foreign_model *model);
} sk_foreign_model;

typedef struct {
    const char *model;
    int input_size, classes, features;
    int steps;        /* time steps of the whole network; 1 if it has no such loop */
    int output_steps; /* that have logits and features: `steps`, or 1 for the last alone */
    sk_schedule schedule;
    int mask_step;                         /* 0 without a mask */
    unsigned output_sources[SK_MAX_STEPS]; /* for every step, what its output depends on: SK_FROM_... */
    int steps_for_top_down;   /* the fewest in which SK_FROM_TOP_DOWN reaches the output; 0 without such connections */
    bool reconstructed;       /* from a paper's text, without its authors' code */
    sk_recording *recordings; /* in the order of the options' layers */
    size_t recording_count;
    float mean[3], sd[3]; /* the input is (byte / 255 - mean) / sd */
    bool untrained;       /* the weights are random */
    uint64_t seed;        /* of random weights */
    sk_hash weights_hash;
    sk_checkpoint *checkpoint;             /* NULL for random weights */
    const sk_public_checkpoint *published; /* NULL unless the weights are `pretrained` */
    struct sk_graph *graph;                /* NULL if it is foreign */
    sk_foreign_model *foreign;
} sk_network;

/* `weights` is a file, pretrained or random:SEED. `options` may be NULL; the network does not keep them. */
SK_MUST_USE sk_network *sk_network_load(const char *model, const char *weights, const sk_network_options *options,
                                        sk_error *error);
/* The same in two steps. The first is quick: it checks that the weights fit, and gives all but `weights_hash`. */
SK_MUST_USE sk_network *sk_network_open(const char *model, const char *weights, const sk_network_options *options,
                                        sk_error *error);
SK_MUST_USE bool sk_network_fill(sk_network *network, int threads, sk_error *error);
/* Call it between the two. */
void sk_network_normalise(sk_network *network, const double mean[3], const double sd[3]);
/* Writes filled weights that came from a checkpoint as plain F32 safetensors, with all that is known of them. */
SK_MUST_USE bool sk_network_write(const sk_network *network, const char *path, sk_error *error);
void sk_network_free(sk_network *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_network, sk_network_free)

/* NULL unless the weights come with the seed of their training. */
static inline const sk_training *sk_network_training(const sk_network *network)
{
    return network->checkpoint && network->checkpoint->training.seed >= 0 ? &network->checkpoint->training : NULL;
}

#endif
