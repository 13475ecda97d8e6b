/* Handing a study's unfinished work to Slurm. */
#ifndef SK_STUDY_SLURM_H
#define SK_STUDY_SLURM_H

#include "study/study.h"

/* Every product has been checked. Submits all of the jobs or none. */
SK_MUST_USE bool sk_slurm_submit(const sk_study *study, sk_error *error);

#endif
