#include "study/networks.h"

#include "models/zoo.h"

bool sk_check_network_name(const char *name, sk_error *error)
{
    return sk_zoo_find(name, error);
}
