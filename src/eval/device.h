/* Where networks are computed, and how precisely. */
#ifndef SK_EVAL_DEVICE_H
#define SK_EVAL_DEVICE_H

#include <stdio.h>

#include "backends/cuda/cuda.h"

typedef struct {
    const sk_backend *backend;
    sk_precision precision;
    sk_gpu gpu; /* empty for the CPU */
} sk_device;

/* `name`, `precision` and `messages` are those of sk_eval_options. */
SK_MUST_USE bool sk_device_choose(sk_device *device, const char *name, const char *precision, FILE *messages,
                                  sk_error *error);

#endif
