/* A section's figures. Each is NULL if there is nothing to draw. */
#ifndef SK_REPORT_FIGURES_H
#define SK_REPORT_FIGURES_H

#include "analysis/comparison.h"
#include "report/plot.h"

/* People's accuracy and RT by condition and masking: the paper's figure 3. */
sk_figure *sk_people_figure(const sk_section *section);

/* One value of each network, alone and against size: figures 4, 5 and 7. */
typedef enum {
    SK_SHOW_CONSISTENCY = SK_CONSISTENCY,
    SK_SHOW_CONFUSION_R = SK_CONFUSION_R,
    SK_SHOW_ACCURACY,
    SK_SHOW_KAPPA
} sk_shown_value;
sk_figure *sk_standings_figure(const sk_section *section, sk_shown_value shown);

/* These two make figure 6. */
sk_figure *sk_conditions_figure(const sk_section *section);
sk_figure *sk_accuracy_figure(const sk_section *section);

/* If people had several target durations: their accuracy at each, and the networks' fits to it. */
sk_figure *sk_durations_figure(const sk_section *section);
sk_figure *sk_timed_fits_figure(const sk_section *section, sk_measure measure);

sk_figure *sk_sweeps_figure(const sk_section *section);
sk_figure *sk_masking_figure(const sk_section *section);
sk_figure *sk_audit_figure(const sk_section *section);

/* Accuracy over steps: each observer's mean over conditions, and one observer's in each condition. */
sk_figure *sk_mean_steps_figure(const sk_section *section);
sk_figure *sk_steps_figure(const sk_observer *observer);

/* A matrix or, with too many labels for that, the most frequent errors. */
sk_figure *sk_confusion_figure(const sk_section *section, const GArray *confusions, const char *heading);

/* Example stimuli of each condition, with its achieved values. NULL on an error. */
SK_MUST_USE sk_figure *sk_stimuli_figure(const sk_section *section, sk_error *error);

/* For the figures' own use. */

#define SK_NO_RANGE ((sk_interval){NAN, NAN})
enum { SK_ROW_PX = 19, SK_PANEL_GAP_PX = 30 };

/* The accuracy in percent as x, with its interval. */
sk_datum sk_percent_datum(const sk_accuracy *score, double y);
/* Writes small text above the top right of the panel. Takes `text`. */
void sk_plot_remark(const sk_plot *plot, char *text);

#endif
