// Lowering a query's limit to about its k-th candidate, without sorting.
#include "neighbors/lanes.h"
#include "neighbors/packet.h"

enum {
  // Bisection stops when its ends are this many floats apart.
  FINEST_CUT = 1 << 12,
  GROUPS = 16,
  GROUP_VECTORS = GROUPS / NF_F32_LANES,
  MOST_GROUPED_K = 10,
  BLOCK = 4 * NF_F32_LANES,
};

NF_INLINE int32_t bits_of(float x) {
  int32_t bits = 0;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

// A search for a measure that little more than k candidates are within. It bisects on the bits of
// the measures, which is to say on their logarithms.
typedef struct {
  int32_t low, high;
  uint32_t kept; // by `high`
} bracket;

NF_INLINE bracket open_bracket(nf_candidates list, float slack) {
  const nf_f32v noise = nf_f32v_fill(slack);
  nf_f32v least = nf_f32v_fill(INFINITY);
  nf_f32v most = noise;
  for (size_t i = 0; i < list.count; i += NF_F32_LANES) {
    const nf_f32v measures = nf_f32v_load(list.measures + i);
    least = nf_f32v_min(nf_f32v_choose(measures > noise, measures, nf_f32v_fill(INFINITY)), least);
    most = nf_f32v_max(measures, most);
  }
  return (bracket){bits_of(nf_f32v_least(least)), bits_of(-nf_f32v_least(-most)), list.count};
}

NF_INLINE bracket halve_bracket(bracket ends, nf_candidates list, size_t k) {
  const int32_t middle = ends.low + (ends.high - ends.low) / 2;
  uint32_t within = 0;
  for (const float *block = list.measures; block < list.measures + list.count; block += BLOCK) {
    NF_UNROLL
    for (size_t i = 0; i < BLOCK; i += NF_F32_LANES)
      within +=
          nf_lanes_count(nf_f32v_at_most(nf_f32v_load(block + i), (nf_f32v)nf_i32v_fill(middle)));
  }
  const int32_t passes = -(int32_t)(within >= k);
  return (bracket){ends.low + ((middle - ends.low) & ~passes),
                   ends.high + ((middle - ends.high) & passes),
                   ends.kept + ((within - ends.kept) & (uint32_t)passes)};
}

NF_INLINE uint64_t is_wide(bracket ends, size_t enough) {
  return (ends.kept > enough) & (ends.high - ends.low > FINEST_CUT);
}

NF_INLINE void lower_limit(nf_packet *packet, size_t query, float measure) {
  const float limit = nf_packet_widen(packet, query, measure);
  packet->limits[query] = limit < packet->limits[query] ? limit : packet->limits[query];
}

// The queries take their steps in turn, so that no step waits for the one before.
static void tighten_by_bisection(nf_packet *packet, uint64_t queries) {
  const size_t enough = nf_packet_enough(packet);
  bracket brackets[NF_PACKET];
  uint64_t wide = 0;
  for (uint64_t rest = queries; rest;) {
    const size_t query = nf_bits_take(&rest);
    brackets[query] = open_bracket(packet->candidates[query], packet->slacks[query]);
    wide |= is_wide(brackets[query], enough) << query;
  }
  while (wide) {
    uint64_t rest = wide;
    for (wide = 0; rest;) {
      const size_t query = nf_bits_take(&rest);
      brackets[query] = halve_bracket(brackets[query], packet->candidates[query], packet->k);
      wide |= is_wide(brackets[query], enough) << query;
    }
  }
  while (queries) {
    const size_t query = nf_bits_take(&queries);
    lower_limit(packet, query, ((nf_f32v)nf_i32v_fill(brackets[query].high))[0]);
  }
}

// Deals a list round some groups, and returns the k-th smallest of their minima. At least k
// candidates are within it, and few more if there are well over k groups.
NF_INLINE float cut_by_groups(nf_candidates list, size_t k) {
  nf_f32v least[GROUP_VECTORS];
  nf_i32v smaller[GROUP_VECTORS] = {0};
  int32_t bits[GROUPS];
  NF_UNROLL
  for (size_t v = 0; v < GROUP_VECTORS; v++) {
    least[v] = nf_f32v_fill(INFINITY);
    for (size_t i = v * NF_F32_LANES; i < list.count; i += GROUPS)
      least[v] = nf_f32v_min(nf_f32v_load(list.measures + i), least[v]);
    least[v] = nf_f32v_max(least[v], (nf_f32v){0});
    nf_i32v_store(bits + v * NF_F32_LANES, (nf_i32v)least[v]);
  }
  nf_f32v cut = {0};
  NF_UNROLL
  for (size_t v = 0; v < GROUP_VECTORS; v++) {
    NF_UNROLL
    for (size_t i = 0; i < GROUPS; i++)
      smaller[v] = nf_i32v_count_below(smaller[v], nf_i32v_fill(bits[i]), (nf_i32v)least[v]);
    cut = nf_f32v_choose(smaller[v] < (int32_t)k, nf_f32v_max(least[v], cut), cut);
  }
  return -nf_f32v_least(-cut);
}

void NF_KERNEL(nf_packet_tighten)(nf_packet *packet, uint64_t queries) {
  // NaN after each list lets it be read a block at a time, here and in thinning.
  for (uint64_t rest = queries; rest;) {
    const nf_candidates list = packet->candidates[nf_bits_take(&rest)];
    for (size_t i = 0; i < BLOCK; i += NF_F32_LANES)
      nf_f32v_store(list.measures + list.count + i, nf_f32v_fill(NAN));
  }
  const size_t k = packet->k;
  if (k > MOST_GROUPED_K) {
    tighten_by_bisection(packet, queries);
    return;
  }
  while (queries) {
    const size_t query = nf_bits_take(&queries);
    lower_limit(packet, query, cut_by_groups(packet->candidates[query], k));
  }
}

void NF_KERNEL(nf_packet_thin)(nf_packet *packet, uint64_t queries) {
  NF_KERNEL(nf_packet_tighten)(packet, queries);
  while (queries) {
    const size_t query = nf_bits_take(&queries);
    const nf_candidates list = packet->candidates[query];
    const nf_f32v limit = nf_f32v_fill(packet->limits[query]);
    size_t kept = 0;
    for (size_t i = 0; i < list.count; i += NF_F32_LANES) {
      const nf_f32v measures = nf_f32v_load(list.measures + i);
      const nf_i32v sites = nf_i32v_load(list.sites + i);
      const unsigned within = nf_f32v_at_most(measures, limit);
      nf_i32v_pack(list.measures + kept, (nf_i32v)measures, within);
      nf_i32v_pack(list.sites + kept, sites, within);
      kept += nf_lanes_count(within);
    }
    packet->candidates[query].count = (uint32_t)kept;
  }
}
