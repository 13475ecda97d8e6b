/* Holding the default number of threads to the machine's memory, since each has scratch memory of its own. */
#ifndef SK_SET_THREADS_H
#define SK_SET_THREADS_H

#include <unistd.h>

#include "base/parallel.h"

/* As sk_thread_count, but for 0 no more than can fill half of the memory between them. */
static inline int sk_threads_within_memory(int requested, size_t bytes_each)
{
    const size_t fit = (size_t)sysconf(_SC_PHYS_PAGES) / 2 * (size_t)sysconf(_SC_PAGESIZE) / bytes_each;
    const size_t threads = (size_t)sk_thread_count(requested);
    return (int)(requested > 0 ? threads : CLAMP(fit, 1, threads));
}

#endif
