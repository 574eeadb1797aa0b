#include "base/memory.h"
#include "neighbors/layout.h"

#include <float.h>
#include <string.h>

enum {
  VALUES_IN_CHUNK = 1 << 14,
  // A subtree with at most this many coordinates is built in one go, inside the cache.
  VALUES_IN_SUBTREE = 1 << 15,
  // An odd number of cache lines between columns spreads them over the cache's sets.
  COLUMN_GAP = 8,
};

nf_status nf_points_check(nf_task *task, const double *points, size_t dimension, size_t begin,
                          size_t end) {
  const double largest = DBL_MAX / 4 / (double)dimension;
  for (size_t i = begin * dimension; i < end * dimension; i++)
    if (!(fabs(points[i]) <= largest))
      return nf_task_fail(task, NF_INVALID, "row %zu, column %zu is %g, %s", i / dimension + 1,
                          i % dimension + 1, points[i],
                          isfinite(points[i]) ? "so large that distances would overflow"
                                              : "not a finite number");
  return NF_OK;
}

typedef struct {
  nf_task *task;
  nf_tree *tree;
  const double *points;
  double *spare;
  uint64_t *sides;
  size_t depth; // of the nodes in hand
  bool to_leaves;
} building;

static nf_status copy_points(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const building *build = context;
  nf_tree *tree = build->tree;
  const nf_space space = tree->space;
  NF_TRY(nf_points_check(build->task, build->points, space.dimension, begin, end));
  for (size_t axis = 0; axis < space.dimension; axis++) {
    double *column = tree->columns + axis * tree->stride;
    for (size_t row = begin; row < end; row++)
      column[row] = nf_space_wrap(&space, axis, build->points[row * space.dimension + axis]) + 0.0;
  }
  for (size_t row = begin; row < end; row++)
    tree->site_rows[row] = (uint32_t)row;
  return NF_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): the tree is balanced, so at most 26 deep.
static void split_node(const building *build, nf_node node) {
  NF_KERNEL_PICK(build->task->level, nf_node_split)(build->tree, node, build->spare, build->sides);
  if (build->to_leaves && node.leaves > 1) {
    split_node(build, nf_node_child(node, false));
    split_node(build, nf_node_child(node, true));
  }
}

// The bits of an item spell the way from the root to its node.
static nf_status split_nodes(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const building *build = context;
  for (size_t item = begin; item < end; item++) {
    nf_node node = nf_node_root(build->tree);
    for (size_t bit = build->depth; bit-- > 0;)
      node = nf_node_child(node, item >> bit & 1);
    split_node(build, node);
  }
  return NF_OK;
}

static nf_status split_levels(building *build) {
  const nf_tree *tree = build->tree;
  for (; !build->to_leaves; build->depth++) {
    const size_t leaves = tree->leaves >> build->depth;
    build->to_leaves = leaves < 2 || leaves * NF_LEAF * tree->space.dimension <= VALUES_IN_SUBTREE;
    NF_TRY(nf_parallel_for(build->task, NULL, (size_t)1 << build->depth, 1, split_nodes, build));
  }
  return NF_OK;
}

static nf_status arrange_sites(building *build) {
  nf_tree *tree = build->tree;
  const size_t dimension = tree->space.dimension;
  tree->leaves = nf_size_blocks(tree->sites, NF_LEAF);
  for (size_t site = tree->sites; site < tree->leaves * NF_LEAF; site++) {
    tree->site_rows[site] = NF_NO_ROW;
    for (size_t axis = 0; axis < dimension; axis++)
      tree->columns[axis * tree->stride + site] = NAN;
  }
  tree->boxes = nf_memory_zeroed(4 * tree->leaves * dimension + NF_PAD, sizeof(double));
  tree->splits = nf_memory_new(2 * tree->leaves, sizeof(nf_split));
  build->spare = nf_memory_new(tree->leaves, (NF_LEAF + NF_PAD) * sizeof(double));
  build->sides = nf_memory_new(tree->leaves, sizeof(uint64_t));
  nf_status status = NF_NO_MEMORY;
  if (tree->boxes && tree->splits && build->spare && build->sides)
    status = tree->leaves > 0 ? split_levels(build) : NF_OK;
  free(build->spare);
  free(build->sides);
  return status;
}

