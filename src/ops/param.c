#include "ops/param.h"

static char *describe_type(const sk_param *param)
{
    switch (param->type) {
    case SK_INTEGER:
        return g_strdup_printf("a whole number from %.0f to %.0f", param->least, param->most);
    case SK_SEED:
        return g_strdup("a whole number from 0 to 2^63 - 1");
    case SK_NUMBER:
        return g_strdup_printf("a number from %g to %g", param->least, param->most);
    case SK_SPAN:
        return g_strdup_printf("[least, most], whole numbers from %.0f to %.0f", param->least, param->most);
    case SK_INTERVAL:
        return g_strdup_printf("a number from %g to %g, or [least, most] to draw one evenly", param->least,
                               param->most);
    case SK_CHOICE: {
        g_autofree char *names = g_strjoinv(", ", (char **)param->choices);
        return g_strconcat("one of ", names, NULL);
    }
    case SK_TEXT:
        return g_strdup("text");
    case SK_TEXTS:
        return g_strdup("a list of names");
    case SK_LISTED:
        return g_strdup("a list of names, or a file with one to a line");
    case SK_PAIRS:
        return g_strdup("a map such as {a: b}");
    case SK_PATHS:
        return g_strdup("a list of paths");
    case SK_PATH:
        return g_strdup("a path");
    default:
        return g_strdup("");
    }
}

char *sk_param_accepts(const sk_param *param)
{
    g_autofree char *type = describe_type(param);
    return g_strjoin(", or ", type, param->word, NULL);
}
