/* Two-choice trials as they are read. */
#ifndef SK_ANALYSIS_NEURAL_CHOICES_H
#define SK_ANALYSIS_NEURAL_CHOICES_H

#include "analysis/neural/images.h"

typedef struct {
    guint masking, image, distractor;
    bool correct;
} sk_choice;

typedef struct {
    sk_images *images;
    sk_names *maskings, *distractors, *observers;
    GArray *trials; /* of sk_choice, sorted by its fields in turn */
} sk_choices;

/* From a table or a folder of them, in the forms that `report` takes. */
SK_MUST_USE bool sk_choices_read(const char *path, int threads, sk_choices *choices, GPtrArray *notes, sk_error *error);
void sk_choices_clear(sk_choices *choices);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_choices, sk_choices_clear)

#endif
