/* The figures, each a whole SVG document that also serves inline in the page. The caller frees them. */
#ifndef SK_REPORT_FIGURES_H
#define SK_REPORT_FIGURES_H

#include "analysis/results.h"

GString *sk_accuracy_figure(const sk_section *section);

enum { SK_MAX_DRAWN_LABELS = 40 };

/* NULL if the observer has no confusions, or more labels than can be drawn. */
GString *sk_confusion_figure(const sk_observer *observer, guint phase);

/* Accuracy over steps, for an observer with a time course. */
GString *sk_steps_figure(const sk_observer *observer);

/* Example stimuli of each condition, with its achieved values. */
SK_MUST_USE GString *sk_stimuli_figure(const sk_set *set, sk_error *error);

#endif
