#include "gp/strip.h"

#include "base/numbers.h"
#include "base/simd_math.h"

enum { LANES = NF_F64_LANES };

// Smaller correlations become 0, which keeps slow subnormal numbers out of the factorisation.
static const double LEAST_CORRELATION = 1e-40;
static const double MOST_EXPONENT = 690, MOST_POLYNOMIAL = 1e250, MOST_SQUARE = 1e12;
static const double ROOT3 = 1.7320508075688772, ROOT5 = 2.23606797749979;

typedef struct {
  const double *to;
  size_t stride, count;
} pairs;

// A term is its variance times polynomial * exp(-exponent), so all its factors share one exp.
typedef struct {
  _Alignas(NF_VECTOR_BYTES) double distance[NF_STRIP], polynomial[NF_STRIP], exponent[NF_STRIP];
} product;

NF_INLINE nf_f64v step_at(const nf_strip *strip, pairs with, size_t axis, size_t at) {
  return nf_f64v_load(strip->from + axis * NF_MOST_LANES) -
         nf_f64v_load(with.to + axis * with.stride + at);
}

NF_INLINE void add_to(double *to, nf_f64v value) {
  nf_f64v_store(to, nf_f64v_load(to) + value);
}

NF_INLINE void measure(const nf_strip *strip, const nf_factor *factor, pairs with,
                       double *restrict distance) {
  const size_t first = factor->first_axis, end = factor->end_axis;
  if (end == first + 1) {
    const nf_f64v from = nf_f64v_load(strip->from + first * NF_MOST_LANES);
    const double scale = strip->scales[first], *to = with.to + first * with.stride;
    for (size_t at = 0; at < with.count; at += LANES)
      nf_f64v_store(distance + at, nf_f64v_min(nf_f64v_abs(from - nf_f64v_load(to + at)) * scale,
                                               nf_f64v_fill(MOST_SQUARE)));
    return;
  }
  for (size_t at = 0; at < with.count; at += LANES) {
    nf_f64v square = {0};
    for (size_t axis = first; axis < end; axis++) {
      const nf_f64v step = step_at(strip, with, axis, at) * strip->scales[axis];
      square = nf_f64v_fma(step, step, square);
    }
    nf_f64v_store(distance + at, nf_f64v_sqrt(nf_f64v_min(square, nf_f64v_fill(MOST_SQUARE))));
  }
}

// Multiplies the product by one shape. `rates` is NULL when no derivative is wanted.
NF_INLINE void apply_shape(nf_shape shape, double power, size_t count, product *restrict term,
                           double *restrict rates, double *restrict bends) {
  const nf_f64v zero = {0}, one = zero + 1;
  for (size_t at = 0; at < count; at += LANES) {
    const nf_f64v r = nf_f64v_load(term->distance + at);
    const nf_i64v is_apart = r > 1e-150;
    nf_f64v polynomial = one, exponent = zero, rate = one;
    if (shape == NF_MATERN52) {
      exponent = r * ROOT5;
      polynomial = nf_f64v_fma(r * (5.0 / 3), r, exponent + 1);
      rate = (exponent + 1) * (5.0 / 3) / polynomial;
    } else if (shape == NF_MATERN32) {
      exponent = r * ROOT3;
      polynomial = exponent + 1;
      rate = 3 / polynomial;
    } else if (shape == NF_EXPONENTIAL) {
      exponent = r;
      rate = nf_f64v_choose(is_apart, 1 / r, zero);
    } else if (shape == NF_GAUSSIAN) {
      exponent = r * r * 0.5;
    } else if (shape == NF_POWEXP) {
      const nf_f64v log_power = nf_f64v_log(nf_f64v_choose(is_apart, r, one)) * power;
      exponent = nf_f64v_choose(is_apart, nf_f64v_exp(log_power), zero);
      rate = nf_f64v_choose(is_apart, exponent * power / (r * r), zero);
      nf_f64v_store(bends + at, -exponent * log_power);
    } else {
      const nf_f64v left = nf_f64v_max(1 - r, zero), rest = left * (1 + r * 0.5);
      polynomial = left * rest;
      rate = nf_f64v_choose(is_apart & (r < 1), (1 + r) * 1.5 / (r * rest), zero);
    }
    if (shape == NF_MATERN52 || shape == NF_MATERN32 || shape == NF_SPHERICAL)
      nf_f64v_store(term->polynomial + at, nf_f64v_load(term->polynomial + at) * polynomial);
    add_to(term->exponent + at, exponent);
    if (rates)
      nf_f64v_store(rates + at, rate);
  }
}

