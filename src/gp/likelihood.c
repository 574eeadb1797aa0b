#include "gp/likelihood.h"

#include "base/memory.h"
#include "gp/dense.h"
#include "gp/local.h"

#include <math.h>
#include <string.h>

nf_status nf_likelihood_open(nf_likelihood *likelihood) {
  const size_t count = nf_process_parameter_count(&likelihood->process);
  const size_t n = likelihood->conditioning ? 0 : likelihood->process.sites.count;
  const size_t p = likelihood->process.trend.count;
  nf_likelihood_sums *sums = &likelihood->sums;
  // The weights are followed by p coefficients, a row for each parameter, and the inverse.
  double **const parts[] = {&likelihood->posterior.factor,
                            &likelihood->posterior.basis,
                            &likelihood->posterior.triangle,
                            &likelihood->gradient,
                            &likelihood->information,
                            &sums->traces,
                            &sums->fits,
                            &sums->curvature,
                            &sums->steady,
                            &likelihood->weights};
  const size_t sizes[] = {n * n, p * n, p * p,         count,         count * count,
                          count, count, count * count, count * count, n + p + count * n + n * n};
  size_t total = 0;
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
    total += sizes[i];
  likelihood->storage = nf_memory_new(total, sizeof(double));
  if (!likelihood->storage)
    return NF_NO_MEMORY;
  double *next = likelihood->storage;
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; next += sizes[i++])
    *parts[i] = next;
  return NF_OK;
}

void nf_likelihood_close(nf_likelihood *likelihood) {
  free(likelihood->storage);
}

static nf_status evaluate_exactly(nf_task *task, nf_likelihood *likelihood) {
  const nf_process *process = &likelihood->process;
  nf_posterior *posterior = &likelihood->posterior;
  const size_t n = process->sites.count;
  posterior->jitter =
      nf_posterior_least_jitter(n, nf_covariance_sill(process->covariance, process->parameters));
  NF_TRY(nf_posterior_condition(task, process, NULL, 0, posterior));
  memcpy(likelihood->weights, process->values, n * sizeof(double));
  likelihood->sums.count = (double)n;
  likelihood->sums.log_determinant = nf_dense_log_determinant(posterior->factor, n);
  return nf_posterior_solve(task, process, posterior,
                            &(nf_solution){1, likelihood->weights, likelihood->weights + n},
                            &likelihood->sums.square);
}

nf_status nf_likelihood_evaluate(nf_task *task, nf_likelihood *likelihood,
                                 const double *parameters) {
  nf_likelihood_sums *sums = &likelihood->sums;
  likelihood->process.parameters = parameters;
  NF_TRY(likelihood->conditioning ? nf_local_likelihood(task, &likelihood->process,
                                                        likelihood->conditioning, false, sums)
                                  : evaluate_exactly(task, likelihood));
  likelihood->scale = likelihood->is_profiled ? fmax(sums->square / sums->count, 1e-290) : 1;
  likelihood->value = -0.5 * (sums->count * log(2 * M_PI * likelihood->scale) +
                              sums->log_determinant + sums->square / likelihood->scale);
  return NF_OK;
}

