#include "twosample/plan.h"

#include "base/numbers.h"
#include "twosample/deal.h"
#include "twosample/ticks.h"

// The lists take at most the larger of these, and the labels of a round about the third.
#define LIST_BYTES 1e9
#define LIST_BYTES_PER_POINT 512.0
#define ROUND_BYTES ((size_t)256 << 20)
enum { FEWEST_ROUND_BATCHES = 2, MOST_ROUND_BATCHES = 16 };

// How many walks may run off each list: at best, and before keeping the lists stops paying.
static const double RARE_RUN_OFFS = 0.02, BEARABLE_RUN_OFFS = 0.5;

size_t nf_plan_round_batches(size_t points) {
  const size_t fitting = ROUND_BYTES / (points * sizeof(nf_label_row));
  return nf_size_min(nf_size_max(fitting, FEWEST_ROUND_BATCHES), MOST_ROUND_BATCHES);
}

// The binomial chance that fewer than k of `length` neighbours are from a sample with this share.
static double chance_of_fewer(size_t k, size_t length, double share) {
  const double log_odds = log(share / (1 - share));
  double log_term = (double)length * log1p(-share), sum = 0;
  for (size_t found = 0; found < k; found++) {
    sum += exp(log_term);
    log_term += log_odds + log((double)(length - found) / (double)(found + 1));
  }
  return sum;
}

// The shortest list that at most `run_offs` of a point's walks are expected to run off.
static size_t length_for(const nf_samples *samples, nf_method method, size_t permutations,
                         double run_offs) {
  const nf_sizes sizes = samples->sizes;
  const size_t count = sizes.benchmark + sizes.trial;
  const double rarer = (double)nf_size_min(sizes.benchmark, sizes.trial) / (double)count;
  const double walks = (double)permutations * (double)sizes.trial / (double)count;
  size_t low = samples->k, high = count - 1;
  while (low < high) {
    const size_t length = (low + high) / 2;
    double chance = chance_of_fewer(samples->k, length, 1 - rarer);
    if (method == NF_METHOD_WALK)
      chance += chance_of_fewer(samples->k, length, rarer);
    if (walks * chance <= run_offs)
      high = length;
    else
      low = length + 1;
  }
  return low;
}

static nf_plan plan_for(const nf_samples *samples, const nf_plan_request *request,
                        nf_method method) {
  const double count = (double)(samples->sizes.benchmark + samples->sizes.trial);
  const double entry_bytes = sizeof(uint32_t) + (double)sizeof(nf_tick_table) / NF_SEGMENT_STEPS;
  const size_t fitting = (size_t)(fmax(LIST_BYTES / count, LIST_BYTES_PER_POINT) / entry_bytes);
  const size_t enough = length_for(samples, method, request->permutations, RARE_RUN_OFFS);
  size_t length = nf_size_min(nf_size_min(enough, fitting), request->longest);
  if (length < samples->k)
    return (nf_plan){method, enough, 0};
  if (length < enough && length == fitting) {
    // Longer lists are found once in each round.
    const size_t round = nf_plan_round_batches((size_t)count) * NF_BATCH_LANES;
    const size_t permutations = nf_size_min(request->permutations, round);
    if (length < length_for(samples, method, permutations, BEARABLE_RUN_OFFS))
      length = 0;
  }
  return (nf_plan){method, enough, length};
}

// The costs below are nanoseconds on one core. Only their ratios matter, and those only roughly.

// How many of `count` points a search looks at to be sure of the nearest `wanted`, when they are
// looked at for `sharing` close queries together.
static double points_examined(double count, double wanted, double sharing, double dimension) {
  return fmin(count, pow(pow(wanted, 1 / dimension) + pow(sharing, 1 / dimension), dimension));
}

static double query_cost(double count, double wanted, double dimension) {
  return 12 * wanted + 0.04 * (dimension + 2) * points_examined(count, wanted, 64, dimension);
}

static double walk_cost(const nf_samples *samples, nf_plan plan, size_t permutations) {
  const size_t count = samples->sizes.benchmark + samples->sizes.trial;
  const size_t batches = nf_size_blocks(permutations, NF_BATCH_LANES);
  const size_t searches =
      plan.length ? 1 : 2 * nf_size_blocks(batches, nf_plan_round_batches(count));
  const double length = (double)plan.enough;
  const double query = query_cost((double)count, length, (double)samples->space.dimension);
  return (double)count * ((double)searches * (query + 4 * length) + (double)batches * 2 * length);
}

static double search_cost(const nf_samples *samples) {
  const double benchmark = (double)samples->sizes.benchmark, trial = (double)samples->sizes.trial;
  const double k = (double)samples->k, dimension = (double)samples->space.dimension;
  if (trial < benchmark)
    return 5000 + trial * (100 + query_cost(trial, k, dimension));
  const double examined = points_examined(benchmark, k, 128 * benchmark / trial, dimension);
  return (benchmark + trial) * (2 + 0.025 * examined * (3 * dimension + 2 * k));
}

nf_plan nf_plan_choose(const nf_samples *samples, const nf_plan_request *request) {
  if (request->method != NF_METHOD_CHEAPEST)
    return plan_for(samples, request, request->method);
  const size_t permutations = request->permutations;
  const nf_plan walk = plan_for(samples, request, NF_METHOD_WALK);
  const double walking = walk_cost(samples, walk, permutations);
  const double searching = (double)permutations * search_cost(samples);
  if (walking <= searching)
    return walk;
  const nf_plan search = plan_for(samples, request, NF_METHOD_SEARCH);
  return walking <= searching + walk_cost(samples, search, permutations) ? walk : search;
}
