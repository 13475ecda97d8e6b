/* Reading a stimulus set. The files are described in docs/formats.md. */
#ifndef STIMKILN_SET_H
#define STIMKILN_SET_H

#include <stddef.h>
#include <stdint.h>

#include "stimkiln/error.h"
#include "stimkiln/values.h"

SK_BEGIN_API

enum { SK_SET_FORMAT = 1 };

/* Where a photograph comes from. What is unknown is NULL or empty. */
typedef struct {
    const char *source; /* its file */
    const char *licence, *licence_url, *url;
} sk_credit;

typedef struct {
    const char *id;
    const char *source;    /* the photograph, for people to read; may be empty */
    const char *source_id; /* what its source calls the object */
    const char *licence;
    double source_area; /* in pixels; NaN where unknown */
    /* Objects that agree in either hash, within a set or across two, come from one photograph. */
    const char *source_hash, *pixel_hash;
    size_t category;
    const char *licence_url, *url; /* NULL when read: they are stored in attribution.csv */
    const char *file_hash;         /* of the photograph's file; empty in a packed set. It counts like the other two */
} sk_set_object;

typedef struct {
    const char *id;
    size_t object, category, condition; /* indexes into the set's arrays */
    size_t shard, row;
    double hidden, mean, sd, clipped; /* NaN where unknown */
    const char *scene;                /* behind the object; may be empty */
    /* In a fine-tuning set; empty in any other: */
    const char *split;      /* "train" or "validation" */
    const char *background; /* "plain" or "original" */
    const char *colour;     /* "grey" or "rgb" */

    const char *occluder; /* the object or the file in front of it; may be empty */
    sk_values values;
    int draw; /* while building: how many stimuli of this object and condition come before it */
} sk_stimulus;

/* Read-only. The set owns everything that it points to. */
typedef struct {
    const char *path, *name;
    const char *hash; /* of set.json, which holds the hashes of all other files */
    int width, height, channels;
    const char *const *categories, *const *conditions;
    size_t category_count, condition_count;
    int control; /* the unmanipulated condition, or -1 */
    /* NULL if it is known which stimuli show the same object; otherwise why not, and the remedy. */
    const char *identity_problem;
    const sk_set_object *objects;
    const sk_stimulus *stimuli; /* in the order of stimuli.csv */
    size_t object_count, stimulus_count, mask_count, shard_count, file_count;
    uint64_t bytes;
    bool own_masks; /* mask i is made from stimulus i */
    bool is_subset; /* chosen from another set, as challenge images are */
} sk_set;

/* Checks every file's size and the tables' hashes, but not the pixels. Free the result with sk_set_close. */
SK_MUST_USE sk_set *sk_set_open(const char *path, sk_error *error);
void sk_set_close(sk_set *set);

/* Hashes every file, and checks each shard's shape and labels against the tables. 0 threads means all. */
SK_MUST_USE bool sk_set_verify(const sk_set *set, int threads, sk_error *error);

/* Fills height x width x channels bytes. Safe to call from several threads. */
SK_MUST_USE bool sk_set_read(const sk_set *set, size_t stimulus, uint8_t *pixels, sk_error *error);
SK_MUST_USE bool sk_set_read_mask(const sk_set *set, size_t mask, uint8_t *pixels, sk_error *error);

SK_END_API

#endif
