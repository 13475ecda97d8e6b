/* The checkpoints that the networks' authors published. */
#ifndef SK_MODELS_PRETRAINED_H
#define SK_MODELS_PRETRAINED_H

#include "base/error.h"

#define SK_PRETRAINED "pretrained"

typedef struct {
    const char *model;
    const char *file;    /* in the cache, and under a mirror */
    const char *address; /* one that ends with a slash is a folder that holds `file` */
    const char *sha256;  /* or its first digits; "" if none is on record */
    bool centred;        /* it expects a mean and SD of 0.5, not ImageNet's */
} sk_public_checkpoint;

/* NULL if the model has none. */
const sk_public_checkpoint *sk_pretrained_of(const char *model);
/* The one whose file has the same name as that at `path`, or NULL. */
const sk_public_checkpoint *sk_pretrained_named(const char *path);
/* Free with g_free. */
char *sk_pretrained_address(const sk_public_checkpoint *checkpoint);

/* The path of the model's checkpoint in the cache, downloaded if it is not there, and checked. Free with g_free. */
SK_MUST_USE char *sk_pretrained_fetch(const char *model, sk_error *error);

#endif
