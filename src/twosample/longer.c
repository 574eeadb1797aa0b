#include "twosample/longer.h"

#include "base/memory.h"
#include "base/numbers.h"

static void free_scratch(nf_longer_lists *longer) {
  nf_searcher_free(longer->searcher);
  free(longer->distances);
}

static bool reserve(nf_longer_lists *longer, size_t length) {
  if (length <= longer->capacity)
    return true;
  free_scratch(longer);
  longer->searcher = nf_searcher_new(longer->kl->pool->tree, longer->level, length);
  longer->distances = nf_memory_new(length, sizeof *longer->distances);
  longer->capacity = longer->searcher && longer->distances ? length : 0;
  return longer->capacity > 0;
}

static void drop(nf_list *list) {
  free((void *)list->ticks); // the neighbours share its block
  *list = (nf_list){0};
}

const nf_list *nf_longer_find(nf_longer_lists *longer, size_t position, size_t length) {
  const nf_kl *kl = longer->kl;
  const nf_pool *pool = kl->pool;
  nf_list *list = &longer->lists[position % NF_TILE_POINTS];
  if (list->length > length)
    return list;
  drop(list);
  const size_t wanted = nf_size_max(length + length / 2 + 1, kl->plan.enough);
  const size_t found = nf_size_min(wanted, pool->count - 1);
  int64_t *ticks =
      reserve(longer, found) ? nf_memory_new(found, sizeof(int64_t) + sizeof(uint32_t)) : NULL;
  if (!ticks)
    return NULL;
  uint32_t *neighbors = (uint32_t *)(ticks + found);
  nf_searcher_knn(longer->searcher, nf_pool_point(pool, position), found,
                  nf_tree_order(pool->tree)[position], neighbors, longer->distances);
  for (size_t i = 0; i < found; i++)
    neighbors[i] = pool->tree_positions[neighbors[i]];
  const size_t kth = kl->k - 1;
  NF_KERNEL_PICK(longer->level, nf_ticks_measure)
  (longer->distances + kth, found - kth, pool->space.dimension, ticks + kth);
  *list = (nf_list){found, neighbors, NULL, ticks};
  return list;
}

void nf_longer_forget(nf_longer_lists *longer) {
  for (size_t i = 0; i < NF_TILE_POINTS; i++)
    if (longer->lists[i].length > 0)
      drop(&longer->lists[i]);
}

void nf_longer_free(nf_longer_lists *longer) {
  nf_longer_forget(longer);
  free_scratch(longer);
}
