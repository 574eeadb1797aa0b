// Statistics of the links around each link.
#include "base/memory.h"
#include "base/reduce.h"
#include "graph/measure.h"

#include <math.h>
#include <string.h>

// With more links than this, an object's surroundings are gathered once for all its leaves.
enum { HUB = 256 };

typedef struct {
  uint32_t other; // end
  bool outgoing;
  double value;
} touch;

typedef struct {
  _Alignas(NF_ALIGNMENT) uint8_t *seen; // for each object; all 0 between links
  uint32_t *queue;
  double *values;
  size_t count, capacity;
  // What is around the latest hub, sorted, and its sums about the median.
  double *around;
  size_t around_count, around_capacity;
  long double sum, squares;
} scratch;

typedef struct {
  nf_task *task;
  const nf_lists *graph;
  const double *values;
  size_t depth;
  nf_nearby_statistic statistic;
  double *column;
  size_t *offsets; // into `touches`, for each object
  touch *touches;  // the links at each object, in both directions
  scratch *scratches;
} surveying;

static void list_touches(const surveying *job) {
  const nf_lists *graph = job->graph;
  size_t *ends = job->offsets + 1;
  for (size_t link = 0; link < nf_lists_total(graph); link++)
    ends[graph->items[link]]++;
  size_t total = 0;
  for (size_t row = 0; row < graph->count; row++) {
    const size_t size = ends[row] + nf_lists_size(graph, row);
    ends[row] = total;
    total += size;
  }
  for (size_t row = 0; row < graph->count; row++) {
    for (size_t link = graph->offsets[row]; link < graph->offsets[row + 1]; link++) {
      const uint32_t other = graph->items[link];
      job->touches[ends[row]++] = (touch){other, true, job->values[link]};
      job->touches[ends[other]++] = (touch){(uint32_t)row, false, job->values[link]};
    }
  }
}

// Queues and marks the objects fewer than `depth` hops from either end, and returns how many.
static size_t spread(const surveying *job, scratch *own, uint32_t from, uint32_t to) {
  size_t queued = 2;
  own->queue[0] = from;
  own->queue[1] = to;
  own->seen[from] = own->seen[to] = 1;
  size_t next = 0;
  for (size_t hops = 1; hops < job->depth && next < queued; hops++) {
    for (const size_t ring_end = queued; next < ring_end; next++) {
      const uint32_t object = own->queue[next];
      for (size_t t = job->offsets[object]; t < job->offsets[object + 1]; t++) {
        const uint32_t other = job->touches[t].other;
        if (!own->seen[other])
          own->queue[queued++] = other;
        own->seen[other] = 1;
      }
    }
  }
  return queued;
}

static bool gather_values(const surveying *job, scratch *own, uint32_t from, uint32_t to) {
  const size_t queued = spread(job, own, from, to);
  own->count = 0;
  for (size_t q = 0; q < queued; q++) {
    const size_t begin = job->offsets[own->queue[q]];
    const size_t end = job->offsets[own->queue[q] + 1];
    double *values =
        nf_memory_grow(own->values, &own->capacity, own->count + end - begin, sizeof *values);
    if (!values)
      return false;
    own->values = values;
    const uint32_t partner = q < 2 ? own->queue[1 - q] : NF_NO_OBJECT;
    for (const touch *link = job->touches + begin; link < job->touches + end; link++) {
      // A link between two marked objects is met twice, and counts where it leaves.
      values[own->count] = link->value;
      own->count += (link->other != partner) & (link->outgoing | !own->seen[link->other]);
    }
  }
  for (size_t q = 0; q < queued; q++)
    own->seen[own->queue[q]] = 0;
  return true;
}

static double summarize(double *values, size_t count, nf_nearby_statistic statistic) {
  if (statistic == NF_NEARBY_MEDIAN)
    return nf_quantile(values, count, 0.5);
  double sum = 0;
  double low = values[0];
  double high = values[0];
  for (size_t i = 0; i < count; i++) {
    sum += values[i];
    low = nf_number_min(low, values[i]);
    high = nf_number_max(high, values[i]);
  }
  const double mean = sum / (double)count;
  if (statistic != NF_NEARBY_STD)
    return statistic == NF_NEARBY_MEAN ? mean : (statistic == NF_NEARBY_MIN ? low : high);
  double squares = 0;
  for (size_t i = 0; i < count; i++)
    squares += (values[i] - mean) * (values[i] - mean);
  return sqrt(squares / (double)count);
}

static int compare_values(const void *a, const void *b) {
  const double x = *(const double *)a, y = *(const double *)b;
  return (x > y) - (x < y);
}

// Whether all the links of one end, which are then two at most, go to a hub at the other.
static bool hangs_from(const surveying *job, uint32_t leaf, uint32_t hub) {
  const size_t *offsets = job->offsets;
  return offsets[hub + 1] - offsets[hub] > HUB && offsets[leaf + 1] - offsets[leaf] <= 2 &&
         job->touches[offsets[leaf]].other == hub &&
         job->touches[offsets[leaf + 1] - 1].other == hub;
}

// A leaf adds nothing to what is around its hub.
static bool gather_hub(const surveying *job, scratch *own, uint32_t leaf, uint32_t hub) {
  if (!gather_values(job, own, hub, leaf))
    return false;
  double *around =
      nf_memory_grow(own->around, &own->around_capacity, own->count + 2, sizeof *around);
  if (!around)
    return false;
  size_t count = own->count;
  memcpy(around, own->values, count * sizeof *around);
  for (size_t t = job->offsets[leaf]; t < job->offsets[leaf + 1]; t++)
    around[count++] = job->touches[t].value;
  qsort(around, count, sizeof *around, compare_values);
  own->sum = own->squares = 0;
  for (size_t i = 0; i < count; i++) {
    const long double step = (long double)around[i] - around[count / 2];
    own->sum += step;
    own->squares += step * step;
  }
  own->around = around;
  own->around_count = count;
  return true;
}

