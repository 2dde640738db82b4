// What each executable graph runs. Its kernels are read from the graph as it is instantiated, so the list is right
// however the graph was built. Nothing is added to a graph.
#include <pthread.h>
#include <stdlib.h>

#include "fence/hooks.h"
#include "record.h"

enum { kernel_node = 0, child_graph_node = 4, last_plain_node = 12, deepest_child = 16, retired_capacity = 16 };

// CUDA_KERNEL_NODE_PARAMS_v2
struct kernel_node {
  void* function;
  struct shape shape;
  void **values, **extra, *kernel, *context;
};

struct graph {
  struct graph *next, **link;  // in the list of all
  uint32_t serial;
  bool is_whole;    // it runs no kernels but these
  bool is_altered;  // a node has been changed since
  bool is_written;
  size_t count, capacity;
  struct launch* kernels;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct table origins;      // for each graph, a table that gives the sites of its nodes
static struct table executables;  // gives a struct graph
static struct graph* all;

static void note_origin(void* graph, void* node, site from) {
  pthread_mutex_lock(&lock);
  struct table* nodes = table_get(&origins, (uintptr_t)graph);
  if (!nodes && (nodes = calloc(1, sizeof *nodes))) table_set(&origins, (uintptr_t)graph, nodes);
  if (nodes) table_set(nodes, (uintptr_t)node, (void*)(uintptr_t)from);
  pthread_mutex_unlock(&lock);
}

static site origin_of(void* graph, void* node) {
  pthread_mutex_lock(&lock);
  const struct table* const nodes = table_get(&origins, (uintptr_t)graph);
  const site from = nodes ? (site)(uintptr_t)table_get(nodes, (uintptr_t)node) : 0;
  pthread_mutex_unlock(&lock);
  return from;
}

// The new node is the one that the stream's next would follow. The older query fails if an edge has data.
void note_captured_node(void* stream, site from) {
  int state;
  void *graph = NULL, *const * nodes;
  const void* edges;
  size_t count = 0;
  const int status = driver.cuStreamGetCaptureInfo_v3
                         ? driver.cuStreamGetCaptureInfo_v3(stream, &state, NULL, &graph, &nodes, &edges, &count)
                         : CALL(cuStreamGetCaptureInfo_v2, stream, &state, NULL, &graph, &nodes, &count);
  if (status == 0 && graph && count == 1) note_origin(graph, nodes[0], from);
}

#define HOOK_ADD(name, check)                                                         \
  HOOK(name, void** node, void* graph, void* a, void* b, void* c, void* d) {          \
    const int status = CALL_CHECKED(name, check, node, graph, a, b, c, d);            \
    if (status == 0 && is_recording()) note_origin(graph, *node, current_site(NULL)); \
    return status;                                                                    \
  }

HOOK_ADD(cuGraphAddKernelNode, NULL)
HOOK_ADD(cuGraphAddKernelNode_v2, NULL)
HOOK_ADD(cuGraphAddChildGraphNode, NULL)
HOOK_ADD(cuGraphAddNode, check_node(c))
HOOK_ADD(cuGraphAddNode_v2, check_node(d))

HOOK(cuGraphDestroy, void* graph) {
  if (is_recording()) {
    pthread_mutex_lock(&lock);
    struct table* const nodes = table_get(&origins, (uintptr_t)graph);
    table_set(&origins, (uintptr_t)graph, NULL);
    pthread_mutex_unlock(&lock);
    if (nodes) table_clear(nodes);
    free(nodes);
  }
  return REAL(cuGraphDestroy)(graph);
}

static bool add_kernel(struct graph* graph, void* node, site from) {
  struct kernel_node about = {0};
  if (CALL(cuGraphKernelNodeGetParams_v2, node, &about) != 0) return false;
  const struct kernel* const kernel = kernel_of(about.function ? about.function : about.kernel);
  if (!kernel) return false;
  if (graph->count == graph->capacity) {
    struct launch* const larger = realloc(graph->kernels, (2 * graph->capacity + 1) * sizeof *larger);
    if (!larger) return false;
    graph->kernels = larger;
    graph->capacity = 2 * graph->capacity + 1;
  }
  struct launch* const launch = &graph->kernels[graph->count++];
  *launch = (struct launch){.site = from};
  describe_launch(launch, kernel, &about.shape, about.values);
  return true;
}

// False if the graph may run other kernels too, as the body of a conditional node does. The driver copies a graph to
// clone it or make it a child, so such a node's own site is not known, and it takes that of what contains it.
static bool add_kernels(struct graph* graph, void* source, site outer, int depth) {
  size_t count = 0;
  if (depth > deepest_child || CALL(cuGraphGetNodes, source, NULL, &count) != 0) return false;
  if (count == 0) return true;
  void** const nodes = malloc(count * sizeof *nodes);
  const bool is_listed = nodes && CALL(cuGraphGetNodes, source, nodes, &count) == 0;
  bool is_whole = is_listed;
  for (size_t i = 0; is_listed && i < count; ++i) {
    const site own = origin_of(source, nodes[i]), from = own ? own : outer;
    int type = -1;
    void* child;
    is_whole &= CALL(cuGraphNodeGetType, nodes[i], &type) == 0 && type <= last_plain_node;
    if (type == kernel_node) is_whole &= add_kernel(graph, nodes[i], from);
    if (type == child_graph_node)
      is_whole &=
          CALL(cuGraphChildGraphNodeGetGraph, nodes[i], &child) == 0 && add_kernels(graph, child, from, depth + 1);
  }
  free(nodes);
  return is_whole;
}

// A replay may still be running what its executable graph no longer holds, so the latest of those are kept.
static void retire(struct graph* graph) {
  static struct graph* retired[retired_capacity];
  static unsigned count;
  struct graph** const place = &retired[count++ % retired_capacity];
  struct graph* const oldest = *place;
  *place = graph;
  if (!oldest) return;
  if ((*oldest->link = oldest->next)) oldest->next->link = oldest->link;
  free(oldest->kernels);
  free(oldest);
}

// `source` is null if the executable graph is being destroyed.
static void set_contents(void* executable, void* source) {
  static uint32_t serial;
  struct graph* const graph = source ? calloc(1, sizeof *graph) : NULL;
  if (graph) graph->is_whole = add_kernels(graph, source, current_site(NULL), 0);
  pthread_mutex_lock(&lock);
  struct graph* const earlier = table_get(&executables, (uintptr_t)executable);
  if (earlier) retire(earlier);
  if (graph) {
    graph->serial = ++serial;
    if ((graph->next = all)) all->link = &graph->next;
    *(graph->link = &all) = graph;
  }
  table_set(&executables, (uintptr_t)executable, graph);
  pthread_mutex_unlock(&lock);
}

// `flags` is an expression of the third argument. A graph that kernels launch runs without a replay on any stream.
#define HOOK_INSTANTIATE(name, flags)                                            \
  HOOK(name, void** executable, void* graph, uint64_t third, void* a, void* b) { \
    enum { device_launch = 4 };                                                  \
    const int status = REAL(name)(executable, graph, third, a, b);               \
    if (status != 0 || !is_recording()) return status;                           \
    if ((flags) & device_launch) note_unseen_launch();                           \
    set_contents(*executable, graph);                                            \
    return status;                                                               \
  }

HOOK_INSTANTIATE(cuGraphInstantiate, 0)
HOOK_INSTANTIATE(cuGraphInstantiate_v2, 0)
HOOK_INSTANTIATE(cuGraphInstantiateWithFlags, third)
HOOK_INSTANTIATE(cuGraphInstantiateWithParams, *(const uint64_t*)third)
HOOK_INSTANTIATE(cuGraphInstantiateWithParams_ptsz, *(const uint64_t*)third)

#define HOOK_UPDATE(name)                                               \
  HOOK(name, void* executable, void* graph, void* a, void* b) {         \
    const int status = REAL(name)(executable, graph, a, b);             \
    if (status == 0 && is_recording()) set_contents(executable, graph); \
    return status;                                                      \
  }

HOOK_UPDATE(cuGraphExecUpdate)
HOOK_UPDATE(cuGraphExecUpdate_v2)

HOOK(cuGraphExecDestroy, void* executable) {
  if (executable && is_recording()) set_contents(executable, NULL);
  return REAL(cuGraphExecDestroy)(executable);
}

static void note_altered(void* executable) {
  pthread_mutex_lock(&lock);
  struct graph* const graph = table_get(&executables, (uintptr_t)executable);
  if (graph) graph->is_altered = true;
  pthread_mutex_unlock(&lock);
}

#define HOOK_ALTER(name, check)                                             \
  HOOK(name, void* executable, void* node, void* values) {                  \
    const int status = CALL_CHECKED(name, check, executable, node, values); \
    if (status == 0 && is_recording()) note_altered(executable);            \
    return status;                                                          \
  }

HOOK_ALTER(cuGraphExecKernelNodeSetParams, NULL)
HOOK_ALTER(cuGraphExecKernelNodeSetParams_v2, NULL)
HOOK_ALTER(cuGraphExecChildGraphNodeSetParams, NULL)
HOOK_ALTER(cuGraphExecNodeSetParams, check_node(values))

uint32_t serial_of_graph(void* executable) {
  pthread_mutex_lock(&lock);
  const struct graph* const graph = table_get(&executables, (uintptr_t)executable);
  const uint32_t serial = graph ? graph->serial : 0;
  pthread_mutex_unlock(&lock);
  return serial;
}

void put_graph_once(FILE* file, uint32_t serial) {
  if (!serial) return;
  pthread_mutex_lock(&lock);
  struct graph* graph = all;
  while (graph && graph->serial != serial) graph = graph->next;
  if (graph && !graph->is_written) {
    graph->is_written = true;
    fprintf(file, "{\"is\":\"graph\",\"id\":%u,\"is_whole\":%s}\n", serial,
            graph->is_whole && !graph->is_altered ? "true" : "false");
    for (size_t i = 0; i < graph->count; ++i) {
      struct launch node = graph->kernels[i];
      if (graph->is_altered) node.has_shape = node.has_parameters = false;
      put_site_once(file, node.site);
      fprintf(file, "{\"is\":\"node\",\"graph\":%u,", serial);
      put_launch(file, &node);
      fputs("}\n", file);
    }
  }
  pthread_mutex_unlock(&lock);
}
