#include "stats/tests.h"

#include <glib.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_multifit.h>
#include <math.h>

#include "stats/studentized_range.h"

static const sk_test UNDEFINED = {NAN, NAN, NAN, NAN, NAN, NAN, 0};

sk_test sk_t_test(double estimate, double standard_error, double df, size_t count)
{
    double t = df > 0 ? estimate / standard_error : NAN;
    double p = isnan(t) ? NAN : isinf(t) ? 0 : 2 * gsl_cdf_tdist_Q(fabs(t), df);
    return (sk_test){estimate, standard_error, t, df > 0 ? df : NAN, NAN, p, count};
}

/* Values that differ only by rounding, as equal differences of shares do, have no variance to test against. */
static double unless_rounding(double spread, double size)
{
    return spread > 1e-12 * fabs(size) ? spread : NAN;
}

sk_test sk_paired_t(const double *a, const double *b, size_t count)
{
    g_autofree double *differences = g_new0(double, count + 1);
    for (size_t i = 0; i < count; i++)
        differences[i] = a[i] - b[i];
    sk_summary summary = sk_summarise(differences, count);
    return sk_t_test(summary.mean, unless_rounding(summary.sem, summary.mean), (double)summary.count - 1,
                     summary.count);
}

static double sum_of_squares(sk_summary group)
{
    return group.count > 1 ? group.sd * group.sd * (double)(group.count - 1) : 0;
}

static double reciprocal_sizes(sk_summary a, sk_summary b)
{
    return 1 / (double)a.count + 1 / (double)b.count;
}

sk_test sk_two_sample_t(sk_summary a, sk_summary b)
{
    double df = (double)(a.count + b.count) - 2;
    double error = sqrt((sum_of_squares(a) + sum_of_squares(b)) / df * reciprocal_sizes(a, b));
    return sk_t_test(a.mean - b.mean, unless_rounding(error, a.mean), df, a.count + b.count);
}

sk_test sk_anova(const sk_summary *groups, size_t count)
{
    double total = 0, sum = 0, present = 0, within = 0, between = 0;
    for (size_t i = 0; i < count; i++) {
        present += groups[i].count > 0;
        total += (double)groups[i].count;
        sum += groups[i].count ? groups[i].mean * (double)groups[i].count : 0;
        within += sum_of_squares(groups[i]);
    }
    if (present < 2 || total == present)
        return UNDEFINED;
    for (size_t i = 0; i < count; i++)
        between += groups[i].count ? (double)groups[i].count * pow(groups[i].mean - sum / total, 2) : 0;
    double df = present - 1, error_df = total - present, sd = unless_rounding(sqrt(within / error_df), sum / total);
    double f = between / df / (sd * sd);
    double explained = between / pow(unless_rounding(sqrt(between + within), sum / sqrt(total)), 2);
    return (sk_test){explained, sd, f, df, error_df, isnan(f) ? NAN : gsl_cdf_fdist_Q(f, df, error_df), (size_t)total};
}

sk_test sk_tukey(sk_test anova, sk_summary a, sk_summary b)
{
    double error = anova.standard_error * sqrt(reciprocal_sizes(a, b) / 2), q = fabs(a.mean - b.mean) / error;
    double groups = anova.df + 1, p = sk_studentized_range_tail(q, groups, anova.error_df);
    return (sk_test){a.mean - b.mean, error, q, groups, anova.error_df, p, a.count + b.count};
}

double sk_bonferroni(double p, size_t tests)
{
    return isnan(p) ? NAN : fmin(1, p * (double)tests);
}

void sk_regression(const double *y, const double *const *predictors, size_t count, size_t rows, sk_test *terms)
{
    size_t width = count + 1, used = 0, rank = 0;
    g_autofree double *design = g_new(double, (rows + 1) * width), *targets = g_new(double, rows + 1);
    g_autofree double *solution = g_new0(double, width), *variances = g_new0(double, width *width);
    for (size_t row = 0; row < rows; row++) {
        double sum = targets[used] = y[row];
        for (size_t term = 0; term < width; term++)
            sum += design[used * width + term] = term ? predictors[term - 1][row] : 1;
        used += isfinite(sum) != 0;
    }
    if (used > width) {
        gsl_matrix_view x = gsl_matrix_view_array(design, used, width);
        gsl_matrix_view covariance = gsl_matrix_view_array(variances, width, width);
        gsl_vector_view target = gsl_vector_view_array(targets, used), weights = gsl_vector_view_array(solution, width);
        gsl_multifit_linear_workspace *work = gsl_multifit_linear_alloc(used, width);
        double residual = 0;
        gsl_multifit_linear_tsvd(&x.matrix, &target.vector, 1e-10, &weights.vector, &covariance.matrix, &residual,
                                 &rank, work);
        gsl_multifit_linear_free(work);
    }
    for (size_t term = 0; term < width; term++)
        terms[term] = rank < width ? UNDEFINED
                                   : sk_t_test(solution[term], sqrt(variances[term * width + term]),
                                               (double)(used - width), used);
}
