/* The file that remembers the fastest method for each convolution. It only saves time and keeps later runs alike, so
   it may be missing or read-only. */
#ifndef SK_BACKENDS_CUDA_VERDICTS_H
#define SK_BACKENDS_CUDA_VERDICTS_H

#include <glib.h>

GKeyFile *sk_verdicts_read(const char *path);
/* Adds them to those in the file, which other processes may have written meanwhile. */
void sk_verdicts_add(const char *path, GKeyFile *verdicts);

#endif
