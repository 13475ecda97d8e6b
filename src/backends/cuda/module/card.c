#include "backends/cuda/module/card.h"

enum { OLDEST_ARCHITECTURE = 75, FIRST_WITH_TF32 = 80 };
/* What NVIDIA recommends for its largest cards. With its own, cuBLAS allocates nothing during a capture. */
enum { CUBLAS_WORKSPACE_BYTES = 32 << 20 };

/* The libraries load their code when it is first used. If it does not fit, they report some other failure. */
static bool is_nearly_full(void)
{
    const size_t room_for_code = 256 << 20;
    size_t free_bytes = 0, all_bytes = 0;
    return cudaMemGetInfo(&free_bytes, &all_bytes) == cudaSuccess && free_bytes < room_for_code;
}

static bool failed(sk_card *card, const char *call, const char *cause, bool out_of_memory)
{
    card->out_of_memory = out_of_memory || is_nearly_full();
    cudaGetLastError(); /* or a later check of the kernels would report it again */
    return sk_fail(card->error, "%s failed on the GPU: %s", call, cause);
}

bool sk_cuda_ok(sk_card *card, cudaError_t status, const char *call)
{
    return status == cudaSuccess || failed(card, call, cudaGetErrorString(status), status == cudaErrorMemoryAllocation);
}

bool sk_cudnn_ok(sk_card *card, cudnnStatus_t status, const char *call)
{
    return status == CUDNN_STATUS_SUCCESS || failed(card, call, cudnnGetErrorString(status),
                                                    status == CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED);
}

bool sk_cublas_ok(sk_card *card, cublasStatus_t status, const char *call)
{
    return status == CUBLAS_STATUS_SUCCESS ||
           failed(card, call, cublasGetStatusString(status), status == CUBLAS_STATUS_ALLOC_FAILED);
}

static bool find_card(struct cudaDeviceProp *properties, sk_error *error)
{
    int count = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    const char *visible = g_getenv("CUDA_VISIBLE_DEVICES");
    if (status == cudaErrorInsufficientDriver)
        return sk_fail(error, "the NVIDIA driver is missing, or older than CUDA %d needs", CUDART_VERSION / 1000);
    if (status == cudaErrorNoDevice && visible)
        return sk_fail(error, "no GPU is visible, with CUDA_VISIBLE_DEVICES set to '%s'", visible);
    if (status == cudaSuccess)
        status = cudaGetDeviceProperties(properties, 0);
    return status == cudaSuccess || sk_fail(error, "%s", cudaGetErrorString(status));
}

bool sk_card_describe(sk_precision precision, sk_gpu *gpu, sk_error *error)
{
    struct cudaDeviceProp card;
    if (!find_card(&card, error))
        return false;
    int architecture = 10 * card.major + card.minor, cudnn = (int)cudnnGetVersion();
    if (architecture < OLDEST_ARCHITECTURE)
        return sk_fail(error, "the %s is sm_%d, and sm_%d is the oldest that is supported", card.name, architecture,
                       OLDEST_ARCHITECTURE);
    if (precision == SK_TF32 && architecture < FIRST_WITH_TF32)
        return sk_bad_input(error, "the %s has no tf32. Use --precision fp32 or fp16", card.name);
    cudaError_t status = cudaSetDevice(0);
    if (status != cudaSuccess)
        return sk_fail(error,
                       "the %s does not start (%s). If another job has it, choose another with CUDA_VISIBLE_DEVICES",
                       card.name, cudaGetErrorString(status));
    g_snprintf(gpu->architecture, sizeof gpu->architecture, "sm_%d", architecture);
    g_snprintf(gpu->description, sizeof gpu->description, "%s, CUDA %d.%d, cuDNN %d.%d.%d", card.name,
               CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10, cudnn / 10000, cudnn % 10000 / 100, cudnn % 100);
    return true;
}

static void free_on_device(void *memory)
{
    cudaFree(memory);
}

bool sk_card_open(sk_card *card, sk_precision precision, sk_error *error)
{
    *card = (sk_card){
        .precision = precision, .allocations = g_ptr_array_new_with_free_func(free_on_device), .error = error};
    if (!sk_card_describe(precision, &card->gpu, error) ||
        !SK_CUDA(card, cudaStreamCreateWithFlags, &card->stream, cudaStreamNonBlocking) ||
        !SK_CUBLAS(card, cublasCreate, &card->cublas) || !SK_CUDNN(card, cudnnCreate, &card->cudnn))
        return false;
    void *workspace = sk_card_alloc(card, CUBLAS_WORKSPACE_BYTES);
    /* Setting cuBLAS's stream resets its workspace, so it comes first. */
    return workspace && SK_CUDNN(card, cudnnSetStream, card->cudnn, card->stream) &&
           SK_CUBLAS(card, cublasSetStream, card->cublas, card->stream) &&
           SK_CUBLAS(card, cublasSetWorkspace, card->cublas, workspace, CUBLAS_WORKSPACE_BYTES) &&
           SK_CUBLAS(card, cublasSetMathMode, card->cublas, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
}

void sk_card_close(sk_card *card)
{
    cudaDeviceSynchronize();
    g_clear_pointer(&card->cudnn, cudnnDestroy);
    g_clear_pointer(&card->cublas, cublasDestroy);
    g_clear_pointer(&card->stream, cudaStreamDestroy);
    g_clear_pointer(&card->allocations, g_ptr_array_unref);
}

void *sk_card_alloc(sk_card *card, size_t bytes)
{
    void *memory = NULL;
    bytes = MAX(bytes, 1); /* no bytes would give NULL */
    if (!SK_CUDA(card, cudaMalloc, &memory, bytes))
        return NULL;
    g_ptr_array_add(card->allocations, memory);
    return SK_CUDA(card, cudaMemsetAsync, memory, 0, bytes, card->stream) ? memory : NULL;
}

void *sk_card_upload(sk_card *card, const void *values, size_t bytes)
{
    void *memory = sk_card_alloc(card, bytes);
    bool ok = memory && SK_CUDA(card, cudaMemcpyAsync, memory, values, bytes, cudaMemcpyHostToDevice, card->stream) &&
              sk_card_wait(card);
    return ok ? memory : NULL;
}

void sk_card_give_back(sk_card *card, void *memory)
{
    cudaStreamSynchronize(card->stream); /* a failure is sticky, so the next call reports it */
    g_ptr_array_remove_fast(card->allocations, memory);
}

bool sk_card_reserve_scratch(sk_card *card, size_t bytes)
{
    if (card->scratch && bytes <= card->scratch_bytes)
        return true;
    sk_card_give_back(card, card->scratch);
    card->scratch = sk_card_alloc(card, bytes);
    card->scratch_bytes = bytes;
    return card->scratch != NULL;
}

bool sk_card_launched(sk_card *card)
{
    return sk_cuda_ok(card, cudaGetLastError(), "a kernel");
}

bool sk_card_wait(sk_card *card)
{
    return sk_card_launched(card) && SK_CUDA(card, cudaStreamSynchronize, card->stream);
}
