#include "base/task.h"

#include "base/numbers.h"

#include <errno.h>
#include <omp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static bool claim_failure(nf_task *task, nf_status status) {
  int expected = NF_OK;
  return atomic_compare_exchange_strong(&task->status, &expected, (int)status);
}

nf_status nf_task_fail(nf_task *task, nf_status status, const char *format, ...) {
  if (claim_failure(task, status)) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(task->message, sizeof task->message, format, arguments);
    va_end(arguments);
  }
  return status;
}

nf_status nf_task_fail_with_errno(nf_task *task) {
  return nf_task_fail(task, NF_FAILED, "%s", strerror(errno));
}

nf_status nf_task_poll(nf_task *task, const char *stage, double fraction) {
  if (task->watcher && omp_get_thread_num() == 0 && !task->watcher(task->owner, stage, fraction))
    claim_failure(task, NF_CANCELLED);
  return (nf_status)atomic_load(&task->status);
}

nf_task nf_task_serial(const nf_task *parent) {
  return (nf_task){.threads = 1, .level = parent->level};
}

typedef struct {
  nf_task *task;
  const char *stage;
  size_t count, grain;
  nf_range_body body;
  void *context;
  atomic_size_t next;
} shared_loop;

static void take_chunks(shared_loop *loop, int worker) {
  for (;;) {
    const size_t begin = atomic_fetch_add(&loop->next, loop->grain);
    if (begin >= loop->count ||
        nf_task_poll(loop->task, loop->stage, (double)begin / (double)loop->count) != NF_OK)
      return;
    const size_t end = nf_size_min(begin + loop->grain, loop->count);
    const nf_status status = loop->body(loop->context, begin, end, worker);
    if (status != NF_OK)
      claim_failure(loop->task, status);
  }
}

nf_status nf_parallel_for(nf_task *task, const char *stage, size_t count, size_t grain,
                          nf_range_body body, void *context) {
  shared_loop loop = {task, stage, count, nf_size_max(grain, 1), body, context, 0};
  // One thread never enters OpenMP, whose pool does not survive a fork.
  if (task->threads == 1 || count <= loop.grain) {
    take_chunks(&loop, 0);
  } else {
#pragma omp parallel num_threads(task->threads)
    take_chunks(&loop, omp_get_thread_num());
  }
  return (nf_status)atomic_load(&task->status);
}

nf_status nf_blas_for(nf_task *task, const char *stage, size_t count, size_t grain,
                      nf_range_body body, void *context) {
  // OpenBLAS follows this setting on the calling thread, and is serial inside a parallel region.
  const int threads = omp_get_max_threads();
  omp_set_num_threads(1);
  const nf_status status = nf_parallel_for(task, stage, count, grain, body, context);
  omp_set_num_threads(threads);
  return status;
}
