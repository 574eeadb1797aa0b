// Laplace's approximation: a normal law at the mode of the latents. K is their covariance, W minus
// the Hessian of the log-likelihood, and D its diagonal part: for the softmax, W = D - ππᵀ at a
// site.
#ifndef NF_CLASSIFY_LAPLACE_H
#define NF_CLASSIFY_LAPLACE_H

#include "classify/labeled.h"
#include "gp/search.h"

// Start it zeroed, apart from `data`. Symmetric matrices are stored in full.
typedef struct {
  nf_labeled data;
  double *parameters;
  double *prior;                             // K
  double *weights, *latents, *probabilities; // functions × n: K⁻¹f, the mode f, and π
  double *sharpness; // by site, 1 / κ: its log-likelihood is κ log p(y | f / κ), and κ is 1 unless
                     // refined
  double *precisions;             // for each function, E = (K + D⁻¹)⁻¹
  double *coupling;               // for the softmax, U where UᵀU = Σ E
  double value;                   // the logarithm of the evidence
  double *gradient, *information; // as in nf_likelihood
} nf_laplace;

// Allocates functions + 2 matrices of n × n. Close it even after a failure.
nf_status nf_laplace_open(nf_laplace *laplace);
void nf_laplace_close(nf_laplace *laplace);

// Finds the mode from the last one, by Newton's method with conjugate gradients, until no latent is
// off by more than `tolerance` of its prior sd. Returns the log density there in `value`.
nf_status nf_laplace_find_mode(nf_task *task, nf_laplace *laplace, double tolerance);

// Finds the mode, and fills the matrices that rest on it.
nf_status nf_laplace_settle(nf_task *task, nf_laplace *laplace, double tolerance);

// Fills everything but the last two arrays. n³ operations for each function.
nf_status nf_laplace_evaluate(nf_task *task, nf_laplace *laplace, const double *parameters,
                              double tolerance);

// Fills the last two, in the logarithms of the parameters. The softmax takes 2n³ for each function.
nf_status nf_laplace_differentiate(nf_task *task, nf_laplace *laplace);

// The mode lies nearer to 0 than the mean does, by much when the variance is large. This takes
// one step toward the variational normal law, after which only predictions hold.
nf_status nf_laplace_refine(nf_task *task, nf_laplace *laplace, double tolerance);

// Moves `parameters` to a peak of the evidence.
nf_status nf_laplace_maximize(nf_task *task, nf_laplace *laplace, nf_search *search,
                              double *parameters);

// Standard normal values, functions × count, over which a softmax is averaged. `count` is a
// multiple of 16.
typedef struct {
  size_t count;
  const double *values;
} nf_normal_design;

// 2n² operations for each query, or 3n² for each query and function of a softmax.
nf_status nf_laplace_predict(nf_task *task, const nf_laplace *laplace,
                             const nf_normal_design *normals, const nf_class_request *request);

// products = rows × a symmetric n × n matrix.
nf_status nf_symmetric_multiply(nf_task *task, const double *matrix, size_t n, const double *rows,
                                size_t count, double *products);

static inline bool nf_laplace_is_softmax(const nf_laplace *laplace) {
  return laplace->data.functions > 1;
}

// D, at a position in the array of probabilities.
static inline double nf_laplace_curvature(const nf_laplace *laplace, size_t at) {
  const double p = laplace->probabilities[at];
  const double curvature = (nf_laplace_is_softmax(laplace) ? p : p * (1 - p)) *
                           laplace->sharpness[at % laplace->data.sites.count];
  return curvature > 1e-60 ? curvature : 1e-60;
}

#endif
