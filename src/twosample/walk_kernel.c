// Every value here is bit-sliced: a number is a few vectors, one for each of its binary digits, so
// one logical operation advances the walks of a whole slice of permutations.
#include "twosample/walk.h"

#include "base/numbers.h"
#include "twosample/lanes.h"

enum {
  MOST_PLANES = 31,
  STOP_PLANES = 4,
  SUM_LANES = NF_VECTOR_BYTES / 2,
  MOST_PENDING = 128, // differences of two bytes that an int16_t can add up
#if defined(__AVX2__)
  MOST_SINGLY = NF_SLICE_WORDS + 4, // stops that are cheaper to add one by one than by table
#else
  MOST_SINGLY = 40,
#endif
};

// Walks towards the k-th neighbour that has a given label.
typedef struct {
  nf_lanes walking;
  nf_lanes count[MOST_PLANES]; // starts k below its overflow
} walkers;

// The walks that ended in a segment, and at which step of it.
typedef struct {
  nf_lanes ended;
  nf_lanes step[STOP_PLANES];
} stops;

typedef struct {
  // digits[d][b][i] sums byte d of the ticks for lane 16 i + b.
  nf_lane_sums digits[NF_TABLE_DIGITS][16];
  int pending;
  size_t word; // the slice's first
  const nf_label_row *labels;
  nf_batch_sums *sums;
} slice;

static void flush(slice *own) {
  for (int bit = 0; bit < 16; bit++) {
    int16_t digits[NF_TABLE_DIGITS][SUM_LANES];
    for (int digit = 0; digit < NF_TABLE_DIGITS; digit++)
      memcpy(digits[digit], &own->digits[digit][bit], sizeof digits[digit]);
    int64_t *sums = &own->sums->ticks[bit][own->word * 4];
    for (int i = 0; i < SUM_LANES; i++)
      sums[i] +=
          digits[0][i] + digits[1][i] * 256 + (int64_t)(digits[2][i] + digits[3][i] * 256) * 65536;
  }
  memset(own->digits, 0, sizeof own->digits);
  own->pending = 0;
}

// Afterwards nibble n of nibbles[i] is the step of lane 4 n + i, or 0 outside `chosen`.
NF_INLINE void gather_nibbles(const stops *from, nf_lanes chosen, nf_lanes *nibbles) {
  for (int plane = 0; plane < STOP_PLANES; plane++)
    nibbles[plane] = from->step[plane] & chosen;
  nf_lanes_trade(&nibbles[0], &nibbles[1], 1, 0x5555555555555555U);
  nf_lanes_trade(&nibbles[2], &nibbles[3], 1, 0x5555555555555555U);
  nf_lanes_trade(&nibbles[0], &nibbles[2], 2, 0x3333333333333333U);
  nf_lanes_trade(&nibbles[1], &nibbles[3], 2, 0x3333333333333333U);
}

// bytes[4 h + i] pairs the two samples' nibbles for the lanes 8 h + i and 8 h + 4 + i of every 16.
NF_INLINE void add_digits(slice *own, const nf_tick_table *table, const nf_lanes *bytes, int first,
                          int end) {
  nf_u8v tables[NF_TABLE_DIGITS];
  for (int digit = first; digit < end; digit++)
    tables[digit] = nf_lanes_table(table->digits[digit]);
#pragma GCC unroll 16
  for (int bit = 0; bit < 16; bit++) {
    const nf_lanes pairs = bytes[bit / 8 * 4 + bit % 4] >> (bit & 4) & 0x0f0f0f0f0f0f0f0fU;
    for (int digit = first; digit < end; digit++)
      own->digits[digit][bit] += nf_lanes_look_up(tables[digit], (nf_u8v)pairs);
  }
}

