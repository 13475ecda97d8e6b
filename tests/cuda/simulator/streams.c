/* Simulated streams, events and graphs. */
#include <glib.h>

#include "simulator.h"

typedef struct {
    void (*run)(const void *arguments);
    void *arguments;
} work;

struct CUstream_st {
    GArray *queue;
    guint done;
};

/* A place in a stream's queue. */
struct CUevent_st {
    cudaStream_t stream;
    guint place;
    bool timed;
    gint64 reached_us;
};

struct CUgraph_st {
    GArray *queue;
};

struct CUgraphExec_st {
    GArray *queue;
};

static GList *streams;
static cudaStream_t capturing;
static GArray *captured;

static void clear_work(void *own)
{
    g_free(((work *)own)->arguments);
}

static GArray *new_queue(void)
{
    GArray *queue = g_array_new(FALSE, FALSE, sizeof(work));
    g_array_set_clear_func(queue, clear_work);
    return queue;
}

bool is_capturing(void)
{
    return capturing != NULL;
}

void enqueue(cudaStream_t stream, void (*run)(const void *arguments), const void *arguments, size_t size)
{
    require(g_list_find(streams, stream), "work goes to a stream that the module made");
    require(!capturing || stream == capturing, "only the captured stream is used during a capture");
    work own = {run, g_memdup2(arguments, size)};
    g_array_append_val(capturing ? captured : stream->queue, own);
}

static void run_until(cudaStream_t stream, guint place)
{
    require(!capturing, "nothing is waited for during a capture");
    bool dry = simulated("dry", 0);
    while (stream->done < place) {
        work own = g_array_index(stream->queue, work, stream->done++);
        if (!dry)
            own.run(own.arguments);
    }
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned int flags G_GNUC_UNUSED)
{
    *pStream = g_memdup2(&(struct CUstream_st){new_queue()}, sizeof **pStream);
    streams = g_list_append(streams, *pStream);
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    run_until(stream, stream->queue->len);
    return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize(void)
{
    for (GList *link = streams; link; link = link->next)
        cudaStreamSynchronize(link->data);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    cudaStreamSynchronize(stream);
    streams = g_list_remove(streams, stream);
    g_array_unref(stream->queue);
    g_free(stream);
    return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags)
{
    *event = g_memdup2(&(struct CUevent_st){.timed = !(flags & cudaEventDisableTiming)}, sizeof **event);
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    cudaDeviceSynchronize();
    g_free(event);
    return cudaSuccess;
}

static void reach_event(const void *arguments)
{
    (*(const cudaEvent_t *)arguments)->reached_us = g_get_monotonic_time();
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    enqueue(stream, reach_event, &event, sizeof(cudaEvent_t));
    event->stream = stream;
    event->place = stream->queue->len;
    return cudaSuccess;
}

static void await_event(const void *arguments)
{
    const struct CUevent_st *event = arguments;
    if (event->stream)
        run_until(event->stream, event->place);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    await_event(event);
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int flags G_GNUC_UNUSED)
{
    enqueue(stream, await_event, event, sizeof *event);
    return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
    require(start->timed && end->timed && end->stream->done >= end->place, "timed events have been reached");
    *ms = (float)(end->reached_us - start->reached_us) / 1000;
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, enum cudaStreamCaptureMode mode G_GNUC_UNUSED)
{
    capturing = stream;
    captured = new_queue();
    return cudaSuccess;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *pGraph)
{
    require(stream == capturing, "a capture ends on its own stream");
    capturing = NULL;
    *pGraph = g_memdup2(&(struct CUgraph_st){captured}, sizeof **pGraph);
    return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                          unsigned long long flags G_GNUC_UNUSED)
{
    *pGraphExec = g_memdup2(&(struct CUgraphExec_st){g_array_ref(graph->queue)}, sizeof **pGraphExec);
    return cudaSuccess;
}

static void run_graph(const void *arguments)
{
    const GArray *queue = ((const struct CUgraphExec_st *)arguments)->queue;
    for (guint i = 0; i < queue->len; i++)
        g_array_index(queue, work, i).run(g_array_index(queue, work, i).arguments);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream)
{
    enqueue(stream, run_graph, graphExec, sizeof *graphExec);
    return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
    g_array_unref(graph->queue);
    g_free(graph);
    return cudaSuccess;
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec)
{
    g_array_unref(graphExec->queue);
    g_free(graphExec);
    return cudaSuccess;
}
