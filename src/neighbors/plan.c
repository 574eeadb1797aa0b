#include "neighbors/plan.h"

#include "base/memory.h"

enum {
  QUERIES_IN_CHUNK = 4096,
  // A search this small is over before another thread would wake.
  FEW_QUERIES = 4 * NF_PACKET,
  FEW_VALUES = 2048,
};

uint32_t nf_tree_locate(const nf_tree *tree, const double *point) {
  nf_node node = nf_node_root(tree);
  while (node.leaves > 1) {
    const nf_split split = tree->splits[node.index];
    const double x = nf_space_wrap(&tree->space, split.axis, point[split.axis]);
    node = nf_node_child(node, x > split.value);
  }
  return node.first_leaf;
}

void nf_packet_put(nf_packet *packet, size_t query, const double *point, uint32_t home) {
  const nf_space *space = &packet->tree->space;
  for (size_t axis = 0; axis < space->dimension; axis++)
    packet->queries[query * space->dimension + axis] = nf_space_wrap(space, axis, point[axis]);
  packet->homes[query] = home;
}

static nf_status locate_queries(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const nf_plan *plan = context;
  const size_t dimension = plan->tree->space.dimension;
  NF_TRY(nf_points_check(plan->task, plan->queries, dimension, begin, end));
  for (size_t query = begin; query < end; query++)
    plan->homes[query] = nf_tree_locate(plan->tree, plan->queries + query * dimension);
  return NF_OK;
}

static nf_status order_by_home(nf_plan *plan) {
  uint32_t *starts = nf_memory_zeroed(plan->tree->leaves + 2, sizeof *starts);
  if (!starts)
    return NF_NO_MEMORY;
  for (size_t query = 0; query < plan->count; query++)
    starts[plan->homes[query] + 1]++;
  for (size_t leaf = 0; leaf < plan->tree->leaves; leaf++)
    starts[leaf + 1] += starts[leaf];
  for (size_t query = 0; query < plan->count; query++)
    plan->order[starts[plan->homes[query]]++] = (uint32_t)query;
  free(starts);
  return NF_OK;
}

nf_status nf_plan_open(nf_task *task, const nf_tree *tree, const double *queries, size_t count,
                       size_t most_k, nf_plan *plan) {
  *plan = (nf_plan){.task = task,
                    .tree = tree,
                    .queries = queries,
                    .count = queries ? count : tree->sites,
                    .packets = nf_memory_zeroed((size_t)task->threads, sizeof(nf_packet *)),
                    .workers = task->threads,
                    .most_k = most_k};
  if (!plan->packets)
    return NF_NO_MEMORY;
  if (!queries)
    return NF_OK;
  if (count > NF_TREE_MOST_POINTS)
    return nf_task_fail(task, NF_INVALID, "%zu queries are above the limit of %zu", count,
                        NF_TREE_MOST_POINTS);
  plan->order = nf_memory_new(count, sizeof(uint32_t));
  plan->homes = nf_memory_new(count, sizeof(uint32_t));
  if (!plan->order || !plan->homes)
    return NF_NO_MEMORY;
  NF_TRY(nf_parallel_for(task, NULL, count, QUERIES_IN_CHUNK, locate_queries, plan));
  return order_by_home(plan);
}

void nf_plan_close(nf_plan *plan) {
  for (int worker = 0; plan->packets && worker < plan->workers; worker++)
    nf_packet_free(plan->packets[worker]);
  free(plan->packets);
  free(plan->order);
  free(plan->homes);
}

nf_packet *nf_plan_load(const nf_plan *plan, int worker, size_t first, size_t count) {
  const nf_tree *tree = plan->tree;
  const size_t dimension = tree->space.dimension;
  if (!plan->packets[worker])
    plan->packets[worker] =
        nf_packet_new(tree, plan->task->level, nf_size_min(plan->count, NF_PACKET), plan->most_k);
  nf_packet *packet = plan->packets[worker];
  if (!packet)
    return NULL;
  packet->task = plan->task;
  packet->count = count;
  for (size_t i = 0; plan->queries && i < count; i++)
    __builtin_prefetch(plan->queries + plan->order[first + i] * dimension);
  for (size_t i = 0; i < count; i++) {
    if (plan->queries) {
      const size_t query = plan->order[first + i];
      nf_packet_put(packet, i, plan->queries + query * dimension, plan->homes[query]);
      continue;
    }
    for (size_t axis = 0; axis < dimension; axis++)
      packet->queries[i * dimension + axis] = tree->columns[axis * tree->stride + first + i];
    packet->homes[i] = (uint32_t)((first + i) / NF_LEAF);
  }
  return packet;
}

// Neighbouring packets share their leaves, so cheap ones stay together on a worker.
size_t nf_plan_grain(const nf_plan *plan) {
  if (plan->count <= FEW_QUERIES && plan->tree->sites * plan->tree->space.dimension <= FEW_VALUES)
    return FEW_QUERIES;
  const bool is_cheap = plan->tree->space.dimension <= 4 && plan->most_k <= 2 * (size_t)NF_LEAF;
  const size_t packets = plan->count / NF_PACKET / 16 / (size_t)plan->workers;
  return NF_PACKET * (is_cheap ? nf_size_min(packets + 1, 8) : 1);
}
