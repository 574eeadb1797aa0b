// One link in each lane, and a loop over the axes.
#include "base/numbers.h"
#include "base/simd.h"
#include "graph/measure.h"

#include <float.h>
#include <math.h>

enum { LANES = NF_F64_LANES, BLOCK = 512, RUN = 8 };

typedef uint32_t run __attribute__((vector_size(RUN * sizeof(uint32_t))));

// Sums of squares between these bounds can be multiplied together.
static const double SMALLEST_SQUARE = 0x1p-500;
static const double LARGEST_SQUARE = 0x1p500;
static const double ROUNDER = 0x1.8p52;

// One end of each of LANES links, as rows of a row-major matrix.
typedef struct {
  const uint32_t *rows;
  size_t width;
} lane_rows;

typedef struct {
  lane_rows from, to;
} lane_ends;

NF_INLINE const double *row_in(const double *values, lane_rows at, int lane) {
  return values + at.rows[lane] * at.width;
}

// Two axes of a vector on each link.
typedef struct {
  nf_f64v x, y;
} plane;

NF_INLINE nf_f64v gather(const double *values, lane_rows at) {
  nf_f64v v = {0};
  for (int lane = 0; lane < LANES; lane++)
    v[lane] = *row_in(values, at, lane);
  return v;
}

// Two values from the row of `lane`, then two from that of every second lane after it.
NF_INLINE nf_f64v load_pairs(const double *values, lane_rows at, int lane) {
#if defined(__AVX512F__)
  const __m256d low = _mm256_loadu2_m128d(row_in(values, at, lane + 2), row_in(values, at, lane));
  const __m256d high =
      _mm256_loadu2_m128d(row_in(values, at, lane + 6), row_in(values, at, lane + 4));
  return _mm512_insertf64x4(_mm512_castpd256_pd512(low), high, 1);
#elif defined(__AVX2__)
  return _mm256_loadu2_m128d(row_in(values, at, lane + 2), row_in(values, at, lane));
#else
  return nf_f64v_load(row_in(values, at, lane));
#endif
}

// Neighbouring axes share a load, which is several times quicker than a gather for each.
NF_INLINE plane gather_plane(const double *values, lane_rows at) {
  const nf_f64v even = load_pairs(values, at, 0);
  const nf_f64v odd = load_pairs(values, at, 1);
#if defined(NF_X86)
  return (plane){NF_X86(unpacklo_pd)(even, odd), NF_X86(unpackhi_pd)(even, odd)};
#else
  return (plane){{even[0], odd[0]}, {even[1], odd[1]}};
#endif
}

NF_INLINE bool any_lane(nf_i64v held) {
#if defined(__AVX512F__)
  return _mm512_movepi64_mask((__m512i)held) != 0;
#elif defined(NF_X86)
  return NF_X86(movemask_pd)((nf_f64v)held) != 0;
#else
  return (held[0] | held[1]) != 0;
#endif
}

NF_INLINE nf_f64v shortest(const nf_link_vector *vector, size_t axis, nf_f64v x) {
  const double period = vector->periods ? vector->periods[axis] : 0;
  return period != 0 ? x - period * ((x * (1 / period) + ROUNDER) - ROUNDER) : x;
}

NF_INLINE nf_f64v component(const nf_link_vector *vector, lane_ends ends, size_t axis) {
  return shortest(vector, axis,
                  vector->at_from * gather(vector->values + axis, ends.from) +
                      vector->at_to * gather(vector->values + axis, ends.to));
}

// Components `axis` and the next, which is zero past the last.
NF_INLINE plane components(const nf_link_vector *vector, lane_ends ends, size_t axis,
                           size_t dimension) {
  if (axis + 1 == dimension)
    return (plane){component(vector, ends, axis), {0}};
  const plane from = gather_plane(vector->values + axis, ends.from);
  const plane to = gather_plane(vector->values + axis, ends.to);
  return (plane){shortest(vector, axis, vector->at_from * from.x + vector->at_to * to.x),
                 shortest(vector, axis + 1, vector->at_from * from.y + vector->at_to * to.y)};
}

NF_INLINE plane scaled(plane v, nf_f64v factor) {
  return (plane){v.x * factor, v.y * factor};
}

