/* What kind of table a file is, and which of its columns holds what. */
#ifndef SK_ANALYSIS_COLUMNS_H
#define SK_ANALYSIS_COLUMNS_H

#include "base/csv_stream.h"

typedef enum {
    SK_OBSERVER,
    SK_SEED,
    SK_CONDITION,
    SK_MASKING,
    SK_STEP,
    SK_DURATION,
    SK_DISTRACTOR,
    SK_STIMULUS,
    SK_OBJECT,
    SK_CATEGORY,
    SK_RESPONSE,
    SK_CORRECT,
    SK_RT_MS,
    SK_RT_S,
    SK_RT_STEP,
    SK_HIDDEN,
    SK_N_TRIALS,
    SK_N_CORRECT,
    SK_ACCURACY,
    SK_COUNT,
    SK_FIELDS
} sk_field;

typedef enum { SK_TRIAL_TABLE, SK_CONDITION_TABLE, SK_CONFUSION_TABLE } sk_table_kind;

/* The user's --columns. */
typedef struct {
    char *names[SK_FIELDS]; /* NULL where none is given; "" to ignore the field */
    bool used[SK_FIELDS];
} sk_column_map;

SK_MUST_USE bool sk_column_map_parse(sk_column_map *map, const char *const *options, size_t count, sk_error *error);
/* Fails if it names a column that no table had. */
SK_MUST_USE bool sk_column_map_check_used(const sk_column_map *map, sk_error *error);
void sk_column_map_clear(sk_column_map *map);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_column_map, sk_column_map_clear)

typedef struct {
    sk_csv_file *file;
    sk_table_kind kind;
    const char *form;       /* in words */
    int columns[SK_FIELDS]; /* -1 where there is none */
    bool numbered_images;   /* only the last two parts of a stimulus's name tell the image */
    bool rt_unit_unknown, names_people;
    bool is_raw; /* see raw.h */
} sk_layout;

SK_MUST_USE bool sk_layout_open(sk_layout *layout, const char *path, sk_column_map *map, sk_error *error);
/* The same without `kind`, so that no field is required. */
SK_MUST_USE bool sk_layout_find_fields(sk_layout *layout, const char *path, sk_column_map *map, sk_error *error);
void sk_layout_clear(sk_layout *layout);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_layout, sk_layout_clear)
/* The column's place among those to be read, to which it is added if need be. -1 gives -1. */
int sk_place_column(GArray *columns, int column);
/* In any letter case and with any gaps or punctuation: "RT (ms)" stands for rt_ms. -1 if there is none. */
int sk_find_column(const sk_csv_file *file, const char *name);
/* Gives the field the free column that has one of its names, if there is one. */
SK_MUST_USE bool sk_find_field(sk_layout *layout, sk_field field, sk_error *error);
/* For a table of trials: refuses a column that may say how many trials each row stands for. */
SK_MUST_USE bool sk_check_rows_are_trials(const sk_layout *layout, sk_error *error);
/* As the file calls it. */
const char *sk_column_name(const sk_layout *layout, sk_field field);
/* The names of the columns that stand for no field. Free with g_free. */
char *sk_unread_columns(const sk_layout *layout);

#endif
