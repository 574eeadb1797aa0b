#include "gp/batch.h"

#include "base/numbers.h"
#include "base/simd_math.h"

enum { LANES = NF_F64_LANES, STRIP_POINTS = NF_STRIP / NF_F64_LANES };

// Row i of the lower triangle starts at i (i + 1) / 2. The diagonal of the factor is kept inverted.
typedef struct {
  size_t size;
  nf_f64v *places;  // axes × size
  nf_f64v *present; // 1, or 0 for a missing neighbour
  nf_f64v *noise, *weights, *values, *triangle;
  nf_f64v *rest; // basis functions × size, or 2 × parameters
} systems;

static systems lay_out(const nf_batch *batch) {
  const size_t size = batch->size;
  nf_f64v *vectors = (nf_f64v *)batch->scratch;
  nf_f64v *places = vectors + 4 * size;
  nf_f64v *triangle = places + batch->process->covariance->axis_count * size;
  return (systems){size,
                   places,
                   vectors,
                   vectors + size,
                   vectors + 2 * size,
                   vectors + 3 * size,
                   triangle,
                   triangle + size * (size + 1) / 2};
}

NF_INLINE nf_f64v *row_of(const systems *all, size_t i) {
  return all->triangle + i * (i + 1) / 2;
}

NF_INLINE nf_f64v dot(const nf_f64v *a, const nf_f64v *b, size_t count) {
  nf_f64v even = {0}, odd = {0};
  size_t i = 0;
  for (; i + 2 <= count; i += 2) {
    even = nf_f64v_fma(a[i], b[i], even);
    odd = nf_f64v_fma(a[i + 1], b[i + 1], odd);
  }
  return (i < count ? nf_f64v_fma(a[i], b[i], even) : even) + odd;
}

static void place_site(const nf_process *process, const systems *all, size_t i, size_t lane,
                       int64_t site) {
  const size_t row = site < 0 ? 0 : (size_t)site;
  for (size_t a = 0; a < process->covariance->axis_count; a++)
    all->places[a * all->size + i][lane] = process->sites.values[a * process->sites.stride + row];
  all->present[i][lane] = site >= 0;
  all->noise[i][lane] = nf_process_noise(process, row);
  all->values[i][lane] = site < 0 ? 0 : process->values[row];
}

static void start_from(const nf_batch *batch, const systems *all, size_t i) {
  for (size_t a = 0; a < batch->process->covariance->axis_count; a++)
    nf_f64v_store(batch->strip->from + a * NF_MOST_LANES, all->places[a * all->size + i]);
}

static void fill_triangle(const nf_batch *batch, const systems *all, double sill, double jitter) {
  const nf_f64v *values = (const nf_f64v *)batch->strip->values;
  for (size_t i = 0; i < all->size; i++) {
    nf_f64v *row = row_of(all, i);
    start_from(batch, all, i);
    for (size_t begin = 0; begin < i; begin += STRIP_POINTS) {
      const size_t count = nf_size_min(STRIP_POINTS, i - begin);
      NF_KERNEL(nf_strip_values)
      (batch->strip, (const double *)(all->places + begin), all->size * LANES, count * LANES);
      for (size_t j = 0; j < count; j++)
        row[begin + j] = values[j] * all->present[i] * all->present[begin + j];
    }
    row[i] = all->noise[i] + (sill + jitter);
  }
}

// Finishes column j below its diagonal, four rows at a time to share the loads of row j.
static void factor_column(const systems *all, size_t j) {
  const nf_f64v *own = row_of(all, j);
  size_t i = j + 1;
  for (; i + 4 <= all->size; i += 4) {
    nf_f64v *rows[4], sums[4];
    for (size_t r = 0; r < 4; r++) {
      rows[r] = row_of(all, i + r);
      sums[r] = (nf_f64v){0};
    }
    for (size_t k = 0; k < j; k++)
      for (size_t r = 0; r < 4; r++)
        sums[r] = nf_f64v_fma(rows[r][k], own[k], sums[r]);
    for (size_t r = 0; r < 4; r++)
      rows[r][j] = (rows[r][j] - sums[r]) * own[j];
  }
  for (; i < all->size; i++) {
    nf_f64v *row = row_of(all, i);
    row[j] = (row[j] - dot(row, own, j)) * own[j];
  }
}

