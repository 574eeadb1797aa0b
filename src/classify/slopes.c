// The gradient of the evidence. With R = (K + W⁻¹)⁻¹, weights a and a derivative K' of K, it is
//   aᵀK'a / 2 - tr(R K') / 2 + (s - R K s)ᵀ K'a,
// where s is the gradient of -log |I + KW| / 2 at the mode. For the softmax, R's block for two
// functions is E - E (Σ E)⁻¹ E on the diagonal, and the second term alone off it.
#include "classify/laplace.h"

#include "base/memory.h"
#include "gp/dense.h"

#include <math.h>
#include <string.h>

// The whole correction is overconfident on few rows; held-out losses are least near this share.
static const double CORRECTION = 0.42;

typedef struct {
  nf_laplace *laplace;
  size_t n, functions, count;
  double *diagonal;          // the sum of R's diagonal blocks, n × n
  double *unit, *whitened;   // n × n, for the softmax: rows of U⁻¹, and of E U⁻¹
  double *variances, *links; // functions × n: of a latent, and its covariance with Σ π f there
  double *drift;             // functions × n: s
  double *pulls, *solved; // functions × (count + 1) × n: each K'a and then K s; and R times them
  double *shared;         // (count + 1) × n, twice
  double *traces;
} slopes;

// Adds one function's share of the variances that the softmax's coupling gives back.
static nf_status add_coupling(nf_task *task, const slopes *state, size_t function) {
  const nf_laplace *laplace = state->laplace;
  const size_t n = state->n;
  memcpy(state->whitened, laplace->precisions + function * n * n, n * n * sizeof(double));
  NF_TRY(nf_dense_whiten(task, laplace->coupling, n, state->whitened, n));
  NF_TRY(nf_dense_subtract(task, state->diagonal, n, state->whitened, n, 1));
  for (size_t i = 0; i < n; i++) {
    // E K = I - E D⁻¹, and Σ π (U⁻ᵀE K) = U⁻ᵀ - U, column by column.
    const size_t at = function * n + i;
    const double scale = 1 / nf_laplace_curvature(laplace, at), *unit = state->unit + i * n;
    double *own = state->whitened + i * n;
    for (size_t j = 0; j < n; j++)
      own[j] = unit[j] - own[j] * scale;
    state->variances[at] += nf_dense_dot(own, own, n);
    state->links[at] += nf_dense_dot(own, unit, n);
    for (size_t j = 0; j <= i; j++)
      state->links[at] -= own[j] * laplace->coupling[j * n + i];
  }
  return NF_OK;
}

static nf_status find_variances(nf_task *task, const slopes *state) {
  const nf_laplace *laplace = state->laplace;
  const size_t n = state->n;
  const bool is_softmax = nf_laplace_is_softmax(laplace);
  for (size_t i = 0; is_softmax && i < n; i++)
    state->unit[i * (n + 1)] = 1;
  NF_TRY(nf_dense_whiten(task, laplace->coupling, n, state->unit, is_softmax ? n : 0));
  for (size_t c = 0; c < state->functions; c++) {
    for (size_t i = 0, at = c * n; i < n; i++, at++) {
      const double *row = laplace->precisions + at * n;
      state->variances[at] =
          nf_dense_dot(row, laplace->prior + i * n, n) / nf_laplace_curvature(laplace, at);
      state->links[at] = laplace->probabilities[at] * state->variances[at];
      for (size_t j = i; j < n; j++)
        state->diagonal[i * n + j] += row[j];
    }
    if (is_softmax)
      NF_TRY(add_coupling(task, state, c));
  }
  return NF_OK;
}

static void find_drift(const slopes *state) {
  const double *p = state->laplace->probabilities;
  const size_t n = state->n, cells = state->functions * n;
  for (size_t i = 0; i < n; i++) {
    double mean = 0;
    for (size_t at = i; at < cells; at += n)
      mean += p[at] * (state->variances[at] - 2 * state->links[at]);
    for (size_t at = i; at < cells; at += n)
      state->drift[at] = -0.5 * p[at] * (state->variances[at] - 2 * state->links[at] - mean);
  }
}

static nf_status apply_precision(nf_task *task, const slopes *state, size_t function,
                                 const double *rows, double *products) {
  const size_t n = state->n;
  return nf_symmetric_multiply(task, state->laplace->precisions + function * n * n, n, rows,
                               state->count + 1, products);
}

// solved = R pulls.
static nf_status solve(nf_task *task, const slopes *state) {
  const nf_laplace *laplace = state->laplace;
  const size_t n = state->n, rows = state->count + 1, size = rows * n;
  double *product = state->shared + size;
  for (size_t c = 0; c < state->functions; c++) {
    NF_TRY(apply_precision(task, state, c, state->pulls + c * size, state->solved + c * size));
    for (size_t at = 0; at < size; at++)
      state->shared[at] += state->solved[c * size + at];
  }
  if (!nf_laplace_is_softmax(laplace))
    return NF_OK;
  NF_TRY(nf_dense_whiten(task, laplace->coupling, n, state->shared, rows));
  NF_TRY(nf_dense_back(task, laplace->coupling, n, state->shared, rows));
  for (size_t c = 0; c < state->functions; c++) {
    NF_TRY(apply_precision(task, state, c, state->shared, product));
    for (size_t at = 0; at < size; at++)
      state->solved[c * size + at] -= product[at];
  }
  return NF_OK;
}

