/* Every network is planned and queued at its full batch size, on a simulated GPU that checks each descriptor, range and
   alignment but computes nothing. */
#include <dlfcn.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "backends/cuda/module.h"
#include "models/passes.h"
#include "models/zoo.h"

enum { PAPERS_SET = 13600 };

static const sk_cuda_module *module;

/* Weights that are never computed with need no memory of their own. */
static sk_network *hollow_network(const char *model, const sk_network_options *options)
{
    sk_error error;
    sk_network *network = sk_network_open(model, "random:0", options, &error);
    assert_non_null(network);
    for (guint i = 0; i < network->graph->parameters->len; i++) {
        sk_parameter *parameter = network->graph->parameters->pdata[i];
        parameter->values = g_new0(float, parameter->count);
    }
    sk_graph_prune(network->graph);
    sk_graph_fuse(network->graph);
    return network;
}

static size_t planned_batch(const sk_network *network, sk_precision precision, const char *method, const char *gpu)
{
    sk_error error;
    g_setenv("SIMULATED_GPU", gpu, TRUE);
    sk_batch_job job = {PAPERS_SET, 1, .precision = precision};
    sk_cuda_engine *engine = module->prepare(network, &job, &(sk_cuda_settings){"/dev/null/verdicts", method}, &error);
    if (!engine)
        fail_msg("%s", error.message);
    size_t batch = module->batch_size(engine);
    module->release(engine);
    return batch;
}

static void fits_large_and_small_cards(void **state)
{
    const sk_model *model = *state;
    sk_network_options in_time = {.steps = 8, .every_step = true, .mask_step = 2};
    g_autoptr(sk_network) network = hollow_network(model->name, model->steps > 1 ? &in_time : NULL);
    size_t roomy = planned_batch(network, SK_FP32, "winograd", "dry=1 free_mb=80000");
    assert_in_range(roomy, 32, 256);
    assert_int_equal(planned_batch(network, SK_FP32, "cudnn", "dry=1 free_mb=16000"), roomy);
    assert_in_range(planned_batch(network, SK_FP16, "cublas", "dry=1 free_mb=80000"), roomy, 256);
    assert_in_range(planned_batch(network, SK_FP32, "winograd", "dry=1 free_mb=80000 real_mb=1500"), 1, roomy);
}

int main(void)
{
    module = dlsym(dlopen(g_getenv("STIMKILN_CUDA_MODULE"), RTLD_NOW), SK_CUDA_ENTRY);
    g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof(struct CMUnitTest));
    for (const sk_model *model = sk_models; model->name; model++) {
        struct CMUnitTest test = {model->name, fits_large_and_small_cards, .initial_state = (void *)model};
        g_array_append_val(tests, test);
    }
    return _cmocka_run_group_tests("plans", (const struct CMUnitTest *)tests->data, tests->len, NULL, NULL);
}
