#include "stats/describe.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

sk_summary sk_summarise(const double *values, size_t count)
{
    sk_summary summary = {0, NAN, NAN, NAN, NAN, NAN};
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(values[i]))
            continue;
        summary.least = summary.least < values[i] ? summary.least : values[i];
        summary.most = summary.most > values[i] ? summary.most : values[i];
        summary.count++;
        sum += values[i];
    }
    summary.mean = summary.least == summary.most ? summary.least : sum / (double)summary.count;
    if (summary.count < 2)
        return summary;
    for (size_t i = 0; i < count; i++)
        squares += isnan(values[i]) ? 0 : (values[i] - summary.mean) * (values[i] - summary.mean);
    summary.sd = sqrt(squares / (double)(summary.count - 1));
    summary.sem = summary.sd / sqrt((double)summary.count);
    return summary;
}

typedef struct {
    double value;
    size_t place;
} placed_value;

static int by_value(const void *first, const void *second)
{
    const placed_value *a = first, *b = second;
    return (a->value > b->value) - (a->value < b->value);
}

static placed_value *sort_present(const double *values, size_t count, size_t *present)
{
    placed_value *sorted = g_new(placed_value, count + 1);
    *present = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            sorted[(*present)++] = (placed_value){values[i], i};
    qsort(sorted, *present, sizeof *sorted, by_value);
    return sorted;
}

double sk_quantile(const double *values, size_t count, double share)
{
    size_t present = 0;
    g_autofree placed_value *sorted = sort_present(values, count, &present);
    if (!present)
        return NAN;
    double position = share * (double)(present - 1), below = sorted[(size_t)position].value;
    double above = sorted[(size_t)ceil(position)].value;
    return above == below ? below : below + (above - below) * (position - floor(position));
}

void sk_ranks(const double *values, size_t count, double *ranks)
{
    size_t present = 0;
    g_autofree placed_value *sorted = sort_present(values, count, &present);
    for (size_t i = 0; i < count; i++)
        ranks[i] = NAN;
    for (size_t start = 0, end = 0; start < present; start = end) {
        while (end < present && sorted[end].value == sorted[start].value)
            end++;
        for (size_t i = start; i < end; i++)
            ranks[sorted[i].place] = (double)(start + end + 1) / 2;
    }
}
