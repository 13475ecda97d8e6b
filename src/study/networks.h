/* What a study asks about networks, whose headers cannot stand beside the recipe's. */
#ifndef SK_STUDY_NETWORKS_H
#define SK_STUDY_NETWORKS_H

#include "base/error.h"

SK_MUST_USE bool sk_check_network_name(const char *name, sk_error *error);
bool sk_names_onnx_file(const char *name);

#endif
