#include "gp/posterior.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "gp/dense.h"

#include <float.h>
#include <string.h>

// Without jitter, a pivot below this share of the sill means that the solution is mostly rounding.
static const double LEAST_PLAIN_PIVOT = 1e-12;
static const double MOST_JITTER = 1e-3;

double nf_posterior_least_jitter(size_t n, double sill) {
  return (double)n * DBL_EPSILON * sill;
}

static double white_variance(const nf_process *process) {
  const nf_covariance *covariance = process->covariance;
  double sum = process->parameters[covariance->parameter_count];
  for (size_t t = 0; t < covariance->term_count; t++)
    if (nf_term_is_nugget(covariance, &covariance->terms[t]))
      sum += process->parameters[covariance->terms[t].variance];
  return sum;
}

// The earlier factor, with the covariances of the further sites beside it.
static nf_status fill_border(nf_task *task, const nf_process *process, const nf_posterior *earlier,
                             size_t known, double *matrix) {
  const size_t n = process->sites.count;
  double *rows = nf_memory_new((n - known) * n, sizeof(double));
  if (!rows)
    return NF_NO_MEMORY;
  const nf_status status = nf_covariance_cross(
      task, process->covariance, process->parameters, &process->sites,
      process->points + known * process->covariance->dimension, n - known, rows);
  for (size_t i = 0; status == NF_OK && i < n; i++) {
    if (i < known)
      memcpy(matrix + i * (n + 1), earlier->factor + i * (known + 1), (known - i) * sizeof(double));
    for (size_t j = nf_size_max(i, known); j < n; j++)
      matrix[i * n + j] = rows[(j - known) * n + i];
  }
  free(rows);
  return status;
}

static nf_status try_factor(nf_task *task, const nf_process *process, const nf_posterior *earlier,
                            size_t known, const nf_posterior *posterior, bool *works) {
  const size_t n = process->sites.count;
  double *matrix = posterior->factor;
  NF_TRY(known > 0 ? fill_border(task, process, earlier, known, matrix)
                   : nf_covariance_matrix(task, process->covariance, process->parameters,
                                          &process->sites, matrix));
  for (size_t i = known; i < n; i++)
    matrix[i * (n + 1)] += nf_process_noise(process, i) + posterior->jitter;
  NF_TRY(nf_dense_extend(task, matrix, n, known, works));
  const double sill = nf_covariance_sill(process->covariance, process->parameters);
  const bool is_plain =
      posterior->jitter + white_variance(process) < nf_posterior_least_jitter(n, sill) / 2;
  for (size_t i = known; i < n && *works && is_plain; i++)
    *works = matrix[i * (n + 1)] * matrix[i * (n + 1)] >= LEAST_PLAIN_PIVOT * sill;
  return NF_OK;
}

static void subtract_multiple(double *restrict from, double times, const double *restrict vector,
                              size_t n) {
  for (size_t i = 0; i < n; i++)
    from[i] -= times * vector[i];
}

// Gram-Schmidt, twice over, as the whitened basis of a smooth process is far from orthogonal.
static void orthogonalize(size_t n, size_t p, double *basis, double *triangle) {
  memset(triangle, 0, p * p * sizeof *triangle);
  for (size_t j = 0; j < p; j++) {
    double *row = basis + j * n;
    const double whole = nf_dense_dot(row, row, n);
    for (size_t step = 0; step < 2 * j; step++) {
      const double part = nf_dense_dot(row, basis + step % j * n, n);
      triangle[step % j * p + j] += part;
      subtract_multiple(row, part, basis + step % j * n, n);
    }
    const double left = nf_dense_dot(row, row, n);
    const double norm = left > NF_DEPENDENT_SHARE * whole ? sqrt(left) : 0;
    triangle[j * (p + 1)] = norm;
    for (size_t i = 0; i < n; i++)
      row[i] = norm > 0 ? row[i] / norm : 0;
  }
}

