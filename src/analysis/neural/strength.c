#include "analysis/neural/strength.h"

#include <math.h>

#include "analysis/neural/image_table.h"
#include "analysis/values.h"
#include "stats/correlation.h"
#include "stats/median.h"
#include "stats/pls.h"

/* Draws from fewer images often have no variance, and an F without bound. */
enum { RESAMPLES = 500, LEAST_TO_RESAMPLE = 10 };
/* Their regression takes a time that is cubic in them. */
enum { MOST_PROPERTIES = 500 };

static void predictor_free(void *item)
{
    g_free(((sk_predictor *)item)->name);
    g_free(((sk_predictor *)item)->values);
    g_free(item);
}

GPtrArray *sk_predictors_new(void)
{
    return g_ptr_array_new_with_free_func(predictor_free);
}

void sk_predictors_add(GPtrArray *predictors, const char *name, double *values)
{
    g_ptr_array_add(predictors, g_memdup2(&(sk_predictor){g_strdup(name), values}, sizeof(sk_predictor)));
}

static bool parse_property(const char *cell, double *value)
{
    const int truth = sk_read_truth(cell);
    *value = truth;
    return truth >= 0 || sk_parse_measurement(cell, value);
}

/* Columns of our own tables that hold numbers and are no property of the image, or only of a few. */
static bool is_property(const GPtrArray *predictors, const char *name)
{
    static const char *const others[] = {
        "",    "image", "stimulus", "id",     "object",           "category",   "condition",  "scene",
        "row", "label", "fold",     "ost_ms", "source_condition", "primate_i1", "network_i1", NULL};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    for (guint i = 0; i < predictors->len; i++)
        if (!g_ascii_strcasecmp(((sk_predictor *)predictors->pdata[i])->name, name))
            return false;
    return !g_strv_contains(others, lower) && !g_str_has_prefix(lower, "occluder_");
}

/* A column with no digit at the start of any cell is text, and gives no values. */
static bool read_column(const sk_table *table, int column, const ptrdiff_t *rows, size_t count, double *values,
                        sk_error *error)
{
    ptrdiff_t first_text = -1;
    bool has_numbers = false;
    for (size_t i = 0; i < count; i++) {
        const char *cell = rows[i] < 0 ? "" : sk_table_cell(table, (size_t)rows[i], column);
        has_numbers |= g_ascii_isdigit(cell[*cell == '-']);
        if (!parse_property(cell, &values[i]) && first_text < 0)
            first_text = rows[i];
    }
    for (size_t i = 0; first_text >= 0 && i < count; i++)
        values[i] = NAN;
    return first_text < 0 || !has_numbers ||
           sk_bad_input(error, "%s:%u: " SK_NOT_A_MEASUREMENT, table->path, sk_table_line(table, (size_t)first_text),
                        table->header[column], sk_table_cell(table, (size_t)first_text, column));
}

/* A set leaves a column empty where its operation was not applied. Opposite turns would be the two extremes of a signed
   angle, and hide each other's effect. */
static void interpret_drawn_values(const char *name, const ptrdiff_t *rows, size_t count, double *values)
{
    const bool is_angle = !g_ascii_strcasecmp(name, sk_value_names[SK_ROTATION_DEG]);
    const bool is_amount = !g_ascii_strcasecmp(name, sk_value_names[SK_BLUR_DEG]) ||
                           !g_ascii_strcasecmp(name, sk_value_names[SK_DEFORMATION]);
    for (size_t i = 0; i < count; i++)
        if (is_angle)
            values[i] = fabs(remainder(values[i], 360));
        else if (is_amount && rows[i] >= 0 && isnan(values[i]))
            values[i] = 0;
}

bool sk_predictors_read(GPtrArray *predictors, const sk_images *images, const char *path, GPtrArray *notes,
                        sk_error *error)
{
    g_autofree ptrdiff_t *rows = NULL;
    g_autoptr(sk_table) table = sk_images_read_table(images, path, NULL, &rows, notes, error);
    if (!table)
        return false;
    const guint earlier = predictors->len;
    for (size_t column = 0; column < table->columns; column++) {
        if (!is_property(predictors, table->header[column]))
            continue;
        g_autofree double *values = g_new(double, images->count);
        if (!read_column(table, (int)column, rows, images->count, values, error))
            return false;
        interpret_drawn_values(table->header[column], rows, images->count, values);
        if (sk_summarise(values, images->count).sd > 0)
            sk_predictors_add(predictors, table->header[column], g_steal_pointer(&values));
        if (predictors->len > MOST_PROPERTIES)
            return sk_bad_input(error,
                                "%s brings the properties to over %d, which is the limit. Leave some columns out", path,
                                MOST_PROPERTIES);
    }
    if (predictors->len == earlier)
        sk_add_note(notes, "%s has no new column of numbers that vary, so it adds no property.", path);
    return true;
}

