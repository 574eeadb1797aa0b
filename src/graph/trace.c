#include "base/memory.h"
#include "graph/curves.h"
#include "graph/search.h"

#include <string.h>

typedef struct {
  _Alignas(NF_ALIGNMENT) nf_search search;
} worker_search;

typedef struct {
  nf_task *task;
  nf_tracing given;
  uint32_t *vertices; // each class's path, at the offset of its members
  uint32_t *sizes;
  uint8_t *closed;
  // Classes share no object, so the searches of all workers can use the same arrays.
  double *cost;
  uint32_t *previous;
  worker_search *searches;
} tracer;

// The end that a plain chain starts from: a member of a ring, and NF_NO_OBJECT if links branch.
static uint32_t find_start(const nf_tracing *given, size_t c) {
  const size_t most_links = given->forward == given->backward ? 2 : 1;
  const uint32_t *members = nf_lists_row(given->members, c);
  uint32_t start = members[0];
  for (size_t m = nf_lists_size(given->members, c); m-- > 0;) {
    const size_t links = nf_lists_size(given->backward, members[m]);
    if (links > most_links)
      return NF_NO_OBJECT;
    start = links < most_links ? members[m] : start;
  }
  return start;
}

static uint32_t step_on(const nf_lists *graph, uint32_t here, uint32_t before) {
  for (size_t link = graph->offsets[here]; link < graph->offsets[here + 1]; link++)
    if (graph->items[link] != before)
      return graph->items[link];
  return NF_NO_OBJECT;
}

// False unless the walk passes through the whole class.
static bool walk_chain(const tracer *job, size_t c, uint32_t start, uint32_t *path) {
  const size_t size = nf_lists_size(job->given.members, c);
  uint32_t before = NF_NO_OBJECT;
  uint32_t here = start;
  size_t walked = 0;
  do {
    path[walked++] = here;
    const uint32_t next = step_on(job->given.forward, here, before);
    before = here;
    here = next;
  } while (walked < size && here != start && here != NF_NO_OBJECT &&
           job->given.labels[here] == (int64_t)c + 1);
  job->sizes[c] = (uint32_t)walked;
  job->closed[c] = here == start;
  return walked == size;
}

static nf_status sweep(const tracer *job, size_t c, nf_search *search, const nf_lists *graph,
                       uint32_t start) {
  const uint32_t *members = nf_lists_row(job->given.members, c);
  for (size_t m = nf_lists_size(job->given.members, c); m-- > 0;)
    job->cost[members[m]] = INFINITY;
  search->graph = graph;
  NF_TRY(nf_search_start(search, start));
  return nf_search_run(job->task, search);
}

// The farthest from any member is one end, and the farthest back from there is the other.
static nf_status find_spine(const tracer *job, size_t c, nf_search *search, uint32_t *path) {
  NF_TRY(sweep(job, c, search, job->given.forward, *nf_lists_row(job->given.members, c)));
  NF_TRY(sweep(job, c, search, job->given.backward, search->farthest));
  job->sizes[c] = 0;
  job->closed[c] = false;
  for (uint32_t here = search->farthest; here != NF_NO_OBJECT; here = job->previous[here])
    path[job->sizes[c]++] = here;
  return NF_OK;
}

static nf_status trace_classes(void *context, size_t begin, size_t end, int worker) {
  const tracer *job = context;
  for (size_t c = begin; c < end; c++) {
    if (nf_lists_size(job->given.members, c) == 0)
      return nf_task_fail(job->task, NF_INVALID, "class %zu has no members", c + 1);
    uint32_t *path = job->vertices + job->given.members->offsets[c];
    const uint32_t start = find_start(&job->given, c);
    if (start == NF_NO_OBJECT || !walk_chain(job, c, start, path))
      NF_TRY(find_spine(job, c, &job->searches[worker].search, path));
  }
  return NF_OK;
}

static size_t copy_path(const void *context, size_t c, uint32_t *items) {
  const tracer *job = context;
  if (items)
    memcpy(items, job->vertices + job->given.members->offsets[c], job->sizes[c] * sizeof *items);
  return job->sizes[c];
}

static nf_status trace_all(tracer *job, nf_lists *paths) {
  const nf_lists *members = job->given.members;
  for (int worker = 0; worker < job->task->threads; worker++)
    job->searches[worker].search = (nf_search){.places = job->given.places,
                                               .labels = job->given.labels,
                                               .limit = INFINITY,
                                               .cost = job->cost,
                                               .previous = job->previous};
  const nf_status status = nf_parallel_for(job->task, NULL, members->count,
                                           nf_curves_grain(members), trace_classes, job);
  for (int worker = 0; worker < job->task->threads; worker++)
    free(job->searches[worker].search.heap);
  NF_TRY(status);
  return nf_lists_build(job->task, members->count, members->range, copy_path, job, paths);
}

nf_status nf_curves_trace(nf_task *task, const nf_tracing *tracing, nf_lists *paths,
                          uint8_t *closed) {
  const nf_lists *members = tracing->members;
  tracer job = {.task = task,
                .given = *tracing,
                .vertices = nf_memory_new(nf_lists_total(members), sizeof(uint32_t)),
                .sizes = nf_memory_new(members->count, sizeof(uint32_t)),
                .cost = nf_memory_new(members->range, sizeof(double)),
                .previous = nf_memory_new(members->range, sizeof(uint32_t)),
                .searches = nf_memory_new((size_t)task->threads, sizeof(worker_search))};
  job.closed = closed;
  const bool ready = job.vertices && job.sizes && job.cost && job.previous && job.searches;
  const nf_status status = ready ? trace_all(&job, paths) : NF_NO_MEMORY;
  free(job.vertices);
  free(job.sizes);
  free(job.cost);
  free(job.previous);
  free(job.searches);
  return status;
}
