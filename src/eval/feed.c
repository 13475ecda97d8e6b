#include "eval/feed.h"

#include "base/outfile.h"
#include "base/random.h"
#include "image/resize.h"

#define SCRATCH "the scratch file of resized images"

struct sk_resizing_worker { /* filled on its first use */
    sk_resizer *resizer;
    sk_image original;
};

sk_feed *sk_feed_new(const sk_set *set, int input_size, double crop, int threads)
{
    sk_feed feed = {set, input_size, threads, crop, g_new0(sk_resizing_worker, threads), .scratch_fd = -1};
    return g_memdup2(&feed, sizeof feed);
}

static bool needs_resizing(const sk_feed *feed)
{
    return feed->crop || feed->set->width != feed->input_size || feed->set->height != feed->input_size;
}

void sk_feed_keep(sk_feed *feed, const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "resized", NULL);
    /* It is never committed, so its name is gone once this returns. */
    g_autoptr(sk_outfile) file = needs_resizing(feed) ? sk_outfile_begin(path, &(sk_error){0}) : NULL;
    feed->scratch_fd = file ? g_steal_fd(&file->fd) : -1;
    if (feed->scratch_fd < 0)
        return;
    feed->kept = g_malloc0_n(feed->set->stimulus_count + feed->set->mask_count, sizeof *feed->kept);
}

/* Kept images are already resized, and very large ones would shrink a GPU's batches. */
bool sk_feed_offers_originals(const sk_feed *feed)
{
    const size_t most_bytes = 2 << 20;
    return needs_resizing(feed) && !feed->kept &&
           (size_t)feed->set->width * feed->set->height * feed->set->channels <= most_bytes;
}

bool sk_feed_read_original(const sk_feed *feed, size_t image, uint8_t *pixels, sk_error *error)
{
    const sk_set *set = feed->set;
    return image < set->stimulus_count ? sk_set_read(set, image, pixels, error)
                                       : sk_set_read_mask(set, image - set->stimulus_count, pixels, error);
}

sk_axis sk_feed_axis(const sk_feed *feed, int length)
{
    double shown = feed->crop ? feed->crop * MIN(feed->set->width, feed->set->height) : length;
    return (sk_axis){length, feed->input_size, (length - shown) / 2, shown / feed->input_size};
}

static bool read_resized(const sk_feed *feed, size_t image, sk_resizing_worker *own, uint8_t *pixels, sk_error *error)
{
    const sk_set *set = feed->set;
    if (!own->original.pixels && !sk_image_alloc(&own->original, set->width, set->height, set->channels, error))
        return false;
    if (!own->resizer)
        own->resizer = sk_resizer_new_for_axes(sk_feed_axis(feed, set->width), sk_feed_axis(feed, set->height),
                                               set->channels, error);
    if (!own->resizer || !sk_feed_read_original(feed, image, own->original.pixels, error))
        return false;
    sk_resizer_run(own->resizer, own->original.pixels, pixels);
    return true;
}

bool sk_feed_read(sk_feed *feed, size_t image, int worker, uint8_t *pixels, sk_error *error)
{
    size_t bytes = (size_t)feed->input_size * feed->input_size * feed->set->channels;
    if (!needs_resizing(feed))
        return sk_feed_read_original(feed, image, pixels, error);
    if (feed->kept && feed->kept[image])
        return sk_file_read_at(feed->scratch_fd, SCRATCH, image * bytes, pixels, bytes, error);
    if (!read_resized(feed, image, &feed->workers[worker], pixels, error))
        return false;
    if (feed->kept && sk_file_write_at(feed->scratch_fd, SCRATCH, image * bytes, pixels, bytes, &(sk_error){0}))
        feed->kept[image] = true;
    return true;
}

void sk_feed_free(sk_feed *feed)
{
    for (int i = 0; i < feed->threads; i++) {
        g_clear_pointer(&feed->workers[i].resizer, sk_resizer_free);
        sk_image_clear(&feed->workers[i].original);
    }
    if (feed->scratch_fd >= 0)
        close(feed->scratch_fd);
    g_free(feed->workers);
    g_free((void *)feed->kept);
    g_free(feed);
}

size_t sk_mask_for(const sk_set *set, size_t stimulus)
{
    if (set->own_masks)
        return stimulus;
    sk_random stream = sk_random_child((sk_random){0}, set->stimuli[stimulus].id);
    return sk_random_next(&stream) % set->mask_count;
}
