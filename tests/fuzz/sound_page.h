/* What must hold of any page that the targets trials and recordings draw. */
#ifndef TESTS_SOUND_PAGE_H
#define TESTS_SOUND_PAGE_H

#include <string.h>

#include "fuzz.h"
#include "report/frame.h"

/* Users' text has no quotes in a page, so these can only be coordinates. */
static inline void require_sound_page(const sk_page *page)
{
    for (const char *const *mark = (const char *const[]){"=\"nan", "=\"-nan", "=\"inf", "=\"-inf", "<script", NULL};
         *mark; mark++)
        fuzz_require(!strstr(page->body->str, *mark));
    for (guint i = 0; i < page->names->len; i++) {
        const GString *content = page->contents->pdata[i];
        fuzz_require(g_utf8_validate(content->str, content->len, NULL));
    }
}

#endif
