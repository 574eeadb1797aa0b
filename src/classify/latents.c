#include "classify/latents.h"

#include "base/memory.h"
#include "classify/single.h"

#include <string.h>

enum { MOST_SUBSTEPS = 1000 };

typedef struct {
  nf_labeled data;
  nf_level level;
  size_t cells;
  nf_strip *strip;
  nf_factor32 factor;
  float *lower, *pull;                              // Uᵀ, and the gradient with respect to U
  float *whitened, *momenta, *saved, *work, *force; // functions × stride
  float *log_totals;
  double *row; // a number for each site, and then one for each parameter
} latents;

static void release(void *self) {
  latents *state = self;
  free(state->strip);
  free(state->factor.values);
  free(state->row);
  free(state);
}

void *nf_latents_new(const nf_labeled *data) {
  latents *state = nf_memory_zeroed(1, sizeof *state);
  if (!state)
    return NULL;
  const size_t n = data->sites.count, size = nf_size_blocks(n, NF_BLOCK) * NF_BLOCK;
  const size_t stride = nf_single_stride(n), square = (size + 1) * stride;
  const size_t cells = data->functions * stride;
  float *storage = nf_memory_zeroed(3 * square + 5 * cells + stride, sizeof(float));
  *state = (latents){.data = *data,
                     .cells = cells,
                     .factor = {size, stride, 0, storage},
                     .row = nf_memory_new(n + data->covariance->parameter_count, sizeof(double))};
  if (!storage || !state->row) {
    release(state);
    return NULL;
  }
  state->lower = storage + square;
  state->pull = state->lower + square;
  state->whitened = state->pull + square;
  state->momenta = state->whitened + cells;
  state->saved = state->momenta + cells;
  state->work = state->saved + cells;
  state->force = state->work + cells;
  state->log_totals = state->force + cells;
  return state;
}

void nf_latents_get(const void *self, double *whitened) {
  const latents *state = self;
  const size_t n = state->data.sites.count;
  for (size_t c = 0; c < state->data.functions; c++)
    for (size_t i = 0; i < n; i++)
      whitened[c * n + i] = state->whitened[c * state->factor.stride + i];
}

static nf_status place(nf_task *task, void *self, const double *parameters, bool *is_valid) {
  latents *state = self;
  free(state->strip);
  state->strip = nf_strips_new(state->data.covariance, parameters, 1);
  if (!state->strip)
    return NF_NO_MEMORY;
  state->level = task->level;
  *is_valid = NF_KERNEL_PICK(state->level, nf_single_factor)(&state->factor, state->strip,
                                                             &state->data, state->row);
  return NF_OK;
}

// to = rows × U, or rows × Uᵀ, for a row of each function.
static void multiply(const latents *state, const float *rows, bool transposed, float *to) {
  const size_t size = state->factor.size, stride = state->factor.stride, rank = state->factor.rank;
  const float *tail = nf_factor32_tail(&state->factor, state->factor.values);
  NF_KERNEL_PICK(state->level, nf_single_multiply)
  (&(nf_product){state->data.functions, transposed ? rank : size, transposed ? size : rank, rows,
                 transposed ? state->lower : state->factor.values, to, .down = stride, .along = 1,
                 .b_stride = stride, .c_stride = stride, .scale = 1,
                 .pattern = transposed ? NF_LOWER_B : NF_UPPER_B});
  for (size_t at = rank; at < state->cells && rank < size; at += stride) {
    if (transposed)
      memset(to + at, 0, (size - rank) * sizeof *to);
    NF_KERNEL_PICK(state->level, nf_single_add_products)
    (to + at, rows + at, tail + rank, size - rank);
  }
}

static void apply_softmax(const latents *state, float *log_totals) {
  NF_KERNEL_PICK(state->level, nf_single_softmax)
  (state->work, state->data.functions, state->factor.size, state->factor.stride, log_totals);
}

// Fills `force` with the gradient of minus the log-likelihood, and adds that for U to `pull`.
static void find_force(const latents *state, bool is_first) {
  const size_t n = state->data.sites.count, size = state->factor.size;
  const size_t stride = state->factor.stride, rank = state->factor.rank;
  multiply(state, state->whitened, false, state->work);
  apply_softmax(state, NULL);
  for (size_t i = 0; i < n; i++)
    if (state->data.labels[i] >= 0)
      state->work[(size_t)state->data.labels[i] * stride + i] -= 1;
  for (size_t c = 0; c < state->data.functions; c++)
    memset(state->work + c * stride + n, 0, (size - n) * sizeof(float));
  multiply(state, state->work, true, state->force);
  NF_KERNEL_PICK(state->level, nf_single_multiply)
  (&(nf_product){rank, size, state->data.functions, state->whitened, state->work, state->pull,
                 .down = 1, .along = stride, .b_stride = stride, .c_stride = stride, .scale = 1,
                 .adds = !is_first, .pattern = NF_UPPER_C});
  float *tail = nf_factor32_tail(&state->factor, state->pull);
  if (is_first)
    memset(tail, 0, size * sizeof *tail);
  for (size_t at = rank; at < state->cells && rank < size; at += stride)
    NF_KERNEL_PICK(state->level, nf_single_add_products)
  (tail + rank, state->whitened + at, state->work + at, size - rank);
}

