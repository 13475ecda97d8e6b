#include "report/frame.h"

#include "base/parallel.h"
#include "report/markup.h"

static const char style[] =
    "body{font:15px/1.45 Helvetica,Arial,sans-serif;color:#222;background:#fff;max-width:1160px;margin:2em auto;"
    "padding:0 1em}\n"
    "h2{margin-top:1.8em;border-bottom:1px solid #ccc}h3{margin:1.6em 0 .3em}\n"
    "p,li{overflow-wrap:anywhere}p{max-width:56em}a{color:#0072B2}.lead{color:#555}summary{cursor:pointer}\n"
    "figure{margin:1em 0;max-width:100%;break-inside:avoid}svg,img{max-width:100%;height:auto;display:block}\n"
    "figcaption{font-size:13px;color:#444;padding-left:10px;max-width:64em}details{margin:.6em 0}\n"
    ".figures{display:flex;flex-wrap:wrap;column-gap:24px;align-items:flex-end}.scroll{overflow:auto}\n"
    "@media screen{.scroll{max-height:90vh}}thead th{position:sticky;top:0;background:#fff}\n"
    ".notes{background:#fff6e0;border-left:4px solid #E69F00;padding:.6em 1em .6em 2em}\n"
    "table{border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums;margin:.6em 0}\n"
    "th,td{padding:3px 8px;border-bottom:1px solid #ddd;text-align:left}thead th{vertical-align:bottom}\n"
    ".numbers td,.numbers th+th{text-align:right}.numbers td{white-space:nowrap}\n"
    ".numbers .interval{font-size:10.5px;color:#555;text-align:left;padding-left:0}\n"
    ".numbers tbody th,.condition th{font-weight:normal}.summary,.numbers .summary th{font-weight:bold}\n"
    ".accuracy td,.accuracy th+th{text-align:center}\n"
    ".accuracy td{white-space:nowrap;color:#000}small{font-size:10.5px;margin-left:3px;font-weight:normal}\n"
    ".crowded small{display:block;margin:0;line-height:1}\n"
    ".crowded th span{writing-mode:vertical-rl;transform:rotate(180deg);max-height:14em;text-align:left}\n"
    ".provenance td{vertical-align:top;overflow-wrap:anywhere;min-width:6em}code{font-size:11px;color:#555}\n";

/* Browsers are slow to open more. */
enum { MOST_FIGURE_BYTES = 5000000, MOST_PAGE_BYTES = 8000000 };

static void content_free(void *content)
{
    g_string_free(content, TRUE);
}

sk_page *sk_page_new(const char *title)
{
    sk_page *page = g_new(sk_page, 1);
    *page = (sk_page){g_strdup(title), g_string_new(NULL), g_ptr_array_new_with_free_func(g_free),
                      g_ptr_array_new_with_free_func(content_free)};
    return page;
}

void sk_page_free(sk_page *page)
{
    g_ptr_array_unref(page->contents);
    g_ptr_array_unref(page->names);
    g_string_free(page->body, TRUE);
    g_free(page->title);
    g_free(page);
}

void sk_page_attach(sk_page *page, const char *name, GString *content)
{
    if (!content)
        return;
    g_ptr_array_add(page->names, g_strdup(name));
    g_ptr_array_add(page->contents, content);
}

void sk_page_figure(sk_page *page, sk_figure *figure, const char *stem, const char *caption)
{
    g_autofree char *drawing = g_strconcat(stem, ".svg", NULL), *table = g_strconcat(stem, ".csv", NULL);
    GString *svg = sk_svg_finish(g_string_new(figure->svg->str), figure->width + SK_MARGIN_PX,
                                 figure->height + SK_MARGIN_PX, figure->title);
    const bool inside = svg->len <= MOST_FIGURE_BYTES && page->body->len + svg->len <= MOST_PAGE_BYTES;
    g_string_append(g_string_append(page->body, "<figure>\n"), inside ? svg->str : "");
    if (!inside)
        sk_markup(page->body, "<img src=\"%s\" alt=\"%s\" width=\"%.0f\" height=\"%.0f\" loading=\"lazy\">\n", drawing,
                  figure->title, figure->width + SK_MARGIN_PX, figure->height + SK_MARGIN_PX);
    sk_markup(page->body, "<figcaption>%s%s <a href=\"%s\">%s</a> · <a href=\"%s\">%s</a></figcaption>\n</figure>\n",
              caption ? caption : "", inside ? "" : " To keep this page small, the figure is loaded from its file.",
              drawing, drawing, table, table);
    sk_page_attach(page, drawing, svg);
    if (!g_ptr_array_find_with_equal_func(page->names, table, g_str_equal, NULL))
        sk_page_attach(page, table, g_string_new(figure->csv->str));
    sk_figure_free(figure);
}

void sk_page_notes(sk_page *page, const GPtrArray *notes)
{
    for (guint i = 0; i < notes->len; i++) {
        g_string_append(page->body, i ? "" : "<ul class=\"notes\" id=\"notes\">\n");
        sk_markup(page->body, "<li>%s</li>\n", (const char *)notes->pdata[i]);
    }
    g_string_append(page->body, notes->len ? "</ul>\n" : "");
}

void sk_print_notes(FILE *stream, const GPtrArray *notes)
{
    for (guint i = 0; stream && i < notes->len; i++) {
        g_autofree char *note = sk_printable(notes->pdata[i]);
        fprintf(stream, "Note: %s\n", note);
    }
}

typedef struct {
    const sk_page *page;
    const sk_outdir *outdir;
} saving;

static bool save_file(void *context, size_t index, int worker G_GNUC_UNUSED, sk_error *error)
{
    const saving *job = context;
    return sk_outdir_write(job->outdir, job->page->names->pdata[index], job->page->contents->pdata[index], error);
}

bool sk_page_save(sk_page *page, const sk_outdir *outdir, sk_error *error)
{
    GString *html = g_string_new(NULL);
    sk_markup(html,
              "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
              "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
              "<title>%s</title>\n<link rel=\"icon\" href=\"data:,\">\n<style>\n%s</style>\n</head>\n<body>\n"
              "<h1>%s</h1>\n",
              page->title, style, page->title);
    g_string_append(g_string_append(html, page->body->str), "</body>\n</html>\n");
    sk_page_attach(page, "index.html", html);
    /* Each file waits for the disk. */
    return sk_parallel_for(NULL, page->names->len, sk_thread_count(0), save_file, &(saving){page, outdir}, error);
}
