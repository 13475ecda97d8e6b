#include "stats/intervals.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

static const double UPPER_QUANTILE = 0.975;

sk_interval sk_wilson_interval(double share, double trials)
{
    double z = SK_NORMAL_95, padded = trials + z * z;
    double centre = (share * trials + z * z / 2) / padded;
    double margin = z * sqrt(share * (1 - share) * trials + z * z / 4) / padded;
    return (sk_interval){share > 0 ? centre - margin : 0, share < 1 ? centre + margin : 1};
}

sk_interval sk_seeds_interval(double share, double trials_per_seed, double seed_sd, size_t seeds)
{
    sk_interval stimuli = sk_wilson_interval(share, trials_per_seed);
    double margin = gsl_cdf_tdist_Pinv(UPPER_QUANTILE, (double)seeds - 1) * seed_sd / sqrt((double)seeds);
    return (sk_interval){fmax(share - hypot(share - stimuli.low, margin), 0),
                         fmin(share + hypot(stimuli.high - share, margin), 1)};
}
