#include "twosample/sweep.h"

#include "base/numbers.h"
#include "base/simd.h"

// Vectors of points that try a candidate together.
enum { GROUP = 4, GROUP_POINTS = GROUP * NF_F64_LANES };

typedef struct {
  const double *axes; // dimension × stride
  size_t count;
} candidates;

typedef struct {
  const nf_sweep *sweep;
  size_t dimension, k, stride;
  const double *periods;
  double *nearest, *farthest; // squared bounds on each candidate's distance from a box
  double *best;               // the k smallest so far
  size_t next_member;         // the first that is not before the current box
} sweeper;

// As nf_space_step between wrapped coordinates, up to its sign.
NF_INLINE nf_f64v step_along(const sweeper *own, size_t axis, nf_f64v from, double to) {
  const nf_f64v step = from - to;
  if (!own->periods || own->periods[axis] == 0)
    return step;
  return nf_f64v_min(nf_f64v_abs(step), own->periods[axis] - nf_f64v_abs(step));
}

static void bound_distances(const sweeper *own, candidates from, const double *bounds) {
  for (size_t i = 0; i < from.count; i += NF_F64_LANES) {
    nf_f64v nearest = {0}, farthest = {0};
    for (size_t axis = 0; axis < own->dimension; axis++) {
      const nf_f64v x = nf_f64v_load(from.axes + axis * own->stride + i);
      const nf_f64v step = nf_f64v_abs(step_along(own, axis, x, bounds[2 * axis]));
      const nf_f64v near = nf_f64v_max(step - bounds[2 * axis + 1], nf_f64v_fill(0));
      const nf_f64v far = step + bounds[2 * axis + 1];
      nearest += near * near;
      farthest += far * far;
    }
    nf_f64v_store(own->nearest + i, nearest);
    nf_f64v_store(own->farthest + i, farthest);
  }
}

// The first few values mostly enter the list, so they are not worth a test.
static double kth_smallest(const double *values, size_t count, size_t k, double *best) {
  for (size_t rank = 0; rank < k; rank++)
    best[rank] = INFINITY;
  for (size_t i = 0; i < count; i++) {
    double value = values[i];
    if (i >= 4 * k && value >= best[k - 1])
      continue;
    for (size_t rank = 0; rank < k; rank++) {
      const double held = best[rank];
      best[rank] = held < value ? held : value;
      value = held > value ? held : value;
    }
  }
  return best[k - 1];
}

// Keeps the candidates that may be among the k nearest to some point of the box.
static candidates narrow(const sweeper *own, candidates from, const double *bounds, double *axes) {
  bound_distances(own, from, bounds);
  const double limit = kth_smallest(own->farthest, from.count, own->k, own->best) * (1 + 1e-9);
  size_t kept = 0;
  for (size_t i = 0; i < from.count; i++)
    kept += own->nearest[i] <= limit;
  if (kept == from.count)
    return from;
  for (size_t axis = 0; axis < own->dimension; axis++)
    for (size_t i = 0, to = axis * own->stride; i < from.count; i++) {
      axes[to] = from.axes[axis * own->stride + i];
      to += own->nearest[i] <= limit;
    }
  return (candidates){axes, kept};
}

// Squares are added in axis order and without FMA, to agree with the tree to the last bit.
NF_INLINE void reach_group(const sweeper *own, candidates from, const double *points,
                           double *reach) {
  nf_f64v *best = (nf_f64v *)own->best;
  const size_t k = own->k, dimension = own->dimension, stride = own->stride;
  for (size_t slot = 0; slot < k * GROUP; slot++)
    best[slot] = nf_f64v_fill(INFINITY);
  for (size_t i = 0; i < from.count; i++) {
    nf_f64v squares[GROUP] = {0};
    for (size_t axis = 0; axis < dimension; axis++)
      for (size_t v = 0; v < GROUP; v++) {
        const nf_f64v x = nf_f64v_load(points + axis * NF_BOX_POINTS + v * NF_F64_LANES);
        const nf_f64v step = step_along(own, axis, x, from.axes[axis * stride + i]);
        squares[v] += step * step;
      }
    for (size_t rank = 0; rank < k; rank++)
      for (size_t v = 0; v < GROUP; v++) {
        const nf_f64v held = best[rank * GROUP + v];
        best[rank * GROUP + v] = nf_f64v_min(held, squares[v]);
        squares[v] = nf_f64v_max(held, squares[v]);
      }
  }
  for (size_t v = 0; v < GROUP; v++)
    nf_f64v_store(reach + v * NF_F64_LANES, nf_f64v_sqrt(best[(k - 1) * GROUP + v]));
}

static int64_t sum_smallest_box(sweeper *own, candidates from, size_t begin) {
  const nf_sweep *sweep = own->sweep;
  const double *points = sweep->boxes->coordinates + begin * own->dimension;
  double reach[NF_BOX_POINTS];
  for (size_t at = 0; at < NF_BOX_POINTS; at += GROUP_POINTS)
    reach_group(own, from, points + at, reach + at);
  const size_t count = nf_size_min(NF_BOX_POINTS, sweep->pool->count - begin);
  // A distance of 1 is no ticks.
  while (own->next_member < sweep->member_count && sweep->members[own->next_member] < begin + count)
    reach[sweep->members[own->next_member++] - begin] = 1;
  int64_t ticks[NF_BOX_POINTS], sum = 0;
  NF_KERNEL(nf_ticks_measure)(reach, count, own->dimension, ticks);
  for (size_t i = 0; i < count; i++)
    sum += ticks[i];
  return sum;
}

// NOLINTNEXTLINE(misc-no-recursion): at most NF_BOX_TIERS deep.
static int64_t sum_box(sweeper *own, candidates from, int tier, size_t box) {
  const nf_sweep *sweep = own->sweep;
  const size_t begin = box * nf_box_points(tier);
  if (begin >= sweep->pool->count)
    return 0;
  const candidates near =
      narrow(own, from, sweep->boxes->bounds[tier] + box * 2 * own->dimension,
             sweep->scratch + (size_t)(tier + 1) * own->dimension * own->stride);
  if (tier == 0)
    return sum_smallest_box(own, near, begin);
  int64_t sum = 0;
  for (size_t branch = 0; branch < NF_BOX_BRANCHES; branch++)
    sum += sum_box(own, near, tier - 1, box * NF_BOX_BRANCHES + branch);
  return sum;
}

int64_t NF_KERNEL(nf_sweep_box)(const nf_sweep *sweep, int tier, size_t box) {
  const nf_pool *pool = sweep->pool;
  const size_t dimension = pool->space.dimension, stride = nf_sweep_stride(sweep->member_count);
  double *rest = sweep->scratch + (NF_BOX_TIERS + 1) * dimension * stride;
  sweeper own = {sweep, dimension,     sweep->k,          stride, pool->space.periods,
                 rest,  rest + stride, rest + 2 * stride, 0};
  for (size_t i = 0; i < sweep->member_count; i++) {
    own.next_member += sweep->members[i] < box * nf_box_points(tier);
    for (size_t axis = 0; axis < dimension; axis++)
      sweep->scratch[axis * stride + i] = nf_pool_point(pool, sweep->members[i])[axis];
  }
  return sum_box(&own, (candidates){sweep->scratch, sweep->member_count}, tier, box);
}
