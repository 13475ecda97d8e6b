/* What a reader must know of the networks and their readouts. */
#ifndef SK_ANALYSIS_NETWORK_NOTES_H
#define SK_ANALYSIS_NETWORK_NOTES_H

#include "analysis/results.h"

/* Each note names all the observers that it holds for. */
void sk_note_networks(sk_results *results);

#endif
