// All points within a radius. Workers search in the tree's order and keep what they find; once the
// counts are known, the lists move to their places. Twins share one list until then.
#include "base/memory.h"
#include "neighbors/plan.h"

#include <string.h>
#include <unistd.h>

enum {
  // A pair is held twice here, and callers make something as large again from it.
  BYTES_PER_PAIR = 16,
  BYTES_PER_MEASURED_PAIR = 32,
  PILOT_QUERIES = 128,
  PACKETS_IN_MOVE = 16,
  SLOTS_AHEAD = 16,
  LONG_LIST = 1024,
};

// What one worker has found.
typedef struct {
  alignas(NF_ALIGNMENT) size_t count;
  size_t row_capacity, distance_capacity;
  uint32_t *rows;
  double *distances;
} store;

// Where a packet's lists are, one after another.
typedef struct {
  const store *holder;
  size_t start;
} shelf;

struct nf_radius_search {
  double reach;
  bool with_distances;
  size_t most_pairs;
  atomic_size_t pairs;
  nf_plan plan;
  store *stores;     // for each worker
  shelf *shelves;    // for each packet
  uint32_t *lengths; // for each slot; a site's list includes its own points
  size_t queries;
  size_t *offsets;
};

static nf_status refuse(const nf_radius_search *job) {
  return nf_task_fail(job->plan.task, NF_INVALID,
                      "the radius takes in more than %.2g pairs, which is all that memory can hold",
                      (double)job->most_pairs);
}

static size_t count_points(const nf_tree *tree, const nf_candidates *list) {
  if (!tree->first)
    return list->count;
  size_t count = 0;
  for (size_t i = 0; i < list->count; i++)
    count += tree->first[list->sites[i] + 1] - tree->first[list->sites[i]];
  return count;
}

// The queries that a slot answers are at these places in the order that `slot_queries` returns.
static size_t slot_start(const nf_plan *plan, size_t slot) {
  return plan->queries ? slot : nf_site_position(plan->tree, slot);
}

static const uint32_t *slot_queries(const nf_plan *plan) {
  return plan->queries ? plan->order : plan->tree->order;
}

// Estimates the number of pairs from a few queries, to refuse a hopeless search at once.
static nf_status run_pilot(nf_radius_search *job) {
  const nf_plan *plan = &job->plan;
  const double queries = (double)job->queries;
  if (queries * (double)plan->tree->count <= (double)job->most_pairs || plan->count < PILOT_QUERIES)
    return NF_OK;
  size_t too_many = 0;
  for (size_t i = 0; i < PILOT_QUERIES; i++) {
    nf_packet *packet = nf_plan_load(plan, 0, i * plan->count / PILOT_QUERIES, 1);
    NF_TRY(packet ? nf_packet_find_within(packet, job->reach) : NF_NO_MEMORY);
    NF_TRY(nf_task_poll(job->plan.task, NULL, 0));
    // A quarter of the queries with four times their share would be enough.
    const double pairs = (double)count_points(plan->tree, packet->candidates) * queries;
    too_many += pairs > 4 * (double)job->most_pairs ? 4 : pairs > (double)job->most_pairs;
    if (too_many >= PILOT_QUERIES)
      return refuse(job);
  }
  return NF_OK;
}

static bool reserve(store *own, size_t more, bool with_distances) {
  uint32_t *rows = nf_memory_grow(own->rows, &own->row_capacity, own->count + more, sizeof *rows);
  if (!rows)
    return false;
  own->rows = rows;
  if (!with_distances)
    return true;
  double *distances =
      nf_memory_grow(own->distances, &own->distance_capacity, own->count + more, sizeof *distances);
  if (distances)
    own->distances = distances;
  return distances;
}

// Writes the row and the site of each candidate point on the desk.
static void spread_candidates(const nf_tree *tree, nf_candidates list, const nf_desk *desk) {
  size_t count = 0;
  for (size_t i = 0; i < list.count; i++) {
    const uint32_t site = list.sites[i];
    size_t position = nf_site_position(tree, site);
    do {
      desk->keys[count] = tree->order[position];
      desk->items[count++] = site;
    } while (tree->first && ++position < tree->first[site + 1]);
  }
}

