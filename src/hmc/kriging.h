// Kriging as a model for the sampler. It has no latents, because its likelihood is exact.
#ifndef NF_HMC_KRIGING_H
#define NF_HMC_KRIGING_H

#include "gp/process.h"
#include "hmc/chains.h"

extern const nf_model nf_kriging_model;

// One chain's state, or NULL if memory runs out. What `process` describes must outlive it.
void *nf_kriging_new(const nf_process *process);

#endif
