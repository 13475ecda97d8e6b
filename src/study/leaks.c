#include "study/leaks.h"

#include "eval/folds.h"
#include "sources/photograph_index.h"

static bool follows_from(const sk_product *product, const sk_product *origin)
{
    for (guint i = 0; i < product->needs->len; i++)
        if (sk_product_at(product->needs, i) == origin || follows_from(sk_product_at(product->needs, i), origin))
            return true;
    return false;
}

static bool check_test_set(const char *photographs, const sk_product *product, sk_error *error)
{
    sk_set *set = sk_set_open(product->path, error);
    const bool ok = set && sk_check_unseen(photographs, set, error);
    sk_set_close(set);
    return ok;
}

bool sk_check_no_leak(const sk_study *study, const sk_product *weights, sk_error *error)
{
    sk_set *training = sk_set_open(sk_product_at(weights->needs, 0)->path, error);
    if (!training)
        return false;
    g_autofree char *photographs = sk_photograph_keys(training);
    sk_set_close(training);
    g_autoptr(GHashTable) checked = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < study->products->len; i++) {
        const sk_product *run = sk_product_at(study->products, i);
        if (!sk_product_has_trials(run) || !follows_from(run, weights))
            continue;
        sk_product *test = sk_product_at(run->needs, 0);
        if ((!test->name || test->state == SK_FINISHED) && g_hash_table_add(checked, test) &&
            !check_test_set(photographs, test, error))
            return sk_fail_within(error, "%s", weights->path);
    }
    return true;
}
