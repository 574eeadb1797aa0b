// Forked workers. Each has a keeper between it and its parent, which enforces the worker's timer
// and, however the parent or the worker dies, kills all that the worker started.
#ifndef NF_RUN_WORKER_H
#define NF_RUN_WORKER_H

#include <sys/types.h>

// Runs in the worker, on one thread and with no input. `timer` is for nf_timer_set.
typedef void (*nf_worker_body)(void *context, int line, int timer);

// Returns the keeper, or -1 with errno set. `*line` is then a pipe that carries what the worker
// writes to its own end, and at last the keeper's "=KIND CODE" for how the worker ended. The keeper
// closes `unshared`, if that is not -1. TERM makes it stop the worker.
pid_t nf_worker_start(nf_worker_body body, void *context, double grace, int unshared, int *line);

#endif
