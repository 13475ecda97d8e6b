/* Several cells of a row of CSV in one call. */
#ifndef SK_REPORT_CELLS_H
#define SK_REPORT_CELLS_H

#include "base/csv.h"

#define SK_NUMBER_CELLS(csv, digits, ...)                                                                              \
    sk_number_cells(csv, digits, (const double[]){__VA_ARGS__}, G_N_ELEMENTS(((const double[]){__VA_ARGS__})))
#define SK_TEXT_CELLS(csv, ...)                                                                                        \
    sk_text_cells(csv, (const char *const[]){__VA_ARGS__}, G_N_ELEMENTS(((const char *const[]){__VA_ARGS__})))

static inline void sk_number_cells(GString *csv, int digits, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sk_csv_number(csv, values[i], digits);
}

static inline void sk_text_cells(GString *csv, const char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        sk_csv_text(csv, texts[i]);
}

#endif
