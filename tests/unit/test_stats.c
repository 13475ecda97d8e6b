/* The expected values are SciPy's and NumPy's. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "stats/correlation.h"
#include "stats/resample.h"
#include "stats/studentized_range.h"

/* The last pair is incomplete. */
enum { COUNT = 9 };
static const double x[COUNT] = {2.1, 3.4, 3.4, 5.0, 1.2, 7.7, 4.4, 6.1, NAN};
static const double y[COUNT] = {1.0, 2.5, 2.0, 4.5, 2.0, 6.0, 3.0, 3.9, 2.2};
static const double z[COUNT] = {0, 1, 0, 1, 1, 0, 0, 1, NAN};

static void assert_near(double value, double expected)
{
    if (!(fabs(value - expected) < 1e-8))
        fail_msg("%.12g is not %.12g", value, expected);
}

static void assert_test(sk_test test, double statistic, double p)
{
    assert_near(test.statistic, statistic);
    assert_near(test.p, p);
}

static void correlates(void **state __attribute__((unused)))
{
    assert_near(sk_pearson(x, y, COUNT), 0.916176980900375);
    assert_near(sk_pearson_test(x, y, COUNT).p, 0.0013813990996249393);
    assert_near(sk_spearman(x, y, COUNT), 0.9216867469879517);
    assert_near(sk_spearman_test(x, y, COUNT).p, 0.0011313109471719827);
    assert_near(sk_quantile(x, COUNT, 0.5), 3.9);
}

static void compares_means(void **state __attribute__((unused)))
{
    sk_summary groups[] = {sk_summarise(x, COUNT), sk_summarise(y, 5), sk_summarise(z, COUNT)};
    assert_test(sk_paired_t(x, y, COUNT), 3.2796489996607274, 0.013493585567599857);
    assert_test(sk_two_sample_t(groups[0], groups[1]), 1.6651631124598134, 0.12407307794443599);
    assert_test(sk_anova(groups, 3), 12.101147419982555, 0.00046711943858657596);
    assert_near(sk_tukey(sk_anova(groups, 3), groups[0], groups[1]).p, 0.1231457567112404);
}

static void knows_the_studentized_range(void **state __attribute__((unused)))
{
    static const double cases[][4] = {{3.5, 3, 10, 0.07710331083841038}, {4, 15, 285, 0.2379271970179181},
                                      {6, 2, 1, 0.14736306675894262},    {5.5, 100, 4, 0.49220542806264145},
                                      {0.5, 5, 30, 0.9964638171365823},  {7, 200, 5000, 0.010953207220380734}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_near(sk_studentized_range_tail(cases[i][0], cases[i][1], cases[i][2]), cases[i][3]);
    assert_near(sk_studentized_range_critical(0.05, 15, 285), 4.838705720117616);
}

static void regresses(void **state __attribute__((unused)))
{
    sk_test terms[3];
    sk_regression(y, (const double *[]){x, z}, 2, COUNT, terms);
    assert_near(terms[1].estimate, 0.7169090761355326);
    assert_near(terms[2].standard_error, 0.4824859549733035);
    assert_near(terms[0].df, 5);
    sk_regression(y, (const double *[]){x, x}, 2, COUNT, terms);
    assert_true(isnan(terms[1].p));
}

static void leaves_undefined_what_has_no_variance(void **state __attribute__((unused)))
{
    static const double level[] = {0.1, 0.1, 0.1}, low[] = {0.1, 0.2, 0.7}, high[] = {0.2, 0.3, 0.8};
    assert_true(isnan(sk_pearson(level, y, 3)));
    assert_true(isnan(sk_pearson(x, y, 2)));
    assert_true(isnan(sk_paired_t(high, low, 3).p));
    assert_true(isnan(sk_anova((sk_summary[]){sk_summarise(level, 3), sk_summarise(level, 2)}, 2).p));
}

static double weighted_mean(const double *weights, size_t count, void *values)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += weights[i] * ((const double *)values)[i];
    return sum / (double)count;
}

static void resamples_without_favour(void **state __attribute__((unused)))
{
    enum { UNITS = 101, DRAWS = 4000 };
    double values[UNITS], weights[UNITS], chosen[UNITS] = {0}, places[UNITS] = {0};
    size_t order[UNITS];
    sk_random random = {1};
    for (int draw = 0; draw < DRAWS; draw++) {
        sk_draw_half(&random, UNITS, weights);
        sk_random_order(&random, UNITS, order);
        assert_near(sk_summarise(weights, UNITS).mean, 50.0 / UNITS);
        for (int i = 0; i < UNITS; i++) {
            chosen[i] += weights[i] / DRAWS;
            places[i] += (double)order[i] / DRAWS;
            values[i] = i;
        }
    }
    for (int i = 0; i < UNITS; i++)
        assert_true(fabs(chosen[i] - 0.495) < 0.035 && fabs(places[i] - 50) < 2);
    sk_interval interval = sk_bootstrap(random, UNITS, 100000, weighted_mean, values);
    double margin = SK_NORMAL_95 * sqrt((UNITS * UNITS - 1.0) / 12 / UNITS);
    assert_true(fabs(interval.low - (50 - margin)) < 0.1 && fabs(interval.high - (50 + margin)) < 0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(correlates),
                                       cmocka_unit_test(compares_means),
                                       cmocka_unit_test(knows_the_studentized_range),
                                       cmocka_unit_test(regresses),
                                       cmocka_unit_test(leaves_undefined_what_has_no_variance),
                                       cmocka_unit_test(resamples_without_favour)};
    return cmocka_run_group_tests_name("stats", tests, NULL, NULL);
}
