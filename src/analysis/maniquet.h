/* The benchmark of Maniquet, Op de Beeck and Costantino (2025). */
#ifndef SK_ANALYSIS_MANIQUET_H
#define SK_ANALYSIS_MANIQUET_H

/* The share of the object that is hidden, as the released images measure; NaN if the condition is none of theirs. */
double sk_maniquet_hidden(const char *condition);

#endif
