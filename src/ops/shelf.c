#include "ops/shelf.h"

enum { KEPT_BYTES = 200000000 }; /* pictures beyond this are read each time */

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

const sk_cutout *sk_shelf_take(sk_shelf *shelf, size_t index, const sk_image *canvas, sk_cutout *room, sk_error *error)
{
    sk_cutout **place = &shelf->kept[2 * index + (canvas->channels == 3)];
    const sk_cutout *kept = g_atomic_pointer_get(place);
    if (kept)
        return kept;
    if (!shelf->request.load(shelf->paths->pdata[index], shelf->request.variant, canvas, room, error))
        return NULL;
    if (shelf->kept_bytes > KEPT_BYTES)
        return room;
    g_autofree sk_cutout *moved = g_memdup2(room, sizeof *room);
    if (!g_atomic_pointer_compare_and_exchange(place, NULL, moved))
        return room;
    shelf->kept_bytes += sk_image_bytes(&room->colour) + sk_image_bytes(&room->opacity);
    *room = (sk_cutout){0};
    return g_steal_pointer(&moved);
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
