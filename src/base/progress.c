#include "base/progress.h"

#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

#define WIPE_LINE "\r\033[K"

enum { REDRAW_US = 200000 };

struct sk_progress {
    const char *label;
    size_t done, total;
    gint64 started_us, drawn_us;
    bool on_terminal;
    GMutex lock;
};

sk_progress *sk_progress_start(const char *label, size_t total)
{
    sk_progress *progress = g_new(sk_progress, 1);
    gint64 now = g_get_monotonic_time();
    *progress = (sk_progress){
        .label = label, .total = total, .started_us = now, .drawn_us = now, .on_terminal = isatty(STDERR_FILENO)};
    g_mutex_init(&progress->lock);
    return progress;
}

void sk_progress_add(sk_progress *progress, size_t count)
{
    if (!progress || !progress->on_terminal || !count)
        return;
    g_mutex_lock(&progress->lock);
    progress->done += count;
    gint64 now = g_get_monotonic_time();
    if (now - progress->drawn_us >= REDRAW_US) {
        progress->drawn_us = now;
        double share = (double)progress->done / (double)progress->total;
        long left_s = (long)((double)(now - progress->started_us) / 1e6 * (1 - share) / share) + 1;
        fprintf(stderr, WIPE_LINE "%s: %zu of %zu (%.0f%%), %ld:%02ld left", progress->label, progress->done,
                progress->total, 100 * share, left_s / 60, left_s % 60);
    }
    g_mutex_unlock(&progress->lock);
}

void sk_progress_skip(sk_progress *progress, size_t count)
{
    progress->total -= count;
    progress->started_us = progress->drawn_us = g_get_monotonic_time();
}

void sk_progress_end(sk_progress *progress)
{
    if (progress->drawn_us != progress->started_us)
        fputs(WIPE_LINE, stderr);
    g_mutex_clear(&progress->lock);
    g_free(progress);
}
