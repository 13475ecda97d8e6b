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

double sk_student_margin(double sd, size_t count)
{
    return count < 2 ? NAN : gsl_cdf_tdist_Pinv(UPPER_QUANTILE, (double)count - 1) * sd / sqrt((double)count);
}

sk_interval sk_mean_share_interval(sk_summary shares)
{
    double margin = sk_student_margin(shares.sd, shares.count), low = shares.mean - margin, high = shares.mean + margin;
    return (sk_interval){low < 0 ? 0 : low, high > 1 ? 1 : high};
}

sk_interval sk_seeds_interval(double share, double trials_per_seed, double seed_sd, size_t seeds)
{
    sk_interval stimuli = sk_wilson_interval(share, trials_per_seed);
    double margin = sk_student_margin(seed_sd, seeds);
    return (sk_interval){fmax(share - hypot(share - stimuli.low, margin), 0),
                         fmin(share + hypot(stimuli.high - share, margin), 1)};
}
