/* A source of objects: it lists candidates cheaply, and loads one when asked. */
#ifndef SK_SOURCES_SOURCE_H
#define SK_SOURCES_SOURCE_H

#include "image/image.h"
#include "ops/param.h"

typedef struct sk_source sk_source;

/* Its strings belong to the catalogue. */
typedef struct {
    const sk_source *source;
    const char *category;
    const char *name;       /* tells it from the other objects of its category */
    const char *photograph; /* the image's path below the source's folder */
} sk_candidate;

typedef struct {
    GArray *candidates; /* of sk_candidate */
    GStringChunk *strings;
} sk_catalogue;

/* Copies the candidate's strings. */
void sk_catalogue_add(sk_catalogue *catalogue, sk_candidate candidate);

typedef struct {
    const char *summary;
    const sk_param *params; /* the first is a path, and its key names the kind in a recipe */
    size_t settings_size;
    bool (*list)(const sk_source *source, sk_catalogue *catalogue, sk_error *error);
    /* Gives the picture, with the object's opacity as alpha. Called from several threads. */
    bool (*load)(const sk_candidate *candidate, sk_image *picture, sk_error *error);
} sk_source_kind;

struct sk_source {
    const sk_source_kind *kind;
    void *settings;
};

static inline const sk_path *sk_source_path(const sk_source *source)
{
    return (const sk_path *)((const char *)source->settings + source->kind->params[0].offset);
}

extern const sk_source_kind sk_source_cutouts;
/* Ends with NULL. */
extern const sk_source_kind *const sk_source_kinds[];

/* An object's ID: its name, with the category before it unless it is like cat7. Free with g_free. */
char *sk_object_id(const char *category, const char *name);
/* The path without its extension. Free with g_free. */
char *sk_path_stem(const char *path);

#endif
