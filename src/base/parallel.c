#include "base/parallel.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/progress.h"

int sk_thread_count(int requested)
{
    cpu_set_t allowed;
    if (requested > 0)
        return MIN(requested, SK_MAX_THREADS);
    return sched_getaffinity(0, sizeof allowed, &allowed) ? (int)g_get_num_processors() : CPU_COUNT(&allowed);
}

int sk_threads_within_memory(int requested, size_t bytes_each)
{
    const size_t fit = (size_t)sysconf(_SC_PHYS_PAGES) / 2 * (size_t)sysconf(_SC_PAGESIZE) / bytes_each;
    const size_t threads = (size_t)sk_thread_count(requested);
    return (int)(requested > 0 ? threads : CLAMP(fit, 1, threads));
}

int sk_threads_that_fit(int threads, double bytes_each)
{
    return (int)CLAMP(2.5e9 / bytes_each, 1, threads);
}

bool sk_parallel_for(const char *label, size_t count, int threads, sk_task *task, void *context, sk_error *error)
{
    g_assert(threads > 0);
    g_autoptr(sk_progress) progress = label ? sk_progress_start(label, count) : NULL;
    atomic_size_t next = 0, first_failed = count;
    atomic_int workers = 0;
#pragma omp parallel num_threads(CLAMP(count, 1, (size_t)threads))
    {
        int worker = workers++;
        sk_error own;
        for (size_t index; (index = next++) < first_failed;) {
            if (sk_keep_going(&own) && task(context, index, worker, &own)) {
                sk_progress_add(progress, 1);
                continue;
            }
#pragma omp critical(sk_first_failure)
            if (index < first_failed) {
                first_failed = index;
                *error = own;
            }
        }
    }
    return first_failed == count;
}