NF_INLINE void apply_factor(nf_strip *strip, size_t index, pairs with, bool with_rates,
                            product *term) {
  const nf_factor *factor = &strip->covariance->factors[index];
  double *bends = strip->bends + index * NF_STRIP;
  double *rates = with_rates ? strip->rates + index * NF_STRIP : NULL;
  measure(strip, factor, with, term->distance);
  // Constant shapes give each its own loop.
  switch (factor->shape) {
  case NF_MATERN52:
    apply_shape(NF_MATERN52, 0, with.count, term, rates, bends);
    break;
  case NF_MATERN32:
    apply_shape(NF_MATERN32, 0, with.count, term, rates, bends);
    break;
  case NF_EXPONENTIAL:
    apply_shape(NF_EXPONENTIAL, 0, with.count, term, rates, bends);
    break;
  case NF_GAUSSIAN:
    apply_shape(NF_GAUSSIAN, 0, with.count, term, rates, bends);
    break;
  case NF_POWEXP:
    apply_shape(NF_POWEXP, strip->parameters[factor->power], with.count, term, rates, bends);
    break;
  default:
    apply_shape(NF_SPHERICAL, 0, with.count, term, rates, bends);
  }
}

NF_INLINE nf_f64v nugget_at(const nf_strip *strip, const nf_factor *factor, pairs with, size_t at) {
  nf_i64v is_same = ~(nf_i64v){0};
  for (size_t axis = factor->first_axis; axis < factor->end_axis; axis++)
    is_same &= step_at(strip, with, axis, at) == 0;
  return (nf_f64v)(is_same & (nf_i64v)nf_f64v_fill(1));
}

NF_INLINE nf_f64v correlation_at(const product *term, size_t at) {
  const nf_f64v exponent = nf_f64v_load(term->exponent + at);
  const nf_f64v value =
      nf_f64v_min(nf_f64v_load(term->polynomial + at), nf_f64v_fill(MOST_POLYNOMIAL)) *
      nf_f64v_exp(-nf_f64v_min(exponent, nf_f64v_fill(MOST_EXPONENT)));
  return (nf_f64v)((nf_i64v)value & (value > LEAST_CORRELATION));
}

NF_INLINE void evaluate(nf_strip *strip, pairs with, bool with_rates) {
  const nf_covariance *covariance = strip->covariance;
  double *values = strip->values;
  for (size_t t = 0; t < covariance->term_count; t++) {
    const nf_term *term = &covariance->terms[t];
    const bool is_white = nf_term_is_nugget(covariance, term);
    const double variance = strip->parameters[term->variance];
    double *part = strip->terms + t * NF_STRIP;
    product factors;
    for (size_t at = 0; !is_white && at < with.count; at += LANES) {
      nf_f64v_store(factors.polynomial + at, nf_f64v_fill(1));
      nf_f64v_store(factors.exponent + at, nf_f64v_fill(0));
    }
    for (size_t f = term->first_factor; !is_white && f < term->end_factor; f++)
      apply_factor(strip, f, with, with_rates, &factors);
    for (size_t at = 0; at < with.count; at += LANES) {
      const nf_f64v value =
          variance * (is_white
                          ? nugget_at(strip, &covariance->factors[term->first_factor], with, at)
                          : correlation_at(&factors, at));
      if (with_rates)
        nf_f64v_store(part + at, value);
      nf_f64v_store(values + at, t == 0 ? value : value + nf_f64v_load(values + at));
    }
  }
}

void NF_KERNEL(nf_strip_values)(nf_strip *strip, const double *to, size_t stride, size_t count) {
  evaluate(strip, (pairs){to, stride, count}, false);
}

static void evaluate_with_rates(nf_strip *strip, pairs with) {
  evaluate(strip, with, true);
}

NF_INLINE void add_factor_slopes(nf_strip *strip, size_t index, pairs with, const double *part) {
  const nf_factor *factor = &strip->covariance->factors[index];
  const double *rates = strip->rates + index * NF_STRIP, *bends = strip->bends + index * NF_STRIP;
  for (size_t axis = factor->first_axis; axis < factor->end_axis; axis++) {
    double *slopes = strip->slopes + strip->covariance->axes[axis].length * NF_STRIP;
    const nf_f64v from = nf_f64v_load(strip->from + axis * NF_MOST_LANES);
    const double scale = strip->scales[axis], *to = with.to + axis * with.stride;
    for (size_t at = 0; at < with.count; at += LANES) {
      const nf_f64v step = (from - nf_f64v_load(to + at)) * scale;
      add_to(slopes + at, nf_f64v_load(part + at) * nf_f64v_load(rates + at) * step * step);
    }
  }
  for (size_t at = 0; factor->shape == NF_POWEXP && at < with.count; at += LANES)
    add_to(strip->slopes + factor->power * NF_STRIP + at,
           nf_f64v_load(part + at) * nf_f64v_load(bends + at));
}

