#include "ops/shelf.h"

#include "image/codec.h"
#include "image/resize.h"

enum { KEPT_BYTES = 400000000 }; /* pictures beyond this are read each time */

bool sk_load_scene(const char *path, int fit, const sk_image *canvas, sk_cutout *picture, sk_error *error)
{
    g_auto(sk_reduced) photograph = {0};
    if (!sk_image_read_for(path, (sk_read_request){.grey_suffices = canvas->channels == 1}, canvas->width, &photograph,
                           error) ||
        !sk_image_alloc(&picture->colour, canvas->width, canvas->height, canvas->channels, error))
        return false;
    const sk_box all = {0, 0, photograph.whole.width, photograph.whole.height};
    return sk_resize_part(&photograph, sk_fit_box(all.width, all.height, all, (sk_fit)fit), &picture->colour, error);
}

sk_shelf *sk_shelf_new(sk_shelf_request request, const char *folder, const GPtrArray *files)
{
    sk_shelf *shelf = g_new(sk_shelf, 1);
    *shelf = (sk_shelf){request,
                        files->len,
                        g_ptr_array_new_with_free_func(g_free),
                        g_ptr_array_new_with_free_func(g_free),
                        g_new(uint64_t, files->len),
                        g_new0(sk_cutout *, 2 * files->len)};
    for (guint i = 0; i < files->len; i++) {
        const char *file = files->pdata[i];
        g_ptr_array_add(shelf->paths, g_build_filename(folder, file, NULL));
        g_ptr_array_add(shelf->names, g_build_filename(request.folder ? request.folder->written : "", file, NULL));
        shelf->tickets[i] = sk_ticket(file);
    }
    return shelf;
}

void sk_shelf_free(sk_shelf *shelf)
{
    for (size_t i = 0; i < 2 * shelf->count; i++) {
        if (shelf->kept[i])
            sk_cutout_clear(shelf->kept[i]);
        g_free(shelf->kept[i]);
    }
    g_ptr_array_unref(shelf->paths);
    g_ptr_array_unref(shelf->names);
    g_free(shelf->tickets);
    g_free(shelf->kept);
    g_free(shelf);
}

static const char *folder_of(sk_shelf_request request)
{
    return request.folder ? request.folder->actual : NULL;
}

sk_shelf *sk_shelf_find(const GPtrArray *shelves, sk_shelf_request request)
{
    for (guint i = 0; i < shelves->len; i++) {
        sk_shelf *shelf = shelves->pdata[i];
        if (shelf->request.load == request.load && shelf->request.variant == request.variant &&
            !g_strcmp0(folder_of(shelf->request), folder_of(request)))
            return shelf;
    }
    return NULL;
}

static sk_cutout **place_of(const sk_shelf *shelf, size_t index, int channels)
{
    return &shelf->kept[2 * index + (channels == 3)];
}

const sk_cutout *sk_shelf_kept(const sk_shelf *shelf, size_t index, int channels)
{
    return g_atomic_pointer_get(place_of(shelf, index, channels));
}

/* Lends the picture from the shelf if it was taken over. */
static const sk_cutout *keep(sk_shelf *shelf, size_t index, int channels, sk_cutout *picture, size_t most_bytes)
{
    if (shelf->kept_bytes > most_bytes)
        return picture;
    g_autofree sk_cutout *moved = g_memdup2(picture, sizeof *picture);
    if (!g_atomic_pointer_compare_and_exchange(place_of(shelf, index, channels), NULL, moved))
        return picture;
    shelf->kept_bytes += sk_image_bytes(&picture->colour) + sk_image_bytes(&picture->opacity);
    *picture = (sk_cutout){0};
    return g_steal_pointer(&moved);
}

void sk_shelf_offer(sk_shelf *shelf, size_t index, sk_cutout *picture)
{
    keep(shelf, index, picture->colour.channels, picture, KEPT_BYTES / 2);
}

const sk_cutout *sk_shelf_take(sk_shelf *shelf, size_t index, const sk_image *canvas, sk_cutout *room, sk_error *error)
{
    const sk_cutout *kept = sk_shelf_kept(shelf, index, canvas->channels);
    if (kept)
        return kept;
    return shelf->request.load(shelf->paths->pdata[index], shelf->request.variant, canvas, room, error)
               ? keep(shelf, index, canvas->channels, room, KEPT_BYTES)
               : NULL;
}

ptrdiff_t sk_shelf_next(const sk_shelf *shelf, sk_random random, ptrdiff_t previous)
{
    const uint64_t beaten = previous < 0 ? 0 : sk_lot(shelf->tickets[previous], random);
    uint64_t lowest = UINT64_MAX;
    ptrdiff_t winner = -1;
    for (size_t i = 0; i < shelf->count; i++) {
        const uint64_t lot = sk_lot(shelf->tickets[i], random);
        if (lot <= lowest && (previous < 0 || lot > beaten)) {
            lowest = lot;
            winner = (ptrdiff_t)i;
        }
    }
    return winner;
}
