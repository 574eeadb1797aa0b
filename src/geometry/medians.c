// The median of a value around an object, by a breadth-first search.
#include "base/memory.h"
#include "base/reduce.h"
#include "geometry/basins.h"

enum { AROUND = 120, OBJECTS_IN_CHUNK = 256 };

typedef struct {
  const nf_lists *graph;
  const double *values;
  const int64_t *objects;
  double *medians;
  uint8_t *seen; // a flag for each object, for each worker
} surveying;

static double median_around(const surveying *job, uint32_t start, uint8_t *seen) {
  uint32_t queue[AROUND + 1];
  size_t size = 1;
  queue[0] = start;
  seen[start] = true;
  for (size_t next = 0; next < size && size < AROUND; next++) {
    const uint32_t *others = nf_lists_row(job->graph, queue[next]);
    for (size_t i = 0, links = nf_lists_size(job->graph, queue[next]); i < links && size < AROUND;
         i++) {
      queue[size] = others[i];
      size += !seen[others[i]];
      seen[others[i]] = true;
    }
  }
  double values[AROUND];
  size_t count = 0;
  for (size_t i = 0; i < size; i++) {
    seen[queue[i]] = false;
    values[count] = job->values[queue[i]];
    count += !isnan(values[count]);
  }
  return count ? nf_quantile(values, count, 0.5) : NAN;
}

static nf_status find_medians(void *context, size_t begin, size_t end, int worker) {
  const surveying *job = context;
  for (size_t i = begin; i < end; i++)
    job->medians[i] = median_around(job, (uint32_t)job->objects[i] - 1,
                                    job->seen + (size_t)worker * job->graph->count);
  return NF_OK;
}

nf_status nf_graph_medians(nf_task *task, const nf_lists *graph, const double *values,
                           const int64_t *objects, size_t count, double *medians) {
  surveying job = {graph, values, objects, medians,
                   nf_memory_zeroed((size_t)task->threads, graph->count)};
  if (!job.seen)
    return NF_NO_MEMORY;
  const nf_status status = nf_parallel_for(task, NULL, count, OBJECTS_IN_CHUNK, find_medians, &job);
  free(job.seen);
  return status;
}
