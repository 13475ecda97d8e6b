/* The simulated card and its memory. */
#include <glib.h>
#include <stdlib.h>
#include <string.h>

#include "simulator.h"

typedef struct {
    char *start;
    size_t bytes;
    bool pinned;
} block;

static GList *blocks;
static size_t allocated;

double simulated(const char *key, double usual)
{
    const char *settings = g_getenv("SIMULATED_GPU"), *found = settings ? strstr(settings, key) : NULL;
    return found ? g_ascii_strtod(found + strlen(key) + 1, NULL) : usual;
}

void require(bool kept, const char *rule)
{
    if (!kept)
        g_error("the module broke the rule that %s", rule);
}

static block *block_around(const void *start, size_t bytes)
{
    for (GList *link = blocks; link; link = link->next) {
        block *own = link->data;
        if ((const char *)start >= own->start && (const char *)start + bytes <= own->start + own->bytes)
            return own;
    }
    return NULL;
}

void require_on_device(const void *start, size_t bytes, size_t alignment)
{
    const block *own = block_around(start, bytes);
    require(own && !own->pinned, "a range lies in one allocation on the device");
    require((uintptr_t)start % alignment == 0, "a pointer is aligned");
}

bool overlap(const void *a, size_t a_bytes, const void *b, size_t b_bytes)
{
    return (const char *)a < (const char *)b + b_bytes && (const char *)b < (const char *)a + a_bytes;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = simulated("sm", 90) && g_strcmp0(g_getenv("CUDA_VISIBLE_DEVICES"), "") != 0;
    return *count ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    int sm = (int)simulated("sm", 90);
    *prop = (struct cudaDeviceProp){"Simulated GPU", .major = sm / 10, .minor = sm % 10};
    return device ? cudaErrorInvalidDevice : cudaSuccess;
}

cudaError_t cudaSetDevice(int device G_GNUC_UNUSED)
{
    return simulated("taken", 0) ? cudaErrorDevicesUnavailable : cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    *total = (size_t)(simulated("free_mb", 16000) * 1e6);
    *free = *total - MIN(allocated, *total);
    return cudaSuccess;
}

static cudaError_t allocate(void **memory, size_t bytes, bool pinned)
{
    require(!is_capturing(), "nothing is allocated during a capture");
    if (!pinned && (double)(allocated + bytes) > simulated("real_mb", simulated("free_mb", 16000)) * 1e6)
        return cudaErrorMemoryAllocation;
    require(!posix_memalign(memory, 256, bytes), "the host has the memory");
    if (!simulated("dry", 0))
        memset(*memory, 0xFF, bytes); /* NaN */
    blocks = g_list_prepend(blocks, g_memdup2(&(block){*memory, bytes, pinned}, sizeof(block)));
    allocated += pinned ? 0 : bytes;
    return cudaSuccess;
}

static cudaError_t release(void *memory, bool pinned)
{
    g_autofree block *own = block_around(memory, 1);
    require(own && own->start == memory && own->pinned == pinned, "memory is freed once, by the right call");
    cudaDeviceSynchronize();
    blocks = g_list_remove(blocks, own);
    allocated -= pinned ? 0 : own->bytes;
    free(memory);
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    return allocate(devPtr, size, false);
}

cudaError_t cudaMallocHost(void **ptr, size_t size)
{
    return allocate(ptr, size, true);
}

cudaError_t cudaFree(void *devPtr)
{
    return release(devPtr, false);
}

cudaError_t cudaFreeHost(void *ptr)
{
    return release(ptr, true);
}

static __attribute__((destructor)) void check_for_leaks(void)
{
    require(!blocks, "all memory is freed");
}

typedef struct {
    void *to;
    const void *from;
    int value;
    size_t bytes;
} transfer;

static void run_transfer(const void *arguments)
{
    const transfer *own = arguments;
    if (own->from)
        memcpy(own->to, own->from, own->bytes);
    else
        memset(own->to, own->value, own->bytes);
}

cudaError_t cudaMemsetAsync(void *devPtr, int value, size_t count, cudaStream_t stream)
{
    require_on_device(devPtr, count, 1);
    enqueue(stream, run_transfer, &(transfer){devPtr, NULL, value, count}, sizeof(transfer));
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    require_on_device(kind == cudaMemcpyHostToDevice ? dst : src, count, 1);
    const block *host = block_around(kind == cudaMemcpyHostToDevice ? src : dst, count);
    require(host ? host->pinned : kind == cudaMemcpyHostToDevice, "results go to pinned memory");
    if (simulated("dry", 0) && kind == cudaMemcpyDeviceToHost)
        memset(dst, 0, count);
    enqueue(stream, run_transfer, &(transfer){dst, src, 0, count}, sizeof(transfer));
    return cudaSuccess;
}

const char *cudaGetErrorString(cudaError_t error)
{
    if (error == cudaErrorDevicesUnavailable)
        return "CUDA-capable device(s) is/are busy or unavailable";
    return error == cudaErrorNoDevice ? "no CUDA-capable device is detected" : "out of memory";
}

cudaError_t cudaGetLastError(void)
{
    return cudaSuccess;
}
