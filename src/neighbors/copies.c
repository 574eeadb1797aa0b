// In many dimensions a search reads much of the tree, and is limited by memory. Two more copies of
// the sites then pay: leaves in single precision, in a frame that most packets can share, and rows.
#include "base/memory.h"
#include "neighbors/layout.h"

enum { LEAST_DIMENSION = 5, LEAVES_IN_CHUNK = 16, ORIGIN_SAMPLES = 15 };

static nf_status copy_leaves(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const nf_tree *tree = context;
  const size_t dimension = tree->space.dimension;
  for (size_t leaf = begin; leaf < end; leaf++) {
    float norms[NF_LEAF] = {0};
    for (size_t axis = 0; axis < dimension; axis++) {
      const double *column = tree->columns + axis * tree->stride + leaf * NF_LEAF;
      for (size_t i = 0; i < NF_LEAF; i++)
        tree->rows[(leaf * NF_LEAF + i) * dimension + axis] = column[i];
      if (!tree->shared_leaves)
        continue;
      float *framed = nf_shared_leaf(tree, leaf) + axis * NF_LEAF;
      for (size_t i = 0; i < NF_LEAF; i++) {
        framed[i] = (float)((column[i] - tree->shared_origin[axis]) * tree->shared_scale);
        norms[i] += framed[i] * framed[i];
      }
    }
    for (size_t i = 0; tree->shared_leaves && i < NF_LEAF; i++)
      nf_shared_leaf(tree, leaf)[dimension * NF_LEAF + i] = norms[i];
  }
  return NF_OK;
}

// The median of a few sites, which outliers do not move.
static double find_middle(const double *column, size_t count) {
  double sorted[ORIGIN_SAMPLES];
  for (size_t i = 0; i < ORIGIN_SAMPLES; i++) {
    const double x = column[i * count / ORIGIN_SAMPLES];
    size_t j = i;
    for (; j > 0 && sorted[j - 1] > x; j--)
      sorted[j] = sorted[j - 1];
    sorted[j] = x;
  }
  return sorted[ORIGIN_SAMPLES / 2];
}

static nf_status choose_shared_frame(nf_tree *tree) {
  const size_t dimension = tree->space.dimension;
  tree->shared_origin = nf_memory_new(dimension, sizeof(double));
  tree->shared_leaves = nf_memory_new(tree->leaves * NF_LEAF, (dimension + 1) * sizeof(float));
  if (!tree->shared_origin || !tree->shared_leaves)
    return NF_NO_MEMORY;
  for (size_t axis = 0; axis < dimension; axis++)
    tree->shared_origin[axis] = find_middle(tree->columns + axis * tree->stride, tree->sites);
  tree->shared_scale = nf_frame_scale(nf_node_reach(tree, nf_node_root(tree), tree->shared_origin));
  return NF_OK;
}

nf_status nf_copies_make(nf_task *task, nf_tree *tree) {
  if (tree->space.dimension < LEAST_DIMENSION || tree->leaves == 0)
    return NF_OK;
  tree->rows = nf_memory_new(tree->leaves * NF_LEAF, tree->space.dimension * sizeof(double));
  if (!tree->rows)
    return NF_NO_MEMORY;
  // Steps on a periodic axis depend on where they are taken from.
  if (!tree->space.periods)
    NF_TRY(choose_shared_frame(tree));
  return nf_parallel_for(task, NULL, tree->leaves, LEAVES_IN_CHUNK, copy_leaves, tree);
}
