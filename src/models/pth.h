/* The files that torch.save writes. */
#ifndef SK_MODELS_PTH_H
#define SK_MODELS_PTH_H

#include "models/checkpoint.h"
#include "models/pickle.h"

enum { SK_PTH_SIGNATURE_BYTES = 32 };

/* The containers, in pth_file.c. */
bool sk_pth_is_legacy(const char start[SK_PTH_SIGNATURE_BYTES]);
SK_MUST_USE bool sk_pth_open(sk_checkpoint *file, sk_error *error);
SK_MUST_USE bool sk_pth_load_zipped(const sk_checkpoint *file, sk_error *error);

/* What the pickle means, in pth_state.c. */

/* Adds the tensors and metadata of the state dict that `root` is or wraps. */
SK_MUST_USE bool sk_pth_read_state(sk_checkpoint *file, const sk_pickled *root, sk_error *error);
/* The storage that a persistent ID names, added if it is new; NULL if the ID is none of PyTorch's. */
sk_storage *sk_pth_storage(sk_checkpoint *file, const sk_pickled *reference);

#endif
