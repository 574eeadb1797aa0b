// The nearest site in another component, for the spanning tree.
#include "geometry/leaves.h"
#include "geometry/proximity.h"

// Covers the rounding of the bounds, which only rule sites out.
static const double MARGIN = 1 + 1e-9;

typedef struct {
  const nf_tree *tree;
  const uint32_t *of_sites, *of_nodes;
  uint32_t component, found;
  double *from, *to;
  double distance;
} searcher;

static double box_distance(const searcher *s, nf_node node) {
  const nf_space *space = &s->tree->space;
  const double *low = nf_node_box(s->tree, node), *high = low + space->dimension;
  double squares = 0, sum = 0, largest = 0;
  for (size_t axis = 0; axis < space->dimension; axis++) {
    const double x = s->from[axis], period = space->periods ? space->periods[axis] : 0;
    double gap = nf_gap(low[axis], high[axis], x);
    const double around = period - nf_larger(high[axis] - x, x - low[axis]);
    gap = period > 0 && around < gap ? around : gap;
    squares += gap * gap;
    sum += gap;
    largest = nf_larger(largest, gap);
  }
  if (space->metric == NF_EUCLIDEAN)
    return sqrt(squares);
  return space->metric == NF_MANHATTAN ? sum : largest;
}

static void visit_leaf(searcher *s, nf_node node) {
  const nf_tree *tree = s->tree;
  const bool is_plain = tree->space.metric == NF_EUCLIDEAN && !tree->space.periods;
  nf_leaf_values squares;
  nf_leaf_squares(tree, node.first_leaf, s->from, &squares);
  if (is_plain && nf_leaf_least(&squares) > s->distance * s->distance * MARGIN)
    return;
  for (size_t lane = 0, sites = nf_node_sites(tree, node); lane < sites; lane++) {
    const size_t site = (size_t)node.first_leaf * NF_LEAF + lane;
    if (s->of_sites[site] == s->component ||
        (is_plain && squares.values[lane] > s->distance * s->distance * MARGIN))
      continue;
    nf_site_read(tree, site, s->to);
    const double distance = nf_space_distance(&tree->space, s->from, s->to);
    if (distance < s->distance ||
        (distance == s->distance &&
         (s->found == NF_NO_ROW || tree->site_rows[site] < tree->site_rows[s->found]))) {
      s->distance = distance;
      s->found = (uint32_t)site;
    }
  }
}

// NOLINTNEXTLINE(misc-no-recursion): the tree is balanced.
static void visit(searcher *s, nf_node node) {
  if (s->of_nodes[node.index] == s->component || box_distance(s, node) > s->distance * MARGIN)
    return;
  if (node.leaves == 1) {
    visit_leaf(s, node);
    return;
  }
  const bool side = nf_node_side(s->tree, node, s->from);
  visit(s, nf_node_child(node, side));
  visit(s, nf_node_child(node, !side));
}

uint32_t NF_KERNEL(nf_nearest_stranger)(const nf_tree *tree, const uint32_t *of_sites,
                                        const uint32_t *of_nodes, size_t site, double *scratch,
                                        double *distance) {
  searcher s = {tree,
                of_sites,
                of_nodes,
                of_sites[site],
                NF_NO_ROW,
                scratch,
                scratch + tree->space.dimension,
                *distance};
  nf_site_read(tree, site, s.from);
  visit(&s, nf_node_root(tree));
  *distance = s.distance;
  return s.found;
}
