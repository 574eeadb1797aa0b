// The k nearest points. To leave one point out, a search finds one more and drops it afterwards.
#include "base/memory.h"
#include "neighbors/plan.h"

#include <string.h>

// A query's nearest points, in the memory of its packet's desk.
typedef struct {
  const uint32_t *positions;
  const double *distances;
} answer;

// Merges a site's twins into a sorted list of `count` points, and returns its new length.
static size_t merge_twins(const nf_tree *tree, uint32_t site, double distance, nf_neighbor *list,
                          size_t count, size_t most) {
  const uint32_t first = tree->first[site];
  size_t twins = nf_size_min(tree->first[site + 1] - first, most);
  const size_t total = count + twins;
  while (twins > 0) {
    const uint32_t position = first + (uint32_t)twins - 1;
    nf_neighbor last = {distance, tree->order[position], position};
    if (count > 0 && nf_neighbor_precedes(last, list[count - 1]))
      last = list[--count];
    else
      twins--;
    if (count + twins < most)
      list[count + twins] = last;
  }
  return nf_size_min(total, most);
}

// The `wanted` nearest points are all at the `wanted` nearest sites.
static void expand_twins(nf_packet *packet, size_t wanted) {
  const nf_desk *desk = &packet->desk;
  nf_neighbor *list = desk->neighbors;
  size_t count = 0;
  for (size_t i = 0; i < packet->k; i++) {
    if (count == wanted && desk->distances[i] > list[count - 1].distance)
      break;
    count =
        merge_twins(packet->tree, desk->sorted_items[i], desk->distances[i], list, count, wanted);
  }
  for (size_t i = 0; i < count; i++) {
    desk->sorted_items[i] = list[i].item;
    desk->distances[i] = list[i].distance;
  }
}

static answer decide(nf_packet *packet, size_t query, size_t wanted) {
  NF_KERNEL_PICK(packet->level, nf_packet_decide)(packet, query);
  if (packet->tree->first)
    expand_twins(packet, wanted);
  return (answer){packet->desk.sorted_items, packet->desk.distances};
}

// Writes k of the points, passing over the one at `gap`. Without `order`, positions stay as such.
static void write_answer(answer found, size_t k, size_t gap, const uint32_t *order, uint32_t *index,
                         double *distance) {
  if (gap > 0)
    memcpy(index, found.positions, gap * sizeof *index);
  memcpy(index + gap, found.positions + gap + 1, (k - gap) * sizeof *index);
  for (size_t i = 0; order && i < k; i++)
    index[i] = order[index[i]];
  if (!distance)
    return;
  if (gap > 0)
    memcpy(distance, found.distances, gap * sizeof *distance);
  memcpy(distance + gap, found.distances + gap + 1, (k - gap) * sizeof *distance);
}

// ---- Many queries ----

typedef struct {
  alignas(NF_ALIGNMENT) size_t count;
  uint32_t query[NF_PACKET];
  uint32_t *index;
  double *distance;
} outbox;

typedef struct {
  const nf_knn_request *request;
  size_t wanted;
  nf_plan plan;
  outbox *outboxes; // one for each worker
  nf_knn_sink sink;
  void *context;
} streaming;

static nf_status send_block(const streaming *job, int worker) {
  outbox *out = job->outboxes + worker;
  const nf_knn_block block = {out->count, job->request->k, out->query, out->index, out->distance};
  out->count = 0;
  if (block.count == 0)
    return NF_OK;
  NF_TRY(job->sink(job->context, &block, worker));
  return nf_task_poll(job->plan.task, NULL, 0);
}

static nf_status post(const streaming *job, int worker, size_t query, answer found, size_t gap) {
  outbox *out = job->outboxes + worker;
  const size_t k = job->request->k;
  write_answer(found, k, gap, job->request->by_position ? NULL : job->plan.tree->order,
               out->index + out->count * k, out->distance + out->count * k);
  out->query[out->count++] = (uint32_t)query;
  return out->count == NF_PACKET ? send_block(job, worker) : NF_OK;
}

static nf_status post_site(const streaming *job, int worker, size_t site, answer found) {
  const nf_tree *tree = job->plan.tree;
  for (size_t own = nf_site_position(tree, site); own < nf_site_position(tree, site + 1); own++) {
    size_t gap = 0;
    while (gap < job->request->k && found.positions[gap] != own)
      gap++;
    NF_TRY(post(job, worker, job->request->by_position ? own : tree->order[own], found, gap));
  }
  return NF_OK;
}

