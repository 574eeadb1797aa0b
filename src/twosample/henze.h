// Schilling and Henze's statistic: the share of each point's k nearest neighbours that are from its
// own sample, averaged over the pool.
#ifndef NF_TWOSAMPLE_HENZE_H
#define NF_TWOSAMPLE_HENZE_H

#include "twosample/null.h"

typedef struct {
  const nf_pool *pool;
  size_t k; // from 1 to pool->length
} nf_henze;

nf_measure nf_henze_measure(const nf_henze *henze);

#endif
