// The inside of a tree: a balanced k-d tree over "sites", with full leaves of 64.
// Where many points are identical, each group of such twins is one site. Otherwise each point is.
#ifndef NF_NEIGHBORS_LAYOUT_H
#define NF_NEIGHBORS_LAYOUT_H

#include "base/numbers.h"
#include "neighbors/tree.h"

#include <float.h>

#define NF_LEAST_SCALE 0x1p-1000
#define NF_MOST_SCALE 0x1p1023

enum {
  NF_LEAF = 64, // one bit of a uint64_t for each site
  NF_PAD = 16,  // items that a vector may read or write past the end of a list
};

typedef struct {
  double value; // sites on the left are at most this, and those on the right at least
  size_t axis;
} nf_split;

struct nf_tree {
  nf_space space;
  size_t count, sites, leaves;
  size_t stride;       // between columns
  double *columns;     // the sites' wrapped coordinates; NaN fills the last leaf
  uint32_t *site_rows; // the lowest row of each site
  uint32_t *order;     // the row at each position; `site_rows` itself without twins
  uint32_t *first;     // sites + 1 positions, where each site's rows start; NULL without twins
  double *boxes;       // for each node, its lower corner and then its upper corner
  nf_split *splits;    // for each node
  double *periods;     // what `space` points to

  // Only in many dimensions; see copies.c.
  double *rows;
  float *shared_leaves; // (x - shared_origin) * shared_scale, laid out as a packet's leaf
  double *shared_origin;
  double shared_scale;
};

// Nodes are numbered in preorder, and their shape follows from the number of leaves.
typedef struct {
  uint32_t index, first_leaf, leaves;
} nf_node;

static inline nf_node nf_node_root(const nf_tree *tree) {
  return (nf_node){0, 0, (uint32_t)tree->leaves};
}

static inline nf_node nf_node_child(nf_node node, bool right) {
  const uint32_t half = (node.leaves + 1) / 2;
  return (nf_node){node.index + 1 + right * (2 * half - 1), node.first_leaf + right * half,
                   half - (right & node.leaves)};
}

static inline size_t nf_node_sites(const nf_tree *tree, nf_node node) {
  return nf_size_min((size_t)node.leaves * NF_LEAF,
                     tree->sites - (size_t)node.first_leaf * NF_LEAF);
}

static inline double *nf_node_box(const nf_tree *tree, nf_node node) {
  return tree->boxes + 2 * tree->space.dimension * node.index;
}

// The largest step along any axis from `point` to a corner of a node's box.
static inline double nf_node_reach(const nf_tree *tree, nf_node node, const double *point) {
  const double *low = nf_node_box(tree, node);
  const double *high = low + tree->space.dimension;
  double reach = 0;
  for (size_t axis = 0; axis < tree->space.dimension; axis++) {
    reach = point[axis] - low[axis] > reach ? point[axis] - low[axis] : reach;
    reach = high[axis] - point[axis] > reach ? high[axis] - point[axis] : reach;
  }
  return reach;
}

// The power of two that brings a length near 1, as far as a double can.
static inline double nf_frame_scale(double length) {
  return length < DBL_MIN ? NF_MOST_SCALE : fmax(ldexp(1, -ilogb(length)), NF_LEAST_SCALE);
}

static inline float *nf_shared_leaf(const nf_tree *tree, size_t leaf) {
  return tree->shared_leaves + leaf * (tree->space.dimension + 1) * NF_LEAF;
}

// Whether `point` is on the right of an inner node's split.
static inline bool nf_node_side(const nf_tree *tree, nf_node node, const double *point) {
  const nf_split split = tree->splits[node.index];
  return point[split.axis] > split.value;
}

// The position of a site's lowest row. Its other rows follow, up to that of the next site.
static inline size_t nf_site_position(const nf_tree *tree, size_t site) {
  return tree->first ? tree->first[site] : site;
}

static inline double nf_space_wrap(const nf_space *space, size_t axis, double x) {
  return space->periods && space->periods[axis] > 0 ? nf_period_wrap(x, space->periods[axis]) : x;
}

// NF_INVALID unless the rows from `begin` to `end` are small enough for every distance to be
// finite.
nf_status nf_points_check(nf_task *task, const double *points, size_t dimension, size_t begin,
                          size_t end);

// If many points are identical, keeps only the lowest row of each group as a site, and sets *twins
// to a new list of the next row in each row's group, or NF_NO_ROW.
nf_status nf_twins_merge(nf_task *task, nf_tree *tree, uint32_t **twins);

// Fills `order` and `first`, once the sites are in their places.
nf_status nf_twins_place(nf_tree *tree, const uint32_t *twins);

// Adds the copies that speed up searches in many dimensions.
nf_status nf_copies_make(nf_task *task, nf_tree *tree);

// Finds a node's box and, unless it is a leaf, deals its sites to its children. The result is the
// same on every level. For each leaf `spare` holds NF_LEAF + NF_PAD values and `sides` one word; a
// node uses only its own stretch of them.
NF_KERNEL_DECLARE(void, nf_node_split,
                  (nf_tree * tree, nf_node node, double *spare, uint64_t *sides));

#endif
