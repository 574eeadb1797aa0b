// The scan's balls with the labels as observed.
#include "twosample/scan.h"

#include "base/memory.h"

static size_t count_trial(const nf_pool *pool, const uint32_t *positions, size_t count) {
  size_t trial = 0;
  for (size_t i = 0; i < count; i++)
    trial += nf_pool_is_trial(pool, positions[i]);
  return trial;
}

size_t nf_scan_ball_count(const nf_scan *scan, size_t scale) {
  size_t count = 0;
  for (size_t i = 0; i < scan->tier_count; i++)
    count += scale < scan->tiers[i].sizes ? scan->tiers[i].count : 0;
  return count;
}

void nf_scan_list_balls(const nf_scan *scan, size_t scale, const nf_scan_balls *balls) {
  size_t listed = 0;
  for (const nf_scan_tier *tier = scan->tiers; tier < scan->tiers + scan->tier_count; tier++)
    for (size_t i = 0; scale < tier->sizes && i < tier->count; i++, listed++) {
      const size_t trial =
          count_trial(scan->pool, tier->lists + i * tier->length, scan->sizes[scale]);
      balls->centers[listed] = (int64_t)scan->pool->rows[tier->first + i * tier->step] + 1;
      balls->trial_counts[listed] = (int64_t)trial;
      for (int side = 0; side < NF_SCAN_SIDES; side++)
        balls->scores[side][listed] = scan->scores[scale][side][trial];
    }
}

nf_status nf_scan_list_members(nf_task *task, const nf_pool *pool, size_t row, size_t size,
                               int64_t *rows) {
  uint32_t *positions = nf_memory_new(size, sizeof *positions);
  if (!positions)
    return NF_NO_MEMORY;
  const nf_knn_request request = {size, nf_pool_point(pool, pool->positions[row - 1]), 1,
                                  .by_position = true};
  const nf_status status = nf_tree_knn(task, pool->tree, &request, positions, NULL);
  for (size_t i = 0; status == NF_OK && i < size; i++)
    rows[i] = (int64_t)pool->rows[positions[i]] + 1;
  free(positions);
  return status;
}
