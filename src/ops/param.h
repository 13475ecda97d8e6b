/* A value that a recipe can give. Checks, defaults, help and the resolved recipe all come from these declarations. */
#ifndef SK_OPS_PARAM_H
#define SK_OPS_PARAM_H

#include <glib.h>
#include <stddef.h>

typedef enum {
    SK_INTEGER,  /* int */
    SK_SEED,     /* uint64_t */
    SK_NUMBER,   /* double */
    SK_SPAN,     /* int[2], both ends included */
    SK_INTERVAL, /* double[2]; one number stands for both ends */
    SK_CHOICE,   /* an enum, in the order of `choices` */
    SK_TEXT,     /* const char * */
    SK_TEXTS,    /* sk_texts */
    SK_LISTED,   /* sk_texts, given as a list or as a file with one to a line */
    SK_PAIRS,    /* sk_texts, with values */
    SK_PATH,     /* sk_path */
    SK_PATHS,    /* sk_texts as written, with the actual paths as values */
    SK_SECTION,  /* a struct, described by `members` */
    SK_CUSTOM,   /* read by the recipe itself */
} sk_param_type;

typedef struct {
    const char **items, **values;
    size_t count;
    const char *place; /* "FILE:LINE: KEY", for messages */
} sk_texts;

typedef struct {
    const char *written; /* as in the recipe */
    const char *actual;  /* as seen from the working folder; NULL if none was given */
    const char *place;   /* "FILE:LINE: KEY", for messages */
} sk_path;

/* A list of these ends with an empty one. */
typedef struct sk_param {
    const char *name;
    sk_param_type type;
    size_t offset;
    const char *summary, *unit;
    const char *preset; /* the default, as YAML; NULL if the value must be given */
    const char *word;   /* may stand in place of a value, and leaves it empty: NaN, 0 or NULL */
    double least, most;
    const char *const *choices; /* ends with NULL */
    const struct sk_param *members;
} sk_param;

#define SK_CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* What may be given, such as "a number from 0 to 1". Free with g_free. */
char *sk_param_accepts(const sk_param *param);

#endif
