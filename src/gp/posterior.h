// Exact kriging: the process conditioned on all its sites. Below, K = UᵀU is the covariance of the
// n data with their noise, F holds the p basis functions of the trend, and U⁻ᵀF = QR.
#ifndef NF_GP_POSTERIOR_H
#define NF_GP_POSTERIOR_H

#include "gp/process.h"

// Describes memory and never owns it.
typedef struct {
  double *factor;   // U, n × n
  double *basis;    // Qᵀ, p × n, with a row of zeros for a dependent basis function
  double *triangle; // R, p × p
  double jitter;    // what was added to the diagonal of K
} nf_posterior;

// The kriging predictors of `count` sets of values at the sites.
typedef struct {
  size_t count;
  double *weights;      // count × n: K⁻¹ (values - trend)
  double *coefficients; // count × p, of the trend
} nf_solution;

// The jitter below which rounding decides whether a matrix of n rows is positive definite.
double nf_posterior_least_jitter(size_t n, double sill);

// Fills `posterior`, adding the smallest jitter that works from posterior->jitter on. O(n³), or
// O(n²) for each further site if `earlier` is the posterior of the first `known` sites.
nf_status nf_posterior_condition(nf_task *task, const nf_process *process,
                                 const nf_posterior *earlier, size_t known,
                                 nf_posterior *posterior);

// Replaces each row of solution->weights, which holds values, by its weights, and fills the
// coefficients. Unless NULL, squares[i] becomes eᵀK⁻¹e for the residual e. O(n²) for each.
nf_status nf_posterior_solve(nf_task *task, const nf_process *process,
                             const nf_posterior *posterior, const nf_solution *solution,
                             double *squares);

// Takes the trend out of a whitened vector, and writes Qᵀ times the vector as it was.
void nf_posterior_project(const nf_process *process, const nf_posterior *posterior, double *vector,
                          double *parts);

// Replaces p numbers b by R⁻¹b, or by R⁻ᵀb.
void nf_posterior_divide(const nf_process *process, const nf_posterior *posterior, bool transposed,
                         double *parts);

// For each site, the prediction from the others and its variance with the site's noise. The trend
// is estimated again. The variance is infinite where the others do not determine the trend.
nf_status nf_posterior_leave_one_out(nf_task *task, const nf_process *process,
                                     const nf_posterior *posterior, const double *weights,
                                     double *mean, double *variance);

// Where a prediction goes. All but `mean` may be NULL.
typedef struct {
  double *mean;              // queries × solutions
  double *variance;          // queries
  double *mean_gradient;     // queries × solutions × dimension
  double *variance_gradient; // queries × dimension; needs the two before it
} nf_prediction;

// Predicts at row-major queries, in blocks. O(n) for each, or O(n²) with the variance.
nf_status nf_posterior_predict(nf_task *task, const nf_process *process,
                               const nf_posterior *posterior, const nf_solution *solution,
                               const double *queries, size_t count, const nf_prediction *result);

// Fills the count × count covariance of the process at the queries.
nf_status nf_posterior_covariance(nf_task *task, const nf_process *process,
                                  const nf_posterior *posterior, const double *queries,
                                  size_t count, double *matrix);

// Replaces each row of standard normal values by a draw of the process less its mean at the
// `count` queries. O(count³).
nf_status nf_posterior_draw(nf_task *task, const nf_process *process, const nf_posterior *posterior,
                            const double *queries, size_t count, double *rows, size_t draws);

#endif
