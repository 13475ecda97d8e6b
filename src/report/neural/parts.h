/* The parts of the page on I1, solution times and predictivity. Each adds nothing if the findings lack its inputs. */
#ifndef SK_REPORT_NEURAL_PARTS_H
#define SK_REPORT_NEURAL_PARTS_H

#include "analysis/neural/findings.h"
#include "report/frame.h"

/* All of them. The caller frees it. */
sk_page *sk_neural_page(const sk_findings *findings);

void sk_neural_tables(sk_page *page, const sk_findings *findings);

void sk_neural_results(sk_page *page, const sk_findings *findings);
void sk_neural_print_results(FILE *stream, const sk_findings *findings);
void sk_neural_methods(sk_page *page, const sk_findings *findings);

void sk_figure_of_groups(sk_page *page, const sk_findings *findings);
void sk_figure_of_masking(sk_page *page, const sk_findings *findings);
void sk_figure_of_solution_times(sk_page *page, const sk_findings *findings);
void sk_figure_of_latencies(sk_page *page, const sk_findings *findings);
void sk_figure_of_strength(sk_page *page, const sk_findings *findings);
void sk_figure_of_predictivity(sk_page *page, const sk_findings *findings);
void sk_figures_of_networks(sk_page *page, const sk_findings *findings);

/* What the figures share. */

enum { SK_PANEL_WIDTH_PX = 340, SK_PANEL_HEIGHT_PX = 230, SK_PANEL_TOP_PX = 36 };

/* Draws the axes of a panel whose y axis starts at `x`. One with a named y axis is as tall as its names need. */
sk_plot sk_panel(sk_figure *figure, const char *heading, double x, double top, sk_plot_axis across, sk_plot_axis up);
/* Where the next panel to the right may start. */
double sk_panel_end(const sk_plot *plot);
void sk_panel_legend(const sk_plot *plot, const sk_series *series, size_t count);
/* Control images are blue and challenge images red, as in the paper. */
sk_series sk_cohort_series(const sk_findings *findings, size_t cohort);
/* A datum for each image, labelled with its name. Free with g_free. */
sk_datum *sk_image_data(const sk_images *images, const double *x, const double *y);
sk_plot_axis sk_axis_of(const char *title, sk_interval range);

#endif
