/* One offline page, which holds its own style and all figures but the very large, and the files beside it.

   Append HTML to `body` with sk_markup. The style knows p.lead, ul.notes, div.scroll (around a wide table),
   div.figures (side by side), and table.numbers (whose cells are set to the right). */
#ifndef SK_REPORT_FRAME_H
#define SK_REPORT_FRAME_H

#include <stdio.h>

#include "base/outdir.h"
#include "report/plot.h"

typedef struct {
    char *title;
    GString *body;
    GPtrArray *names, *contents; /* of the files */
} sk_page;

sk_page *sk_page_new(const char *title);
void sk_page_free(sk_page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_page, sk_page_free)

/* A file to write beside the page. Takes `content`, which may be NULL for none. */
void sk_page_attach(sk_page *page, const char *name, GString *content);
/* Shows the figure, which it takes, and attaches it as STEM.svg. Its values become STEM.csv, unless a table of that
   name is attached already. `caption` is plain text, or NULL. */
void sk_page_figure(sk_page *page, sk_figure *figure, const char *stem, const char *caption);
/* A list of texts that a reader must not miss. */
void sk_page_notes(sk_page *page, const GPtrArray *notes);
/* The same for a terminal, unless `stream` is NULL. */
void sk_print_notes(FILE *stream, const GPtrArray *notes);

/* Writes index.html and the attached files. */
SK_MUST_USE bool sk_page_save(sk_page *page, const sk_outdir *outdir, sk_error *error);

#endif
