// A classifier as a model for the sampler. Each function's latents are z U for a row z of standard
// normal values, and z is what moves, so that a change of lengths carries the latents along.
#ifndef NF_CLASSIFY_LATENTS_H
#define NF_CLASSIFY_LATENTS_H

#include "classify/labeled.h"
#include "hmc/chains.h"

extern const nf_model nf_latents_model;

// One chain's state, or NULL if memory runs out: three n × n matrices of floats.
// What `data` describes must outlive it.
void *nf_latents_new(const nf_labeled *data);

// Writes z, of functions × sites. It starts as zeros.
void nf_latents_get(const void *self, double *whitened);

// Writes the sites' positions, from 1, so that each is the one that those before it say least
// about. In that order z runs from coarse to fine, and a change of lengths disturbs the latents
// least.
nf_status nf_latents_order(nf_task *task, const nf_labeled *data, const double *parameters,
                           int64_t *order);

// Some states of the chains.
typedef struct {
  size_t count;
  const double *parameters; // a row of the covariance's parameters for each
  const double *whitened;   // count × functions × sites
  uint64_t seed;            // of the normal values that average a softmax, which all queries share
} nf_latent_draws;

// Averages over the draws: n³/3 operations for each, and n² more for each query.
nf_status nf_latents_predict(nf_task *task, const nf_labeled *data, const nf_latent_draws *draws,
                             const nf_class_request *request);

#endif
