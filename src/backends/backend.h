/* What evaluation needs of a device: run one network over many images. */
#ifndef SK_BACKENDS_BACKEND_H
#define SK_BACKENDS_BACKEND_H

#include <stdint.h>

#include "base/progress.h"
#include "models/network.h"

typedef struct {
    size_t count;
    int channels; /* 1 or 3; grey stands for three equal channels */
    /* Fills input_size x input_size x channels bytes. Called from several threads; `worker` is below `threads`. */
    bool (*read)(void *context, size_t index, int worker, uint8_t *pixels, sk_error *error);
    void *context;
    float *logits;         /* [count, classes], or NULL */
    float *features;       /* [count, features], the input of the head, or NULL */
    sk_progress *progress; /* may be NULL */
} sk_batch_job;

typedef struct {
    const char *name;
    /* An image's outputs do not depend on the thread count or on the other images. */
    bool (*run)(const sk_network *network, const sk_batch_job *job, int threads, sk_error *error);
} sk_backend;

extern const sk_backend sk_cpu_backend;

#endif
