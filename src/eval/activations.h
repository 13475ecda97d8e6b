/* Recorded layers, written to disk as they are computed: a file for each layer, with a tensor for each step. */
#ifndef SK_EVAL_ACTIVATIONS_H
#define SK_EVAL_ACTIVATIONS_H

#include "base/manifest.h"
#include "models/network.h"

#define SK_RUN_FEATURES "features/"

typedef struct sk_activations sk_activations;

/* Refuses if the disk lacks the room. `network` must outlive the result. */
SK_MUST_USE sk_activations *sk_activations_open(const sk_network *network, size_t stimuli, const sk_outdir *outdir,
                                                sk_error *error);
/* Safe to call from several threads. */
SK_MUST_USE bool sk_activations_write(const sk_activations *activations, size_t recording, int step, size_t stimulus,
                                      const float *values, sk_error *error);
/* Syncs the files and lists them. */
SK_MUST_USE bool sk_activations_finish(const sk_activations *activations, sk_manifest *manifest, sk_error *error);
void sk_activations_free(sk_activations *activations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_activations, sk_activations_free)

#endif
