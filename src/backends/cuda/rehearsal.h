/* The comparison of the GPU with the CPU that comes before every run. */
#ifndef SK_BACKENDS_CUDA_REHEARSAL_H
#define SK_BACKENDS_CUDA_REHEARSAL_H

#include "backends/cuda/module.h"

/* Runs the job's first and last image through the engine that will run the rest, in every place of two batches, and
   compares all that the job asks for. */
SK_MUST_USE bool sk_cuda_rehearse(const sk_cuda_module *module, sk_cuda_engine *engine, const sk_network *network,
                                  const sk_batch_job *job, int threads, sk_error *error);

#endif
