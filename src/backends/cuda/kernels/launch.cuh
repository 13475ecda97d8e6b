/* A kernel is a struct of arguments that is called once for each index. No call reads what another writes, so the
   tests can run the same code in a loop on the host, by putting their own version of this file first. */
#pragma once

#include <cuda_runtime.h>

#define SK_DEVICE __device__ __forceinline__
#define SK_UNROLLED _Pragma("unroll")

constexpr unsigned THREADS_IN_BLOCK = 128;

template <class Kernel>
__global__ void __launch_bounds__(THREADS_IN_BLOCK) call(const __grid_constant__ Kernel kernel, unsigned count)
{
    unsigned index = blockIdx.x * THREADS_IN_BLOCK + threadIdx.x;
    if (index < count)
        kernel(index);
}

template <class Kernel> void launch(cudaStream_t stream, size_t count, const Kernel &kernel)
{
    call<<<(unsigned)((count + THREADS_IN_BLOCK - 1) / THREADS_IN_BLOCK), THREADS_IN_BLOCK, 0, stream>>>(
        kernel, (unsigned)count);
}
