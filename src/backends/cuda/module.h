/* What the program and its CUDA module know of each other. Only the module links with NVIDIA's libraries. */
#ifndef SK_BACKENDS_CUDA_MODULE_H
#define SK_BACKENDS_CUDA_MODULE_H

#include "backends/backend.h"
#include "stimkiln/version.h"

typedef struct {
    char architecture[16]; /* such as sm_90 */
    char description[384]; /* the card and the libraries' versions */
} sk_gpu;

typedef struct {
    const char *verdicts; /* the file that remembers which way of computing each convolution was fastest */
    const char *method;   /* to use wherever it applies, in place of the fastest; may be NULL */
} sk_cuda_settings;

/* A network on the GPU, for jobs like the one that it was prepared for, of any number of images. */
typedef struct sk_cuda_engine sk_cuda_engine;

/* The two sides share structures, so they must come from the same sources. cuda.mk gives their checksum. */
#ifndef SK_SOURCES_SUM
#define SK_SOURCES_SUM "unknown"
#endif
#define SK_CUDA_BUILD SK_VERSION " (sources " SK_SOURCES_SUM ")"

typedef struct {
    const char *build; /* SK_CUDA_BUILD */
    /* Fails, with the cause, unless the first visible GPU can compute in this precision. */
    bool (*describe)(sk_precision precision, sk_gpu *gpu, sk_error *error);
    sk_cuda_engine *(*prepare)(const sk_network *network, const sk_batch_job *job, const sk_cuda_settings *settings,
                               sk_error *error);
    size_t (*batch_size)(const sk_cuda_engine *engine);
    bool (*run)(sk_cuda_engine *engine, const sk_batch_job *job, int threads, sk_error *error);
    void (*release)(sk_cuda_engine *engine);
} sk_cuda_module;

/* The module's only exported symbol. */
#define SK_CUDA_ENTRY "sk_cuda_entry"

#endif
