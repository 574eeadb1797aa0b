// Gabriel and relative-neighbourhood edges in any dimension. Each near site casts a shadow, in
// which no edge can end, so the search from a site skips most of the tree. What is left is checked.
#include "geometry/leaves.h"
#include "geometry/proximity.h"

enum { MOST_BLOCKERS = 96 };

// Keeps the tests on whole boxes clear of ties, which only the test on sites may decide.
static const double MARGIN = 1 + 1e-6;

typedef struct {
  const nf_tree *tree;
  bool gabriel;
  // A site blocks an edge of squared length 1 if its squared distances from the two ends are
  // each below `each`, and together at most `together`.
  double each, together;
  nf_node path[NF_MOST_DEPTH]; // from the root to the leaf in hand
  size_t depth, site, blocker_count;
  double *from, *to, *blockers;
  double blocker_squares[MOST_BLOCKERS];
  nf_edges *edges;
} searcher;

NF_INLINE nf_i64v blocks(const searcher *s, nf_f64v a, nf_f64v b, nf_f64v edge) {
  return (nf_f64v_max(a, b) < edge * s->each) & (a + b <= edge * s->together);
}

static bool box_may_block(const searcher *s, nf_node node, double square) {
  const size_t dimension = s->tree->space.dimension;
  const double *box = nf_node_box(s->tree, node);
  double from = 0, to = 0, middle = 0;
  for (size_t axis = 0; axis < dimension; axis++) {
    const double low = box[axis] - s->from[axis], high = box[dimension + axis] - s->from[axis];
    const double step = s->to[axis] - s->from[axis];
    const double a = nf_gap(low, high, 0), b = nf_gap(low, high, step);
    const double c = nf_gap(low, high, step / 2);
    from += a * a;
    to += b * b;
    middle += c * c;
  }
  return nf_larger(from, to) < square * MARGIN &&
         2 * middle + square / 2 <= square * s->together * MARGIN;
}

static bool leaf_blocks(const searcher *s, size_t leaf, double square) {
  nf_leaf_values a, b;
  nf_leaf_squares(s->tree, leaf, s->from, &a);
  nf_leaf_squares(s->tree, leaf, s->to, &b);
  nf_i64v found = {0};
  for (int i = 0; i < NF_LEAF_VECTORS; i++)
    found |= blocks(s, a.vectors[i], b.vectors[i], nf_f64v_fill(square));
  int64_t any = 0;
  for (int lane = 0; lane < NF_F64_LANES; lane++)
    any |= found[lane];
  return any != 0;
}

// NOLINTNEXTLINE(misc-no-recursion): the tree is balanced.
static bool node_blocks(const searcher *s, nf_node node, double square) {
  if (!box_may_block(s, node, square))
    return false;
  if (node.leaves == 1)
    return leaf_blocks(s, node.first_leaf, square);
  const bool side = nf_node_side(s->tree, node, s->from);
  return node_blocks(s, nf_node_child(node, side), square) ||
         node_blocks(s, nf_node_child(node, !side), square);
}

// The lowest node above the site whose box holds everything within that squared distance.
static nf_node node_around(const searcher *s, double square) {
  const size_t dimension = s->tree->space.dimension;
  size_t depth = s->depth;
  for (; depth > 0; depth--) {
    const double *box = nf_node_box(s->tree, s->path[depth]);
    double room = -INFINITY;
    for (size_t axis = 0; axis < dimension; axis++)
      room = nf_larger(room,
                       nf_larger(box[axis] - s->from[axis], s->from[axis] - box[dimension + axis]));
    if (room * room > square * MARGIN)
      break;
  }
  return s->path[depth];
}

static bool box_in_shadow(const searcher *s, nf_node node) {
  const size_t dimension = s->tree->space.dimension;
  const double *low = nf_node_box(s->tree, node), *high = low + dimension;
  double nearest = 0;
  for (size_t axis = 0; !s->gabriel && axis < dimension; axis++) {
    const double gap = nf_gap(low[axis], high[axis], s->from[axis]);
    nearest += gap * gap;
  }
  for (size_t i = 0; i < s->blocker_count; i++) {
    double beyond = 0; // the least product of the steps to the blocker and into the box
    for (size_t axis = 0; axis < dimension; axis++) {
      const double step = s->blockers[i * dimension + axis] - s->from[axis];
      beyond -= nf_larger(step * (s->from[axis] - low[axis]), step * (s->from[axis] - high[axis]));
    }
    const double square = s->blocker_squares[i];
    if (s->gabriel ? beyond >= square : 2 * beyond > square * MARGIN && nearest > square * MARGIN)
      return true;
  }
  return false;
}

