/* The parallel loop. */
#ifndef SK_BASE_PARALLEL_H
#define SK_BASE_PARALLEL_H

#include "base/error.h"

enum { SK_MAX_THREADS = 1024 };

/* `requested`, or for 0 the number of processors that this process may run on. */
int sk_thread_count(int requested);
/* For drawing: as sk_thread_count, but for 0 no more than can fill half of the machine's memory between them. */
int sk_threads_within_memory(int requested, size_t bytes_each);
/* For fitting, where one task can take gigabytes: as many of the threads as fit in 2.5 GB, and at least one. */
int sk_threads_that_fit(int threads, double bytes_each);

/* `worker` is below the thread count, and no two running tasks share one: use it to index scratch memory. */
typedef bool sk_task(void *context, size_t index, int worker, sk_error *error);

/* Starts tasks 0..count-1 in order. After a failure or an interruption no more are started, and the error is that of
   the lowest index that failed, whatever the thread count. A `label` shows progress; it may be NULL. */
SK_MUST_USE bool sk_parallel_for(const char *label, size_t count, int threads, sk_task *task, void *context,
                                 sk_error *error);

#endif
