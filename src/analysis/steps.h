/* The steps of sk_results_read, in their order. */
#ifndef SK_ANALYSIS_STEPS_H
#define SK_ANALYSIS_STEPS_H

#include "analysis/results.h"

SK_MUST_USE bool sk_read_inputs(sk_results *results, sk_error *error);

/* For a run, or else for the tables of that experiment, which may be NULL. Each adds what is new. */
sk_section *sk_find_section(sk_results *results, const sk_run *run, const char *experiment);
/* People without a name are the section's totals. */
sk_observer *sk_find_observer(sk_results *results, sk_section *section, const sk_input *input, const char *name,
                              bool two_choice);
sk_seed *sk_find_seed(sk_observer *observer, const char *name);
void sk_section_free(void *item);
void sk_observer_free(void *item);

void sk_tell_observers_apart(sk_results *results);
SK_MUST_USE bool sk_describe_models(sk_results *results, sk_error *error);
void sk_note_networks(sk_results *results);
void sk_order_rows(sk_section *section);
SK_MUST_USE bool sk_place_treatments(sk_results *results, sk_observer *observer, sk_error *error);
SK_MUST_USE bool sk_score_section(sk_results *results, sk_section *section, sk_error *error);
/* Refuses people who saw other stimuli than the networks did, and notes what does not match. */
SK_MUST_USE bool sk_match_people(sk_results *results, const sk_section *section, sk_error *error);

#endif