// Adds `weight` times the gradient for the parameters that `pull` stands for.
static void add_pull(const latents *state, double weight, double *impulse) {
  const nf_sites *sites = &state->data.sites;
  const nf_covariance *covariance = state->data.covariance;
  const size_t count = covariance->parameter_count;
  double *row = state->row, *traces = row + sites->count;
  NF_KERNEL_PICK(state->level, nf_single_unfactor)(&state->factor, state->pull);
  memset(traces, 0, count * sizeof *traces);
  double rest = 0;
  for (size_t j = state->factor.rank; j < sites->count; j++)
    rest += nf_factor32_tail(&state->factor, state->pull)[j];
  for (size_t t = 0; t < covariance->term_count; t++) {
    const size_t which = covariance->terms[t].variance;
    traces[which] += rest * (1 + NF_LATENT_JITTER) * state->strip->parameters[which];
  }
  for (size_t i = 0; i < nf_size_min(state->factor.rank, sites->count); i++) {
    const float *own = state->pull + i * state->factor.stride;
    for (size_t j = i; j < sites->count; j++)
      row[j] = own[j];
    row[i] *= 1 + NF_LATENT_JITTER;
    NF_KERNEL_PICK(state->level, nf_strip_contract)
    (state->strip, sites, i, row, traces, NULL, NULL);
  }
  for (size_t a = 0; a < count; a++)
    impulse[a] += 0.5 * weight * traces[a];
}

static nf_status run(nf_task *task, void *self, double time, double fineness, double *impulse) {
  const latents *state = self;
  // The likelihood is stiffer under a larger variance. It is fixed here, so this stays reversible.
  const double sd = sqrt(nf_labeled_sill(&state->data, state->strip->parameters));
  const size_t substeps = (size_t)fmin(1 + time * (1 + sd) / fineness, MOST_SUBSTEPS);
  const double step = time / (double)substeps;
  NF_KERNEL_PICK(state->level, nf_single_transpose)(&state->factor, state->lower);
  for (size_t taken = 0; taken <= substeps; taken++) {
    NF_TRY(nf_task_poll(task, NULL, 0));
    if (taken > 0)
      find_force(state, taken == 1);
    NF_KERNEL_PICK(state->level, nf_single_turn)
    (state->whitened, state->momenta, taken > 0 ? state->force : NULL, state->cells, -step,
     taken % substeps == 0 ? step / 2 : step);
  }
  add_pull(state, -step, impulse);
  return NF_OK;
}

static double half_square(const float *values, size_t count) {
  return nf_single_sum(values, count, true) / 2;
}

static void measure(void *self, double *potential, double *kinetic) {
  const latents *state = self;
  const size_t n = state->data.sites.count;
  *potential = half_square(state->whitened, state->cells);
  *kinetic = half_square(state->momenta, state->cells);
  multiply(state, state->whitened, false, state->work);
  for (size_t i = 0; i < n; i++)
    if (state->data.labels[i] >= 0)
      *potential -= state->work[(size_t)state->data.labels[i] * state->factor.stride + i];
  apply_softmax(state, state->log_totals);
  for (size_t i = 0; i < n; i++)
    *potential += state->log_totals[i];
}

static double begin(void *self, nf_random *random) {
  const latents *state = self;
  const size_t n = state->data.sites.count;
  memcpy(state->saved, state->whitened, state->cells * sizeof(float));
  memset(state->momenta, 0, state->cells * sizeof(float));
  for (size_t c = 0; c < state->data.functions; c++) {
    nf_random_normals(random, state->row, n);
    for (size_t i = 0; i < n; i++)
      state->momenta[c * state->factor.stride + i] = (float)state->row[i];
  }
  return half_square(state->momenta, state->cells);
}

static void undo(void *self) {
  const latents *state = self;
  memcpy(state->whitened, state->saved, state->cells * sizeof(float));
}

const nf_model nf_latents_model = {place, run, measure, release, begin, undo};