static nf_status keep_list(const nf_radius_search *job, nf_packet *packet, size_t query,
                           store *own) {
  const size_t count = count_points(packet->tree, packet->candidates + query);
  nf_desk *desk = &packet->desk;
  if (!nf_desk_reserve(desk, count) || !reserve(own, count, job->with_distances))
    return NF_NO_MEMORY;
  spread_candidates(packet->tree, packet->candidates[query], desk);
  NF_KERNEL_PICK(packet->level, nf_packet_list)(packet, query, count);
  size_t kept = own->count;
  for (size_t i = 0; i < count; i++) {
    own->rows[kept] = desk->sorted_keys[i];
    if (job->with_distances)
      own->distances[kept] = desk->distances[i];
    kept += desk->distances[i] <= job->reach;
  }
  own->count = kept;
  return NF_OK;
}

static nf_status search_packet(nf_radius_search *job, size_t first, size_t count, int worker) {
  const nf_plan *plan = &job->plan;
  store *own = job->stores + worker;
  nf_packet *packet = nf_plan_load(plan, worker, first, count);
  NF_TRY(packet ? nf_packet_find_within(packet, job->reach) : NF_NO_MEMORY);
  for (size_t slot = first; slot < first + count; slot++)
    __builtin_prefetch(job->offsets + slot_queries(plan)[slot_start(plan, slot)] + 1, 1);
  job->shelves[first / NF_PACKET] = (shelf){own, own->count};
  size_t pairs = 0;
  for (size_t slot = first; slot < first + count; slot++) {
    const size_t start = own->count;
    NF_TRY(keep_list(job, packet, slot - first, own));
    job->lengths[slot] = (uint32_t)(own->count - start);
    if (job->lengths[slot] > LONG_LIST)
      NF_TRY(nf_task_poll(plan->task, NULL, 0));
  }
  for (size_t slot = first; slot < first + count; slot++) {
    const size_t others = job->lengths[slot] - !plan->queries;
    for (size_t at = slot_start(plan, slot); at < slot_start(plan, slot + 1); at++) {
      job->offsets[slot_queries(plan)[at] + 1] = others;
      pairs += others;
    }
  }
  return atomic_fetch_add(&job->pairs, pairs) + pairs > job->most_pairs ? refuse(job) : NF_OK;
}

static nf_status search_slots(void *context, size_t begin, size_t end, int worker) {
  nf_radius_search *job = context;
  for (size_t first = begin; first < end; first += NF_PACKET)
    NF_TRY(search_packet(job, first, nf_size_min(end - first, NF_PACKET), worker));
  return NF_OK;
}

static nf_status gather(nf_radius_search *job) {
  const size_t slots = job->plan.count;
  job->stores = nf_memory_zeroed((size_t)job->plan.workers, sizeof(store));
  job->shelves = nf_memory_new(nf_size_blocks(slots, NF_PACKET), sizeof(shelf));
  job->lengths = nf_memory_new(slots, sizeof(uint32_t));
  job->offsets = nf_memory_new(job->queries + 1, sizeof(size_t));
  if (!job->stores || !job->shelves || !job->lengths || !job->offsets)
    return NF_NO_MEMORY;
  NF_TRY(run_pilot(job));
  NF_TRY(nf_parallel_for(job->plan.task, "neighbours", slots, nf_plan_grain(&job->plan),
                         search_slots, job));
  job->offsets[0] = 0;
  for (size_t query = 0; query < job->queries; query++)
    job->offsets[query + 1] += job->offsets[query];
  return NF_OK;
}

nf_status nf_radius_search_new(nf_task *task, const nf_tree *tree, const nf_radius_request *request,
                               nf_radius_search **found) {
  nf_radius_search *job = *found = nf_memory_zeroed(1, sizeof *job);
  if (!job)
    return NF_NO_MEMORY;
  if (!(request->radius >= 0))
    return nf_task_fail(task, NF_INVALID, "the radius cannot be %g", request->radius);
  const size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
  job->queries = request->queries ? request->query_count : tree->count;
  job->reach = request->radius * (1 + NF_RADIUS_TOLERANCE);
  job->with_distances = request->with_distances;
  job->most_pairs = memory / (request->with_distances ? BYTES_PER_MEASURED_PAIR : BYTES_PER_PAIR);
  NF_TRY(nf_plan_open(task, tree, request->queries, request->query_count, 0, &job->plan));
  return gather(job);
}

void nf_radius_search_free(nf_radius_search *found) {
  if (!found)
    return;
  nf_plan_close(&found->plan);
  for (int worker = 0; found->stores && worker < found->plan.workers; worker++) {
    free(found->stores[worker].rows);
    free(found->stores[worker].distances);
  }
  free(found->stores);
  free(found->shelves);
  free(found->lengths);
  free(found->offsets);
  free(found);
}

