// Only links between basins can join pools, so only they are sorted.
#include "geometry/basins.h"

#include "base/sort.h"
#include "geometry/sets.h"

enum { RECENT_BITS = 12, GRAIN = 1024 };

typedef struct {
  const nf_lists *graph;
  const nf_places *places;
  const double *values;
  nf_basins *basins;
  uint32_t *next;
} flooding;

static inline bool is_lower(const double *values, uint32_t a, uint32_t b) {
  return (values[a] < values[b]) | ((values[a] == values[b]) & (a < b));
}

static inline __attribute__((always_inline)) uint32_t
steepest_from(const flooding *job, const nf_space *space, uint32_t object) {
  const double *values = job->values, *points = job->places->points;
  const size_t dimension = space->dimension;
  uint32_t best = object;
  double steepest = -1;
  for (size_t link = job->graph->offsets[object]; link < job->graph->offsets[object + 1]; link++) {
    const uint32_t other = job->graph->items[link];
    double square = 0x1p-1000;
    for (size_t axis = 0; axis < dimension; axis++) {
      const double step = nf_space_step(space, axis, points[object * dimension + axis],
                                        points[other * dimension + axis]);
      square += step * step;
    }
    const double fall = values[object] - values[other];
    const bool is_better = is_lower(values, other, object) & !(fall * fall / square <= steepest);
    best = is_better ? other : best;
    steepest = is_better ? fall * fall / square : steepest;
  }
  return best;
}

static nf_status descend(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const flooding *job = context;
  const nf_space *space = &job->places->space;
  const nf_space plane = {.dimension = 2}, open = {.dimension = space->dimension};
  // Each call is compiled with what it knows of the space.
  for (size_t object = begin; object < end; object++) {
    if (space->periods)
      job->next[object] = steepest_from(job, space, object);
    else if (space->dimension == 2)
      job->next[object] = steepest_from(job, &plane, object);
    else
      job->next[object] = steepest_from(job, &open, object);
  }
  return NF_OK;
}

static nf_status label_basins(nf_task *task, const flooding *job, const uint8_t *included) {
  nf_basins *basins = job->basins;
  const size_t objects = basins->objects;
  for (size_t i = 0; i < objects; i++)
    basins->count += job->next[i] == i && (!included || included[i]);
  nf_keyed *sorted = nf_memory_new(basins->count, sizeof *sorted);
  basins->bottoms = nf_memory_new(basins->count, sizeof *basins->bottoms);
  basins->mergers = nf_memory_new(basins->count, sizeof *basins->mergers);
  nf_status status = sorted && basins->bottoms && basins->mergers ? NF_OK : NF_NO_MEMORY;
  for (size_t i = 0, found = 0; status == NF_OK && i < objects; i++) {
    basins->labels[i] = NF_NO_OBJECT;
    if (job->next[i] == i && (!included || included[i]))
      sorted[found++] = (nf_keyed){nf_key_of_number(job->values[i]), (int64_t)i};
  }
  if (status == NF_OK)
    status = nf_keyed_sort(task, sorted, basins->count);
  for (size_t i = 0; status == NF_OK && i < basins->count; i++) {
    basins->bottoms[i] = (uint32_t)sorted[i].item;
    basins->labels[sorted[i].item] = (uint32_t)i;
  }
  free(sorted);
  for (uint32_t i = 0; status == NF_OK && i < objects; i++)
    basins->labels[i] = basins->labels[job->next[i] = nf_sets_root(job->next, i)];
  return status;
}

// Each has the value of the pass as its key, and the pass and the basin below it as its item.
typedef struct {
  nf_keyed *entries;
  size_t count, capacity;
  struct {
    uint64_t basins;
    size_t entry;
  } recent[1 << RECENT_BITS]; // where a lower pass between the same basins replaces a higher one
} crossings;

static inline nf_status add_crossing(crossings *found, uint64_t a, uint64_t b, nf_keyed entry) {
  const uint64_t basins = a < b ? a << 32 | b : b << 32 | a;
  const size_t slot = basins * UINT64_C(0x9E3779B97F4A7C15) >> (64 - RECENT_BITS);
  if (found->recent[slot].basins == basins) {
    nf_keyed *known = &found->entries[found->recent[slot].entry];
    *known = entry.key < known->key ? entry : *known;
    return NF_OK;
  }
  if (found->count == found->capacity) {
    nf_keyed *grown =
        nf_memory_grow(found->entries, &found->capacity, found->count + 1, sizeof *grown);
    if (!grown)
      return NF_NO_MEMORY;
    found->entries = grown;
  }
  found->recent[slot].basins = basins;
  found->recent[slot].entry = found->count;
  found->entries[found->count++] = entry;
  return NF_OK;
}