NF_INLINE nf_f64v dot(plane a, plane b) {
  return a.x * b.x + a.y * b.y;
}

NF_INLINE nf_i64v is_extreme(nf_f64v square) {
  return (square < SMALLEST_SQUARE) | (square > LARGEST_SQUARE);
}

// The power of two that brings the largest component near 1, and so changes no digit.
static nf_f64v rescaling(nf_link_vector vector, lane_ends ends, size_t dimension) {
  nf_f64v largest = nf_f64v_fill(DBL_MIN);
  for (size_t axis = 0; axis < dimension; axis++)
    largest = nf_f64v_max(nf_f64v_abs(component(&vector, ends, axis)), largest);
  return 1 / (nf_f64v)((nf_i64v)largest & (INT64_C(0x7FF) << 52));
}

NF_INLINE nf_f64v squared(const nf_measure *measure, lane_ends ends, nf_f64v factor) {
  nf_f64v sum = {0};
  for (size_t axis = 0; axis < measure->dimension; axis += 2) {
    const plane a = scaled(components(&measure->a, ends, axis, measure->dimension), factor);
    sum += dot(a, a);
  }
  return sum;
}

NF_INLINE nf_f64v length(const nf_measure *measure, lane_ends ends) {
  const nf_f64v square = squared(measure, ends, nf_f64v_fill(1));
  if (!any_lane(is_extreme(square)))
    return nf_f64v_sqrt(square);
  const nf_f64v factor = rescaling(measure->a, ends, measure->dimension);
  return nf_f64v_sqrt(squared(measure, ends, factor)) / factor;
}

typedef struct {
  nf_f64v aa, ab, bb;
} products;

NF_INLINE products multiply(const nf_measure *measure, lane_ends ends, nf_f64v a_factor,
                            nf_f64v b_factor) {
  products sums = {0};
  for (size_t axis = 0; axis < measure->dimension; axis += 2) {
    const plane a = scaled(components(&measure->a, ends, axis, measure->dimension), a_factor);
    const plane b = scaled(components(&measure->b, ends, axis, measure->dimension), b_factor);
    sums.aa += dot(a, a);
    sums.ab += dot(a, b);
    sums.bb += dot(b, b);
  }
  return sums;
}

NF_INLINE nf_f64v ratio_or_zero(nf_f64v above, nf_f64v below) {
  return nf_f64v_choose(below > 0, above / below, (nf_f64v){0});
}

NF_INLINE products safe_products(const nf_measure *measure, lane_ends ends) {
  const nf_f64v one = nf_f64v_fill(1);
  products sums = multiply(measure, ends, one, one);
  if (any_lane(is_extreme(sums.aa) | is_extreme(sums.bb)))
    sums = multiply(measure, ends, rescaling(measure->a, ends, measure->dimension),
                    rescaling(measure->b, ends, measure->dimension));
  return sums;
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
                           uint32_t *restrict from, uint32_t *restrict to) {
  for (size_t at = 0;; row++) {
    const size_t stop = nf_size_min(graph->offsets[row + 1] - first, count);
    // Whole runs overshoot, and the next row writes over them: short rows need no branch.
    const run rows = (run){0} + (uint32_t)row;
    memcpy(from + at, &rows, sizeof rows);
    for (at += RUN; at < stop; at += RUN)
      memcpy(from + at, &rows, sizeof rows);
    at = stop;
    if (at == count)
      break;
  }
  memcpy(to, graph->items + first, count * sizeof *to);
  for (size_t i = count; i % LANES != 0; i++) {
    from[i] = from[0];
    to[i] = to[0];
  }
  return row;
}

