#include "study/networks.h"

#include "backends/onnx/onnx.h"
#include "models/zoo.h"

bool sk_check_network_name(const char *name, sk_error *error)
{
    return sk_zoo_find(name, error);
}

bool sk_names_onnx_file(const char *name)
{
    return sk_is_onnx(name);
}
