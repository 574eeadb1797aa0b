#include "graph/search.h"

#include "base/memory.h"

// Without branches, which a heap would mispredict half of the time.
static bool comes_first(nf_reached a, nf_reached b) {
  return (a.cost < b.cost) | ((a.cost == b.cost) & (a.object < b.object));
}

static nf_status reach(nf_search *search, nf_reached entry, uint32_t previous) {
  nf_reached *heap =
      nf_memory_grow(search->heap, &search->heap_capacity, search->heap_size + 1, sizeof *heap);
  if (!heap)
    return NF_NO_MEMORY;
  search->heap = heap;
  search->cost[entry.object] = entry.cost;
  search->previous[entry.object] = previous;
  __builtin_prefetch(&search->graph->offsets[entry.object]);
  size_t at = search->heap_size++;
  for (; at > 0 && comes_first(entry, heap[(at - 1) / 2]); at = (at - 1) / 2)
    heap[at] = heap[(at - 1) / 2];
  heap[at] = entry;
  return NF_OK;
}

static nf_reached take_cheapest(nf_search *search) {
  nf_reached *heap = search->heap;
  const nf_reached cheapest = heap[0];
  const size_t size = --search->heap_size;
  size_t at = 0;
  for (size_t child = 1; child < size; at = child, child = 2 * at + 1) {
    // A second child past the end is the entry being placed, and choosing it ends the loop.
    child += comes_first(heap[child + 1], heap[child]);
    if (!comes_first(heap[child], heap[size]))
      break;
    heap[at] = heap[child];
  }
  heap[at] = heap[size];
  return cheapest;
}

nf_status nf_search_start(nf_search *search, uint32_t object) {
  return reach(search, (nf_reached){0, object}, NF_NO_OBJECT);
}

static nf_status follow_links(nf_search *search, nf_reached here) {
  const nf_lists *graph = search->graph;
  const nf_places *places = search->places;
  for (size_t link = graph->offsets[here.object]; link < graph->offsets[here.object + 1]; link++) {
    const uint32_t other = graph->items[link];
    if ((search->labels && search->labels[other] != search->labels[here.object]) ||
        search->cost[other] <= here.cost)
      continue;
    const double step = search->costs
                            ? search->costs[link]
                            : nf_space_distance(&places->space, nf_place(places, here.object),
                                                nf_place(places, other));
    const double cost = here.cost + step;
    if (cost < search->cost[other] && cost <= search->limit)
      NF_TRY(reach(search, (nf_reached){cost, other}, here.object));
  }
  return NF_OK;
}

// Objects come up in no order that memory has, so their links are fetched a few turns ahead.
static void prefetch_next_links(const nf_search *search) {
  for (size_t i = 0; i < 3 && i < search->heap_size; i++) {
    const size_t link = search->graph->offsets[search->heap[i].object];
    __builtin_prefetch(search->graph->items + link);
    if (search->costs)
      __builtin_prefetch(search->costs + link);
  }
}

nf_status nf_search_run(nf_task *task, nf_search *search) {
  for (size_t taken = 1; search->heap_size > 0; taken++) {
    if (taken % NF_ROW_GRAIN == 0)
      NF_TRY(nf_task_poll(task, NULL, 0));
    const nf_reached here = take_cheapest(search);
    prefetch_next_links(search);
    if (here.cost > search->cost[here.object])
      continue;
    search->farthest = here.object;
    NF_TRY(follow_links(search, here));
  }
  return NF_OK;
}
