#include "twosample/deal.h"

#include "base/numbers.h"

#include <string.h>

enum { MOST_CHANCE_BITS = 20 };
// The time of one try at a flip, over that of one random bit for a label.
static const double TRY_COST = 800;

// About how many tries a lane needs to go from independent labels to the exact sizes.
static double expected_tries(nf_sizes sizes, double chance) {
  const double trial = (double)sizes.trial, benchmark = (double)sizes.benchmark;
  const double count = trial + benchmark, bias = chance * count - trial;
  const double spread = sqrt(bias * bias + 0.64 * count * chance * (1 - chance));
  return (spread + bias) / 2 * count / trial + (spread - bias) / 2 * count / benchmark;
}

// More bits come closer to the trial sample's share, and leave fewer labels to flip. Flips out of a
// small sample take many tries, so the best chance deals it too few points.
static nf_chance cheapest_chance(nf_sizes sizes) {
  const double count = (double)(sizes.trial + sizes.benchmark);
  nf_chance best = {0, 0};
  double least = INFINITY;
  for (int bits = 0; bits <= MOST_CHANCE_BITS; bits++) {
    const double whole = (double)(1 << bits);
    const uint32_t below = (uint32_t)((double)sizes.trial / count * whole);
    for (uint32_t numerator = below; numerator <= below + 1; numerator++) {
      const double cost = bits * count + TRY_COST * expected_tries(sizes, numerator / whole);
      if (cost < least) {
        least = cost;
        best = (nf_chance){numerator, bits};
      }
    }
  }
  return best;
}

// Has no branch on a label, which no predictor could guess.
static void settle_lane(nf_random *stream, nf_sizes sizes, nf_label_row *rows, size_t lane,
                        size_t dealt) {
  const size_t count = sizes.benchmark + sizes.trial;
  const uint64_t bit = UINT64_C(1) << lane % 64, wanted = dealt < sizes.trial ? bit : 0;
  nf_random random = *stream;
  size_t flips = wanted ? sizes.trial - dealt : dealt - sizes.trial;
  while (flips > 0) {
    // A try flips one label at most, so this many cannot overshoot.
    for (size_t tries = flips; tries > 0; tries--) {
      uint64_t *word = &rows[nf_random_below(&random, count)].words[lane / 64];
      const uint64_t change = (*word & bit) ^ wanted;
      *word ^= change;
      flips -= change != 0;
    }
  }
  *stream = random;
}

void nf_deal_batch(nf_level level, nf_sizes sizes, uint64_t seed, uint64_t batch,
                   nf_label_row *rows) {
  nf_random streams[NF_BATCH_WORDS];
  for (size_t word = 0; word < NF_BATCH_WORDS; word++)
    streams[word] = nf_random_start(seed, "twosample.labels", batch * NF_BATCH_WORDS + word);
  uint32_t counts[NF_BATCH_LANES] = {0};
  NF_KERNEL_PICK(level, nf_deal_independent)
  (streams, cheapest_chance(sizes), rows, sizes.benchmark + sizes.trial, counts);
  nf_random flips = nf_random_start(seed, "twosample.flips", batch);
  for (size_t lane = 0; lane < NF_BATCH_LANES; lane++)
    settle_lane(&flips, sizes, rows, lane, counts[lane]);
}

void nf_deal_single(nf_sizes sizes, uint64_t seed, uint64_t permutation, uint8_t *is_trial) {
  const size_t count = sizes.benchmark + sizes.trial;
  const uint8_t rarer = sizes.trial < sizes.benchmark;
  nf_random random = nf_random_start(seed, "twosample.deal", permutation);
  memset(is_trial, !rarer, count);
  for (size_t left = nf_size_min(sizes.benchmark, sizes.trial); left > 0;) {
    uint8_t *label = &is_trial[nf_random_below(&random, count)];
    left -= *label != rarer;
    *label = rarer;
  }
}
