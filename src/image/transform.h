/* Fourier transforms of complex lines of one length, in about the same time whatever its factors are. */
#ifndef SK_IMAGE_TRANSFORM_H
#define SK_IMAGE_TRANSFORM_H

#include "image/convolver.h"

typedef enum { SK_FORWARD, SK_BACKWARD } sk_direction;

/* Lines of an even length are aligned to 16 bytes. */
typedef struct {
    sk_complex *first;
    int pitch;
} sk_lines;

static inline sk_complex *sk_line(sk_lines lines, int index)
{
    return lines.first + (size_t)index * (size_t)lines.pitch;
}

static inline sk_lines sk_lines_from(sk_lines lines, int index)
{
    return (sk_lines){sk_line(lines, index), lines.pitch};
}

/* Any thread may use it. */
typedef struct {
    int length;
    int batch;                     /* lines are best given so many at a time: a multiple of 4 */
    size_t scratch_values;         /* a multiple of 8 */
    struct fftwf_plan_s *plans[2]; /* by direction; or else what follows */
    sk_convolver convolver;
    sk_complex *chirp, *filter;
} sk_transform;

SK_MUST_USE bool sk_transform_init(sk_transform *transform, int length, sk_error *error);
void sk_transform_clear(sk_transform *transform);
/* Neither direction scales. `from` is left as it is, and is not `to`. `scratch` is aligned to 64 bytes. */
void sk_transform_lines(const sk_transform *transform, sk_direction direction, sk_lines from, sk_lines to, int count,
                        sk_complex *scratch);

#endif
