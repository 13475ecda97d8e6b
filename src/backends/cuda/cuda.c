#include "backends/cuda/cuda.h"

#include <dlfcn.h>

#include "backends/cuda/rehearsal.h"
#include "base/installation.h"
#include "base/settings.h"

#define MODULE_FILE "stimkiln-cuda.so"
#define DRIVER_LIBRARY "libcuda.so.1"

static const sk_cuda_module *module;

/* Free with g_free. */
static char *find_module(sk_error *error)
{
    const char *chosen = sk_setting("STIMKILN_CUDA_MODULE");
    if (chosen)
        return g_strdup(chosen);
    /* Asked first, because the module's libraries take far longer to load. */
    if (!dlopen(DRIVER_LIBRARY, RTLD_LAZY)) {
        sk_error_set(error, SK_FAILURE, "no NVIDIA driver is installed (%s)", dlerror());
        return NULL;
    }
    return sk_module_path(MODULE_FILE);
}

static bool load_module(sk_error *error)
{
    g_autofree char *path = find_module(error);
    if (!path)
        return false;
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return sk_fail(error, "the CUDA module %s is missing. Build stimkiln where nvcc and cuDNN are installed", path);
    void *library = dlopen(path, RTLD_NOW);
    const sk_cuda_module *entry = library ? dlsym(library, SK_CUDA_ENTRY) : NULL;
    if (!entry)
        return sk_fail(error, "the CUDA module does not load (%s). Add cuBLAS's and cuDNN's folders to LD_LIBRARY_PATH",
                       dlerror());
    if (!g_str_equal(entry->build, SK_CUDA_BUILD))
        return sk_fail(error,
                       "%s is from stimkiln %s, and this is " SK_CUDA_BUILD
                       ". Build both again where nvcc and cuDNN are installed",
                       path, entry->build);
    module = entry;
    return true;
}

bool sk_cuda_open(sk_precision precision, sk_gpu *gpu, sk_error *error)
{
    return (module || load_module(error)) && module->describe(precision, gpu, error);
}

static bool run(const sk_network *network, const sk_batch_job *job, int threads, sk_error *error)
{
    if (job->count == 0)
        return true;
    g_autofree char *verdicts = sk_cache_path("convolutions.ini");
    sk_cuda_settings settings = {verdicts, sk_setting("STIMKILN_CUDA_METHOD")};
    sk_cuda_engine *engine = module->prepare(network, job, &settings, error);
    if (!engine)
        return false;
    bool ok =
        sk_cuda_rehearse(module, engine, network, job, threads, error) && module->run(engine, job, threads, error);
    module->release(engine);
    return ok;
}

const sk_backend sk_cuda_backend = {"cuda", run};
