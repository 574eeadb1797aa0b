// The log-likelihood of a process, exact or by Vecchia's approximation, and the search for its
// peak.
#ifndef NF_GP_LIKELIHOOD_H
#define NF_GP_LIKELIHOOD_H

#include "gp/posterior.h"
#include "gp/search.h"

// Vecchia's approximation conditions each of some sites on a few earlier ones.
typedef struct {
  size_t count, size;
  const int64_t *rows; // count × size: the earlier sites, -1 where there are too few, then the site
} nf_conditioning;

// With K the covariance of the data, D its derivative for one parameter, and e their residual.
typedef struct {
  double count, log_determinant, square; // n, log |K| and eᵀK⁻¹e
  double *traces, *fits;                 // by parameter: tr K⁻¹D and eᵀK⁻¹DK⁻¹e
  // Parameters × parameters. The information is (curvature / scale + steady) / 2 when the
  // covariance is multiplied by `scale`.
  double *curvature, *steady;
} nf_likelihood_sums;

// The state of repeated evaluations. Start it zeroed, apart from the first three fields.
typedef struct {
  nf_process process;
  const nf_conditioning *conditioning; // NULL for the exact likelihood
  // Multiplies every variance by the factor that makes the likelihood greatest.
  bool is_profiled;
  double value, scale; // the log-likelihood, and that factor or 1
  double *gradient,
      *information; // the latter approximates minus the Hessian, and is not indefinite
  nf_likelihood_sums sums;
  nf_posterior posterior;
  double *weights, *storage;
} nf_likelihood;

// Allocates: two n × n matrices for the exact likelihood. Close it even after a failure.
nf_status nf_likelihood_open(nf_likelihood *likelihood);
void nf_likelihood_close(nf_likelihood *likelihood);

// Sets `value` and `scale` for these parameters, which must stay in place until the next call.
// The least jitter is always added, so that the value is continuous. n³/3 operations.
nf_status nf_likelihood_evaluate(nf_task *task, nf_likelihood *likelihood,
                                 const double *parameters);

// Sets `gradient` and `information`, in the logarithms of the parameters last evaluated.
// 2n³/3 operations.
nf_status nf_likelihood_differentiate(nf_task *task, nf_likelihood *likelihood);

// Moves `parameters` to a peak. The likelihood's `scale` is then that of the peak.
nf_status nf_likelihood_maximize(nf_task *task, nf_likelihood *likelihood, nf_search *search,
                                 double *parameters);

#endif
