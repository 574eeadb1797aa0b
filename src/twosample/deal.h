// Deals labels for 512 permutations at once, as a bit matrix: a row for each pooled point and a
// lane for each permutation. Permutation i (from 0) is lane i % 512 of batch i / 512.
//
// Every point first becomes a trial point independently, with about the right chance. Each lane
// then flips uniformly chosen points until its count is right. Neither step tells one point from
// another, so each deal of the given sizes is exactly as likely as any other.
#ifndef NF_TWOSAMPLE_DEAL_H
#define NF_TWOSAMPLE_DEAL_H

#include "base/random.h"
#include "twosample/statistic.h"

enum { NF_BATCH_LANES = 512, NF_BATCH_WORDS = NF_BATCH_LANES / 64 };

// One point's labels in a batch. A set bit means the trial sample.
typedef struct {
  uint64_t words[NF_BATCH_WORDS];
} nf_label_row;

static inline bool nf_label_is_trial(const nf_label_row *row, size_t lane) {
  return row->words[lane / 64] >> lane % 64 & 1;
}

// Consecutive permutations, dealt and ready for any number of statistics.
typedef struct {
  size_t points, batches;
  size_t begin, end;    // the lanes in use, counted through all the batches
  nf_label_row *labels; // batches × points
} nf_round;

// Fills a row for each pooled point. The result is the same on every vector level.
void nf_deal_batch(nf_level level, nf_sizes sizes, uint64_t seed, uint64_t batch,
                   nf_label_row *rows);

// One uniform deal on its own, as a 0 or 1 for each pooled point. It is not a lane of a batch.
void nf_deal_single(nf_sizes sizes, uint64_t seed, uint64_t permutation, uint8_t *is_trial);

// The chance numerator / 2^bits, which costs `bits` random bits for each label.
typedef struct {
  uint32_t numerator;
  int bits;
} nf_chance;

// Sets each label with the given chance, word w from streams[w], and counts the set labels of each
// lane into the zeroed `counts`.
NF_KERNEL_DECLARE(void, nf_deal_independent,
                  (const nf_random *streams, nf_chance chance, nf_label_row *rows, size_t count,
                   uint32_t *counts));

#endif
