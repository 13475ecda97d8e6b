#include "sources/pictures.h"

typedef struct {
    const sk_photograph *photograph;
    int size_px;
    sk_shared_picture *picture;
} entry;

struct sk_pictures {
    GMutex lock;
    GQueue entries; /* the last that was used comes first */
    size_t bytes, least_count;
};

enum { MOST_KEPT = 2000 }; /* which keeps the search through them short */

sk_pictures *sk_pictures_new(int threads)
{
    sk_pictures *pictures = g_new0(sk_pictures, 1);
    g_mutex_init(&pictures->lock);
    pictures->least_count = (size_t)threads;
    return pictures;
}

static void drop_oldest(sk_pictures *self)
{
    g_autofree entry *oldest = g_queue_pop_tail(&self->entries);
    self->bytes -= sk_image_bytes(&oldest->picture->image);
    sk_shared_picture_release(oldest->picture);
}

void sk_pictures_free(sk_pictures *pictures)
{
    while (pictures->entries.length)
        drop_oldest(pictures);
    g_mutex_clear(&pictures->lock);
    g_free(pictures);
}

static sk_shared_picture *find(sk_pictures *self, const sk_photograph *photograph, int size_px)
{
    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
    for (GList *link = self->entries.head; link; link = link->next) {
        const entry *one = link->data;
        if (one->photograph != photograph || one->size_px != size_px)
            continue;
        g_queue_unlink(&self->entries, link);
        g_queue_push_head_link(&self->entries, link);
        return g_atomic_rc_box_acquire(one->picture);
    }
    return NULL;
}

static void keep(sk_pictures *self, entry fresh, size_t kept_bytes)
{
    g_autoptr(GMutexLocker) held G_GNUC_UNUSED = g_mutex_locker_new(&self->lock);
    g_queue_push_head(&self->entries, g_memdup2(&fresh, sizeof fresh));
    self->bytes += sk_image_bytes(&fresh.picture->image);
    while (self->entries.length > self->least_count && (self->bytes > kept_bytes || self->entries.length > MOST_KEPT))
        drop_oldest(self);
}

sk_shared_picture *sk_pictures_take(sk_pictures *pictures, const sk_photograph *photograph, sk_read_request reading,
                                    int size_px, size_t kept_bytes, sk_error *error)
{
    sk_shared_picture *picture = find(pictures, photograph, size_px);
    if (picture)
        return picture;
    g_autofree char *path = sk_photograph_path(photograph);
    sk_reduced decoded;
    if (!sk_image_read_for(path, reading, size_px, &decoded, error))
        return NULL;
    picture = sk_share_picture(decoded);
    keep(pictures, (entry){photograph, size_px, g_atomic_rc_box_acquire(picture)}, kept_bytes);
    return picture;
}
