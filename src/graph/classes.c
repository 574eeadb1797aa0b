#include "graph/classes.h"

#include "base/memory.h"

#include <string.h>

// A forest in which every parent is lower than its child. A root is then its component's lowest
// member whatever the order of the joins, so threads can share it without locks.
typedef _Atomic uint32_t ancestor;

typedef struct {
  const nf_lists *graph;
  const uint8_t *included;
  ancestor *parents;
} joining;

static inline uint32_t parent_of(ancestor *parents, size_t object) {
  return atomic_load_explicit(&parents[object], memory_order_relaxed);
}

static inline uint32_t find_root(ancestor *parents, uint32_t object) {
  for (;;) {
    const uint32_t parent = parent_of(parents, object);
    const uint32_t grandparent = parent_of(parents, parent);
    if (parent == grandparent)
      return parent;
    atomic_store_explicit(&parents[object], grandparent, memory_order_relaxed);
    object = grandparent;
  }
}

static inline void join(ancestor *parents, uint32_t a, uint32_t b) {
  for (;;) {
    a = find_root(parents, a);
    b = find_root(parents, b);
    uint32_t high = a > b ? a : b;
    if (a == b || atomic_compare_exchange_weak(&parents[high], &high, a > b ? b : a))
      return;
  }
}

static nf_status join_rows(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  enum { LINKS_AHEAD = 24 };
  const joining job = *(const joining *)context;
  const nf_lists graph = *job.graph;
  const size_t last = graph.offsets[end];
  for (size_t row = begin; row < end; row++) {
    if (job.included && !job.included[row])
      continue;
    for (size_t link = graph.offsets[row]; link < graph.offsets[row + 1]; link++) {
      const uint32_t other = graph.items[link];
      if (link + LINKS_AHEAD < last)
        __builtin_prefetch(&job.parents[graph.items[link + LINKS_AHEAD]]);
      if (graph.symmetric && other > row)
        break;
      if (!job.included || job.included[other])
        join(job.parents, (uint32_t)row, other);
    }
  }
  return NF_OK;
}

static size_t number_components(const joining *job, size_t least_size, int64_t *labels) {
  const size_t objects = job->graph->count;
  // A root's label first holds the size of its component.
  for (size_t i = 0; i < objects; i++) {
    const uint32_t root = parent_of(job->parents, parent_of(job->parents, i));
    atomic_store_explicit(&job->parents[i], root, memory_order_relaxed);
    labels[i] = 0;
    labels[root] += !job->included || job->included[i];
  }
  size_t count = 0;
  for (size_t i = 0; i < objects; i++) {
    const uint32_t root = parent_of(job->parents, i);
    if (root != i)
      labels[i] = labels[root];
    else
      labels[i] = labels[i] > 0 && (size_t)labels[i] >= least_size ? (int64_t)++count : 0;
  }
  return count;
}

nf_status nf_graph_components(nf_task *task, const nf_lists *graph, const uint8_t *included,
                              size_t least_size, int64_t *labels, size_t *count) {
  joining job = {graph, included, nf_memory_new(graph->count, sizeof(ancestor))};
  if (!job.parents)
    return NF_NO_MEMORY;
  for (size_t i = 0; i < graph->count; i++)
    atomic_init(&job.parents[i], (uint32_t)i);
  // Large chunks keep the threads on separate parts of an ordered field.
  const size_t grain = (size_t)4 * NF_ROW_GRAIN;
  const nf_status status = nf_parallel_for(task, NULL, graph->count, grain, join_rows, &job);
  if (status == NF_OK)
    *count = number_components(&job, least_size, labels);
  free(job.parents);
  return status;
}

static uint32_t follow(const nf_lists *graph, uint32_t object) {
  return nf_lists_size(graph, object) > 0 ? *nf_lists_row(graph, object) : object;
}

// Brent's method: the marker waits twice as long each time, until the walker comes back to it.
static uint32_t reach_cycle(const nf_lists *graph, uint32_t walker) {
  for (size_t wait = 1;; wait *= 2) {
    const uint32_t marker = walker;
    for (size_t step = 0; step < wait; step++) {
      walker = follow(graph, walker);
      if (walker == marker)
        return marker;
    }
  }
}