// The curvature is the average of the observed and the expected information, (Dw)ᵀ K⁻¹ (D'w) for
// the weights w, which unlike either costs only O(n²) for each parameter.
static nf_status differentiate_exactly(nf_task *task, nf_likelihood *likelihood) {
  const nf_process *process = &likelihood->process;
  const nf_covariance *covariance = process->covariance;
  const nf_posterior *posterior = &likelihood->posterior;
  const nf_likelihood_sums *sums = &likelihood->sums;
  const size_t n = process->sites.count, count = nf_process_parameter_count(process);
  const size_t noise = count - 1;
  const double *weights = likelihood->weights;
  double *parts = likelihood->weights + n, *products = parts + process->trend.count;
  double *inverse = products + count * n;
  NF_TRY(nf_dense_invert(task, posterior->factor, n, inverse));
  NF_TRY(nf_covariance_contract(task, covariance, process->parameters, &process->sites, inverse,
                                sums->traces, weights, products));
  double diagonal = 0;
  for (size_t i = 0; i < n; i++) {
    diagonal += inverse[i * (n + 1)];
    products[noise * n + i] = process->parameters[noise] * weights[i];
  }
  sums->traces[noise] = process->parameters[noise] * diagonal;
  // The jitter is a share of the sill, so it moves with each variance.
  const double share = posterior->jitter / nf_covariance_sill(covariance, process->parameters);
  for (size_t t = 0; t < covariance->term_count; t++) {
    const size_t which = covariance->terms[t].variance;
    sums->traces[which] += share * process->parameters[which] * diagonal;
    for (size_t i = 0; i < n; i++)
      products[which * n + i] += share * process->parameters[which] * weights[i];
  }
  for (size_t a = 0; a < count; a++)
    sums->fits[a] = nf_dense_dot(products + a * n, weights, n);
  NF_TRY(nf_dense_whiten(task, posterior->factor, n, products, count));
  for (size_t a = 0; a < count; a++) {
    nf_posterior_project(process, posterior, products + a * n, parts);
    for (size_t b = 0; b <= a; b++)
      sums->curvature[a * count + b] = sums->curvature[b * count + a] =
          nf_dense_dot(products + a * n, products + b * n, n);
  }
  memset(sums->steady, 0, count * count * sizeof(double));
  return NF_OK;
}

nf_status nf_likelihood_differentiate(nf_task *task, nf_likelihood *likelihood) {
  nf_likelihood_sums *sums = &likelihood->sums;
  NF_TRY(likelihood->conditioning
             ? nf_local_likelihood(task, &likelihood->process, likelihood->conditioning, true, sums)
             : differentiate_exactly(task, likelihood));
  const size_t count = nf_process_parameter_count(&likelihood->process);
  const double scale = likelihood->scale;
  for (size_t a = 0; a < count; a++) {
    likelihood->gradient[a] = 0.5 * (sums->fits[a] / scale - sums->traces[a]);
    for (size_t b = 0; b < count; b++) {
      // What a change of scale can make up for is no curvature of the profile.
      const double shared = likelihood->conditioning
                                ? sums->traces[a] * sums->traces[b]
                                : sums->fits[a] / scale * (sums->fits[b] / scale);
      likelihood->information[a * count + b] =
          0.5 * (sums->curvature[a * count + b] / scale + sums->steady[a * count + b] -
                 (likelihood->is_profiled ? shared / sums->count : 0));
    }
  }
  return NF_OK;
}

typedef struct {
  nf_likelihood *likelihood;
  double differentiated_scale;
} climber;

static nf_status evaluate_objective(nf_task *task, void *self, const double *parameters,
                                    double *value) {
  nf_likelihood *likelihood = ((climber *)self)->likelihood;
  NF_TRY(nf_likelihood_evaluate(task, likelihood, parameters));
  *value = likelihood->value;
  return NF_OK;
}

static nf_status differentiate_objective(nf_task *task, void *self) {
  climber *state = self;
  state->differentiated_scale = state->likelihood->scale;
  return nf_likelihood_differentiate(task, state->likelihood);
}

nf_status nf_likelihood_maximize(nf_task *task, nf_likelihood *likelihood, nf_search *search,
                                 double *parameters) {
  climber state = {likelihood, 1};
  const nf_objective objective = {nf_process_parameter_count(&likelihood->process),
                                  &state,
                                  evaluate_objective,
                                  differentiate_objective,
                                  likelihood->gradient,
                                  likelihood->information};
  NF_TRY(nf_search_maximize(task, &objective, search, parameters));
  if (search->has_overshot)
    likelihood->scale = state.differentiated_scale;
  return NF_OK;
}
