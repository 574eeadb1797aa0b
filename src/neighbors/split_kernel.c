// One step of building a tree. The NaN that fills the last leaf fails every comparison, so it stays
// on the right and no loop needs a tail.
#include "neighbors/lanes.h"
#include "neighbors/layout.h"

static void find_range(const double *values, size_t padded, double *low, double *high) {
  nf_f64v least[2] = {nf_f64v_fill(INFINITY), nf_f64v_fill(INFINITY)};
  nf_f64v most[2] = {-least[0], -least[0]};
  for (size_t i = 0; i < padded; i += 2 * (size_t)NF_F64_LANES) {
    for (size_t j = 0; j < 2; j++) {
      const nf_f64v v = nf_f64v_load(values + i + j * NF_F64_LANES);
      least[j] = nf_f64v_min(v, least[j]);
      most[j] = nf_f64v_max(v, most[j]);
    }
  }
  *low = nf_f64v_least(nf_f64v_min(least[0], least[1]));
  *high = -nf_f64v_least(-nf_f64v_max(most[0], most[1]));
}

// The median of three values from scattered places, which no natural order of the input defeats.
static double pick_pivot(const double *values, size_t count, uint64_t *state) {
  double picks[3];
  for (int i = 0; i < 3; i++) {
    *state = *state * UINT64_C(6364136223846793005) + 1;
    picks[i] = values[(*state >> 32) * count >> 32];
  }
  const double low = picks[0] < picks[1] ? picks[0] : picks[1];
  const double high = picks[0] > picks[1] ? picks[0] : picks[1];
  const double capped = high < picks[2] ? high : picks[2];
  return low > capped ? low : capped;
}

// The value that has `rank` others before it. *ties is how many of those equal it.
static double select_value(const double *values, size_t count, size_t rank, double *spare,
                           size_t *ties) {
  for (uint64_t state = count;; values = spare) {
    const nf_f64v pivot = nf_f64v_fill(pick_pivot(values, count, &state));
    size_t below = 0;
    size_t at_most = 0;
    for (size_t i = 0; i < count; i += NF_F64_LANES) {
      below += nf_lanes_count(nf_f64v_below(nf_f64v_load(values + i), pivot));
      at_most += nf_lanes_count(nf_f64v_at_most(nf_f64v_load(values + i), pivot));
    }
    if (rank >= below && rank < at_most) {
      *ties = rank - below;
      return pivot[0];
    }
    const bool upper = rank >= at_most;
    const nf_f64v sign = nf_f64v_fill(1 - 2 * upper);
    size_t kept = 0;
    for (size_t i = 0; i < count; i += NF_F64_LANES) {
      const nf_f64v v = nf_f64v_load(values + i);
      const unsigned mask = nf_f64v_below(v * sign, pivot * sign);
      nf_f64v_pack(spare + kept, v, mask);
      kept += nf_lanes_count(mask);
    }
    nf_f64v_store(spare + kept, nf_f64v_fill(NAN));
    rank -= upper * at_most;
    count = kept;
  }
}

// Sets a bit for each value that goes left: those below the pivot, and the first `ties` at it.
static void mark_left(const double *values, size_t leaves, double pivot, size_t ties,
                      uint64_t *sides) {
  for (size_t leaf = 0; leaf < leaves; leaf++) {
    uint64_t below = 0;
    uint64_t at_most = 0;
    NF_UNROLL
    for (size_t i = 0; i < NF_LEAF; i += NF_F64_LANES) {
      const nf_f64v v = nf_f64v_load(values + leaf * NF_LEAF + i);
      below |= (uint64_t)nf_f64v_below(v, nf_f64v_fill(pivot)) << i;
      at_most |= (uint64_t)nf_f64v_at_most(v, nf_f64v_fill(pivot)) << i;
    }
    for (; ties > 0 && at_most != below; ties--)
      below |= (at_most ^ below) & -(at_most ^ below);
    sides[leaf] = below;
  }
}

// Moves the marked items of `size` bytes to the front, keeping the order of both sides.
NF_INLINE void partition(void *items, size_t size, size_t leaves, const uint64_t *sides,
                         void *spare) {
  const size_t lanes = NF_VECTOR_BYTES / size;
  const unsigned all = (1U << lanes) - 1;
  char *left = items;
  char *right = spare;
  for (size_t leaf = 0; leaf < leaves; leaf++) {
    const uint64_t marks = sides[leaf];
    NF_UNROLL
    for (size_t i = 0; i < NF_LEAF; i += lanes) {
      const nf_i32v v = nf_i32v_load((char *)items + (leaf * NF_LEAF + i) * size);
      const unsigned mask = marks >> i & all;
      if (size == sizeof(double)) {
        nf_f64v_pack((double *)left, (nf_f64v)v, mask);
        nf_f64v_pack((double *)right, (nf_f64v)v, mask ^ all);
      } else {
        nf_i32v_pack(left, v, mask);
        nf_i32v_pack(right, v, mask ^ all);
      }
      left += nf_lanes_count(mask) * size;
      right += (lanes - nf_lanes_count(mask)) * size;
    }
  }
  memcpy(left, spare, (size_t)(right - (char *)spare));
}

void NF_KERNEL(nf_node_split)(nf_tree *tree, nf_node node, double *spare, uint64_t *sides) {
  const size_t dimension = tree->space.dimension;
  const size_t begin = (size_t)node.first_leaf * NF_LEAF;
  double *columns = tree->columns + begin;
  double *low = nf_node_box(tree, node);
  double *high = low + dimension;
  size_t widest = 0;
  for (size_t axis = 0; axis < dimension; axis++) {
    find_range(columns + axis * tree->stride, (size_t)node.leaves * NF_LEAF, low + axis,
               high + axis);
    widest = high[axis] - low[axis] > high[widest] - low[widest] ? axis : widest;
  }
  if (node.leaves == 1)
    return;

  spare += (size_t)node.first_leaf * (NF_LEAF + NF_PAD);
  sides += node.first_leaf;
  const double *keys = columns + widest * tree->stride;
  const size_t on_left = nf_node_sites(tree, nf_node_child(node, false));
  size_t ties = 0;
  const double pivot = select_value(keys, nf_node_sites(tree, node), on_left, spare, &ties);
  tree->splits[node.index] = (nf_split){pivot, widest};
  mark_left(keys, node.leaves, pivot, ties, sides);
  for (size_t axis = 0; axis < dimension; axis++)
    partition(columns + axis * tree->stride, sizeof(double), node.leaves, sides, spare);
  partition(tree->site_rows + begin, sizeof(uint32_t), node.leaves, sides, spare);
}