nf_status nf_graph_sinks(nf_task *task, const nf_lists *graph, const int64_t *labels, size_t count,
                         int64_t *sinks, uint8_t *cyclic) {
  size_t member = 0;
  for (size_t c = 0; c < count; c++) {
    if (c % NF_ROW_GRAIN == 0)
      NF_TRY(nf_task_poll(task, NULL, 0));
    while (member < graph->count && labels[member] != (int64_t)c + 1)
      member++;
    if (member == graph->count)
      return nf_task_fail(task, NF_INVALID, "class %zu is out of order", c + 1);
    const uint32_t entry = reach_cycle(graph, (uint32_t)member);
    uint32_t lowest = entry;
    for (uint32_t at = follow(graph, entry); at != entry; at = follow(graph, at))
      lowest = at < lowest ? at : lowest;
    sinks[c] = (int64_t)lowest + 1;
    cyclic[c] = follow(graph, entry) != entry;
  }
  return NF_OK;
}

typedef struct {
  double low, high;
} span;

typedef struct {
  const nf_lists *members;
  const nf_places *places;
  const double *origin;
  double *unwrapped;
  span *buckets; // one for each member and one more for each class
} unwrapping;

// Where the widest gap ends, among the values x[member · stride] within `all`. That gap is at least
// the mean gap, so it never lies inside a bucket, and no sort is needed.
static double widest_gap_end(const double *x, size_t stride, const uint32_t *members, size_t size,
                             span all, double period, span *buckets) {
  for (size_t b = 0; b <= size; b++)
    buckets[b] = (span){INFINITY, -INFINITY};
  for (size_t m = 0; m < size; m++) {
    const double value = x[members[m] * stride];
    const double share = (value - all.low) / (all.high - all.low);
    span *bucket = &buckets[share > 0 ? (size_t)(share * (double)size) : 0];
    *bucket = (span){fmin(bucket->low, value), fmax(bucket->high, value)};
  }
  // An evenly filled ring keeps the cut that it came with.
  double widest = (period - (all.high - all.low)) * (1 + 1e-9);
  double gap_end = all.low;
  double reached = all.low;
  for (size_t b = 0; b <= size; b++) {
    if (buckets[b].low > buckets[b].high)
      continue;
    if (buckets[b].low - reached > widest) {
      widest = buckets[b].low - reached;
      gap_end = buckets[b].low;
    }
    reached = buckets[b].high;
  }
  return gap_end;
}

static void unwrap_axis(const unwrapping *job, size_t c, size_t axis) {
  const double period = job->places->space.periods[axis];
  const size_t stride = job->places->space.dimension;
  const uint32_t *members = nf_lists_row(job->members, c);
  const size_t size = nf_lists_size(job->members, c);
  double *x = job->unwrapped + axis;
  span all = {INFINITY, -INFINITY};
  for (size_t m = 0; m < size; m++) {
    double *value = &x[members[m] * stride];
    *value -= period * floor((*value - job->origin[axis]) / period);
    all = (span){fmin(all.low, *value), fmax(all.high, *value)};
  }
  if (!(all.high - all.low > period / 2) || isinf(all.high - all.low))
    return;
  span *buckets = job->buckets + job->members->offsets[c] + c;
  const double cut = widest_gap_end(x, stride, members, size, all, period, buckets);
  for (size_t m = 0; m < size; m++)
    if (x[members[m] * stride] < cut)
      x[members[m] * stride] += period;
}

static nf_status unwrap_classes(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const unwrapping *job = context;
  const nf_space *space = &job->places->space;
  for (size_t c = begin; c < end; c++)
    for (size_t axis = 0; space->periods && axis < space->dimension; axis++)
      if (space->periods[axis] != 0)
        unwrap_axis(job, c, axis);
  return NF_OK;
}

nf_status nf_classes_unwrap(nf_task *task, const nf_lists *members, const nf_places *places,
                            const double *origin, double *unwrapped) {
  memcpy(unwrapped, places->points, members->range * places->space.dimension * sizeof *unwrapped);
  span *buckets = nf_memory_new(nf_lists_total(members) + members->count, sizeof *buckets);
  if (!buckets)
    return NF_NO_MEMORY;
  unwrapping job = {members, places, origin, unwrapped, buckets};
  const nf_status status =
      nf_parallel_for(task, NULL, members->count, NF_ROW_GRAIN, unwrap_classes, &job);
  free(buckets);
  return status;
}