void NF_KERNEL(nf_strip_slopes)(nf_strip *strip, const double *to, size_t stride, size_t count) {
  const nf_covariance *covariance = strip->covariance;
  const pairs with = {to, stride, count};
  evaluate_with_rates(strip, with);
  for (size_t p = 0; p < covariance->parameter_count; p++)
    memset(strip->slopes + p * NF_STRIP, 0, nf_size_blocks(count, LANES) * NF_VECTOR_BYTES);
  for (size_t t = 0; t < covariance->term_count; t++) {
    const nf_term *term = &covariance->terms[t];
    const double *part = strip->terms + t * NF_STRIP;
    for (size_t at = 0; at < count; at += LANES)
      add_to(strip->slopes + term->variance * NF_STRIP + at, nf_f64v_load(part + at));
    for (size_t f = term->first_factor;
         !nf_term_is_nugget(covariance, term) && f < term->end_factor; f++)
      add_factor_slopes(strip, f, with, part);
  }
}

void NF_KERNEL(nf_strip_row)(nf_strip *strip, const nf_sites *sites, size_t first, double *row) {
  for (size_t begin = first; begin < sites->count; begin += NF_STRIP) {
    const size_t count = nf_size_min(NF_STRIP, sites->count - begin);
    NF_KERNEL(nf_strip_values)(strip, sites->values + begin, sites->stride, count);
    memcpy(row + begin, strip->values, count * sizeof *row);
  }
}

NF_INLINE void add_factor_gradient(const nf_strip *strip, size_t index, pairs with,
                                   const double *part, const double *point, size_t width,
                                   double *matrix) {
  const nf_factor *factor = &strip->covariance->factors[index];
  const double *rates = strip->rates + index * NF_STRIP;
  for (size_t a = factor->first_axis; a < factor->end_axis; a++) {
    const nf_axis *axis = &strip->covariance->axes[a];
    const double from = strip->from[a * NF_MOST_LANES], *to = with.to + a * with.stride;
    const double scale = strip->scales[a], chain = -scale * nf_axis_slope(axis, point);
    double *restrict row = matrix + axis->column * width;
    for (size_t at = 0; at < with.count; at++)
      row[at] += part[at] * rates[at] * ((from - to[at]) * scale) * chain;
  }
}

void NF_KERNEL(nf_strip_gradient)(nf_strip *strip, const nf_sites *sites, const double *point,
                                  double *matrix) {
  const nf_covariance *covariance = strip->covariance;
  nf_strip_from_point(strip, point);
  memset(matrix, 0, covariance->dimension * sites->count * sizeof *matrix);
  for (size_t begin = 0; begin < sites->count; begin += NF_STRIP) {
    const pairs with = {sites->values + begin, sites->stride,
                        nf_size_min(NF_STRIP, sites->count - begin)};
    evaluate_with_rates(strip, with);
    for (size_t t = 0; t < covariance->term_count; t++) {
      const nf_term *term = &covariance->terms[t];
      for (size_t f = term->first_factor;
           !nf_term_is_nugget(covariance, term) && f < term->end_factor; f++)
        add_factor_gradient(strip, f, with, strip->terms + t * NF_STRIP, point, sites->count,
                            matrix + begin);
    }
  }
}

// `b` is a strip's array, so only `a` may end inside a vector.
NF_INLINE double dot(const double *a, const double *b, size_t count) {
  nf_f64v sums = {0};
  size_t at = 0;
  for (; at + LANES <= count; at += LANES)
    sums = nf_f64v_fma(nf_f64v_load(a + at), nf_f64v_load(b + at), sums);
  double sum = nf_f64v_sum(sums);
  for (; at < count; at++)
    sum += a[at] * b[at];
  return sum;
}

void NF_KERNEL(nf_strip_contract)(nf_strip *strip, const nf_sites *sites, size_t row,
                                  const double *weights, double *traces, const double *vector,
                                  double *products) {
  nf_strip_from_site(strip, sites, row);
  for (size_t begin = row; begin < sites->count; begin += NF_STRIP) {
    const size_t count = nf_size_min(NF_STRIP, sites->count - begin);
    NF_KERNEL(nf_strip_slopes)(strip, sites->values + begin, sites->stride, count);
    for (size_t p = 0; p < strip->covariance->parameter_count; p++) {
      double *restrict slopes = strip->slopes + p * NF_STRIP;
      // Each pair counts for both triangles, so the diagonal is halved.
      if (begin == row)
        slopes[0] *= 0.5;
      traces[p] += 2 * dot(weights + begin, slopes, count);
      if (!vector)
        continue;
      double *restrict sums = products + p * sites->count;
      const double own = vector[row];
      for (size_t at = 0; at < count; at++)
        sums[begin + at] += slopes[at] * own;
      sums[row] += dot(vector + begin, slopes, count);
    }
  }
}
