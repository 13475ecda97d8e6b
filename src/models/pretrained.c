#include "models/pretrained.h"

#include "base/download.h"
#include "base/settings.h"

#define CORNET "https://s3.amazonaws.com/cornet-models/"
#define TORCHVISION "https://download.pytorch.org/models/"
#define TIMM(name) name ".safetensors", "https://huggingface.co/timm/" name "/resolve/main/model.safetensors"

static const sk_public_checkpoint CHECKPOINTS[] = {
    {"cornet_z", "cornet_z-5c427c9c.pth", CORNET, "5c427c9c"},
    {"cornet_rt", "cornet_rt-933c001c.pth", CORNET, "933c001c"},
    {"cornet_r", "cornet_r-5930a990.pth", CORNET, "5930a990"},
    {"cornet_s", "cornet_s-1d3f7974.pth", CORNET, "1d3f7974"},
    {"alexnet", "alexnet-owt-7be5be79.pth", TORCHVISION, "7be5be79"},
    {"vgg16", "vgg16-397923af.pth", TORCHVISION, "397923af"},
    {"vgg16_bn", "vgg16_bn-6c64b313.pth", TORCHVISION, "6c64b313"},
    {"resnet18", TIMM("resnet18.a1_in1k"), "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612"},
    {"resnet50", TIMM("resnet50.a1_in1k"), "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb"},
    {"resnet101", "resnet101-63fe2227.pth", TORCHVISION, "63fe2227"},
    {"inception_v3", "inception_v3_google-0cc3c7bd.pth", TORCHVISION, "0cc3c7bd", .centred = true},
    {"inception_v4", TIMM("inception_v4.tf_in1k"), "", .centred = true},
};

const sk_public_checkpoint *sk_pretrained_of(const char *model)
{
    for (size_t i = 0; i < G_N_ELEMENTS(CHECKPOINTS); i++)
        if (g_str_equal(CHECKPOINTS[i].model, model))
            return &CHECKPOINTS[i];
    return NULL;
}

const sk_public_checkpoint *sk_pretrained_named(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    for (size_t i = 0; i < G_N_ELEMENTS(CHECKPOINTS); i++)
        if (g_str_equal(CHECKPOINTS[i].file, name))
            return &CHECKPOINTS[i];
    return NULL;
}

char *sk_pretrained_address(const sk_public_checkpoint *checkpoint)
{
    return g_strconcat(checkpoint->address, g_str_has_suffix(checkpoint->address, "/") ? checkpoint->file : "", NULL);
}

static bool download(const sk_public_checkpoint *checkpoint, const char *path, sk_error *error)
{
    const char *mirror = sk_setting("STIMKILN_MIRROR");
    g_autofree char *origin = sk_pretrained_address(checkpoint);
    g_autofree char *address = mirror ? g_build_path("/", mirror, checkpoint->file, NULL) : g_strdup(origin);
    if (sk_download(address, path, checkpoint->sha256, error))
        return true;
    g_autofree char *cause = g_strdup(error->message);
    return sk_fail(error, "cannot download %s: %s.\nFrom a machine that can, bring\n  %s\nand save it as\n  %s",
                   address, cause, origin, path);
}

static bool check_cached(const sk_public_checkpoint *checkpoint, const char *path, sk_error *error)
{
    return sk_check_download(path, checkpoint->sha256, error) ||
           sk_fail_within(error, "%s is not the public checkpoint of %s. Delete it to download it again", path,
                          checkpoint->model);
}

char *sk_pretrained_fetch(const char *model, sk_error *error)
{
    const sk_public_checkpoint *checkpoint = sk_pretrained_of(model);
    if (!checkpoint) {
        sk_error_set(error, SK_BAD_INPUT,
                     "%s has no public checkpoint. Give --weights a file of your own, or random:SEED for an untrained "
                     "network",
                     model);
        return NULL;
    }
    g_autofree char *path = sk_cache_path(checkpoint->file);
    bool ok = (g_file_test(path, G_FILE_TEST_EXISTS) ? check_cached : download)(checkpoint, path, error);
    return ok ? g_steal_pointer(&path) : NULL;
}
