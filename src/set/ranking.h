/* Measuring and ranking a build's scenes. The parts of a build share the measuring. */
#ifndef SK_SET_RANKING_H
#define SK_SET_RANKING_H

#include "base/outdir.h"
#include "sources/scenes.h"

/* If there are several parts, `outdir` is the one that they have started. */
SK_MUST_USE bool sk_rank_scenes(sk_scenes *scenes, const sk_outdir *outdir, sk_part part, int threads, sk_error *error);

#endif
