// What lies around an object, by a short breadth-first search.
#include "base/memory.h"
#include "base/reduce.h"
#include "geometry/basins.h"

enum { AROUND = 120, OBJECTS_IN_CHUNK = 256 };

typedef struct {
  const nf_lists *graph;
  const double *values;
  const int64_t *objects;
  const double *levels; // if the search keeps below one for each object, and counts
  double *results;
  uint8_t *seen; // a flag for each object, for each worker
} surveying;

// Lists the objects nearest to `start` by links that avoid values of `level` and above.
static size_t spread(const surveying *job, uint32_t start, double level, uint8_t *seen,
                     uint32_t *queue) {
  size_t size = 1;
  queue[0] = start;
  seen[start] = true;
  for (size_t next = 0; next < size && size < AROUND; next++) {
    const uint32_t *others = nf_lists_row(job->graph, queue[next]);
    for (size_t i = 0, links = nf_lists_size(job->graph, queue[next]); i < links && size < AROUND;
         i++) {
      if (job->levels && job->values[others[i]] >= level)
        continue;
      queue[size] = others[i];
      size += !seen[others[i]];
      seen[others[i]] = true;
    }
  }
  for (size_t i = 0; i < size; i++)
    seen[queue[i]] = false;
  return size;
}

static double median_of(const double *given, const uint32_t *objects, size_t size) {
  double values[AROUND];
  size_t count = 0;
  for (size_t i = 0; i < size; i++) {
    values[count] = given[objects[i]];
    count += !isnan(values[count]);
  }
  return count ? nf_quantile(values, count, 0.5) : NAN;
}

static nf_status survey_objects(void *context, size_t begin, size_t end, int worker) {
  const surveying *job = context;
  uint32_t queue[AROUND + 1];
  for (size_t i = begin; i < end; i++) {
    const size_t size = spread(job, (uint32_t)job->objects[i] - 1, job->levels ? job->levels[i] : 0,
                               job->seen + (size_t)worker * job->graph->count, queue);
    job->results[i] = job->levels ? (double)size : median_of(job->values, queue, size);
  }
  return NF_OK;
}

nf_status nf_graph_around(nf_task *task, const nf_lists *graph, const double *values,
                          const int64_t *objects, const double *levels, size_t count,
                          double *results) {
  surveying job = {graph,  values,  objects,
                   levels, results, nf_memory_zeroed((size_t)task->threads, graph->count)};
  if (!job.seen)
    return NF_NO_MEMORY;
  const nf_status status =
      nf_parallel_for(task, NULL, count, OBJECTS_IN_CHUNK, survey_objects, &job);
  free(job.seen);
  return status;
}
