#include "base/csv_syntax.h"

#include <string.h>

#include "base/csv.h"

static bool is_padding(char c)
{
    return c == ' ' || c == '\t';
}

const char *sk_csv_cell_end(const char *at, char separator, unsigned *line_breaks)
{
    while (is_padding(*at) && *at != separator)
        at++;
    while (*at == '"') {
        for (at++; *at && *at != '"'; at++)
            *line_breaks += *at == '\n';
        at += *at != '\0';
    }
    while (*at && !sk_csv_ends_cell(*at, separator))
        at++;
    return at;
}

static bool unquote(const char *bytes, const char *end, char *text)
{
    for (bytes++; bytes < end; *text++ = *bytes++)
        if (*bytes == '"' && (++bytes == end || *bytes != '"')) {
            *text = '\0';
            return bytes == end;
        }
    return false;
}

bool sk_csv_decode(const char *bytes, size_t length, char *text)
{
    const char *end = bytes + length;
    if (length >= 3 && !memcmp(bytes, SK_BYTE_ORDER_MARK, 3)) /* joined files have one before each header */
        bytes += 3;
    while (bytes < end && is_padding(*bytes))
        bytes++;
    while (bytes < end && is_padding(end[-1]))
        end--;
    if (bytes == end || *bytes != '"')
        *(char *)mempcpy(text, bytes, (size_t)(end - bytes)) = '\0';
    else if (!unquote(bytes, end, text))
        return false;
    if (*text == '\'' && sk_csv_looks_like_formula(text))
        memmove(text, text + 1, strlen(text));
    return true;
}

static bool opens_cell(const char *text, const char *quote, char separator)
{
    while (quote > text && quote[-1] != separator && is_padding(quote[-1]))
        quote--;
    return quote == text || sk_csv_ends_cell(quote[-1], separator);
}

/* Goes from quote to quote, which is far quicker than cutting cells, and other threads wait for it. */
size_t sk_csv_whole_rows(const char *text, size_t size, char separator)
{
    /* The last byte might be half of a CR LF. */
    const char *end = text + size - 1, *cut = text, *closed = NULL;
    for (const char *at = text; at;) {
        const char *quote = memchr(at, '"', (size_t)(end - at));
        size_t unquoted = (size_t)((quote ? quote : end) - at);
        const char *last = memrchr(at, '\n', unquoted);
        last = last ? last : memrchr(at, '\r', unquoted);
        cut = last ? last + 1 + (*last == '\r' && last[1] == '\n') : cut;
        if (quote && (quote == closed || opens_cell(text, quote, separator))) {
            quote = memchr(quote + 1, '"', (size_t)(end - quote - 1));
            closed = quote ? quote + 1 : NULL;
        }
        at = quote ? quote + 1 : NULL;
    }
    return (size_t)(cut - text);
}
