/* Distinct texts, numbered in the order of their first use. */
#ifndef SK_ANALYSIS_NAMES_H
#define SK_ANALYSIS_NAMES_H

#include <glib.h>
#include <stdbool.h>

typedef struct {
    GPtrArray *texts;
    GHashTable *numbers;
} sk_names;

sk_names *sk_names_new(void);
void sk_names_free(sk_names *names);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_names, sk_names_free)

/* A text that is new is copied and gets the next number. */
guint sk_names_number(sk_names *names, const char *text);
bool sk_names_contain(const sk_names *names, const char *text);

/* "'a', 'b' and 3 more": the first `most` in quotes. Free with g_free. */
char *sk_names_list(const sk_names *names, guint most);

#endif
