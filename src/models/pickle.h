/* Python's pickles, protocols 2 to 5, read as plain data. Where Python would import a name or call it, the name and
   the arguments are only noted, so nothing in a file is ever executed. */
#ifndef SK_MODELS_PICKLE_H
#define SK_MODELS_PICKLE_H

#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

enum { SK_MAX_PICKLE_BYTES = 64 << 20 };

typedef enum {
    SK_PICKLED_OTHER, /* floats, bytes and numbers too large to hold */
    SK_PICKLED_NONE,
    SK_PICKLED_INTEGER, /* booleans too */
    SK_PICKLED_TEXT,
    SK_PICKLED_NAME,      /* of a function or class, as "module.name" */
    SK_PICKLED_SEQUENCE,  /* a tuple or list */
    SK_PICKLED_DICT,      /* its items are keys and values in turn */
    SK_PICKLED_OBJECT,    /* `maker` applied to `arguments`; items are whatever was put into it afterwards */
    SK_PICKLED_PERSISTENT /* `arguments` name something outside the pickle */
} sk_pickled_kind;

/* Values may contain themselves, so follow them only to a fixed depth. */
typedef struct sk_pickled {
    sk_pickled_kind kind;
    int64_t integer;
    const char *text;
    const struct sk_pickled *maker, *arguments;
    GPtrArray *items; /* NULL while there are none */
} sk_pickled;

/* Owns the values of every pickle that is read with it. */
typedef struct sk_unpickler sk_unpickler;

sk_unpickler *sk_unpickler_new(void);
void sk_unpickler_free(sk_unpickler *unpickler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_unpickler, sk_unpickler_free)

/* Reads one pickle, and leaves the stream just after it. */
SK_MUST_USE const sk_pickled *sk_unpickle(sk_unpickler *unpickler, FILE *stream, sk_error *error);
/* Every persistent value read so far. Unref the array. */
GPtrArray *sk_unpickler_references(const sk_unpickler *unpickler);

/* These take NULL too. */
bool sk_pickled_is(const sk_pickled *value, sk_pickled_kind kind);
size_t sk_pickled_length(const sk_pickled *value);
/* NULL past the end. */
const sk_pickled *sk_pickled_item(const sk_pickled *value, size_t index);
/* The text, or NULL if it is of another kind. */
const char *sk_pickled_text(const sk_pickled *value);
/* A whole number that is not negative. */
bool sk_pickled_count(const sk_pickled *value, uint64_t *count);
/* Whether it is an object made by the function or class of that name. */
bool sk_pickled_made_by(const sk_pickled *value, const char *name);
/* The value under a key of a dict, or NULL. */
const sk_pickled *sk_pickled_get(const sk_pickled *dict, const char *key);

#endif