static nf_status copy_space(nf_task *task, const nf_space *space, nf_tree *tree) {
  if (space->dimension < 1 || space->dimension > NF_TREE_MOST_COLUMNS)
    return nf_task_fail(task, NF_INVALID, "points need from 1 to %d columns, not %zu",
                        NF_TREE_MOST_COLUMNS, space->dimension);
  tree->space = (nf_space){space->dimension, space->metric, NULL};
  tree->periods = nf_memory_zeroed(space->dimension, sizeof(double));
  if (!tree->periods)
    return NF_NO_MEMORY;
  for (size_t axis = 0; space->periods && axis < space->dimension; axis++) {
    const double period = space->periods[axis];
    if (period != 0 && !(isnormal(period / 2) && period > 0))
      return nf_task_fail(task, NF_INVALID, "the period of column %zu cannot be %g", axis + 1,
                          period);
    tree->periods[axis] = fabs(period);
    if (period > 0)
      tree->space.periods = tree->periods;
  }
  return NF_OK;
}

static nf_status fill_tree(nf_task *task, const nf_space *space, const double *points, size_t count,
                           nf_tree *tree) {
  if (count > NF_TREE_MOST_POINTS)
    return nf_task_fail(task, NF_INVALID, "%zu points are above the limit of %zu", count,
                        NF_TREE_MOST_POINTS);
  NF_TRY(copy_space(task, space, tree));
  tree->count = tree->sites = count;
  tree->stride = nf_size_blocks(count, NF_LEAF) * NF_LEAF + COLUMN_GAP;
  tree->columns = nf_memory_new(tree->stride, space->dimension * sizeof(double));
  tree->order = tree->site_rows = nf_memory_new(tree->stride, sizeof(uint32_t));
  if (!tree->columns || !tree->site_rows)
    return NF_NO_MEMORY;
  building build = {.task = task, .tree = tree, .points = points};
  const size_t grain = nf_size_max(VALUES_IN_CHUNK / space->dimension, NF_LEAF);
  NF_TRY(nf_parallel_for(task, NULL, count, grain, copy_points, &build));

  uint32_t *twins = NULL;
  nf_status status = nf_twins_merge(task, tree, &twins);
  if (status == NF_OK)
    status = arrange_sites(&build);
  if (status == NF_OK && twins)
    status = nf_twins_place(tree, twins);
  free(twins);
  return status == NF_OK ? nf_copies_make(task, tree) : status;
}

nf_status nf_tree_build(nf_task *task, const nf_space *space, const double *points, size_t count,
                        nf_tree **tree) {
  *tree = nf_memory_zeroed(1, sizeof **tree);
  const nf_status status = *tree ? fill_tree(task, space, points, count, *tree) : NF_NO_MEMORY;
  if (status != NF_OK) {
    nf_tree_free(*tree);
    *tree = NULL;
  }
  return status;
}

void nf_tree_free(nf_tree *tree) {
  if (!tree)
    return;
  if (tree->order != tree->site_rows)
    free(tree->order);
  free(tree->columns);
  free(tree->site_rows);
  free(tree->first);
  free(tree->boxes);
  free(tree->splits);
  free(tree->periods);
  free(tree->rows);
  free(tree->shared_leaves);
  free(tree->shared_origin);
  free(tree);
}

size_t nf_tree_count(const nf_tree *tree) {
  return tree->count;
}

size_t nf_tree_bytes(const nf_tree *tree) {
  const size_t per_value = tree->rows ? 2 * sizeof(double) + sizeof(float) : sizeof(double);
  return (tree->stride + 4 * tree->leaves) * tree->space.dimension * per_value +
         (tree->stride + (tree->first ? tree->count + tree->sites : 0)) * sizeof(uint32_t);
}

const nf_space *nf_tree_space(const nf_tree *tree) {
  return &tree->space;
}

const uint32_t *nf_tree_order(const nf_tree *tree) {
  return tree->order;
}
