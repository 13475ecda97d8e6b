/* The GPU as one engine uses it: a stream, the libraries' handles and memory. A call that fails fills `error`. */
#ifndef SK_CUDA_CARD_H
#define SK_CUDA_CARD_H

#include <cublas_v2.h>
#include <cudnn.h>

#include "backends/cuda/kernels/kernels.h"
#include "backends/cuda/module.h"
#include "base/counts.h"

typedef struct {
    sk_gpu gpu;
    sk_precision precision;
    cudaStream_t stream;
    cudnnHandle_t cudnn;
    cublasHandle_t cublas;
    GPtrArray *allocations;
    char *scratch; /* for one operation at a time */
    size_t scratch_bytes;
    bool out_of_memory; /* was the cause of the failure */
    sk_error *error;
} sk_card;

SK_MUST_USE bool sk_cuda_ok(sk_card *card, cudaError_t status, const char *call);
SK_MUST_USE bool sk_cudnn_ok(sk_card *card, cudnnStatus_t status, const char *call);
SK_MUST_USE bool sk_cublas_ok(sk_card *card, cublasStatus_t status, const char *call);
#define SK_CUDA(card, function, ...) sk_cuda_ok(card, function(__VA_ARGS__), #function)
#define SK_CUDNN(card, function, ...) sk_cudnn_ok(card, function(__VA_ARGS__), #function)
#define SK_CUBLAS(card, function, ...) sk_cublas_ok(card, function(__VA_ARGS__), #function)

SK_MUST_USE bool sk_card_describe(sk_precision precision, sk_gpu *gpu, sk_error *error);
/* Close the card even if this fails. */
SK_MUST_USE bool sk_card_open(sk_card *card, sk_precision precision, sk_error *error);
void sk_card_close(sk_card *card);

/* Zeroed memory, which lasts until the card is closed or it is given back. */
SK_MUST_USE void *sk_card_alloc(sk_card *card, size_t bytes);
SK_MUST_USE void *sk_card_upload(sk_card *card, const void *values, size_t bytes);
void sk_card_give_back(sk_card *card, void *memory);
/* May move the scratch memory, so call it before anything is captured. */
SK_MUST_USE bool sk_card_reserve_scratch(sk_card *card, size_t bytes);

/* Fails if a kernel could not be queued. */
SK_MUST_USE bool sk_card_launched(sk_card *card);
/* The same, then waits for the stream. */
SK_MUST_USE bool sk_card_wait(sk_card *card);

static inline size_t sk_card_value_bytes(const sk_card *card)
{
    return card->precision == SK_FP16 ? 2 : 4;
}

/* The alignment of cudaMalloc, which the libraries' fastest code needs. */
static inline size_t sk_gpu_aligned(size_t bytes)
{
    return sk_ceil_div(bytes, 256) * 256;
}

#endif
