// Chooses how to compute a null. The choice changes the cost and never the result.
#ifndef NF_TWOSAMPLE_PLAN_H
#define NF_TWOSAMPLE_PLAN_H

#include "twosample/statistic.h"

// How the k-th neighbour in the smaller sample is found. The larger one's is always walked to.
typedef enum {
  NF_METHOD_CHEAPEST,
  NF_METHOD_WALK,   // along pooled lists, whose length grows with the ratio of the sizes
  NF_METHOD_SEARCH, // among the smaller sample's points, anew for each permutation
} nf_method;

typedef struct {
  size_t permutations; // about how many will be asked for
  nf_method method;
  size_t longest; // the most neighbours to keep for a point; SIZE_MAX leaves it to the plan
} nf_plan_request;

typedef struct {
  nf_method method; // never NF_METHOD_CHEAPEST
  size_t enough;    // the length of list that few walks run off
  size_t length;    // that of the lists to keep: at least k, or 0 if they would not fit in memory
} nf_plan;

nf_plan nf_plan_choose(const nf_samples *samples, const nf_plan_request *request);

// How many batches of labels to hold at once for `points` pooled points.
size_t nf_plan_round_batches(size_t points);

#endif
