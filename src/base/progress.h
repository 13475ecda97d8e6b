/* One line of progress with the time left, on standard error, and only when that is a terminal. */
#ifndef SK_BASE_PROGRESS_H
#define SK_BASE_PROGRESS_H

#include <glib.h>

typedef struct sk_progress sk_progress;

/* `label` must outlive the result. */
sk_progress *sk_progress_start(const char *label, size_t total);
/* Safe to call from several threads, and with NULL. */
void sk_progress_add(sk_progress *progress, size_t count);
/* Takes work that was done earlier out of the total, before any is added. */
void sk_progress_skip(sk_progress *progress, size_t count);
/* Wipes the line and frees. */
void sk_progress_end(sk_progress *progress);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_progress, sk_progress_end)

#endif
