/* Cells as people, spreadsheets and R write them. */
#ifndef SK_ANALYSIS_VALUES_H
#define SK_ANALYSIS_VALUES_H

#include <stdbool.h>

/* Empty, NA, NaN and the like. */
bool sk_is_missing(const char *text);

/* What R, pandas and Excel write in place of an empty name. Stricter than that, since "null" or "na" may be one. */
bool sk_is_missing_name(const char *text);

/* What spreadsheets call a row under the others. */
bool sk_is_total(const char *text);

typedef enum {
    SK_WHOLE,        /* a mark before three last digits groups thousands */
    SK_MILLISECONDS, /* it is ambiguous there */
    SK_FRACTIONAL,   /* it is a decimal mark */
} sk_number_kind;

/* A number that is not negative, with a decimal point or comma, grouped thousands, or a percent sign. A missing one is
   NaN. Gives NULL, or what to write instead. */
const char *sk_read_number(const char *text, sk_number_kind kind, double *value);
/* 1 or 0 for yes and no in their usual spellings; -1 for any other text. */
int sk_read_truth(const char *text);
/* SK_MASKED_NAME and so on for their usual spellings; any other text as it is. */
const char *sk_read_masking(const char *text);
/* SK_MASKED_NAME for "masked 34 ms", and the like for unmasked; any other text as it is, with NaN for the duration. */
const char *sk_without_duration(const char *masking, double *duration_ms);
/* As sk_fold_name; gaps between letters and the form of a number make no difference either. Free with g_free. */
char *sk_fold_label(const char *text);

#endif