nf_status nf_posterior_condition(nf_task *task, const nf_process *process,
                                 const nf_posterior *earlier, size_t known,
                                 nf_posterior *posterior) {
  const size_t n = process->sites.count, p = process->trend.count;
  const double sill = nf_covariance_sill(process->covariance, process->parameters);
  for (bool works = false;; known = 0) {
    NF_TRY(try_factor(task, process, earlier, known, posterior, &works));
    if (works)
      break;
    posterior->jitter = fmax(10 * posterior->jitter, nf_posterior_least_jitter(n, sill));
    if (!(posterior->jitter > 0 && posterior->jitter < MOST_JITTER * sill))
      return nf_task_fail(task, NF_FAILED, "the covariance matrix is not positive definite");
  }
  for (size_t i = 0; i < n; i++)
    nf_trend_basis(&process->trend, process->points + i * process->covariance->dimension,
                   posterior->basis + i, n);
  NF_TRY(nf_dense_whiten(task, posterior->factor, n, posterior->basis, p));
  orthogonalize(n, p, posterior->basis, posterior->triangle);
  return NF_OK;
}

void nf_posterior_project(const nf_process *process, const nf_posterior *posterior, double *vector,
                          double *parts) {
  const size_t n = process->sites.count;
  for (size_t j = 0; j < process->trend.count; j++) {
    parts[j] = nf_dense_dot(vector, posterior->basis + j * n, n);
    subtract_multiple(vector, parts[j], posterior->basis + j * n, n);
  }
}

void nf_posterior_divide(const nf_process *process, const nf_posterior *posterior, bool transposed,
                         double *parts) {
  const size_t p = process->trend.count;
  const double *triangle = posterior->triangle;
  for (size_t step = 0; step < p; step++) {
    const size_t j = transposed ? step : p - 1 - step;
    for (size_t k = transposed ? 0 : j + 1; k < (transposed ? j : p); k++)
      parts[j] -= triangle[transposed ? k * p + j : j * p + k] * parts[k];
    parts[j] = triangle[j * (p + 1)] > 0 ? parts[j] / triangle[j * (p + 1)] : 0;
  }
}

nf_status nf_posterior_solve(nf_task *task, const nf_process *process,
                             const nf_posterior *posterior, const nf_solution *solution,
                             double *squares) {
  const size_t n = process->sites.count;
  NF_TRY(nf_dense_whiten(task, posterior->factor, n, solution->weights, solution->count));
  for (size_t s = 0; s < solution->count; s++) {
    double *residual = solution->weights + s * n;
    double *coefficients = solution->coefficients + s * process->trend.count;
    nf_posterior_project(process, posterior, residual, coefficients);
    nf_posterior_divide(process, posterior, false, coefficients);
    if (squares)
      squares[s] = nf_dense_dot(residual, residual, n);
  }
  return nf_dense_back(task, posterior->factor, n, solution->weights, solution->count);
}

nf_status nf_posterior_leave_one_out(nf_task *task, const nf_process *process,
                                     const nf_posterior *posterior, const double *weights,
                                     double *mean, double *variance) {
  const size_t n = process->sites.count, p = process->trend.count;
  NF_TRY(nf_dense_invert_diagonal(task, posterior->factor, n, variance));
  double *trend = nf_memory_new(p * n, sizeof(double));
  if (!trend)
    return NF_NO_MEMORY;
  memcpy(trend, posterior->basis, p * n * sizeof(double));
  const nf_status status = nf_dense_back(task, posterior->factor, n, trend, p);
  for (size_t i = 0; i < n; i++) {
    double precision = variance[i];
    for (size_t j = 0; j < p; j++)
      precision -= trend[j * n + i] * trend[j * n + i];
    const bool is_determined = precision > 1e-12 * variance[i];
    mean[i] = is_determined ? process->values[i] - weights[i] / precision + process->offset : NAN;
    variance[i] = is_determined ? 1 / precision : INFINITY;
  }
  free(trend);
  return status;
}
