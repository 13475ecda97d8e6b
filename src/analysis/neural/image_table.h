/* Tables whose column `image`, `stimulus` or `id` names an image. */
#ifndef SK_ANALYSIS_NEURAL_IMAGE_TABLE_H
#define SK_ANALYSIS_NEURAL_IMAGE_TABLE_H

#include "analysis/neural/images.h"
#include "base/csv.h"

/* Looks at the header alone. False if the file cannot be read. */
bool sk_table_has_column(const char *path, const char *name);

/* The name of the column that names the images. */
const char *sk_image_column(const char *path);

/* `needed` lists other columns, and ends with NULL. Sets `key` to the column of the images. */
SK_MUST_USE sk_table *sk_table_of_images(const char *path, const char *const *needed, int *key, sk_error *error);

/* The same for a table that names an image once at most, and makes each image's row or -1. `needed` is one column, or
   NULL. A set stands for its stimuli.csv. Fails as sk_images_match does. */
SK_MUST_USE sk_table *sk_images_read_table(const sk_images *images, const char *path, const char *needed,
                                           ptrdiff_t **rows, GPtrArray *notes, sk_error *error);

/* A cell as a number. A missing one is NaN, and other text gives false. */
bool sk_parse_measurement(const char *cell, double *value);
SK_MUST_USE bool sk_read_measurement(const sk_table *table, size_t row, const char *column, double *value,
                                     sk_error *error);
/* Takes the column's name and the cell. */
#define SK_NOT_A_MEASUREMENT "'%s' is '%s'. Write a number, or leave it empty"

#endif
