/* Where each node's output lies in one block of memory, which nodes share once their readers are done. */
#ifndef SK_MODELS_MEMORY_H
#define SK_MODELS_MEMORY_H

#include "models/graph.h"

typedef struct {
    /* Given by the back end. The node runs whenever `group` more images have reached it, so early nodes may run
       several times for each run of a late one. Groups are powers of two and never shrink along the graph. */
    size_t image_size, group;
    /* Planned. Image i of a batch lies at offset + i % capacity * image_size. */
    size_t offset, capacity;
} sk_placement;

typedef struct {
    size_t working, constants; /* constant nodes have a block of their own, and one copy serves all images */
} sk_memory_sizes;

/* `placements` has an entry for each node. Read a probe as soon as its node has run. */
sk_memory_sizes sk_plan_memory(const sk_graph *graph, sk_placement *placements);

#endif
