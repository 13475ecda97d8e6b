/* What evaluation needs of a device: run one network over many images. */
#ifndef SK_BACKENDS_BACKEND_H
#define SK_BACKENDS_BACKEND_H

#include <stdint.h>

#include "base/progress.h"
#include "image/taps.h"
#include "models/graph.h"
#include "models/network.h"

typedef enum { SK_FP32, SK_TF32, SK_FP16, SK_PRECISION_COUNT } sk_precision;

static inline const char *sk_precision_name(sk_precision precision)
{
    return precision == SK_FP32 ? "fp32" : precision == SK_TF32 ? "tf32" : "fp16";
}

#define SK_NOT_FINITE_REMEDY "Check the weights for NaN, huge values or negative variances"

/* Fills input_size x input_size x channels bytes. */
typedef bool sk_image_reader(void *context, size_t index, int worker, uint8_t *pixels, sk_error *error);

/* Takes one step of network->recordings[recording] for one image, as [channel, row, column], which is PyTorch's layout.
   Each comes once, in no fixed order, and is valid only during the call. */
typedef bool sk_layer_recorder(void *context, size_t index, int worker, size_t recording, int step, const float *values,
                               sk_error *error);

/* The images at their stored size, for a back end that prefers to resize them itself. */
typedef struct {
    sk_image_reader *read, *read_mask;
    sk_axis across, down;
} sk_originals;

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
    sk_precision precision;
    sk_originals originals; /* may be all zeros */
} sk_batch_job;

/* Where an image's logits or features belong; NULL for a layer, or if the job does not want them. */
static inline float *sk_job_row(const sk_batch_job *job, const sk_network *network, const sk_probe *probe, size_t index)
{
    float *rows = probe->kind == SK_PROBE_LOGITS     ? job->logits
                  : probe->kind == SK_PROBE_FEATURES ? job->features
                                                     : NULL;
    return rows ? rows + (index * network->output_steps + probe->slot) * sk_shape_size(probe->node->shape) : NULL;
}

typedef struct {
    const char *name;
    /* An image's outputs do not depend on the thread count, nor, on the CPU, on the other images. */
    bool (*run)(const sk_network *network, const sk_batch_job *job, int threads, sk_error *error);
} sk_backend;

extern const sk_backend sk_cpu_backend;

#endif
