/* Small networks with random weights, which together have every operation. */
#ifndef SK_TESTS_SAMPLE_GRAPHS_H
#define SK_TESTS_SAMPLE_GRAPHS_H

#include "models/graph.h"

enum { SIDE = 21, WIDTH = 20, CLASSES = 7 };

/* Two stages of random nodes, with a link from the first to the end. */
sk_graph *random_graph(guint32 seed);
/* Every operation that the random graphs lack, on channels that fill no vector. */
sk_graph *branching_graph(guint32 seed);
/* Runs the passes, and returns the graph. */
sk_graph *optimised(sk_graph *graph);

#endif
