/* Networks' activations: the layers that a run saved, or a safetensors file from elsewhere. */
#ifndef SK_ANALYSIS_NEURAL_LAYERS_H
#define SK_ANALYSIS_NEURAL_LAYERS_H

#include "analysis/neural/images.h"
#include "base/safetensors.h"

typedef struct {
    char *observer, *name;
    char *provenance; /* where the values come from, in words */
    sk_safetensors *file;
    size_t dimensions;
    GArray *steps; /* of sk_layer_step, ascending */
    size_t *rows;  /* in the file, for each image */
} sk_saved_layer;

typedef struct {
    int number;
    const sk_tensor *tensor;
    size_t first, stride; /* in elements: where its values start, and how far apart its rows are */
} sk_layer_step;

typedef struct {
    sk_images *images;         /* if NULL, the first run's stimuli are put here, and the caller frees them */
    sk_set *set;               /* that of the first run; the caller closes it */
    GPtrArray *layers;         /* of sk_saved_layer */
    const char *const *wanted; /* names of layers, ending with NULL; NULL for all */
    GPtrArray *notes;
} sk_layer_list;

/* Adds the layers of a run, of a folder of runs or of a file, each of which must have all the images. */
SK_MUST_USE bool sk_layers_add(sk_layer_list *list, const char *path, sk_error *error);
void sk_saved_layer_free(void *item);

/* Reads one step. Memory grows with the images, and not with the layer's size. */
SK_MUST_USE bool sk_layer_points(const sk_saved_layer *layer, size_t step, const sk_images *images, int threads,
                                 sk_points *points, sk_error *error);

#endif