static nf_status list_crossings(nf_task *task, const flooding *job, crossings *found) {
  const uint32_t *labels = job->basins->labels, *items = job->graph->items;
  for (uint32_t object = 0; object < job->graph->count; object++) {
    if (object % (1 << 16) == 0)
      NF_TRY(nf_task_poll(task, NULL, 0));
    const size_t end = job->graph->offsets[object + 1];
    for (size_t link = job->graph->offsets[object]; link < end && items[link] < object; link++) {
      const uint32_t other = items[link];
      if (labels[other] == labels[object])
        continue;
      const bool is_pass = is_lower(job->values, other, object);
      const uint32_t pass = is_pass ? object : other, below = is_pass ? other : object;
      NF_TRY(add_crossing(
          found, labels[object], labels[other],
          (nf_keyed){nf_key_of_number(job->values[pass]), (int64_t)pass << 32 | labels[below]}));
    }
  }
  return nf_keyed_sort(task, found->entries, found->count);
}

static void join_pools(nf_basins *basins, const crossings *found, uint32_t *pools) {
  for (size_t i = 0; i < found->count; i++) {
    const uint32_t pass = (uint32_t)(found->entries[i].item >> 32);
    nf_merger merger = {0, pass, {basins->labels[pass], (uint32_t)found->entries[i].item}};
    const uint32_t a = nf_sets_root(pools, merger.sides[0]);
    const uint32_t b = nf_sets_root(pools, merger.sides[1]);
    if (a == b)
      continue;
    merger.dying = a > b ? a : b;
    pools[merger.dying] = a > b ? b : a;
    basins->mergers[basins->merger_count++] = merger;
  }
}

static nf_status find_mergers(nf_task *task, const flooding *job) {
  crossings *found = nf_memory_zeroed(1, sizeof *found);
  uint32_t *pools = nf_sets_new(job->basins->count);
  const nf_status status = found && pools ? list_crossings(task, job, found) : NF_NO_MEMORY;
  if (status == NF_OK)
    join_pools(job->basins, found, pools);
  free(found ? found->entries : NULL);
  free(found);
  free(pools);
  return status;
}

nf_status nf_basins_find(nf_task *task, const nf_lists *graph, const nf_places *places,
                         const double *values, const uint8_t *included, nf_basins *basins) {
  basins->objects = graph->count;
  basins->labels = nf_memory_new(graph->count, sizeof *basins->labels);
  flooding job = {graph, places, values, basins, nf_memory_new(graph->count, sizeof(uint32_t))};
  nf_status status = NF_NO_MEMORY;
  if (basins->labels && job.next)
    status = nf_parallel_for(task, NULL, graph->count, GRAIN, descend, &job);
  if (status == NF_OK)
    status = label_basins(task, &job, included);
  free(job.next);
  return status == NF_OK && basins->count > 1 ? find_mergers(task, &job) : status;
}

void nf_basins_free(nf_basins *basins) {
  free(basins->bottoms);
  free(basins->labels);
  free(basins->mergers);
  *basins = (nf_basins){0};
}

nf_status nf_basins_merge(const nf_basins *basins, const uint8_t *keep, int64_t *labels) {
  uint32_t *pools = nf_sets_new(basins->count);
  uint32_t *ranks = nf_memory_new(basins->count, sizeof *ranks);
  const bool is_ready = pools && ranks;
  for (uint32_t i = 0, kept = 0; is_ready && i < basins->count; i++)
    ranks[i] = keep[i] ? ++kept : 0;
  for (size_t i = 0; is_ready && i < basins->merger_count; i++) {
    const uint32_t a = nf_sets_root(pools, basins->mergers[i].sides[0]);
    const uint32_t b = nf_sets_root(pools, basins->mergers[i].sides[1]);
    if (!keep[a] || !keep[b])
      pools[keep[a] ? b : a] = keep[a] ? a : b;
  }
  for (uint32_t i = 0; is_ready && i < basins->count; i++)
    ranks[i] = ranks[nf_sets_root(pools, i)];
  for (size_t i = 0; is_ready && i < basins->objects; i++)
    labels[i] = basins->labels[i] == NF_NO_OBJECT ? 0 : ranks[basins->labels[i]];
  free(pools);
  free(ranks);
  return is_ready ? NF_OK : NF_NO_MEMORY;
}
