#include "eval/device.h"

static bool parse_precision(const char *name, sk_precision *precision, sk_error *error)
{
    for (*precision = 0; *precision < SK_PRECISION_COUNT; ++*precision)
        if (!name || !g_ascii_strcasecmp(name, sk_precision_name(*precision)))
            return true;
    return sk_bad_input(error, "--precision takes fp32, tf32 or fp16, not '%s'", name);
}

bool sk_device_choose(sk_device *device, const char *name, const char *precision, FILE *messages, sk_error *error)
{
    *device = (sk_device){&sk_cpu_backend};
    if (!parse_precision(precision, &device->precision, error))
        return false;
    bool automatic = !name || !g_ascii_strcasecmp(name, "auto");
    if (!automatic && !g_ascii_strcasecmp(name, "cpu"))
        return device->precision == SK_FP32 ||
               sk_bad_input(error, "the CPU computes only in fp32. Use --device cuda for --precision %s", precision);
    if (!automatic && g_ascii_strcasecmp(name, "cuda"))
        return sk_bad_input(error, "--device takes auto, cpu or cuda, not '%s'", name);

    bool usable = sk_cuda_open(device->precision, &device->gpu, error);
    if (usable)
        device->backend = &sk_cuda_backend;
    else if (!automatic)
        return sk_fail_within(error, "--device cuda has no usable GPU");
    else if (device->precision != SK_FP32)
        return sk_fail_within(error, "--precision %s has no usable GPU", precision);
    if (automatic && messages)
        fprintf(messages, "Device: %s%s\n", usable ? "cuda, " : "cpu, because ",
                usable ? device->gpu.description : error->message);
    return true;
}
