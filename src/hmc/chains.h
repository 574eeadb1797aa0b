// Hybrid Monte Carlo over the logarithms of a model's parameters, jointly with any latent variables
// of its own. A step moves the parameters by half, lets the model run with them fixed while they
// collect its force, and moves them again. That is reversible and keeps volume.
#ifndef NF_HMC_CHAINS_H
#define NF_HMC_CHAINS_H

#include "base/random.h"
#include "hmc/prior.h"

// What a model does. Each chain has its own `self`. A model without latents leaves out the last
// two.
typedef struct {
  // Takes new parameters, which stay in place. Clears *is_valid if they cannot be used.
  nf_status (*place)(nf_task *task, void *self, const double *parameters, bool *is_valid);
  // Runs the latents for `time`, in steps proportional to `fineness`, and adds the integral of the
  // log-likelihood's gradient to `impulse`.
  nf_status (*run)(nf_task *task, void *self, double time, double fineness, double *impulse);
  // Minus the log density of the latents and the data, and then the latents' kinetic energy.
  void (*measure)(void *self, double *potential, double *kinetic);
  void (*release)(void *self);
  // Remembers the latents, draws their momenta, and returns the kinetic energy.
  double (*begin)(void *self, nf_random *random);
  // Returns to the remembered latents.
  void (*undo)(void *self);
} nf_model;

typedef struct {
  void *self;
  nf_random random;
  double *position;  // the logarithms, followed by scratch
  double potential;  // the model's and the prior's; NaN until it is first needed
  double acceptance; // the probability of the last move
} nf_chain;

// The model's parameters come first in the prior, which may have further ones as their parents.
typedef struct {
  const nf_model *model;
  nf_prior prior;
  size_t count;
  nf_chain *chains;
} nf_chains;

// Starts a chain at each row of logarithms; the caller then sets each chain's `self`. `model`,
// `prior` and `count` must be set. Close it even after a failure.
nf_status nf_chains_open(nf_chains *chains, const double *starts, uint64_t seed);
void nf_chains_close(nf_chains *chains);

typedef struct {
  double step, fineness;
  size_t steps;
  const double *spread; // S, parameters × parameters: the velocity is S times a standard normal
} nf_trajectory;

// Moves every chain once, side by side. Parameters bounce off their bounds.
nf_status nf_chains_move(nf_task *task, nf_chains *chains, const nf_trajectory *trajectory);

#endif
