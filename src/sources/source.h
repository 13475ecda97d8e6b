/* A source of objects: it lists candidates cheaply, and finds where one is when asked. */
#ifndef SK_SOURCES_SOURCE_H
#define SK_SOURCES_SOURCE_H

#include "image/region.h"
#include "ops/param.h"
#include "stimkiln/set.h"

typedef enum { SK_CROWDS_DROP, SK_CROWDS_KEEP } sk_crowds;

/* The settings of every kind; each declares those that it has. */
typedef struct {
    const struct sk_source_kind *kind;
    const sk_param *params; /* the kind's, then sk_shared_source_params */
    sk_path path, images, instances, labels, credits;
    const char *category, *licence;
    sk_crowds crowds;
    sk_texts rename, categories;
} sk_source;

extern const sk_param sk_shared_source_params[];

typedef struct {
    const char *folder; /* the file is at folder/credit.source */
    sk_credit credit;
    const char *original;         /* what a table of credits calls the photograph that this was cut from, or NULL */
    int width, height;            /* as annotated, or zeros */
    const char *mask, *instances; /* paths, for sources that have such files */
    const char *fault;            /* what is wrong with its record, or NULL */
} sk_photograph;

/* Its strings and its photograph belong to the catalogue. */
typedef struct {
    const sk_source *source;
    const sk_photograph *photograph;
    const char *category;
    const char *name;    /* tells it from the source's other objects of that category */
    uint64_t locator[2]; /* for the source's own use */
    bool is_crowd;
} sk_candidate;

typedef struct {
    sk_region region;
    sk_image picture; /* empty, unless it had to be read to find the region */
} sk_specimen;

void sk_specimen_clear(sk_specimen *specimen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_specimen, sk_specimen_clear)

typedef struct sk_catalogue sk_catalogue;

typedef struct sk_source_kind {
    const char *summary;
    const sk_param *params; /* the first is `path`, and its key names the kind in a recipe */
    bool has_backgrounds;
    bool locates_quickly; /* without decoding an image */
    bool (*list)(const sk_source *source, sk_catalogue *catalogue, sk_error *error);
    /* Called from several threads. */
    bool (*locate)(const sk_candidate *candidate, sk_specimen *specimen, sk_error *error);
} sk_source_kind;

extern const sk_source_kind sk_source_ade20k, sk_source_coco, sk_source_cutouts, sk_source_masks, sk_source_photographs,
    sk_source_voc;
/* Ends with NULL. */
extern const sk_source_kind *const sk_source_kinds[];

/* The caller frees each of these with g_free. */

char *sk_photograph_path(const sk_photograph *photograph);
/* An object's ID: its name, with the category before it unless it is like cat7. */
char *sk_object_id(const char *category, const char *name);
/* The path without its extension. */
char *sk_path_stem(const char *path);

#endif
