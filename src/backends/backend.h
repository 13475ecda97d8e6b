/* What evaluation needs of a device: run one network over many images. */
#ifndef SK_BACKENDS_BACKEND_H
#define SK_BACKENDS_BACKEND_H

#include <stdint.h>

#include "base/progress.h"
#include "models/network.h"

/* Fills input_size x input_size x channels bytes. */
typedef bool sk_image_reader(void *context, size_t index, int worker, uint8_t *pixels, sk_error *error);

/* Takes one step of network->recordings[recording] for one image, as [channel, row, column], which is PyTorch's layout.
   Each comes once, in no fixed order, and is valid only during the call. */
typedef bool sk_layer_recorder(void *context, size_t index, int worker, size_t recording, int step, const float *values,
                               sk_error *error);

/* The callbacks are called from several threads, with `worker` below `threads`. One that fails ends the run. */
typedef struct {
    size_t count;
    int channels; /* 1 or 3, of stimuli and masks alike; grey stands for three equal channels */
    sk_image_reader *read;
    void *context;
    float *logits;              /* [count, output_steps, classes], or NULL */
    float *features;            /* [count, output_steps, features], the input of the head, or NULL */
    sk_progress *progress;      /* may be NULL */
    sk_image_reader *read_mask; /* gives the mask that follows stimulus `index`; needed if the network has a mask */
    sk_layer_recorder *record;  /* may be NULL */
} sk_batch_job;

typedef struct {
    const char *name;
    /* An image's outputs do not depend on the thread count or on the other images. */
    bool (*run)(const sk_network *network, const sk_batch_job *job, int threads, sk_error *error);
} sk_backend;

extern const sk_backend sk_cpu_backend;

#endif
