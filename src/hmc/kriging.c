// The trend's coefficients have a flat prior. Integrating them out multiplies the likelihood by
// |FᵀK⁻¹F|^(-1/2) = 1 / |R|, whose logarithm has the derivative Σ bᵀK'b / 2 over the rows b of
// QᵀU⁻ᵀ.
#include "hmc/kriging.h"

#include "base/memory.h"
#include "gp/dense.h"
#include "gp/likelihood.h"

#include <math.h>
#include <string.h>

typedef struct {
  nf_likelihood likelihood;
  double *weights; // n × n, then p × n, then a number for each parameter
} kriging;

static nf_status place(nf_task *task, void *self, const double *parameters, bool *is_valid) {
  (void)is_valid;
  return nf_likelihood_evaluate(task, &((kriging *)self)->likelihood, parameters);
}

static nf_status add_trend_force(nf_task *task, const kriging *state, double time,
                                 double *impulse) {
  const nf_process *process = &state->likelihood.process;
  const nf_posterior *posterior = &state->likelihood.posterior;
  const size_t n = process->sites.count, p = process->trend.count;
  const size_t noise = process->covariance->parameter_count;
  double *rows = state->weights + n * n, *traces = rows + p * n;
  memcpy(rows, posterior->basis, p * n * sizeof *rows);
  NF_TRY(nf_dense_back(task, posterior->factor, n, rows, p));
  memset(state->weights, 0, n * n * sizeof(double));
  for (size_t k = 0; k < p; k++)
    NF_TRY(nf_dense_subtract(task, state->weights, n, rows + k * n, 1, -1));
  NF_TRY(nf_covariance_contract(task, process->covariance, process->parameters, &process->sites,
                                state->weights, traces, NULL, NULL));
  traces[noise] = process->parameters[noise] * nf_dense_dot(rows, rows, p * n);
  for (size_t a = 0; a <= noise; a++)
    impulse[a] += 0.5 * time * traces[a];
  return NF_OK;
}

static nf_status run(nf_task *task, void *self, double time, double fineness, double *impulse) {
  (void)fineness;
  nf_likelihood *likelihood = &((kriging *)self)->likelihood;
  NF_TRY(nf_likelihood_differentiate(task, likelihood));
  for (size_t a = 0; a < nf_process_parameter_count(&likelihood->process); a++)
    impulse[a] += time * likelihood->gradient[a];
  return likelihood->process.trend.count > 0 ? add_trend_force(task, self, time, impulse) : NF_OK;
}

static void measure(void *self, double *potential, double *kinetic) {
  const nf_likelihood *likelihood = &((const kriging *)self)->likelihood;
  const size_t p = likelihood->process.trend.count;
  *potential = -likelihood->value;
  for (size_t k = 0; k < p; k++) {
    const double pivot = fabs(likelihood->posterior.triangle[k * (p + 1)]);
    *potential += pivot > 0 ? log(pivot) : 0;
  }
  *kinetic = 0;
}

static void release(void *self) {
  kriging *state = self;
  nf_likelihood_close(&state->likelihood);
  free(state->weights);
  free(state);
}

const nf_model nf_kriging_model = {
    .place = place, .run = run, .measure = measure, .release = release};

void *nf_kriging_new(const nf_process *process) {
  kriging *state = nf_memory_zeroed(1, sizeof *state);
  if (!state)
    return NULL;
  const size_t n = process->sites.count;
  state->likelihood.process = *process;
  state->weights = nf_memory_new(
      n * (n + process->trend.count) + nf_process_parameter_count(process), sizeof(double));
  if (state->weights && nf_likelihood_open(&state->likelihood) == NF_OK)
    return state;
  release(state);
  return NULL;
}