// Sets the squared distances of the sites that are in the blocker's shadow to infinity.
NF_INLINE void shade(const searcher *s, size_t leaf, const double *blocker, double square,
                     nf_leaf_values *lit) {
  nf_leaf_values onward;
  nf_leaf_squares(s->tree, leaf, blocker, &onward);
  for (int i = 0; i < NF_LEAF_VECTORS; i++)
    lit->vectors[i] =
        nf_f64v_choose(blocks(s, nf_f64v_fill(square), onward.vectors[i], lit->vectors[i]),
                       nf_f64v_fill(INFINITY), lit->vectors[i]);
}

static nf_status visit_leaf(searcher *s, size_t leaf) {
  const nf_tree *tree = s->tree;
  const size_t dimension = tree->space.dimension;
  nf_leaf_values lit;
  nf_leaf_squares(tree, leaf, s->from, &lit);
  if (leaf == s->site / NF_LEAF)
    lit.values[s->site % NF_LEAF] = INFINITY;
  for (size_t i = 0; i < s->blocker_count; i++) {
    shade(s, leaf, s->blockers + i * dimension, s->blocker_squares[i], &lit);
    if (i % 4 == 3 && nf_leaf_least(&lit) == INFINITY)
      return NF_OK;
  }
  for (;;) {
    const double square = nf_leaf_least(&lit);
    if (square == INFINITY)
      return NF_OK;
    size_t lane = 0;
    while (lit.values[lane] != square)
      lane++;
    const size_t site = leaf * NF_LEAF + lane;
    nf_site_read(tree, site, s->to);
    if (site > s->site && !node_blocks(s, node_around(s, square), square))
      NF_TRY(nf_edges_add(s->edges, tree->site_rows[s->site], tree->site_rows[site]));
    lit.values[lane] = INFINITY;
    shade(s, leaf, s->to, square, &lit);
    if (s->blocker_count < MOST_BLOCKERS) {
      memcpy(s->blockers + s->blocker_count * dimension, s->to, dimension * sizeof(double));
      s->blocker_squares[s->blocker_count++] = square;
    }
  }
}

// NOLINTNEXTLINE(misc-no-recursion): the tree is balanced.
static nf_status visit(searcher *s, nf_node node) {
  if (box_in_shadow(s, node))
    return NF_OK;
  if (node.leaves == 1)
    return visit_leaf(s, node.first_leaf);
  const bool side = nf_node_side(s->tree, node, s->from);
  NF_TRY(visit(s, nf_node_child(node, side)));
  return visit(s, nf_node_child(node, !side));
}

static nf_status link_site(searcher *s) {
  nf_site_read(s->tree, s->site, s->from);
  s->blocker_count = 0;
  NF_TRY(visit_leaf(s, s->site / NF_LEAF));
  for (size_t depth = s->depth; depth > 0; depth--)
    if (s->path[depth].first_leaf == s->path[depth - 1].first_leaf)
      NF_TRY(visit(s, nf_node_child(s->path[depth - 1], true)));
  return NF_OK;
}

nf_status NF_KERNEL(nf_unblocked_edges)(nf_task *task, const nf_tree *tree, nf_proximity rule,
                                        size_t leaf, nf_edges *edges) {
  const size_t dimension = tree->space.dimension;
  const bool gabriel = rule == NF_GABRIEL;
  searcher s = {.tree = tree,
                .gabriel = gabriel,
                .each = gabriel ? 1 : 1 - NF_RADIUS_TOLERANCE,
                .together = gabriel ? 1 + NF_RADIUS_TOLERANCE : 2,
                .path = {nf_node_root(tree)},
                .from = nf_memory_new(MOST_BLOCKERS + 2, dimension * sizeof(double)),
                .edges = edges};
  if (!s.from)
    return NF_NO_MEMORY;
  s.to = s.from + dimension;
  s.blockers = s.to + dimension;
  for (; s.path[s.depth].leaves > 1; s.depth++) {
    const nf_node node = s.path[s.depth];
    s.path[s.depth + 1] = nf_node_child(node, leaf >= nf_node_child(node, true).first_leaf);
  }
  nf_status status = NF_OK;
  const size_t end = nf_size_min((leaf + 1) * NF_LEAF, tree->sites);
  for (s.site = leaf * NF_LEAF; status == NF_OK && s.site < end; s.site++) {
    status = link_site(&s);
    if (status == NF_OK && dimension > 3)
      status = nf_task_poll(task, "linking", (double)s.site / (double)tree->sites);
  }
  free(s.from);
  return status;
}
