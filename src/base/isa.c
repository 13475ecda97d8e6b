#include "base/isa.h"

static const char *const names[SK_ISA_COUNT] = {"portable", "avx2", "avx512"};
static sk_isa ceiling = SK_ISA_AVX512;

sk_isa sk_isa_best(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")) {
        bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
        return wide ? SK_ISA_AVX512 : SK_ISA_AVX2;
    }
#endif
    return SK_ISA_PORTABLE;
}

sk_isa sk_isa_current(void)
{
    sk_isa best = sk_isa_best();
    return MIN(best, ceiling);
}

const char *sk_isa_name(sk_isa isa)
{
    return names[isa];
}

bool sk_isa_use(const char *name, sk_error *error)
{
    for (sk_isa isa = 0; isa < SK_ISA_COUNT; isa++) {
        if (g_ascii_strcasecmp(name, names[isa]) != 0)
            continue;
        if (isa > sk_isa_best())
            return sk_bad_input(error, "this processor lacks %s; its best is %s", name, names[sk_isa_best()]);
        ceiling = isa;
        return true;
    }
    return sk_bad_input(error, "unknown instruction set '%s'; use portable, avx2 or avx512", name);
}