// Adds the ticks at the stops of `added` and takes away those of `taken`, in the chosen lanes.
NF_INLINE void add_by_table(slice *own, const nf_tick_table *table, const stops *added,
                            nf_lanes added_lanes, const stops *taken, nf_lanes taken_lanes) {
  nf_lanes bytes[2 * STOP_PLANES];
  gather_nibbles(added, added_lanes, bytes);
  gather_nibbles(taken, taken_lanes, bytes + STOP_PLANES);
  for (int i = 0; i < STOP_PLANES; i++)
    nf_lanes_trade(&bytes[i], &bytes[STOP_PLANES + i], 8, 0x00ff00ff00ff00ffU);
  add_digits(own, table, bytes, 0, NF_TABLE_DIGITS - 1);
  uint64_t top[2];
  memcpy(top, table->digits[NF_TABLE_DIGITS - 1], sizeof top);
  if (__builtin_expect(top[0] || top[1], 0))
    add_digits(own, table, bytes, NF_TABLE_DIGITS - 1, NF_TABLE_DIGITS);
  if (++own->pending == MOST_PENDING)
    flush(own);
}

// The ticks from the list's k-th entry to a step of the segment that follows `done` more entries.
NF_INLINE int64_t rise_at(const nf_list *list, size_t k, size_t done, size_t step) {
  if (!list->tables)
    return list->ticks[k - 1 + done + step] - list->ticks[k - 1];
  const nf_tick_table *table = &list->tables[done / NF_SEGMENT_STEPS];
  int64_t rise = 0;
  for (int digit = 0; digit < NF_TABLE_DIGITS; digit++)
    rise |= (int64_t)table->digits[digit][step] << 8 * digit;
  return rise;
}

NF_INLINE void add_singly(slice *own, const nf_list *list, size_t k, size_t done,
                          const stops *found, nf_lanes added_lanes) {
  uint64_t ended[NF_SLICE_WORDS], added[NF_SLICE_WORDS], planes[STOP_PLANES][NF_SLICE_WORDS];
  memcpy(ended, &found->ended, sizeof ended);
  memcpy(added, &added_lanes, sizeof added);
  for (int plane = 0; plane < STOP_PLANES; plane++)
    memcpy(planes[plane], &found->step[plane], sizeof planes[plane]);
  for (unsigned words = nf_lanes_words(found->ended); words;) {
    const size_t word = (size_t)__builtin_ctz(words), bit = (size_t)__builtin_ctzll(ended[word]);
    ended[word] &= ended[word] - 1;
    words &= words - (ended[word] == 0);
    size_t step = 0;
    for (int plane = 0; plane < STOP_PLANES; plane++)
      step |= (planes[plane][word] >> bit & 1) << plane;
    const int64_t sign = (int64_t)(added[word] >> bit & 1) * 2 - 1;
    own->sums->ticks[bit % 16][(own->word + word) * 4 + bit / 16] +=
        sign * rise_at(list, k, done, step);
  }
}

NF_INLINE void take_step(const slice *own, walkers *walk, int planes, nf_lanes to_benchmark,
                         size_t neighbor) {
  nf_lanes carry = nf_lanes_load(&own->labels[neighbor].words[own->word]) ^ to_benchmark;
  for (int plane = 0; plane < planes; plane++) {
    walk->count[plane] ^= carry;
    carry &= ~walk->count[plane];
  }
  walk->walking &= ~carry;
}

// Takes the first k steps. A walk that ends there is at the base, and adds nothing.
NF_INLINE void start(const slice *own, walkers *walk, int planes, nf_lanes to_benchmark,
                     const nf_list *list, size_t k) {
  for (int plane = 0; plane < planes; plane++)
    walk->count[plane] = (nf_lanes){0} - (uint64_t)(-k >> plane & 1);
  for (size_t i = 0; i < k; i++)
    take_step(own, walk, planes, to_benchmark, list->neighbors[i]);
}

// Counts each walk's steps in Gray code, where a step changes one known digit.
NF_INLINE stops walk_segment(const slice *own, walkers *walk, int planes, nf_lanes to_benchmark,
                             const uint32_t *neighbors, size_t steps) {
  stops found = {walk->walking, {{0}}};
#pragma GCC unroll 15
  for (unsigned step = 1; step <= NF_SEGMENT_STEPS; step++) {
    found.step[__builtin_ctz(step)] ^= walk->walking;
    take_step(own, walk, planes, to_benchmark, neighbors[step - 1]);
    if (step == steps || (step == 8 && !nf_lanes_any(walk->walking)))
      break;
  }
  found.ended &= ~walk->walking;
  for (int plane = STOP_PLANES - 2; plane >= 0; plane--)
    found.step[plane] ^= found.step[plane + 1];
  return found;
}

