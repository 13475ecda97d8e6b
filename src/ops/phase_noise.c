#include "ops/op.h"

static const sk_param params[] = {
    {"width_deg", SK_NUMBER, 0, "Each phase is shifted by up to this, either way.", .unit = "degrees of phase",
     .most = 180},
    {0},
};

static bool apply(const void *width_deg, sk_frame *frame, sk_error *error)
{
    const sk_band band = {.noise = *(const double *)width_deg / 180};
    return !band.noise ||
           sk_frame_scramble(frame, frame->image.pixels, band, (sk_levels){SK_RANGE_CLIP, NAN, NAN}, error);
}

const sk_op sk_op_phase_noise = {"phase_noise",
                                 "Shifts every phase at random, keeping all amplitudes.",
                                 params,
                                 sizeof(double),
                                 .ignores_object = true,
                                 .apply = apply};