const size_t *nf_radius_search_offsets(const nf_radius_search *found) {
  return found->offsets;
}

// ---- Moving the lists to their places ----

typedef struct {
  nf_task *task;
  const nf_radius_search *found;
  nf_pair_target target;
} moving;

// Copies a list to a query's place, leaving out the row `skip`.
static void move_list(nf_pair_target target, const size_t *ends, shelf from, uint32_t skip) {
  const uint32_t *rows = from.holder->rows + from.start;
  const size_t to = ends[0];
  const size_t count = ends[1] - to;
  for (size_t i = 0; i < count; i++) {
    const size_t source = i + (rows[i] >= skip);
    if (target.index)
      target.index[to + i] = rows[source];
    if (target.numbers)
      target.numbers[to + i] = (int64_t)rows[source] + 1;
    if (target.distance)
      target.distance[to + i] = from.holder->distances[from.start + source];
  }
}

static inline __attribute__((always_inline)) void prefetch_place(nf_pair_target target, size_t at) {
  if (target.index)
    __builtin_prefetch(target.index + at, 1);
  if (target.numbers)
    __builtin_prefetch(target.numbers + at, 1);
  if (target.distance)
    __builtin_prefetch(target.distance + at, 1);
}

static nf_status move_slots(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const moving job = *(const moving *)context;
  const nf_plan *plan = &job.found->plan;
  const size_t *offsets = job.found->offsets;
  const uint32_t *queries = slot_queries(plan);
  shelf from = job.found->shelves[begin / NF_PACKET];
  for (size_t slot = begin; slot < end; slot++) {
    if (slot % NF_PACKET == 0)
      from = job.found->shelves[slot / NF_PACKET];
    if (slot + 2 * (size_t)SLOTS_AHEAD < plan->count) {
      __builtin_prefetch(offsets + queries[slot_start(plan, slot + 2 * (size_t)SLOTS_AHEAD)]);
      const size_t *ends = offsets + queries[slot_start(plan, slot + SLOTS_AHEAD)];
      prefetch_place(job.target, ends[0]);
      prefetch_place(job.target, ends[1]);
    }
    for (size_t at = slot_start(plan, slot); at < slot_start(plan, slot + 1); at++) {
      move_list(job.target, offsets + queries[at], from, plan->queries ? NF_NO_ROW : queries[at]);
      if (job.found->lengths[slot] > LONG_LIST)
        NF_TRY(nf_task_poll(job.task, NULL, 0));
    }
    from.start += job.found->lengths[slot];
  }
  return NF_OK;
}

nf_status nf_radius_search_write(nf_task *task, const nf_radius_search *found,
                                 nf_pair_target target) {
  return nf_parallel_for(task, NULL, found->plan.count, (size_t)PACKETS_IN_MOVE * NF_PACKET,
                         move_slots, &(moving){task, found, target});
}

static nf_status fill_lists(nf_task *task, nf_radius_search *found, nf_neighbor_lists *lists) {
  lists->count = found->queries;
  lists->index = nf_memory_new(found->pairs, sizeof(uint32_t));
  lists->distance = found->with_distances ? nf_memory_new(found->pairs, sizeof(double)) : NULL;
  if (!lists->index || (found->with_distances && !lists->distance))
    return NF_NO_MEMORY;
  NF_TRY(
      nf_radius_search_write(task, found, (nf_pair_target){lists->index, NULL, lists->distance}));
  lists->offsets = found->offsets;
  found->offsets = NULL;
  return NF_OK;
}

nf_status nf_tree_radius(nf_task *task, const nf_tree *tree, const nf_radius_request *request,
                         nf_neighbor_lists *lists) {
  *lists = (nf_neighbor_lists){0};
  nf_radius_search *found = NULL;
  nf_status status = nf_radius_search_new(task, tree, request, &found);
  if (status == NF_OK)
    status = fill_lists(task, found, lists);
  nf_radius_search_free(found);
  if (status != NF_OK)
    nf_neighbor_lists_free(lists);
  return status;
}

void nf_neighbor_lists_free(nf_neighbor_lists *lists) {
  free(lists->offsets);
  free(lists->index);
  free(lists->distance);
  *lists = (nf_neighbor_lists){0};
}
