// The mode of the latents. Every vector v in their space is kept beside K⁻¹v, so K is only ever
// multiplied by, and may be singular.
#include "classify/laplace.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "gp/dense.h"

#include <cblas.h>
#include <string.h>

enum { FEW_ROWS = 6, BLOCK_ROWS = 72, CHUNK_PRODUCTS = 1 << 19 };
enum { MOST_STEPS = 200, MOST_GRADIENTS = 1000, MOST_HALVINGS = 30 };

typedef struct {
  const double *matrix, *rows;
  size_t n;
  double *products;
} product_job;

static nf_status multiply_rows(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const product_job *job = context;
  const int n = (int)job->n;
  if (end - begin > FEW_ROWS)
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (int)(end - begin), n, n, 1,
                job->rows + begin * job->n, n, job->matrix, n, 0, job->products + begin * job->n,
                n);
  else
    for (size_t k = begin; k < end; k++)
      cblas_dsymv(CblasRowMajor, CblasUpper, n, 1, job->matrix, n, job->rows + k * job->n, 1, 0,
                  job->products + k * job->n, 1);
  return NF_OK;
}

nf_status nf_symmetric_multiply(nf_task *task, const double *matrix, size_t n, const double *rows,
                                size_t count, double *products) {
  const size_t grain = nf_size_max(count > FEW_ROWS ? BLOCK_ROWS : 1, CHUNK_PRODUCTS / (n * n));
  return nf_blas_for(task, NULL, count, grain, multiply_rows,
                     &(product_job){matrix, rows, n, products});
}

typedef struct {
  double *latents, *weights;
} pair;

typedef struct {
  nf_laplace *laplace;
  size_t cells;
  pair step, direction, residual;
  double *bent, *by_site; // the latter holds two numbers for each site
} newton;

// The log density at `keep` times the present latents plus `share` of the step. Fills π.
static double density_at(const newton *state, double keep, double share) {
  const nf_laplace *laplace = state->laplace;
  const size_t n = laplace->data.sites.count, functions = laplace->data.functions;
  double *p = laplace->probabilities, *top = state->by_site, *total = top + n, density = 0;
  for (size_t i = 0; i < n; i++)
    top[i] = functions == 1 ? 0 : -INFINITY;
  for (size_t c = 0; c < functions; c++) {
    for (size_t i = 0, at = c * n; i < n; i++, at++) {
      p[at] = keep * laplace->latents[at] + share * state->step.latents[at];
      density -= 0.5 * p[at] * (keep * laplace->weights[at] + share * state->step.weights[at]);
      density += laplace->data.labels[i] == (int64_t)c ? p[at] : 0;
      p[at] *= state->laplace->sharpness[i];
      top[i] = p[at] > top[i] ? p[at] : top[i];
    }
  }
  for (size_t i = 0; i < n; i++)
    total[i] = functions == 1 ? exp(-top[i]) : 0;
  for (size_t c = 0; c < functions; c++)
    for (size_t i = 0; i < n; i++)
      total[i] += p[c * n + i] = exp(p[c * n + i] - top[i]);
  for (size_t c = 0; c < functions; c++)
    for (size_t i = 0; i < n; i++)
      p[c * n + i] /= total[i];
  for (size_t i = 0; i < n; i++)
    density -= (top[i] + log(total[i])) / state->laplace->sharpness[i];
  return density;
}

static void move_to(const newton *state, double keep, double share) {
  nf_laplace *laplace = state->laplace;
  for (size_t at = 0; at < state->cells; at++) {
    laplace->latents[at] = keep * laplace->latents[at] + share * state->step.latents[at];
    laplace->weights[at] = keep * laplace->weights[at] + share * state->step.weights[at];
  }
}

static nf_status apply_prior(nf_task *task, const newton *state, pair vector) {
  const nf_labeled *data = &state->laplace->data;
  return nf_symmetric_multiply(task, state->laplace->prior, data->sites.count, vector.weights,
                               data->functions, vector.latents);
}

// bent = (K⁻¹ + W) direction. One function is a softmax beside a latent of 0.
static void bend(const newton *state) {
  const size_t n = state->laplace->data.sites.count;
  const double *p = state->laplace->probabilities, *latents = state->direction.latents;
  double *mean = state->by_site;
  memset(mean, 0, n * sizeof *mean);
  for (size_t first = 0; first < state->cells; first += n)
    for (size_t i = 0; i < n; i++)
      mean[i] += p[first + i] * latents[first + i];
  for (size_t first = 0; first < state->cells; first += n)
    for (size_t i = 0, at = first; i < n; i++, at++)
      state->bent[at] = state->direction.weights[at] +
                        state->laplace->sharpness[i] * p[at] * (latents[at] - mean[i]);
}

