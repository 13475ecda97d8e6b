/* The photographs of some sets, for finding out whether another object comes from one of them. */
#ifndef SK_SOURCES_PHOTOGRAPH_INDEX_H
#define SK_SOURCES_PHOTOGRAPH_INDEX_H

#include "base/hash.h"
#include "stimkiln/set.h"

typedef struct sk_photograph_index sk_photograph_index;

sk_photograph_index *sk_photograph_index_new(void);
void sk_photograph_index_free(sk_photograph_index *index);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_photograph_index, sk_photograph_index_free)

/* The set need not outlive the index. */
void sk_photograph_index_add(sk_photograph_index *index, const sk_set *set);
/* The ID of an object from the same photograph, or NULL. It reads the source and those hashes that are not NULL. */
const char *sk_photograph_index_find(const sk_photograph_index *index, const sk_set_object *object);

/* A set's photographs as words between spaces, for a checkpoint to carry. Lists may be joined. Free with g_free. */
char *sk_photograph_keys(const sk_set *set);
/* Whether a listed set did not know its photographs, or had too many to list. */
bool sk_photograph_keys_have_gaps(const char *keys);
/* Their objects' IDs are empty. */
void sk_photograph_index_add_keys(sk_photograph_index *index, const char *keys);

/* The source_hash of a photograph that is known only by a name. */
sk_hash sk_hash_of_name(const char *name);
/* False for a set that was packed without saying where its images come from. */
bool sk_knows_photographs(const sk_set *set);

#endif
