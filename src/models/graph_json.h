/* A graph as JSON, which the Python package reads. docs/models.md describes the format. */
#ifndef SK_MODELS_GRAPH_JSON_H
#define SK_MODELS_GRAPH_JSON_H

#include "base/json.h"
#include "models/graph.h"

/* The graph must not have been fused. */
void sk_graph_write_json(const sk_graph *graph, sk_json_writer *json);

#endif
