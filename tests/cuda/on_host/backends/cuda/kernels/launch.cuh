/* Stands in for the file of this name in src/, so that the kernels run on the simulated GPU. */
#pragma once

#include "../../../../simulator/simulator.h"

#define SK_DEVICE inline
#define SK_UNROLLED

template <class Kernel> void launch(cudaStream_t stream, size_t count, const Kernel &kernel)
{
    struct call {
        Kernel kernel;
        unsigned count;
    } arguments = {kernel, (unsigned)count};
    require(count > 0 && count <= INT32_MAX, "a kernel's size is valid");
    /* Backwards, so that nothing can rely on an earlier thread having run. */
    auto run = [](const void *queued) {
        const call *own = (const call *)queued;
        for (unsigned index = own->count; index-- > 0;)
            own->kernel(index);
    };
    enqueue(stream, run, &arguments, sizeof arguments);
}
