#include "graph/measure.h"

#include "base/numbers.h"

enum { VALUES_IN_CHUNK = 1 << 18 };

typedef struct {
  nf_level level;
  const nf_lists *graph;
  const nf_measure *measure;
  nf_measured out;
} measuring;

static nf_status measure_chunk(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const measuring *job = context;
  NF_KERNEL_PICK(job->level, nf_measure_links)(job->graph, job->measure, begin, end, job->out);
  return NF_OK;
}

nf_status nf_graph_measure(nf_task *task, const nf_lists *graph, const nf_measure *measure,
                           nf_measured out) {
  measuring job = {task->level, graph, measure, out};
  const size_t grain = VALUES_IN_CHUNK / nf_size_max(measure->dimension, 1);
  return nf_parallel_for(task, NULL, nf_lists_total(graph), grain, measure_chunk, &job);
}
