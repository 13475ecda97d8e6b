/* Other people's classifiers, as ONNX files: see docs/onnx.md. */
#ifndef SK_BACKENDS_ONNX_ONNX_H
#define SK_BACKENDS_ONNX_ONNX_H

#include "backends/backend.h"

enum { SK_ONNX_LARGEST_SIDE = 4096 };

bool sk_is_onnx(const char *model);

/* A network without a graph, which only sk_onnx_backend runs. Its `features` are 0 if it has no head that we can find.
   `input_size` is for a model that leaves it open, and otherwise 0. */
SK_MUST_USE sk_network *sk_onnx_open(const char *path, int input_size, const sk_network_options *options,
                                     sk_error *error);

extern const sk_backend sk_onnx_backend;

#endif