// Walks in the lanes of *to_benchmark and *to_trial, and leaves there those that ran off the list.
NF_INLINE void walk_list(slice *own, const nf_list *list, size_t k, int planes,
                         nf_lanes *to_benchmark, nf_lanes *to_trial) {
  const nf_lanes none = {0}, all = ~none;
  const uint32_t *rest = list->neighbors + k;
  const size_t steps = list->length - k;
  walkers benchmark, trial;
  benchmark.walking = *to_benchmark;
  trial.walking = *to_trial;
  start(own, &benchmark, planes, all, list, k);
  start(own, &trial, planes, none, list, k);
  size_t done = 0;
  for (; done < steps && nf_lanes_any(benchmark.walking & trial.walking);
       done += NF_SEGMENT_STEPS) {
    const stops added = walk_segment(own, &benchmark, planes, all, rest + done, steps - done);
    const stops taken = walk_segment(own, &trial, planes, none, rest + done, steps - done);
    if (list->tables) {
      add_by_table(own, &list->tables[done / NF_SEGMENT_STEPS], &added, added.ended, &taken,
                   taken.ended);
    } else {
      add_singly(own, list, k, done, &added, all);
      add_singly(own, list, k, done, &taken, none);
    }
  }
  *to_benchmark = benchmark.walking;
  *to_trial = trial.walking;
  if (done >= steps)
    return;
  // No lane is still on its way to both samples, so one set of counters serves from here.
  const nf_lanes side = benchmark.walking;
  trial.walking |= side;
  for (int plane = 0; plane < planes; plane++)
    trial.count[plane] = nf_lanes_choose(side, benchmark.count[plane], trial.count[plane]);
  for (; done < steps && nf_lanes_any(trial.walking); done += NF_SEGMENT_STEPS) {
    const stops found = walk_segment(own, &trial, planes, side, rest + done, steps - done);
    if (list->tables && nf_lanes_count(found.ended) > MOST_SINGLY)
      add_by_table(own, &list->tables[done / NF_SEGMENT_STEPS], &found, found.ended & side, &found,
                   found.ended & ~side);
    else
      add_singly(own, list, k, done, &found, side);
  }
  *to_benchmark &= trial.walking;
  *to_trial &= trial.walking;
}

NF_INLINE bool walk_slice(slice *own, const nf_kl *kl, const nf_tile *tile, int planes) {
  const nf_lanes benchmark_lanes = nf_lanes_load(&tile->to_benchmark.words[own->word]);
  const nf_lanes trial_lanes = nf_lanes_load(&tile->to_trial.words[own->word]);
  for (size_t position = tile->begin; position < tile->end; position++) {
    const nf_lanes is_trial = nf_lanes_load(&tile->labels[position].words[own->word]);
    nf_lanes to_benchmark = is_trial & benchmark_lanes, to_trial = is_trial & trial_lanes;
    nf_list list = {kl->is_listed[position] ? kl->plan.length : 0,
                    kl->pool->neighbors + position * kl->pool->length,
                    kl->tables + position * kl->segments, NULL};
    for (bool is_fresh = list.length > 0; nf_lanes_any(to_benchmark | to_trial); is_fresh = false) {
      if (!is_fresh) {
        const nf_list *longer = nf_longer_find(tile->longer, position, list.length);
        if (!longer)
          return false;
        list = *longer;
      }
      walk_list(own, &list, kl->k, planes, &to_benchmark, &to_trial);
    }
  }
  return true;
}

// With a fixed number of planes the counters stay in registers.
static bool walk_slice_unrolled(slice *own, const nf_kl *kl, const nf_tile *tile) {
  if (kl->k <= 1 << 3)
    return walk_slice(own, kl, tile, 3);
  if (kl->k <= 1 << 5)
    return walk_slice(own, kl, tile, 5);
  return walk_slice(own, kl, tile, 64 - __builtin_clzll(kl->k - 1));
}

bool NF_KERNEL(nf_walk_tile)(const nf_kl *kl, const nf_tile *tile) {
  slice own = {.labels = tile->labels, .sums = tile->sums};
  for (; own.word < NF_BATCH_WORDS; own.word += NF_SLICE_WORDS) {
    if (!walk_slice_unrolled(&own, kl, tile))
      return false;
    if (own.pending > 0)
      flush(&own);
  }
  return true;
}
