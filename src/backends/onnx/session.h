/* A model in ONNX Runtime, which is loaded when first used. The Makefile builds session.c if it finds the library's
   header, and session_absent.c if not. */
#ifndef SK_BACKENDS_ONNX_SESSION_H
#define SK_BACKENDS_ONNX_SESSION_H

#include "backends/onnx/model_file.h"

enum { SK_ONNX_MOST_AXES = 8 };

typedef struct {
    size_t rank;
    int64_t sides[SK_ONNX_MOST_AXES]; /* one that the model leaves open is negative */
} sk_onnx_shape;

typedef struct sk_onnx_session sk_onnx_session;

/* The model must have one input, of four axes and float32, whose shape is put in `input`. */
SK_MUST_USE sk_onnx_session *sk_onnx_session_new(const sk_onnx_file *file, sk_onnx_shape *input, sk_error *error);

/* Gets the float32 values of the output `number` of those asked for. They are valid only during the call. */
typedef bool sk_onnx_taker(void *context, size_t number, const sk_onnx_shape *shape, const float *values,
                           sk_error *error);
/* Runs on the calling thread alone. Several threads may call it at once. */
SK_MUST_USE bool sk_onnx_session_run(const sk_onnx_session *self, const sk_onnx_shape *shape, float *input,
                                     const GPtrArray *outputs, sk_onnx_taker *take, void *context, sk_error *error);
/* Of ONNX Runtime. */
const char *sk_onnx_session_version(const sk_onnx_session *self);
void sk_onnx_session_free(sk_onnx_session *self);

/* The product of the sides from `first_axis` on. */
static inline size_t sk_onnx_count(const sk_onnx_shape *shape, size_t first_axis)
{
    size_t count = 1;
    for (size_t axis = first_axis; axis < shape->rank; axis++)
        count *= (size_t)shape->sides[axis];
    return count;
}

#endif
