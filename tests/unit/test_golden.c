/* The CPU back end against the golden files. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/isa.h"
#include "golden.h"
#include "models/zoo.h"

#ifdef __SANITIZE_ADDRESS__
enum { SANITIZED = true };
#else
enum { SANITIZED = false };
#endif

/* The others run on the best instruction set alone, and without sanitizers, for which cornet_s too is too slow. */
static const char *const ON_EVERY_BUILD[] = {"cornet_z", "cornet_rt", "cornet_s", "resnet18", NULL};

static void matches_golden(void **state)
{
    const char *model = *state;
    bool everywhere = g_strv_contains(ON_EVERY_BUILD, model);
    if (SANITIZED && (!everywhere || g_str_equal(model, "cornet_s")))
        skip();
    sk_error error;
    for (sk_isa isa = everywhere ? 0 : sk_isa_best(); isa <= sk_isa_best(); isa++) {
        assert_true(sk_isa_use(sk_isa_name(isa), &error));
        check_golden_logits(&sk_cpu_backend, model, !SANITIZED && isa == sk_isa_best());
    }
    check_golden_steps(&sk_cpu_backend, model);
}

int main(void)
{
    g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof(struct CMUnitTest));
    for (const sk_model *model = sk_models; model->name; model++) {
        struct CMUnitTest test = {
            .name = model->name, .test_func = matches_golden, .initial_state = (void *)model->name};
        g_array_append_val(tests, test);
    }
    return _cmocka_run_group_tests("golden", (const struct CMUnitTest *)tests->data, tests->len, NULL, NULL);
}
