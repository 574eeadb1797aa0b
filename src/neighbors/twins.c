// Identical points become one site, so that a search never wades through thousands of ties.
// Searches are right either way, so a sample decides whether looking for twins is worth its time.
#include "base/memory.h"
#include "neighbors/layout.h"

#include <string.h>

enum { SAMPLE_STEP = 16, ROWS_BETWEEN_POLLS = 1 << 14 };

// An open-addressed set of rows, which are equal if their coordinates are.
typedef struct {
  const nf_tree *tree;
  uint32_t *slots;
  size_t mask;
} row_set;

static uint64_t scramble(uint64_t x) {
  const __uint128_t product = (__uint128_t)x * UINT64_C(0x9E3779B97F4A7C15);
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static bool open_set(row_set *set, const nf_tree *tree, size_t count) {
  size_t size = 2;
  while (size < 2 * count)
    size *= 2;
  *set = (row_set){tree, nf_memory_new(size, sizeof(uint32_t)), size - 1};
  if (set->slots)
    memset(set->slots, 0xFF, size * sizeof(uint32_t));
  return set->slots;
}

static bool are_twins(const nf_tree *tree, size_t a, size_t b) {
  for (size_t axis = 0; axis < tree->space.dimension; axis++)
    if (tree->columns[axis * tree->stride + a] != tree->columns[axis * tree->stride + b])
      return false;
  return true;
}

// Puts `row` in the set, and returns the twin that it replaces, or NF_NO_ROW.
static uint32_t exchange(row_set *set, size_t row) {
  const nf_tree *tree = set->tree;
  uint64_t hash = 0;
  for (size_t axis = 0; axis < tree->space.dimension; axis++) {
    uint64_t bits = 0;
    memcpy(&bits, tree->columns + axis * tree->stride + row, sizeof bits);
    hash = scramble(hash ^ bits);
  }
  size_t slot = scramble(hash) & set->mask;
  while (set->slots[slot] != NF_NO_ROW && !are_twins(tree, set->slots[slot], row))
    slot = (slot + 1) & set->mask;
  const uint32_t twin = set->slots[slot];
  set->slots[slot] = (uint32_t)row;
  return twin;
}

// A group of a leaf's worth of twins shows in the sample nine times in ten.
static nf_status sample_twins(const nf_tree *tree, bool *found) {
  const size_t samples = tree->count / SAMPLE_STEP;
  row_set set;
  if (!open_set(&set, tree, samples))
    return NF_NO_MEMORY;
  for (size_t i = 0; i < samples && !*found; i++)
    *found = exchange(&set, i * SAMPLE_STEP + scramble(scramble(i)) % SAMPLE_STEP) != NF_NO_ROW;
  free(set.slots);
  return NF_OK;
}

// Links each row to the next of its group, and marks all but the lowest in `site_rows`.
static nf_status link_twins(nf_task *task, nf_tree *tree, uint32_t *twins) {
  row_set set;
  if (!open_set(&set, tree, tree->count))
    return NF_NO_MEMORY;
  nf_status status = NF_OK;
  for (size_t row = 0; row < tree->count && status == NF_OK; row++) {
    const uint32_t before = exchange(&set, row);
    twins[row] = NF_NO_ROW;
    if (before != NF_NO_ROW) {
      twins[before] = (uint32_t)row;
      tree->site_rows[row] = NF_NO_ROW;
    }
    if (row % ROWS_BETWEEN_POLLS == 0)
      status = nf_task_poll(task, NULL, 0);
  }
  free(set.slots);
  return status;
}

nf_status nf_twins_merge(nf_task *task, nf_tree *tree, uint32_t **twins) {
  bool found = false;
  NF_TRY(sample_twins(tree, &found));
  if (!found)
    return NF_OK;
  *twins = nf_memory_new(tree->count, sizeof **twins);
  if (!*twins)
    return NF_NO_MEMORY;
  NF_TRY(link_twins(task, tree, *twins));
  tree->sites = 0;
  for (size_t row = 0; row < tree->count; row++)
    if (tree->site_rows[row] != NF_NO_ROW)
      tree->site_rows[tree->sites++] = (uint32_t)row;
  for (size_t axis = 0; axis < tree->space.dimension; axis++) {
    double *column = tree->columns + axis * tree->stride;
    for (size_t site = 0; site < tree->sites; site++)
      column[site] = column[tree->site_rows[site]];
  }
  return NF_OK;
}

nf_status nf_twins_place(nf_tree *tree, const uint32_t *twins) {
  tree->order = nf_memory_new(tree->count, sizeof(uint32_t));
  tree->first = nf_memory_new(tree->sites + 1, sizeof(uint32_t));
  if (!tree->order || !tree->first)
    return NF_NO_MEMORY;
  uint32_t position = 0;
  for (size_t site = 0; site < tree->sites; site++) {
    tree->first[site] = position;
    for (uint32_t row = tree->site_rows[site]; row != NF_NO_ROW; row = twins[row])
      tree->order[position++] = row;
  }
  tree->first[tree->sites] = position;
  return NF_OK;
}