// The value of a rank around the hub, once the rising values `out` are taken away.
static double ranked_without(const double *around, size_t rank, const double *out, size_t outs) {
  for (size_t i = 0; i < outs; i++)
    rank += out[i] <= around[rank];
  return around[rank];
}

// NaN if sums cannot give the answer, because the leaf's own values dwarf the rest.
static double summarize_leaf(const surveying *job, const scratch *own, uint32_t leaf) {
  const size_t outs = job->offsets[leaf + 1] - job->offsets[leaf], count = own->around_count - outs;
  const double a = job->touches[job->offsets[leaf]].value;
  const double b = job->touches[job->offsets[leaf + 1] - 1].value;
  const double out[] = {fmin(a, b), fmax(a, b)}, centre = own->around[own->around_count / 2];
  if (!isfinite(own->squares))
    return NAN;
  if (job->statistic == NF_NEARBY_MEDIAN)
    return ranked_without(own->around, (count - 1) / 2, out, outs) / 2 +
           ranked_without(own->around, count / 2, out, outs) / 2;
  if (job->statistic == NF_NEARBY_MIN || job->statistic == NF_NEARBY_MAX)
    return ranked_without(own->around, job->statistic == NF_NEARBY_MIN ? 0 : count - 1, out, outs);
  long double sum = own->sum, squares = own->squares;
  for (size_t i = 0; i < outs; i++) {
    sum -= (long double)out[i] - centre;
    squares -= ((long double)out[i] - centre) * ((long double)out[i] - centre);
  }
  if (squares < own->squares / 2)
    return NAN;
  const long double mean = sum / count;
  return job->statistic == NF_NEARBY_MEAN ? (double)(centre + mean)
                                          : sqrt(fmax(0, (double)(squares / count - mean * mean)));
}

static scratch *scratch_of(const surveying *job, int worker) {
  scratch *own = &job->scratches[worker];
  if (!own->seen) {
    own->seen = nf_memory_zeroed(job->graph->count, sizeof *own->seen);
    own->queue = nf_memory_new(job->graph->count, sizeof *own->queue);
  }
  return own->seen && own->queue ? own : NULL;
}

static nf_status survey_hubs(void *context, size_t begin, size_t end, int worker) {
  const surveying *job = context;
  scratch *own = scratch_of(job, worker);
  if (!own)
    return NF_NO_MEMORY;
  for (uint32_t hub = (uint32_t)begin; hub < end; hub++) {
    own->around_count = 0;
    for (size_t t = job->offsets[hub]; t < job->offsets[hub + 1]; t++) {
      const uint32_t leaf = job->touches[t].other;
      if (!hangs_from(job, leaf, hub))
        continue;
      if (own->around_count == 0 && !gather_hub(job, own, leaf, hub))
        return NF_NO_MEMORY;
      const size_t link = job->touches[t].outgoing ? nf_lists_find(job->graph, hub, leaf)
                                                   : nf_lists_find(job->graph, leaf, hub);
      job->column[link] = summarize_leaf(job, own, leaf);
    }
  }
  return NF_OK;
}

static nf_status survey_links(void *context, size_t begin, size_t end, int worker) {
  const surveying *job = context;
  const nf_lists *graph = job->graph;
  scratch *own = scratch_of(job, worker);
  if (!own)
    return NF_NO_MEMORY;
  size_t row = nf_lists_owner(graph, begin);
  for (size_t link = begin; link < end; link++) {
    while (graph->offsets[row + 1] <= link)
      row++;
    const uint32_t from = (uint32_t)row, to = graph->items[link];
    if ((hangs_from(job, from, to) || hangs_from(job, to, from)) && !isnan(job->column[link]))
      continue;
    if (!gather_values(job, own, from, to))
      return NF_NO_MEMORY;
    double itself = job->values[link];
    job->column[link] = own->count > 0 ? summarize(own->values, own->count, job->statistic)
                                       : summarize(&itself, 1, job->statistic);
    if (own->count > NF_ROW_GRAIN)
      NF_TRY(nf_task_poll(job->task, NULL, 0));
  }
  return NF_OK;
}

nf_status nf_graph_nearby(nf_task *task, const nf_lists *graph, const double *values, size_t depth,
                          nf_nearby_statistic statistic, double *column) {
  const size_t links = nf_lists_total(graph);
  surveying job = {.task = task,
                   .graph = graph,
                   .values = values,
                   .depth = depth,
                   .statistic = statistic,
                   .offsets = nf_memory_zeroed(graph->count + 1, sizeof(size_t)),
                   .touches = nf_memory_new(2 * links, sizeof(touch)),
                   .scratches = nf_memory_zeroed((size_t)task->threads, sizeof(scratch))};
  job.column = column;
  nf_status status = NF_NO_MEMORY;
  if (job.offsets && job.touches && job.scratches) {
    list_touches(&job);
    status = nf_parallel_for(task, NULL, graph->count, 1024, survey_hubs, &job);
  }
  if (status == NF_OK)
    status = nf_parallel_for(task, "nearby links", links, 1024, survey_links, &job);
  for (int worker = 0; job.scratches && worker < task->threads; worker++) {
    free(job.scratches[worker].seen);
    free(job.scratches[worker].queue);
    free(job.scratches[worker].values);
    free(job.scratches[worker].around);
  }
  free(job.offsets);
  free(job.touches);
  free(job.scratches);
  return status;
}
