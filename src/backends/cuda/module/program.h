/* A graph's nodes as work on the card's stream, for one batch. */
#ifndef SK_CUDA_PROGRAM_H
#define SK_CUDA_PROGRAM_H

#include "backends/cuda/module/card.h"
#include "backends/cuda/module/layout.h"

typedef struct sk_gpu_program sk_gpu_program;

/* Uploads the weights, computes the constant nodes, and captures the others as a CUDA graph. The card and the layout
   must outlive the result. */
SK_MUST_USE sk_gpu_program *sk_gpu_program_new(sk_card *card, const sk_gpu_layout *layout, const sk_batch_job *job,
                                               const sk_cuda_settings *settings);
/* Queues a batch, from `pixels` on the device to `results` on the host. */
SK_MUST_USE bool sk_gpu_program_queue(const sk_gpu_program *program, uint8_t *pixels, float *results);
void sk_gpu_program_free(sk_gpu_program *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_gpu_program, sk_gpu_program_free)

#endif
