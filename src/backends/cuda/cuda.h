/* The CUDA back end, as the program sees it. */
#ifndef SK_BACKENDS_CUDA_CUDA_H
#define SK_BACKENDS_CUDA_CUDA_H

#include "backends/cuda/module.h"

/* Loads the module, which then stays for the life of the process. Fails with the cause if no GPU can be used. */
SK_MUST_USE bool sk_cuda_open(sk_precision precision, sk_gpu *gpu, sk_error *error);

/* Usable after sk_cuda_open. Every run starts with a comparison with the CPU. */
extern const sk_backend sk_cuda_backend;

#endif