static nf_status search_slots(void *context, size_t begin, size_t end, int worker) {
  const streaming *job = context;
  const size_t k = job->request->k;
  outbox *out = job->outboxes + worker;
  if (!out->index) {
    const size_t rows = job->plan.queries ? nf_size_min(job->plan.count, NF_PACKET) : NF_PACKET;
    out->index = nf_memory_new(rows * k, sizeof(uint32_t));
    out->distance = nf_memory_new(rows * k, sizeof(double));
  }
  for (size_t first = begin; first < end; first += NF_PACKET) {
    nf_packet *packet =
        nf_plan_load(&job->plan, worker, first, nf_size_min(end - first, NF_PACKET));
    if (!packet || !out->index || !out->distance)
      return NF_NO_MEMORY;
    NF_TRY(nf_packet_find_nearest(packet, job->wanted));
    for (size_t i = 0; i < packet->count; i++) {
      const answer found = decide(packet, i, job->wanted);
      NF_TRY(job->plan.queries ? post(job, worker, job->plan.order[first + i], found, k)
                               : post_site(job, worker, first + i, found));
    }
  }
  return send_block(job, worker);
}

nf_status nf_knn_check(nf_task *task, const nf_tree *tree, const nf_knn_request *request) {
  const size_t most = request->queries || tree->count == 0 ? tree->count : tree->count - 1;
  if (request->k < 1)
    return nf_task_fail(task, NF_INVALID, "k must be at least 1");
  if (request->k > most)
    return nf_task_fail(task, NF_INVALID, "k is %zu, but there %s only %zu %spoint%s", request->k,
                        most == 1 ? "is" : "are", most, request->queries ? "" : "other ",
                        most == 1 ? "" : "s");
  return NF_OK;
}

nf_status nf_tree_knn_stream(nf_task *task, const nf_tree *tree, const nf_knn_request *request,
                             nf_knn_sink sink, void *context) {
  NF_TRY(nf_knn_check(task, tree, request));
  streaming job = {.request = request,
                   .wanted = request->k + !request->queries,
                   .outboxes = nf_memory_zeroed((size_t)task->threads, sizeof(outbox)),
                   .sink = sink,
                   .context = context};
  if (!job.outboxes)
    return NF_NO_MEMORY;
  nf_status status =
      nf_plan_open(task, tree, request->queries, request->query_count, job.wanted, &job.plan);
  if (status == NF_OK)
    status = nf_parallel_for(task, "neighbours", job.plan.count, nf_plan_grain(&job.plan),
                             search_slots, &job);
  nf_plan_close(&job.plan);
  for (int worker = 0; worker < task->threads; worker++) {
    free(job.outboxes[worker].index);
    free(job.outboxes[worker].distance);
  }
  free(job.outboxes);
  return status;
}

typedef struct {
  uint32_t *index;
  double *distance;
} matrices;

static nf_status fill_matrices(void *context, const nf_knn_block *block, int worker) {
  (void)worker;
  const matrices *to = context;
  const size_t k = block->k;
  for (size_t i = 0; i < block->count; i++) {
    memcpy(to->index + block->query[i] * k, block->index + i * k, k * sizeof(uint32_t));
    if (to->distance)
      memcpy(to->distance + block->query[i] * k, block->distance + i * k, k * sizeof(double));
  }
  return NF_OK;
}

nf_status nf_tree_knn(nf_task *task, const nf_tree *tree, const nf_knn_request *request,
                      uint32_t *index, double *distance) {
  return nf_tree_knn_stream(task, tree, request, fill_matrices, &(matrices){index, distance});
}

// ---- One query at a time ----

struct nf_searcher {
  nf_packet *packet;
};

nf_searcher *nf_searcher_new(const nf_tree *tree, nf_level level, size_t most_k) {
  nf_searcher *searcher = nf_memory_new(1, sizeof *searcher);
  if (!searcher)
    return NULL;
  searcher->packet = nf_packet_new(tree, level, 1, nf_size_min(most_k, tree->count) + 1);
  if (searcher->packet)
    return searcher;
  free(searcher);
  return NULL;
}

void nf_searcher_free(nf_searcher *searcher) {
  if (searcher)
    nf_packet_free(searcher->packet);
  free(searcher);
}

size_t nf_searcher_knn(nf_searcher *searcher, const double *query, size_t k, uint32_t skip,
                       uint32_t *index, double *distance) {
  nf_packet *packet = searcher->packet;
  const nf_tree *tree = packet->tree;
  const bool skips = skip < tree->count;
  k = nf_size_min(k, tree->count - skips);
  if (k == 0)
    return 0;
  packet->count = 1;
  nf_packet_put(packet, 0, query, nf_tree_locate(tree, query));
  (void)nf_packet_find_nearest(packet, k + skips); // fails only through a task
  const answer found = decide(packet, 0, k + skips);
  size_t gap = skips ? 0 : k;
  while (gap < k && tree->order[found.positions[gap]] != skip)
    gap++;
  write_answer(found, k, gap, tree->order, index, distance);
  return k;
}
