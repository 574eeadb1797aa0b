// The context of one engine call: its threads, vector level, cancellation and failure message.
#ifndef NF_BASE_TASK_H
#define NF_BASE_TASK_H

#include "base/level.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef enum {
  NF_OK,
  NF_INVALID,   // the input cannot be used
  NF_NO_MEMORY, // needs no message
  NF_CANCELLED, // needs no message
  NF_FAILED,    // the system or a numerical method failed
} nf_status;

// Hears of progress and returns false to cancel. `stage` is NULL for work that is not worth a bar.
// Only the thread that made the task calls it.
typedef bool (*nf_watcher)(void *owner, const char *stage, double fraction);

typedef struct {
  int threads;
  nf_level level;
  nf_watcher watcher; // may be NULL
  void *owner;
  atomic_int status; // the first failure
  char message[512];
} nf_task;

// Records a failure unless one came first, and returns `status`. Safe from any thread.
__attribute__((format(printf, 3, 4))) nf_status nf_task_fail(nf_task *task, nf_status status,
                                                             const char *format, ...);

// The same for NF_FAILED, with the system's words for errno.
nf_status nf_task_fail_with_errno(nf_task *task);

// Reports progress, and returns the failure or cancellation that should end the work, if any.
// Safe from any thread. A loop outside nf_parallel_for calls it at least every 0.1 s of work.
nf_status nf_task_poll(nf_task *task, const char *stage, double fraction);

// A one-thread task without a watcher, for engine calls made from inside a parallel body.
nf_task nf_task_serial(const nf_task *parent);

// Does items [begin, end). `worker` is below task->threads and indexes per-thread scratch.
typedef nf_status (*nf_range_body)(void *context, size_t begin, size_t end, int worker);

// Runs `body` over [0, count) in chunks of `grain` items, polling between chunks. Chunks start at
// multiples of `grain` for any thread count, so begin / grain can key a random stream or a partial
// sum. Keep a chunk under about 0.1 s. A single chunk runs on the calling thread.
nf_status nf_parallel_for(nf_task *task, const char *stage, size_t count, size_t grain,
                          nf_range_body body, void *context);

// The same for a body that calls BLAS, which then starts no threads of its own. BLAS would round
// differently on each thread count.
nf_status nf_blas_for(nf_task *task, const char *stage, size_t count, size_t grain,
                      nf_range_body body, void *context);

// Returns from the enclosing function unless `call` succeeds.
#define NF_TRY(call)                                                                               \
  do {                                                                                             \
    const nf_status tried_status = (call);                                                         \
    if (tried_status != NF_OK)                                                                     \
      return tried_status;                                                                         \
  } while (0)

#endif
