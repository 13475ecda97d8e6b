/* Arithmetic on counts. */
#ifndef SK_BASE_COUNTS_H
#define SK_BASE_COUNTS_H

#include <stddef.h>

static inline size_t sk_ceil_div(size_t count, size_t unit)
{
    return (count + unit - 1) / unit;
}

#endif