// Factors the systems, and returns the target's variance given its neighbours.
static nf_f64v factor(const nf_batch *batch, const systems *all) {
  const double sill = nf_covariance_sill(batch->process->covariance, batch->process->parameters);
  const double jitter = nf_posterior_least_jitter(all->size, sill);
  fill_triangle(batch, all, sill, jitter);
  for (size_t j = 0;; j++) {
    nf_f64v *row = row_of(all, j);
    const nf_f64v pivot = nf_f64v_max(row[j] - dot(row, row, j), nf_f64v_fill(jitter));
    if (j + 1 == all->size)
      return pivot;
    row[j] = 1 / nf_f64v_sqrt(pivot);
    factor_column(all, j);
  }
}

// These two solve with the neighbours' factor, and with its transpose.
static void whiten(const systems *all, nf_f64v *vector) {
  for (size_t i = 0; i + 1 < all->size; i++)
    vector[i] = (vector[i] - dot(row_of(all, i), vector, i)) * row_of(all, i)[i];
}

static void solve_back(const systems *all, nf_f64v *vector) {
  for (size_t i = all->size - 1; i-- > 0;) {
    const nf_f64v *row = row_of(all, i);
    const nf_f64v value = vector[i] * row[i];
    vector[i] = value;
    for (size_t k = 0; k < i; k++)
      vector[k] = nf_f64v_fma(-value, row[k], vector[k]);
  }
}

// With w the weights that give the target's error and a the neighbours' values solved for, writes
// wᵀDw and aᵀDw for each parameter: the derivatives of the target's variance and of its mean.
static void differentiate(const nf_batch *batch, const systems *all, nf_f64v *of_variance,
                          nf_f64v *of_mean) {
  const nf_process *process = batch->process;
  const nf_covariance *covariance = process->covariance;
  const size_t noise = covariance->parameter_count;
  const nf_f64v *w = all->weights, *a = all->values;
  for (size_t p = 0; p <= noise; p++)
    of_variance[p] = of_mean[p] = (nf_f64v){0};
  for (size_t i = 1; i < all->size; i++) {
    start_from(batch, all, i);
    for (size_t begin = 0; begin < i; begin += STRIP_POINTS) {
      const size_t count = nf_size_min(STRIP_POINTS, i - begin);
      NF_KERNEL(nf_strip_slopes)
      (batch->strip, (const double *)(all->places + begin), all->size * LANES, count * LANES);
      for (size_t p = 0; p < noise; p++) {
        const nf_f64v *slopes = (const nf_f64v *)(batch->strip->slopes + p * NF_STRIP);
        const nf_f64v with_w = dot(slopes, w + begin, count);
        of_variance[p] += 2 * w[i] * with_w;
        of_mean[p] += a[i] * with_w + w[i] * dot(slopes, a + begin, count);
      }
    }
  }
  const nf_f64v ww = dot(w, w, all->size), aw = dot(a, w, all->size);
  for (size_t t = 0; t <= covariance->term_count; t++) {
    const bool is_noise = t == covariance->term_count;
    const size_t p = is_noise ? noise : covariance->terms[t].variance;
    const double value = process->parameters[p];
    const double diagonal = value + (is_noise ? 0 : nf_posterior_least_jitter(all->size, value));
    of_variance[p] += diagonal * ww;
    of_mean[p] += diagonal * aw;
  }
}

static void add_derivatives(const nf_batch *batch, const systems *all, nf_f64v error,
                            nf_f64v variance, nf_f64v counted, const nf_likelihood_sums *sums) {
  const size_t count = nf_process_parameter_count(batch->process), last = all->size - 1;
  nf_f64v *of_variance = all->rest, *of_mean = all->rest + count;
  for (size_t i = 0; i < last; i++)
    all->weights[i] = -row_of(all, last)[i];
  solve_back(all, all->weights);
  solve_back(all, all->values);
  all->weights[last] = nf_f64v_fill(1);
  all->values[last] = nf_f64v_fill(0);
  differentiate(batch, all, of_variance, of_mean);
  const nf_f64v precision = counted / variance;
  for (size_t p = 0; p < count; p++) {
    of_variance[p] *= precision;
    sums->traces[p] += nf_f64v_sum(of_variance[p]);
    sums->fits[p] += nf_f64v_sum(precision * error * (2 * of_mean[p] + error * of_variance[p]));
    for (size_t q = 0; q <= p; q++) {
      sums->curvature[p * count + q] += 2 * nf_f64v_sum(precision * of_mean[p] * of_mean[q]);
      sums->steady[p * count + q] += nf_f64v_sum(of_variance[p] * of_variance[q]);
    }
  }
}

