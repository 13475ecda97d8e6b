/* Two-choice trials as they are read. */
#ifndef SK_ANALYSIS_NEURAL_CHOICES_H
#define SK_ANALYSIS_NEURAL_CHOICES_H

#include "analysis/neural/images.h"
#include "analysis/section.h"
#include "stimkiln/neural.h"

typedef struct {
    guint masking, image, distractor;
    bool correct;
} sk_choice;

typedef struct {
    sk_images *images;
    sk_names *maskings, *distractors, *observers; /* a masking's name starts with any target duration */
    bool masked[SK_MAX_MASKINGS];                 /* by masking */
    GArray *trials;                               /* of sk_choice, sorted by its fields in turn */
} sk_choices;

/* From the table or the folder that is its `behaviour`, in the forms that `report` takes. */
SK_MUST_USE bool sk_choices_read(const sk_neural_options *given, sk_choices *choices, GPtrArray *notes,
                                 sk_error *error);
void sk_choices_clear(sk_choices *choices);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sk_choices, sk_choices_clear)

#endif
