/* The one question that a study has for the zoo, whose header cannot stand beside the recipe's. */
#ifndef SK_STUDY_NETWORKS_H
#define SK_STUDY_NETWORKS_H

#include "base/error.h"

SK_MUST_USE bool sk_check_network_name(const char *name, sk_error *error);

#endif