// The information is (K'a)ᵀ R (K'a) / 2, as for kriging.
static void gather(const slopes *state) {
  const nf_laplace *laplace = state->laplace;
  const size_t n = state->n, count = state->count;
  memset(laplace->information, 0, count * count * sizeof(double));
  for (size_t a = 0; a < count; a++)
    laplace->gradient[a] = -0.5 * state->traces[a];
  for (size_t c = 0; c < state->functions; c++) {
    const double *solved = state->solved + c * (count + 1) * n;
    for (size_t a = 0; a < count; a++) {
      const double *pull = state->pulls + (c * (count + 1) + a) * n;
      laplace->gradient[a] += 0.5 * nf_dense_dot(pull, laplace->weights + c * n, n) +
                              nf_dense_dot(pull, state->drift + c * n, n) -
                              nf_dense_dot(pull, solved + count * n, n);
      for (size_t b = 0; b < count; b++)
        laplace->information[a * count + b] += 0.5 * nf_dense_dot(pull, solved + b * n, n);
    }
  }
}

static nf_status differentiate(nf_task *task, const slopes *state) {
  const nf_laplace *laplace = state->laplace;
  const size_t n = state->n, count = state->count;
  NF_TRY(find_variances(task, state));
  find_drift(state);
  for (size_t c = 0; c < state->functions; c++) {
    double *pulls = state->pulls + c * (count + 1) * n;
    NF_TRY(nf_covariance_contract(task, laplace->data.covariance, laplace->parameters,
                                  &laplace->data.sites, state->diagonal, state->traces,
                                  laplace->weights + c * n, pulls));
    NF_TRY(
        nf_symmetric_multiply(task, laplace->prior, n, state->drift + c * n, 1, pulls + count * n));
  }
  NF_TRY(solve(task, state));
  gather(state);
  return NF_OK;
}

// A link averaged over normal latents is about the link of their means over κ, where
// κ² = 1 + π v / 8 and v is the variance of the difference between rivals: tr WΣ / tr W, or twice
// that for the softmax.
static nf_status refine(nf_task *task, const slopes *state, double tolerance) {
  const double *p = state->laplace->probabilities;
  const size_t n = state->n, cells = state->functions * n;
  const double factor = CORRECTION * M_PI / 8 * (state->functions > 1 ? 2 : 1);
  NF_TRY(find_variances(task, state));
  for (size_t i = 0; i < n; i++) {
    double spread = 0, weight = 1e-12;
    for (size_t at = i; at < cells; at += n) {
      spread += p[at] * (state->variances[at] - state->links[at]);
      weight += p[at] * (1 - p[at]);
    }
    state->laplace->sharpness[i] = 1 / sqrt(1 + factor * fmax(spread, 0) / weight);
  }
  return nf_laplace_settle(task, state->laplace, tolerance);
}

// `diagonal` holds all the memory, and is NULL if there is none.
static slopes new_slopes(nf_laplace *laplace) {
  const size_t n = laplace->data.sites.count, functions = laplace->data.functions;
  const size_t count = laplace->data.covariance->parameter_count;
  const size_t cells = functions * n, coupled = nf_laplace_is_softmax(laplace) ? n * n : 0;
  slopes state = {.laplace = laplace, .n = n, .functions = functions, .count = count};
  state.diagonal = nf_memory_zeroed(
      n * n + 2 * coupled + 3 * cells + 2 * (count + 1) * (cells + n) + count, sizeof(double));
  if (!state.diagonal)
    return state;
  state.unit = state.diagonal + n * n;
  state.whitened = state.unit + coupled;
  state.variances = state.whitened + coupled;
  state.links = state.variances + cells;
  state.drift = state.links + cells;
  state.pulls = state.drift + cells;
  state.solved = state.pulls + (count + 1) * cells;
  state.shared = state.solved + (count + 1) * cells;
  state.traces = state.shared + 2 * (count + 1) * n;
  return state;
}

nf_status nf_laplace_differentiate(nf_task *task, nf_laplace *laplace) {
  const slopes state = new_slopes(laplace);
  const nf_status status = state.diagonal ? differentiate(task, &state) : NF_NO_MEMORY;
  free(state.diagonal);
  return status;
}

nf_status nf_laplace_refine(nf_task *task, nf_laplace *laplace, double tolerance) {
  const slopes state = new_slopes(laplace);
  const nf_status status = state.diagonal ? refine(task, &state, tolerance) : NF_NO_MEMORY;
  free(state.diagonal);
  return status;
}
