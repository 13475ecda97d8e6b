/* The CUDA back end against the golden files of the models that are named, on a real or a simulated GPU. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "../unit/golden.h"
#include "backends/cuda/cuda.h"

static void matches_golden(void **state)
{
    sk_gpu gpu;
    sk_error error;
    if (!sk_cuda_open(SK_FP32, &gpu, &error))
        fail_msg("%s", error.message);
    check_golden_logits(&sk_cuda_backend, *state, false);
    check_golden_steps(&sk_cuda_backend, *state);
}

int main(int count, char **models)
{
    g_autofree struct CMUnitTest *tests = g_new(struct CMUnitTest, count);
    for (int i = 1; i < count; i++)
        tests[i] = (struct CMUnitTest){.name = models[i], .test_func = matches_golden, .initial_state = models[i]};
    return _cmocka_run_group_tests("golden", tests + 1, count - 1, NULL, NULL);
}
