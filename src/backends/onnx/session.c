#include "backends/onnx/session.h"

#include <dlfcn.h>
#include <onnxruntime_c_api.h>

#include "base/installation.h"
#include "base/settings.h"

/* 1.21 is the first that finds the data files of a model that is given in memory. */
enum { API_VERSION = 21 };

struct sk_onnx_session {
    const OrtApi *api;
    const char *version;
    char *path, *input_name;
    OrtEnv *environment;
    OrtMemoryInfo *memory;
    OrtSession *session;
};
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sk_onnx_session, sk_onnx_session_free)

static bool passes(const sk_onnx_session *self, OrtStatus *status, sk_error *error)
{
    if (!status)
        return true;
    sk_error_set(error, SK_BAD_INPUT, "%s: ONNX Runtime says: %s", self->path, self->api->GetErrorMessage(status));
    self->api->ReleaseStatus(status);
    return false;
}
#define CALL(function, ...) passes(self, self->api->function(__VA_ARGS__), error)

static bool load_library(sk_onnx_session *self, sk_error *error)
{
    const char *chosen = sk_setting("STIMKILN_ONNXRUNTIME");
    g_autofree char *path = chosen ? g_strdup(chosen) : sk_module_path("libonnxruntime.so");
    void *library = dlopen(path, RTLD_NOW);
    const OrtApiBase *(*base)(void) = library ? dlsym(library, "OrtGetApiBase") : NULL;
    if (!base)
        return sk_fail(error, "cannot load ONNX Runtime: %s. STIMKILN_ONNXRUNTIME can name another libonnxruntime.so",
                       dlerror());
    self->version = base()->GetVersionString();
    self->api = base()->GetApi(API_VERSION);
    return self->api ||
           sk_fail(error, "%s is ONNX Runtime %s. Install 1.%d or later", path, self->version, API_VERSION);
}

static bool start_session(sk_onnx_session *self, const sk_onnx_file *file, sk_error *error)
{
    g_autofree char *absolute = g_canonicalize_filename(file->path, NULL), *folder = g_path_get_dirname(absolute);
    OrtSessionOptions *options = NULL;
    bool ok =
        CALL(CreateEnv, ORT_LOGGING_LEVEL_FATAL, "stimkiln", &self->environment) &&
        CALL(DisableTelemetryEvents, self->environment) &&
        CALL(CreateCpuMemoryInfo, OrtArenaAllocator, OrtMemTypeDefault, &self->memory) &&
        CALL(CreateSessionOptions, &options) && CALL(SetIntraOpNumThreads, options, 1) &&
        CALL(AddSessionConfigEntry, options, "session.model_external_initializers_file_folder_path", folder) &&
        CALL(CreateSessionFromArray, self->environment, file->bytes->data, file->bytes->len, options, &self->session);
    self->api->ReleaseSessionOptions(options);
    return ok;
}

static bool read_shape(const sk_onnx_session *self, const OrtTensorTypeAndShapeInfo *tensor, const char *name,
                       sk_onnx_shape *shape, sk_error *error)
{
    ONNXTensorElementDataType type = ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED;
    if (tensor && !(CALL(GetTensorElementType, tensor, &type) && CALL(GetDimensionsCount, tensor, &shape->rank)))
        return false;
    if (type != ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT || shape->rank > SK_ONNX_MOST_AXES)
        return sk_bad_input(error, "%s: '%s' is not a tensor of float32 with up to %d axes. Export the model so",
                            self->path, name, SK_ONNX_MOST_AXES);
    return CALL(GetDimensions, tensor, shape->sides, shape->rank);
}

static bool read_input(sk_onnx_session *self, sk_onnx_shape *shape, sk_error *error)
{
    size_t count = 0;
    OrtAllocator *allocator = NULL;
    char *name = NULL;
    if (!CALL(SessionGetInputCount, self->session, &count))
        return false;
    if (count != 1)
        return sk_bad_input(error, "%s has %zu inputs. Export it with one, for the images", self->path, count);
    if (!CALL(GetAllocatorWithDefaultOptions, &allocator) ||
        !CALL(SessionGetInputName, self->session, 0, allocator, &name))
        return false;
    self->input_name = g_strdup(name);
    allocator->Free(allocator, name);
    OrtTypeInfo *type = NULL;
    const OrtTensorTypeAndShapeInfo *tensor = NULL;
    bool ok = CALL(SessionGetInputTypeInfo, self->session, 0, &type) && CALL(CastTypeInfoToTensorInfo, type, &tensor) &&
              read_shape(self, tensor, self->input_name, shape, error);
    self->api->ReleaseTypeInfo(type);
    return ok;
}

sk_onnx_session *sk_onnx_session_new(const sk_onnx_file *file, sk_onnx_shape *input, sk_error *error)
{
    g_autoptr(sk_onnx_session) self = g_new0(sk_onnx_session, 1);
    self->path = g_strdup(file->path);
    return load_library(self, error) && start_session(self, file, error) && read_input(self, input, error)
               ? g_steal_pointer(&self)
               : NULL;
}

static bool read_output(const sk_onnx_session *self, OrtValue *output, const char *name, sk_onnx_shape *shape,
                        void **values, sk_error *error)
{
    OrtTensorTypeAndShapeInfo *tensor = NULL;
    bool ok = CALL(GetTensorTypeAndShape, output, &tensor) && read_shape(self, tensor, name, shape, error) &&
              CALL(GetTensorMutableData, output, values);
    self->api->ReleaseTensorTypeAndShapeInfo(tensor);
    return ok;
}

bool sk_onnx_session_run(const sk_onnx_session *self, const sk_onnx_shape *shape, float *input,
                         const GPtrArray *outputs, sk_onnx_taker *take, void *context, sk_error *error)
{
    OrtValue *images = NULL;
    g_autofree OrtValue **results = g_new0(OrtValue *, outputs->len);
    const char *const *names = (const char *const *)outputs->pdata;
    bool ok = CALL(CreateTensorWithDataAsOrtValue, self->memory, input, sk_onnx_count(shape, 0) * sizeof *input,
                   shape->sides, shape->rank, ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT, &images) &&
              CALL(Run, self->session, NULL, (const char *const *)&self->input_name, (const OrtValue *const *)&images,
                   1, names, outputs->len, results);
    for (guint i = 0; i < outputs->len; i++) {
        sk_onnx_shape found = {0};
        void *values = NULL;
        ok = ok && read_output(self, results[i], names[i], &found, &values, error) &&
             take(context, i, &found, values, error);
        self->api->ReleaseValue(results[i]);
    }
    self->api->ReleaseValue(images);
    return ok;
}

const char *sk_onnx_session_version(const sk_onnx_session *self)
{
    return self->version;
}

void sk_onnx_session_free(sk_onnx_session *self)
{
    if (self->api) {
        self->api->ReleaseSession(self->session);
        self->api->ReleaseMemoryInfo(self->memory);
        self->api->ReleaseEnv(self->environment);
    }
    g_free(self->input_name);
    g_free(self->path);
    g_free(self);
}