void NF_KERNEL(nf_batch_likelihood)(const nf_batch *batch, const nf_conditioning *conditioning,
                                    size_t begin, size_t end, nf_likelihood_sums *sums) {
  const systems all = lay_out(batch);
  const size_t last = all.size - 1;
  for (size_t first = begin; first < end; first += LANES) {
    nf_f64v counted = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
      const int64_t *rows = conditioning->rows + nf_size_min(first + lane, end - 1) * all.size;
      counted[lane] = first + lane < end;
      for (size_t i = 0; i < all.size; i++)
        place_site(batch->process, &all, i, lane, rows[i]);
    }
    const nf_f64v variance = factor(batch, &all);
    whiten(&all, all.values);
    const nf_f64v error = all.values[last] - dot(row_of(&all, last), all.values, last);
    sums->log_determinant += nf_f64v_sum(counted * nf_f64v_log(variance));
    sums->square += nf_f64v_sum(counted * error * error / variance);
    if (sums->traces)
      add_derivatives(batch, &all, error, variance, counted, sums);
  }
}

// Bends the whitened weights so that they reproduce each basis function, which ends with its value
// at the target. Returns the variance that this adds.
static nf_f64v remove_bias(const systems *all, size_t functions) {
  const size_t last = all->size - 1;
  nf_f64v added = {0};
  for (size_t j = 0; j < functions; j++) {
    nf_f64v *basis = all->rest + j * all->size;
    whiten(all, basis);
    const nf_f64v whole = dot(basis, basis, last);
    for (size_t step = 0; step < 2 * j; step++) {
      const nf_f64v *other = all->rest + step % j * all->size;
      const nf_f64v part = dot(basis, other, last);
      for (size_t i = 0; i <= last; i++)
        basis[i] -= part * other[i];
    }
    const nf_f64v left = dot(basis, basis, last);
    const nf_f64v scale =
        nf_f64v_choose(left > NF_DEPENDENT_SHARE * whole, 1 / nf_f64v_sqrt(left), nf_f64v_fill(0));
    for (size_t i = 0; i <= last; i++)
      basis[i] *= scale;
    const nf_f64v bias = basis[last] - dot(basis, all->weights, last);
    for (size_t i = 0; i < last; i++)
      all->weights[i] += bias * basis[i];
    added += bias * bias;
  }
  return added;
}

static void place_query(const nf_process *process, const systems *all, size_t lane,
                        const uint32_t *neighbors, const double *query) {
  const nf_covariance *covariance = process->covariance;
  const size_t last = all->size - 1;
  for (size_t i = 0; i <= last; i++) {
    const double *point = i < last ? process->points + neighbors[i] * covariance->dimension : query;
    nf_trend_basis(&process->trend, point, (double *)(all->rest + i) + lane, all->size * LANES);
    if (i < last)
      place_site(process, all, i, lane, neighbors[i]);
  }
  for (size_t a = 0; a < covariance->axis_count; a++)
    all->places[a * all->size + last][lane] = nf_axis_place(&covariance->axes[a], query);
  all->present[last][lane] = 1;
  all->noise[last][lane] = 0;
}

static void write_means(const nf_local_request *request, const systems *all, size_t lane,
                        const uint32_t *neighbors, double offset, double *restrict means) {
  for (size_t s = 0; s < request->sets; s++)
    means[s] = 0;
  for (size_t i = 0; i + 1 < all->size; i++) {
    const double weight = all->weights[i][lane];
    const double *values = request->values + neighbors[i] * request->sets;
    for (size_t s = 0; s < request->sets; s++)
      means[s] += weight * values[s];
  }
  for (size_t s = 0; s < request->sets; s++)
    means[s] += offset;
}

void NF_KERNEL(nf_batch_predict)(const nf_batch *batch, const nf_local_request *request,
                                 const nf_knn_block *block, const nf_prediction *result) {
  const nf_process *process = batch->process;
  const systems all = lay_out(batch);
  const size_t last = all.size - 1;
  const double jitter = nf_posterior_least_jitter(
      all.size, nf_covariance_sill(process->covariance, process->parameters));
  for (size_t first = 0; first < block->count; first += LANES) {
    for (size_t lane = 0; lane < LANES; lane++) {
      const size_t at = nf_size_min(first + lane, block->count - 1);
      place_query(process, &all, lane, block->index + at * block->k,
                  request->queries + block->query[at] * process->covariance->dimension);
    }
    nf_f64v variance = factor(batch, &all) - jitter;
    memcpy(all.weights, row_of(&all, last), last * sizeof(nf_f64v));
    variance += remove_bias(&all, process->trend.count);
    solve_back(&all, all.weights);
    for (size_t at = first; at < nf_size_min(first + LANES, block->count); at++) {
      write_means(request, &all, at - first, block->index + at * block->k, process->offset,
                  result->mean + block->query[at] * request->sets);
      if (result->variance)
        result->variance[block->query[at]] = variance[at - first];
    }
  }
}
