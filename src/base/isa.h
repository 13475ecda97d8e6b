/* Run-time choice of instruction set.

   A file named *_isa.c is compiled once per set, with SK_ISA defined as its name. It exports one table of functions:
       header:   SK_ISA_DECLARE(sk_thing_kernels, sk_thing);
       *_isa.c:  const sk_thing_kernels SK_ISA_NAME(sk_thing) = {...};
       caller:   SK_ISA_PICK(sk_thing)->function(...)                                                              */
#ifndef SK_BASE_ISA_H
#define SK_BASE_ISA_H

#include "base/error.h"

typedef enum { SK_ISA_PORTABLE, SK_ISA_AVX2, SK_ISA_AVX512, SK_ISA_COUNT } sk_isa;

/* The best set that this processor has, unless sk_isa_use chose another. */
sk_isa sk_isa_current(void);
sk_isa sk_isa_best(void);
const char *sk_isa_name(sk_isa isa);
/* Takes "portable", "avx2" or "avx512". Call it only while no work is running. */
SK_MUST_USE bool sk_isa_use(const char *name, sk_error *error);

#define SK_ISA_NAME(name) G_PASTE(name##_, SK_ISA)
#define SK_ISA_DECLARE(type, name) extern const type name##_portable, name##_avx2, name##_avx512

#ifdef __x86_64__
#define SK_ISA_PICK(name)                                                                                              \
    (sk_isa_current() == SK_ISA_AVX512 ? &name##_avx512                                                                \
     : sk_isa_current() == SK_ISA_AVX2 ? &name##_avx2                                                                  \
                                       : &name##_portable)
#else
#define SK_ISA_PICK(name) (&name##_portable)
#endif

#endif
