/* What a safetensors file says of one of its axes: a JSON list in its metadata, or a tensor of numbers. */
#ifndef SK_ANALYSIS_NEURAL_LABELS_H
#define SK_ANALYSIS_NEURAL_LABELS_H

#include "base/safetensors.h"

/* Sets `labels` to `count` texts, or to NULL if the file has none of that name. */
SK_MUST_USE bool sk_read_labels(const sk_safetensors *file, const char *name, size_t count, GPtrArray **labels,
                                sk_error *error);

/* Reads `count` values of a tensor of any real type, from the element `first` on. */
SK_MUST_USE bool sk_read_floats(const sk_safetensors *file, const sk_tensor *tensor, uint64_t first, size_t count,
                                float *values, sk_error *error);

#endif