static void add_multiple(double *to, double factor, const double *from, size_t count) {
  for (size_t at = 0; at < count; at++)
    to[at] += factor * from[at];
}

// Solves for Newton's step, preconditioned by K, until the residual's square falls to `enough`.
static nf_status solve(nf_task *task, const newton *state, double square, double enough) {
  const size_t cells = state->cells;
  // Each pair's weights follow its latents.
  memset(state->step.latents, 0, 2 * cells * sizeof(double));
  memcpy(state->direction.latents, state->residual.latents, 2 * cells * sizeof(double));
  for (int count = 0; count < MOST_GRADIENTS && square > enough; count++) {
    bend(state);
    const double curvature = nf_dense_dot(state->direction.latents, state->bent, cells);
    if (!(curvature > 0))
      break;
    add_multiple(state->step.latents, square / curvature, state->direction.latents, 2 * cells);
    add_multiple(state->residual.weights, -square / curvature, state->bent, cells);
    NF_TRY(apply_prior(task, state, state->residual));
    const double next = nf_dense_dot(state->residual.latents, state->residual.weights, cells);
    for (size_t at = 0; at < 2 * cells; at++)
      state->direction.latents[at] =
          state->residual.latents[at] + next / square * state->direction.latents[at];
    square = next;
  }
  return NF_OK;
}

// The old weights under a new K may overshoot, so they are shrunk for as long as that gains.
static nf_status restart(nf_task *task, const newton *state) {
  nf_laplace *laplace = state->laplace;
  NF_TRY(apply_prior(task, state, (pair){laplace->latents, laplace->weights}));
  double keep = 1, best = density_at(state, 1, 0);
  for (int halving = 0; halving < MOST_HALVINGS; halving++) {
    const double density = density_at(state, keep / 2, 0);
    if (!(density > best))
      break;
    best = density;
    keep /= 2;
  }
  move_to(state, keep, 0);
  laplace->value = density_at(state, 1, 0);
  return NF_OK;
}

static void take_step(const newton *state) {
  nf_laplace *laplace = state->laplace;
  const double least = laplace->value - 1e-9 * (1 + fabs(laplace->value));
  double share = 1;
  for (int halving = 0; halving <= MOST_HALVINGS; halving++) {
    laplace->value = density_at(state, 1, share);
    if (laplace->value >= least || halving == MOST_HALVINGS)
      break;
    share /= 2;
  }
  move_to(state, 1, share);
}

static nf_status climb(nf_task *task, const newton *state, double enough) {
  const nf_laplace *laplace = state->laplace;
  const size_t n = laplace->data.sites.count;
  NF_TRY(restart(task, state));
  double last = INFINITY;
  for (int steps = 0; steps < MOST_STEPS; steps++) {
    for (size_t at = 0; at < state->cells; at++)
      state->residual.weights[at] = -laplace->probabilities[at] - laplace->weights[at];
    for (size_t i = 0; i < n; i++)
      if (laplace->data.labels[i] >= 0)
        state->residual.weights[(size_t)laplace->data.labels[i] * n + i] += 1;
    NF_TRY(apply_prior(task, state, state->residual));
    const double square =
        nf_dense_dot(state->residual.latents, state->residual.weights, state->cells);
    const bool is_rounding = square < 1e-10 && square > last / 2;
    if (!(square > enough) || is_rounding)
      break;
    NF_TRY(solve(task, state, square, fmax(square * fmin(square, 1e-3), enough / 4)));
    take_step(state);
    last = square;
  }
  return NF_OK;
}

nf_status nf_laplace_find_mode(nf_task *task, nf_laplace *laplace, double tolerance) {
  const size_t n = laplace->data.sites.count, cells = n * laplace->data.functions;
  double *storage = nf_memory_zeroed(7 * cells + 2 * n, sizeof(double));
  if (!storage)
    return NF_NO_MEMORY;
  const newton state = {laplace,
                        cells,
                        {storage, storage + cells},
                        {storage + 2 * cells, storage + 3 * cells},
                        {storage + 4 * cells, storage + 5 * cells},
                        storage + 6 * cells,
                        storage + 7 * cells};
  const nf_status status = climb(task, &state, tolerance * tolerance);
  free(storage);
  return status;
}
