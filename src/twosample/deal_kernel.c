#include "base/numbers.h"
#include "twosample/lanes.h"

// Rows that a counter of four bits, and then one of a byte, can take.
enum { NIBBLE_ROWS = 15, BYTE_ROWS = 255 };

// A stream of nf_random in each word.
typedef struct {
  nf_lanes state[4];
} wide_random;

NF_INLINE nf_lanes next_bits(wide_random *random) {
  nf_lanes *s = random->state;
  const nf_lanes sum = s[0] + s[3], result = (sum << 23 | sum >> 41) + s[0], shifted = s[1] << 17;
  s[2] ^= s[0];
  s[3] ^= s[1];
  s[1] ^= s[2];
  s[0] ^= s[3];
  s[2] ^= shifted;
  s[3] = s[3] << 45 | s[3] >> 19;
  return result;
}

// Each fair bit halves the chance so far, and adds a half if the numerator's next digit is set.
NF_INLINE nf_lanes next_labels(wide_random *random, nf_chance chance) {
  nf_lanes labels = (nf_lanes){0} - (uint64_t)(chance.numerator >> chance.bits);
  for (int digit = 0; digit < chance.bits; digit++)
    labels = nf_lanes_choose(next_bits(random), labels,
                             (nf_lanes){0} - (uint64_t)(chance.numerator >> digit & 1));
  return labels;
}

// Deals up to BYTE_ROWS rows of the slice that starts at `word`.
NF_INLINE void deal_rows(wide_random *random, nf_chance chance, nf_label_row *rows, size_t count,
                         size_t word, uint32_t *counts) {
  nf_lanes bytes[8] = {0};
  for (size_t begin = 0; begin < count; begin += NIBBLE_ROWS) {
    nf_lanes nibbles[4] = {0};
    for (size_t row = begin; row < nf_size_min(begin + NIBBLE_ROWS, count); row++) {
      const nf_lanes labels = next_labels(random, chance);
      memcpy(&rows[row].words[word], &labels, sizeof labels);
      for (int bit = 0; bit < 4; bit++)
        nibbles[bit] += labels >> bit & 0x1111111111111111U;
    }
    for (int bit = 0; bit < 8; bit++)
      bytes[bit] += nibbles[bit % 4] >> (bit & 4) & 0x0f0f0f0f0f0f0f0fU;
  }
  uint8_t tallies[8][NF_VECTOR_BYTES];
  memcpy(tallies, bytes, sizeof tallies);
  for (size_t byte = 0; byte < NF_VECTOR_BYTES; byte++)
    for (size_t bit = 0; bit < 8; bit++)
      counts[word * 64 + byte * 8 + bit] += tallies[bit][byte];
}

void NF_KERNEL(nf_deal_independent)(const nf_random *streams, nf_chance chance, nf_label_row *rows,
                                    size_t count, uint32_t *counts) {
  wide_random slices[NF_BATCH_WORDS / NF_SLICE_WORDS];
  for (int word = 0; word < NF_BATCH_WORDS; word++)
    for (int part = 0; part < 4; part++)
      slices[word / NF_SLICE_WORDS].state[part][word % NF_SLICE_WORDS] = streams[word].state[part];
  for (size_t begin = 0; begin < count; begin += BYTE_ROWS)
    for (size_t word = 0; word < NF_BATCH_WORDS; word += NF_SLICE_WORDS) {
      wide_random random = slices[word / NF_SLICE_WORDS];
      deal_rows(&random, chance, rows + begin, nf_size_min(BYTE_ROWS, count - begin), word, counts);
      slices[word / NF_SLICE_WORDS] = random;
    }
}
