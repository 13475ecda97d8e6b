/* An experiment's folder while it is being written. */
#ifndef SK_EXPERIMENT_KIT_H
#define SK_EXPERIMENT_KIT_H

#include <math.h>

#include "experiment/design.h"
#include "set/export_job.h"
#include "stimkiln/experiment.h"

typedef struct {
    const sk_experiment_options *options;
    const sk_design *design;
    bool in_frames; /* for PsychoPy */
    const sk_export_job *job;
    GString *summary; /* for the user, once the folder is whole */
} sk_kit;

/* What is shown lasts at least a frame. */
static inline double sk_frames(double ms, double refresh_hz)
{
    return fmax(round(ms * refresh_hz / 1000), ms > 0);
}

/* Writes the list's trials as an array of objects, with the columns of its CSV file. */
void sk_list_json(const sk_kit *kit, const sk_list *list, sk_json_writer *json, const char *key);

/* The lists, practice, and participants.csv. */
SK_MUST_USE bool sk_write_lists(const sk_kit *kit, sk_error *error);
/* balance.csv, counted from the lists as they are. */
SK_MUST_USE bool sk_write_balance(const sk_kit *kit, sk_error *error);
SK_MUST_USE bool sk_write_jspsych(const sk_kit *kit, sk_error *error);

#endif
