// One link in each lane, and a loop over the axes.
#include "base/numbers.h"
#include "base/simd.h"
#include "graph/measure.h"

#include <float.h>
#include <math.h>

enum { LANES = NF_F64_LANES, BLOCK = 512, RUN = 8 };

// Sums of squares between these bounds can be multiplied together.
static const double SMALLEST_SQUARE = 0x1p-500;
static const double LARGEST_SQUARE = 0x1p500;
static const double ROUNDER = 0x1.8p52;

// The ends of LANES links, as offsets into a row-major matrix.
typedef struct {
  const size_t *from, *to;
} lane_ends;

NF_INLINE nf_f64v gather(const double *values, const size_t *at) {
#if defined(__AVX512F__)
  return _mm512_i64gather_pd(_mm512_loadu_si512(at), values, sizeof *values);
#else
  nf_f64v v = {0};
  for (int lane = 0; lane < LANES; lane++)
    v[lane] = values[at[lane]];
  return v;
#endif
}

NF_INLINE bool any_lane(nf_i64v held) {
  int64_t any = 0;
  for (int lane = 0; lane < LANES; lane++)
    any |= held[lane];
  return any != 0;
}

NF_INLINE nf_f64v component(const nf_link_vector *vector, lane_ends ends, size_t axis) {
  nf_f64v x = {0};
  if (vector->at_from != 0)
    x = vector->at_from * gather(vector->values + axis, ends.from);
  if (vector->at_to != 0)
    x += vector->at_to * gather(vector->values + axis, ends.to);
  const double period = vector->periods ? vector->periods[axis] : 0;
  if (period != 0)
    x -= period * ((x * (1 / period) + ROUNDER) - ROUNDER);
  return x;
}

NF_INLINE nf_i64v is_extreme(nf_f64v square) {
  return (square < SMALLEST_SQUARE) | (square > LARGEST_SQUARE);
}

// The power of two that brings the largest component near 1, and so changes no digit.
static nf_f64v rescaling(const nf_link_vector *vector, lane_ends ends, size_t dimension) {
  nf_f64v largest = nf_f64v_fill(DBL_MIN);
  for (size_t axis = 0; axis < dimension; axis++)
    largest = nf_f64v_max(nf_f64v_abs(component(vector, ends, axis)), largest);
  return 1 / (nf_f64v)((nf_i64v)largest & (INT64_C(0x7FF) << 52));
}

NF_INLINE nf_f64v squared(const nf_measure *measure, lane_ends ends, nf_f64v factor) {
  nf_f64v sum = {0};
  for (size_t axis = 0; axis < measure->dimension; axis++) {
    const nf_f64v x = component(&measure->a, ends, axis) * factor;
    sum += x * x;
  }
  return sum;
}

NF_INLINE nf_f64v length(const nf_measure *measure, lane_ends ends) {
  const nf_f64v square = squared(measure, ends, nf_f64v_fill(1));
  if (!any_lane(is_extreme(square)))
    return nf_f64v_sqrt(square);
  const nf_f64v factor = rescaling(&measure->a, ends, measure->dimension);
  return nf_f64v_sqrt(squared(measure, ends, factor)) / factor;
}

typedef struct {
  nf_f64v aa, ab, bb;
} products;

NF_INLINE products multiply(const nf_measure *measure, lane_ends ends, nf_f64v a_factor,
                            nf_f64v b_factor) {
  products sums = {0};
  for (size_t axis = 0; axis < measure->dimension; axis++) {
    const nf_f64v a = component(&measure->a, ends, axis) * a_factor;
    const nf_f64v b = component(&measure->b, ends, axis) * b_factor;
    sums.aa += a * a;
    sums.ab += a * b;
    sums.bb += b * b;
  }
  return sums;
}

NF_INLINE nf_f64v ratio_or_zero(nf_f64v above, nf_f64v below) {
  return nf_f64v_choose(below > 0, above / below, (nf_f64v){0});
}

NF_INLINE nf_f64v cosine(const nf_measure *measure, lane_ends ends) {
  const nf_f64v one = nf_f64v_fill(1);
  products sums = multiply(measure, ends, one, one);
  if (any_lane(is_extreme(sums.aa) | is_extreme(sums.bb)))
    sums = multiply(measure, ends, rescaling(&measure->a, ends, measure->dimension),
                    rescaling(&measure->b, ends, measure->dimension));
  const nf_f64v ratio = ratio_or_zero(sums.ab, nf_f64v_sqrt(sums.aa * sums.bb));
  return nf_f64v_max(nf_f64v_min(ratio, one), -one);
}

NF_INLINE void write_rows(const nf_measure *measure, lane_ends ends, size_t lanes, double *rows) {
  const bool unit = measure->kind == NF_DIRECTION;
  const nf_f64v norm = unit ? length(measure, ends) : (nf_f64v){0};
  for (size_t axis = 0; axis < measure->dimension; axis++) {
    nf_f64v x = component(&measure->a, ends, axis);
    if (unit)
      x = ratio_or_zero(x, norm);
    for (size_t lane = 0; lane < lanes; lane++)
      rows[lane * measure->dimension + axis] = x[lane];
  }
}

// Finds the ends of `count` links from `first`, which is in `row` or later, and fills the last
// lanes with the first link's. Returns the row of the last link.
NF_INLINE size_t find_ends(const nf_lists *graph, size_t row, size_t first, size_t count,
                           size_t dimension, size_t *restrict from, size_t *restrict to) {
  for (size_t at = 0;; row++) {
    const size_t stop = nf_size_min(graph->offsets[row + 1] - first, count);
    // Whole runs overshoot, and the next row writes over them: short rows need no branch.
    do {
      for (size_t i = 0; i < RUN; i++)
        from[at + i] = row * dimension;
      at += RUN;
    } while (at < stop);
    at = stop;
    if (at == count)
      break;
  }
  for (size_t i = 0; i < count; i++)
    to[i] = graph->items[first + i] * dimension;
  for (size_t i = count; i % LANES != 0; i++) {
    from[i] = from[0];
    to[i] = to[0];
  }
  return row;
}

void NF_KERNEL(nf_measure_links)(const nf_lists *graph, const nf_measure *measure, size_t begin,
                                 size_t end, double *column) {
  const nf_measure own = *measure;
  size_t from[BLOCK + RUN];
  size_t to[BLOCK];
  double values[BLOCK];
  size_t row = nf_lists_owner(graph, begin);
  for (size_t first = begin; first < end; first += BLOCK) {
    const size_t count = nf_size_min(BLOCK, end - first);
    row = find_ends(graph, row, first, count, own.dimension, from, to);
    for (size_t i = 0; i < count; i += LANES) {
      const lane_ends ends = {from + i, to + i};
      if (own.kind == NF_COSINE)
        nf_f64v_store(values + i, cosine(&own, ends));
      else if (own.kind == NF_LENGTH)
        nf_f64v_store(values + i, length(&own, ends));
      else
        write_rows(&own, ends, nf_size_min(LANES, count - i), column + (first + i) * own.dimension);
    }
    if (own.kind == NF_COSINE || own.kind == NF_LENGTH)
      memcpy(column + first, values, count * sizeof *values);
  }
}
