#include "eval/activations.h"

#include <fcntl.h>
#include <sys/statvfs.h>

#include "base/safetensors.h"

typedef struct {
    char *name, *path;
    sk_fd fd;
    uint64_t header_bytes, map_bytes, bytes;
} layer_file;

struct sk_activations {
    const sk_network *network;
    size_t stimuli, opened;
    layer_file *files;
};

static GString *header_of(const sk_recording *layer, size_t stimuli)
{
    char names[SK_MAX_STEPS][16];
    sk_tensor steps[SK_MAX_STEPS];
    for (int i = 0; i < layer->steps; i++) {
        g_snprintf(names[i], sizeof names[i], "step_%d", layer->first_step + i);
        steps[i] = (sk_tensor){names[i], "F32", 4, {stimuli, layer->channels, layer->height, layer->width}};
    }
    return sk_safetensors_header(steps, (size_t)layer->steps);
}

static bool open_file(layer_file *file, const sk_recording *layer, size_t stimuli, const sk_outdir *outdir,
                      sk_error *error)
{
    g_autoptr(GString) header = header_of(layer, stimuli);
    *file = (layer_file){.name = g_strconcat(SK_RUN_FEATURES, layer->name, ".safetensors", NULL),
                         .fd = -1,
                         .header_bytes = header->len,
                         .map_bytes = sizeof(float) * sk_recording_size(layer)};
    file->bytes = header->len + file->map_bytes * stimuli * layer->steps;
    file->path = sk_outdir_path(outdir, file->name, error);
    if (!file->path)
        return false;
    file->fd = open(file->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    return file->fd < 0 ? sk_fail_errno(error, "write", file->path)
                        : sk_file_append(file->fd, file->path, header->str, header->len, error);
}

static bool check_room(const sk_activations *activations, sk_error *error)
{
    double needed = 0;
    struct statvfs disk;
    for (size_t i = 0; i < activations->opened; i++)
        needed += (double)activations->files[i].bytes;
    if (!activations->opened || fstatvfs(activations->files[0].fd, &disk) || !disk.f_blocks)
        return true;
    double available = (double)disk.f_bavail * (double)disk.f_frsize;
    return needed <= available ||
           sk_fail(error, "--features needs %.1f GB, and the disk has %.1f GB free. Choose fewer or smaller layers",
                   needed / 1e9, available / 1e9);
}

sk_activations *sk_activations_open(const sk_network *network, size_t stimuli, const sk_outdir *outdir, sk_error *error)
{
    g_autoptr(sk_activations) activations = g_new(sk_activations, 1);
    *activations = (sk_activations){network, stimuli, 0, g_new(layer_file, network->recording_count)};
    for (size_t i = 0; i < network->recording_count; i++)
        if (!open_file(&activations->files[activations->opened++], &network->recordings[i], stimuli, outdir, error))
            return NULL;
    return check_room(activations, error) ? g_steal_pointer(&activations) : NULL;
}

bool sk_activations_write(const sk_activations *activations, size_t recording, int step, size_t stimulus,
                          const float *values, sk_error *error)
{
    const layer_file *file = &activations->files[recording];
    uint64_t map = (step - activations->network->recordings[recording].first_step) * activations->stimuli + stimulus;
    return sk_file_write_at(file->fd, file->path, file->header_bytes + map * file->map_bytes, values, file->map_bytes,
                            error);
}

bool sk_activations_finish(const sk_activations *activations, sk_manifest *manifest, sk_error *error)
{
    for (size_t i = 0; i < activations->opened; i++) {
        const layer_file *file = &activations->files[i];
        sk_hash hash;
        if (fsync(file->fd))
            return sk_fail_errno(error, "write", file->path);
        if (!sk_hash_file(file->path, &hash, error))
            return false;
        sk_manifest_add(manifest, file->name, file->bytes, hash);
    }
    return true;
}

void sk_activations_free(sk_activations *activations)
{
    for (size_t i = 0; i < activations->opened; i++) {
        if (activations->files[i].fd >= 0)
            close(activations->files[i].fd);
        g_free(activations->files[i].name);
        g_free(activations->files[i].path);
    }
    g_free(activations->files);
    g_free(activations);
}
