/* Random streams that are a function of a seed and of names, never of the order of work (splitmix64). */
#ifndef SK_BASE_RANDOM_H
#define SK_BASE_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t state;
} sk_random;

static inline uint64_t sk_random_next(sk_random *random)
{
    uint64_t z = random->state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

/* A whole number in 0..limit-1 from 32 random bits. The bias is below limit / 2^32. */
static inline uint32_t sk_random_scale(uint32_t bits, uint32_t limit)
{
    return (uint32_t)((uint64_t)bits * limit >> 32);
}

/* Evenly from 0 up to 1, which is left out. */
static inline double sk_random_share(sk_random *random)
{
    return (double)(sk_random_next(random) >> 11) * 0x1p-53;
}

static inline double sk_random_between(sk_random *random, const double interval[2])
{
    return interval[0] + (interval[1] - interval[0]) * sk_random_share(random);
}

/* The stream that belongs to `name` under `parent`. A root is (sk_random){seed}. */
sk_random sk_random_child(sk_random parent, const char *name);

#endif
