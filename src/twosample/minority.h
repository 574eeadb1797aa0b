// The smaller sample's term of TS by direct search, for sizes so unequal that walks would be long.
#ifndef NF_TWOSAMPLE_MINORITY_H
#define NF_TWOSAMPLE_MINORITY_H

#include "twosample/deal.h"
#include "twosample/pool.h"

// Adds to sums[lane] what nf_walk_round leaves out under NF_METHOD_SEARCH.
nf_status nf_minority_round(nf_task *task, const nf_kl *kl, const nf_round *round, int64_t *sums);

#endif
