/* What holds for the whole library, which docs/library.md introduces.

   Unless a header says otherwise, a function only borrows what it is given, until it returns. A result that is a
   pointer is the caller's, who gives it to the function that its header names. Those take NULL too. */
#ifndef STIMKILN_API_H
#define STIMKILN_API_H

#define SK_MUST_USE __attribute__((warn_unused_result))

/* The shared library exports what is declared between these, and nothing else. */
#ifdef __cplusplus
#define SK_BEGIN_API                                                                                                   \
    _Pragma("GCC visibility push(default)") extern "C"                                                                 \
    {
#define SK_END_API                                                                                                     \
    }                                                                                                                  \
    _Pragma("GCC visibility pop")
#else
#define SK_BEGIN_API _Pragma("GCC visibility push(default)")
#define SK_END_API _Pragma("GCC visibility pop")
#endif

#endif
