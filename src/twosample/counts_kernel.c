#include "twosample/counts.h"

#include "base/numbers.h"
#include "twosample/lanes.h"

// Adds two bits to *digit, and returns the carry.
NF_INLINE nf_lanes add_two(nf_lanes *digit, nf_lanes a, nf_lanes b) {
  const nf_lanes differ = a ^ b, carry = nf_lanes_choose(differ, *digit, a);
  *digit ^= differ;
  return carry;
}

NF_INLINE nf_lanes add_four(nf_lanes *count, const nf_lanes *bits) {
  const nf_lanes first = add_two(&count[0], bits[0], bits[1]);
  return add_two(&count[1], first, add_two(&count[0], bits[2], bits[3]));
}

NF_INLINE void add_eight(nf_lanes *count, const nf_lanes *bits) {
  const nf_lanes first = add_four(count, bits);
  nf_lanes carry = add_two(&count[2], first, add_four(count, bits + 4));
#pragma GCC unroll 16
  for (int plane = 3; plane < NF_COUNT_PLANES; plane++) {
    count[plane] ^= carry;
    carry &= ~count[plane];
  }
}

// Raises `most` to count ^ inverted in the lanes where that is greater.
NF_INLINE void raise_to(nf_counts *most, size_t word, const nf_lanes *count, uint64_t inverted) {
  nf_lanes is_greater = {0};
#pragma GCC unroll 16
  for (int plane = 0; plane < NF_COUNT_PLANES; plane++) {
    const nf_lanes digit = count[plane] ^ inverted;
    is_greater =
        nf_lanes_choose(digit ^ nf_lanes_load(&most->planes[plane].words[word]), digit, is_greater);
  }
  if (!nf_lanes_any(is_greater))
    return;
#pragma GCC unroll 16
  for (int plane = 0; plane < NF_COUNT_PLANES; plane++) {
    uint64_t *words = &most->planes[plane].words[word];
    const nf_lanes digit =
        nf_lanes_choose(is_greater, count[plane] ^ inverted, nf_lanes_load(words));
    memcpy(words, &digit, sizeof digit);
  }
}

NF_INLINE void count_list(const nf_label_row *labels, size_t word, const uint32_t *list,
                          const size_t *sizes, size_t size_count, nf_count_range *ranges) {
  nf_lanes count[NF_COUNT_PLANES] = {0};
  for (size_t i = 0, done = 0; i < size_count; i++) {
    for (; done < sizes[i]; done += NF_COUNT_STEP) {
      nf_lanes bits[NF_COUNT_STEP];
#pragma GCC unroll 8
      for (int step = 0; step < NF_COUNT_STEP; step++)
        bits[step] = nf_lanes_load(&labels[list[done + step]].words[word]);
      add_eight(count, bits);
    }
    raise_to(&ranges[i].most, word, count, 0);
    raise_to(&ranges[i].fewest, word, count, UINT64_MAX);
  }
}

void NF_KERNEL(nf_count_balls)(const nf_label_row *labels, nf_count_lists lists,
                               const size_t *sizes, size_t size_count, nf_count_range *ranges) {
  for (size_t i = 0; i < lists.count; i++)
    for (size_t word = 0; word < NF_BATCH_WORDS; word += NF_SLICE_WORDS)
      count_list(labels, word, lists.entries + i * lists.stride, sizes, size_count, ranges);
}

static void drain(nf_lanes *count, size_t word, uint64_t *totals) {
  for (int plane = 0; plane < NF_COUNT_PLANES; plane++) {
    uint64_t digits[NF_SLICE_WORDS];
    memcpy(digits, &count[plane], sizeof digits);
    for (size_t part = 0; part < NF_SLICE_WORDS; part++)
      for (size_t bit = 0; bit < 64; bit++)
        totals[(word + part) * 64 + bit] += (digits[part] >> bit & 1) << plane;
    count[plane] = (nf_lanes){0};
  }
}

void NF_KERNEL(nf_count_unlike)(const nf_label_row *labels, const nf_label_row *own,
                                nf_count_lists lists, size_t k, uint64_t *totals) {
  for (size_t word = 0; word < NF_BATCH_WORDS; word += NF_SLICE_WORDS) {
    nf_lanes count[NF_COUNT_PLANES] = {0};
    size_t added = 0;
    for (size_t i = 0; i < lists.count; i++) {
      const nf_lanes label = nf_lanes_load(&own[i].words[word]);
      const uint32_t *list = lists.entries + i * lists.stride;
      for (size_t done = 0; done < k; done += NF_COUNT_STEP) {
        nf_lanes bits[NF_COUNT_STEP] = {0};
        for (size_t step = 0; step < nf_size_min(k - done, NF_COUNT_STEP); step++)
          bits[step] = nf_lanes_load(&labels[list[done + step]].words[word]) ^ label;
        add_eight(count, bits);
        if (++added % ((1 << NF_COUNT_PLANES) / NF_COUNT_STEP - 1) == 0)
          drain(count, word, totals);
      }
    }
    drain(count, word, totals);
  }
}
