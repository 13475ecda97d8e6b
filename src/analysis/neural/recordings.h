/* Recorded trials, from a tidy CSV file or safetensors, handed out one site at a time. */
#ifndef SK_ANALYSIS_NEURAL_RECORDINGS_H
#define SK_ANALYSIS_NEURAL_RECORDINGS_H

#include "analysis/neural/images.h"

enum { SK_MAX_BINS = 2000, SK_MAX_SITES = 200000, SK_LATEST_MS = 3600000 };

/* Image i has the trials from first[i] to first[i + 1], in the order of their repetitions. */
typedef struct {
    float *rates; /* [trials, bins]; NaN where missing */
    size_t *first;
} sk_site_trials;

typedef struct sk_recordings sk_recordings;
struct sk_recordings {
    sk_images *images; /* borrowed */
    sk_names *sites;
    GArray *times_ms;   /* of double: the bins' centres, ascending */
    size_t most_trials; /* of any site */
    /* Safe to call from several threads. */
    bool (*read_site)(const sk_recordings *self, size_t site, const sk_site_trials *trials, sk_error *error);
    void *source;
    GDestroyNotify free_source;
};

/* Each fills in `recordings`, and its images, from their `origin`. */
SK_MUST_USE bool sk_recordings_from_csv(sk_recordings *recordings, int threads, GPtrArray *notes, sk_error *error);

/* Chooses between them by the file's name, and fills the empty `images`. */
SK_MUST_USE sk_recordings *sk_recordings_open(sk_images *images, int threads, GPtrArray *notes, sk_error *error);
void sk_recordings_close(sk_recordings *recordings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_recordings, sk_recordings_close)

/* Seconds times 1000 differ in their last digits, so this rounds. It refuses what cannot be a time from the onset. */
SK_MUST_USE bool sk_settle_time(double *time_ms, sk_error *error);

bool sk_is_safetensors_name(const char *path);

#endif