NF_INLINE void measure_block(const nf_measure *measure, const uint32_t *from, const uint32_t *to,
                             size_t count, double *restrict values) {
  const size_t width = measure->dimension;
  if (measure->kind == NF_LENGTH) {
    for (size_t i = 0; i < count; i += LANES)
      nf_f64v_store(values + i, length(measure, (lane_ends){{from + i, width}, {to + i, width}}));
    return;
  }
  double squares[BLOCK];
  for (size_t i = 0; i < count; i += LANES) {
    const products sums = safe_products(measure, (lane_ends){{from + i, width}, {to + i, width}});
    nf_f64v_store(values + i, sums.ab);
    nf_f64v_store(squares + i, sums.aa * sums.bb);
  }
  // In a loop of their own, the slow roots and divisions overlap.
  const nf_f64v one = nf_f64v_fill(1);
  for (size_t i = 0; i < count; i += LANES) {
    const nf_f64v cosine =
        ratio_or_zero(nf_f64v_load(values + i), nf_f64v_sqrt(nf_f64v_load(squares + i)));
    nf_f64v_store(values + i, nf_f64v_max(nf_f64v_min(cosine, one), -one));
  }
}

// Whether cosines exceed a limit. Their signed squares decide without a root or a division, unless
// one is within rounding of it. Returns false then, and the cosines must be worked out.
NF_INLINE bool compare_block(const nf_measure *measure, const uint32_t *from, const uint32_t *to,
                             size_t count, double limit, double *restrict margins) {
  const size_t width = measure->dimension;
  const nf_f64v one = nf_f64v_fill(1);
  nf_i64v unsure = {0};
  for (size_t i = 0; i < count; i += LANES) {
    const products sums =
        multiply(measure, (lane_ends){{from + i, width}, {to + i, width}}, one, one);
    const nf_f64v square = sums.aa * sums.bb;
    const nf_f64v margin = sums.ab * nf_f64v_abs(sums.ab) - limit * fabs(limit) * square;
    unsure |= ~(nf_f64v_abs(margin) > 0x1p-40 * square) |
              (nf_f64v_min(sums.aa, sums.bb) < SMALLEST_SQUARE);
    nf_f64v_store(margins + i, margin);
  }
  return !any_lane(unsure);
}

NF_INLINE void measure_range(const nf_lists *graph, nf_measure own, size_t dimension, size_t begin,
                             size_t end, nf_measured out) {
  uint32_t from[BLOCK + RUN];
  uint32_t to[BLOCK];
  double values[BLOCK];
  own.dimension = dimension;
  size_t row = nf_lists_owner(graph, begin);
  for (size_t first = begin; first < end; first += BLOCK) {
    const size_t count = nf_size_min(BLOCK, end - first);
    row = find_ends(graph, row, first, count, from, to);
    if (own.kind == NF_COMPONENTS || own.kind == NF_DIRECTION) {
      for (size_t i = 0; i < count; i += LANES)
        write_rows(&own, (lane_ends){{from + i, dimension}, {to + i, dimension}},
                   nf_size_min(LANES, count - i), out.column + (first + i) * dimension);
      continue;
    }
    const bool has_margins = !out.column && own.kind == NF_COSINE &&
                             compare_block(&own, from, to, count, out.limit, values);
    if (!has_margins)
      measure_block(&own, from, to, count, values);
    const double limit = has_margins ? 0 : out.limit;
    if (out.column)
      memcpy(out.column + first, values, count * sizeof *values);
    else
      for (size_t i = 0; i < count; i++)
        out.exceeds[first + i] = values[i] > limit;
  }
}

void NF_KERNEL(nf_measure_links)(const nf_lists *graph, const nf_measure *measure, size_t begin,
                                 size_t end, nf_measured out) {
  // Each call is compiled with what it knows.
  const nf_link_vector a = measure->a, b = measure->b;
  if (measure->dimension == 2 && measure->kind == NF_COSINE && !a.periods && !b.periods &&
      a.at_from == 1 && a.at_to == 1 && b.at_from == -1 && b.at_to == 1)
    measure_range(graph,
                  (nf_measure){NF_COSINE, 2, {a.values, 1, 1, NULL}, {b.values, -1, 1, NULL}}, 2,
                  begin, end, out);
  else if (measure->dimension == 2 && measure->kind == NF_LENGTH && !a.periods && a.at_from == -1 &&
           a.at_to == 1)
    measure_range(graph, (nf_measure){NF_LENGTH, 2, {a.values, -1, 1, NULL}, {0}}, 2, begin, end,
                  out);
  else if (measure->dimension == 2)
    measure_range(graph, *measure, 2, begin, end, out);
  else
    measure_range(graph, *measure, measure->dimension, begin, end, out);
}
