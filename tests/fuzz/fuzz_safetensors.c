#include "base/safetensors.h"
#include "fuzz.h"

bool fuzz_one(const uint8_t *bytes, size_t size, sk_error *error)
{
    g_autoptr(sk_safetensors) file = sk_safetensors_open(fuzz_file("input.safetensors", bytes, size), error);
    if (!file)
        return false;
    for (const sk_tensor *tensor = file->tensors; tensor < file->tensors + file->count; tensor++) {
        fuzz_require(tensor->offset <= size && sk_tensor_bytes(tensor) <= size - tensor->offset);
        fuzz_require(sk_safetensors_find(file, tensor->name) == tensor);
    }
    return true;
}