/* An unknown value takes the mean. */
static bool standardise(const GPtrArray *predictors, size_t count, sk_matrix *matrix, sk_error *error)
{
    if (!sk_matrix_zeros(matrix, count, predictors->len, error))
        return false;
    for (guint p = 0; p < predictors->len; p++) {
        const double *values = ((sk_predictor *)predictors->pdata[p])->values;
        const sk_summary summary = sk_summarise(values, count);
        for (size_t i = 0; i < count; i++)
            sk_matrix_at(matrix, i)[p] = isnan(values[i]) ? 0 : (values[i] - summary.mean) / summary.sd;
    }
    return true;
}

/* Predicts departures from the training mean, which is left out: it is lowest in the folds whose own times are
   highest, and would bias the predictions against the truth. */
static bool predict_fold(const sk_points *points, sk_split *split, const double *ost_ms, double *predicted,
                         sk_error *error)
{
    g_auto(sk_pca) pca = {0};
    g_auto(sk_matrix) departures = {0};
    g_autofree double *times = g_new(double, split->train_count);
    size_t solved = 0;
    for (size_t i = 0; i < split->train_count; i++)
        if (!isnan(times[solved] = ost_ms[split->train[i]]))
            split->train[solved++] = split->train[i];
    split->train_count = solved;
    const double mean = sk_summarise(times, solved).mean;
    for (size_t i = 0; i < solved; i++)
        times[i] -= mean;
    if (solved && !(sk_pca_fit(points, split, SIZE_MAX, &pca, error) &&
                    sk_pls_predict(&pca, &(sk_matrix){times, 1, solved}, SIZE_MAX, &departures, error)))
        return false;
    for (size_t i = 0; i < split->test_count; i++)
        predicted[split->test[i]] = solved ? departures.values[i] : NAN;
    return true;
}

bool sk_predictors_combine(GPtrArray *predictors, const sk_images *images, const double *ost_ms, sk_error *error)
{
    if (predictors->len < 2)
        return true;
    g_auto(sk_matrix) matrix = {0};
    g_autofree double *predicted = g_new(double, images->count);
    if (!standardise(predictors, images->count, &matrix, error))
        return false;
    for (size_t fold = 0; fold < images->fold_count; fold++) {
        g_auto(sk_split) split = sk_images_split(images, images->fold_count, fold);
        if (!predict_fold(&(sk_points){matrix}, &split, ost_ms, predicted, error))
            return false;
    }
    sk_predictors_add(predictors, SK_ALL_PROPERTIES, g_steal_pointer(&predicted));
    return true;
}

/* Fills the solution times of each side, and NaN for other images. Where ties leave no value beyond a percentile, those
   at it are taken. */
static void divide(sk_predictor *predictor, const double *ost_ms, size_t count, double *low, double *high)
{
    g_autofree double *values = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = isnan(ost_ms[i]) ? NAN : predictor->values[i];
    const sk_summary range = sk_summarise(values, count);
    const double bottom = sk_quantile(values, count, 0.05), top = sk_quantile(values, count, 0.95);
    predictor->by_presence = range.least == 0 && bottom == 0;
    for (size_t i = 0; i < count; i++) {
        const bool is_low = range.sd > 0 && (values[i] < bottom || values[i] == range.least);
        const bool is_high =
            range.sd > 0 && (values[i] > (predictor->by_presence ? 0 : top) || values[i] == range.most);
        low[i] = is_low ? ost_ms[i] : NAN;
        high[i] = is_high ? ost_ms[i] : NAN;
    }
}

static void test_one(sk_predictor *predictor, const double *ost_ms, size_t count, sk_random random)
{
    g_autofree double *low = g_new(double, count), *high = g_new(double, count), *drawn = g_new(double, count);
    divide(predictor, ost_ms, count, low, high);
    predictor->low = sk_summarise(low, count);
    predictor->high = sk_summarise(high, count);
    predictor->anova = sk_anova((sk_summary[]){predictor->low, predictor->high}, 2);
    predictor->spearman = sk_spearman_test(predictor->values, ost_ms, count);
    predictor->f_sd = NAN;
    if (MIN(predictor->low.count, predictor->high.count) < LEAST_TO_RESAMPLE)
        return;
    double resampled[RESAMPLES];
    for (size_t i = 0; i < RESAMPLES; i++) {
        sk_summary sides[2];
        sides[0] = sk_summarise(drawn, sk_resample(low, count, &random, drawn));
        sides[1] = sk_summarise(drawn, sk_resample(high, count, &random, drawn));
        resampled[i] = sk_anova(sides, 2).statistic;
    }
    predictor->f_sd = sk_summarise(resampled, RESAMPLES).sd;
}

void sk_predictors_test(const GPtrArray *predictors, const double *ost_ms, size_t count, uint64_t seed)
{
    for (guint i = 0; i < predictors->len; i++) {
        sk_predictor *predictor = predictors->pdata[i];
        test_one(predictor, ost_ms, count, sk_random_child((sk_random){seed}, predictor->name));
        predictor->corrected_p = sk_bonferroni(predictor->anova.p, predictors->len);
    }
}
