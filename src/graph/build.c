// Graphs from pairs, from the search tree, and from the graph of a lower level.
#include "base/memory.h"
#include "graph/graph.h"
#include "neighbors/tree.h"

#include <string.h>

static nf_status sort_rows(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  nf_lists *lists = context;
  for (size_t row = begin; row < end; row++)
    nf_items_sort(lists->items + lists->offsets[row], nf_lists_size(lists, row));
  return NF_OK;
}

static size_t copy_distinct(const void *context, size_t row, uint32_t *items) {
  const uint32_t *sorted = nf_lists_row(context, row);
  const size_t size = nf_lists_size(context, row);
  size_t kept = 0;
  for (size_t i = 0; i < size; i++) {
    if (sorted[i] == row || (i > 0 && sorted[i] == sorted[i - 1]))
      continue;
    if (items)
      items[kept] = sorted[i];
    kept++;
  }
  return kept;
}

nf_status nf_graph_from_pairs(nf_task *task, size_t count, const nf_pair *pairs, size_t pair_count,
                              nf_lists *graph) {
  nf_lists raw = {0};
  nf_status status = nf_lists_from_pairs(task, count, count, pairs, pair_count, &raw);
  if (status == NF_OK)
    status = nf_parallel_for(task, NULL, count, NF_ROW_GRAIN, sort_rows, &raw);
  if (status == NF_OK)
    status = nf_lists_build(task, count, count, copy_distinct, &raw, graph);
  nf_lists_free(&raw);
  return status;
}

nf_status nf_graph_radius(nf_task *task, const nf_places *places, size_t count, double radius,
                          nf_lists *graph) {
  nf_tree *tree = NULL;
  NF_TRY(nf_tree_build(task, &places->space, places->points, count, &tree));
  nf_neighbor_lists found = {0};
  const nf_status status =
      nf_tree_radius(task, tree, &(nf_radius_request){.radius = radius}, &found);
  nf_tree_free(tree);
  *graph = (nf_lists){count, count, found.offsets, found.index, true};
  return status;
}

nf_status nf_graph_nearest(nf_task *task, const nf_places *places, size_t count, size_t k,
                           nf_lists *graph) {
  *graph = (nf_lists){count, count, nf_memory_new(count + 1, sizeof(size_t)),
                      nf_memory_new(count, k * sizeof(uint32_t)), false};
  if (!graph->offsets || !graph->items)
    return NF_NO_MEMORY;
  for (size_t row = 0; row <= count; row++)
    graph->offsets[row] = row * k;
  nf_tree *tree = NULL;
  NF_TRY(nf_tree_build(task, &places->space, places->points, count, &tree));
  const nf_status status = nf_tree_knn(task, tree, &(nf_knn_request){.k = k}, graph->items, NULL);
  nf_tree_free(tree);
  NF_TRY(status);
  return nf_parallel_for(task, NULL, count, NF_ROW_GRAIN, sort_rows, graph);
}

// Neighbouring classes meet along many links. Remembering recent pairs drops most repeats before
// they take memory.
typedef struct {
  _Alignas(NF_ALIGNMENT) nf_pair *pairs;
  size_t count, capacity;
  uint64_t *recent;
} collector;

typedef struct {
  const nf_lists *graph;
  const int64_t *labels;
  int recent_bits;
  collector *collectors;
} contraction;

static bool make_room(collector *found, size_t more) {
  nf_pair *pairs =
      nf_memory_grow(found->pairs, &found->capacity, found->count + more, sizeof *pairs);
  if (pairs)
    found->pairs = pairs;
  return pairs != NULL;
}

static nf_status collect_pairs(void *context, size_t begin, size_t end, int worker) {
  const contraction job = *(const contraction *)context;
  const size_t *offsets = job.graph->offsets;
  const uint32_t *items = job.graph->items;
  const bool symmetric = job.graph->symmetric;
  collector *found = &job.collectors[worker];
  if (!found->recent)
    found->recent = nf_memory_zeroed((size_t)1 << job.recent_bits, sizeof *found->recent);
  if (!found->recent || !make_room(found, offsets[end] - offsets[begin]))
    return NF_NO_MEMORY;
  nf_pair *next = found->pairs + found->count;
  uint64_t *recent = found->recent;
  for (size_t row = begin; row < end; row++) {
    const uint64_t from = (uint64_t)job.labels[row];
    // Of a symmetric graph, the rising links are enough.
    const size_t least = symmetric ? row : 0;
    const size_t start = from ? offsets[row] : offsets[row + 1];
    for (size_t link = offsets[row + 1]; link-- > start && items[link] >= least;) {
      const uint64_t to = (uint64_t)job.labels[items[link]];
      const uint64_t key = from << 32 | to;
      uint64_t *slot = &recent[key * UINT64_C(0x9E3779B97F4A7C15) >> (64 - job.recent_bits)];
      *next = (nf_pair){(uint32_t)(from - 1), (uint32_t)(to - 1)};
      next += (*slot != key) & (to != 0) & (to != from);
      *slot = key;
    }
  }
  found->count = (size_t)(next - found->pairs);
  return NF_OK;
}

static nf_status join_collectors(collector *collectors, int count) {
  for (int worker = 1; worker < count; worker++) {
    const collector *other = &collectors[worker];
    if (other->count == 0)
      continue;
    if (!make_room(collectors, other->count))
      return NF_NO_MEMORY;
    memcpy(collectors->pairs + collectors->count, other->pairs, other->count * sizeof(nf_pair));
    collectors->count += other->count;
  }
  return NF_OK;
}

static nf_status add_reverses(collector *found) {
  const size_t count = found->count;
  if (!make_room(found, count))
    return NF_NO_MEMORY;
  for (size_t p = 0; p < count; p++)
    found->pairs[found->count++] = (nf_pair){found->pairs[p].item, found->pairs[p].row};
  return NF_OK;
}

nf_status nf_graph_contract(nf_task *task, const nf_lists *graph, const int64_t *labels,
                            size_t classes, nf_lists *contracted) {
  collector *collectors = nf_memory_zeroed((size_t)task->threads, sizeof *collectors);
  if (!collectors)
    return NF_NO_MEMORY;
  contraction job = {graph, labels, graph->count > NF_ROW_GRAIN ? 16 : 10, collectors};
  nf_status status = nf_parallel_for(task, NULL, graph->count, NF_ROW_GRAIN, collect_pairs, &job);
  if (status == NF_OK)
    status = join_collectors(collectors, task->threads);
  if (status == NF_OK && graph->symmetric)
    status = add_reverses(collectors);
  if (status == NF_OK)
    status = nf_graph_from_pairs(task, classes, collectors->pairs, collectors->count, contracted);
  for (int worker = 0; worker < task->threads; worker++) {
    free(collectors[worker].pairs);
    free(collectors[worker].recent);
  }
  free(collectors);
  contracted->symmetric = graph->symmetric;
  return status;
}
