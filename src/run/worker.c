#include "run/worker.h"

#include "run/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <unistd.h>

// Longer than a worker takes to stop a program of its own.
static const double STOP_SECONDS = 1.5;

// A worker must not run its parent's exit handlers.
__attribute__((noreturn)) static void work(nf_worker_body body, void *context, int line,
                                           int timer) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  (void)signal(SIGINT, SIG_DFL);
  (void)signal(SIGTERM, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  if (nothing >= 0)
    dup2(nothing, STDIN_FILENO);
  omp_set_num_threads(1);
  body(context, line, timer);
  (void)fflush(NULL);
  _exit(0);
}

__attribute__((noreturn)) static void keep(nf_worker_body body, void *context, double grace,
                                           pid_t parent, int line) {
  // In a group of its own it outlives a signal to the parent's, and must not wait for the terminal.
  setpgid(0, 0);
  (void)signal(SIGTTIN, SIG_IGN);
  (void)signal(SIGTTOU, SIG_IGN);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != parent)
    _exit(0);
  nf_watch watch;
  const pid_t worker = nf_watch_open(&watch, grace, STOP_SECONDS) ? fork() : -1;
  nf_ending ending = {NF_ENDING_BROKEN, errno};
  if (worker == 0)
    work(body, context, line, watch.timer);
  if (worker > 0) {
    setpgid(worker, worker);
    prctl(PR_SET_NAME, "nf-keeper");
    ending = nf_watch_child(&watch, worker);
  }
  dprintf(line, "=%s %d", nf_ending_name(ending.kind), ending.code);
  _exit(0);
}

pid_t nf_worker_start(nf_worker_body body, void *context, double grace, int unshared, int *line) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return -1;
  (void)fflush(NULL);
  // OpenMP would wait for ever on threads that a fork does not copy.
  omp_pause_resource_all(omp_pause_soft);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  const pid_t parent = getpid();
  const pid_t keeper = fork();
  if (keeper == 0) {
    close(ends[0]);
    if (unshared >= 0)
      close(unshared);
    keep(body, context, grace, parent, ends[1]);
  }
  const int problem = errno;
  sigprocmask(SIG_SETMASK, &before, NULL);
  close(ends[1]);
  *line = ends[0];
  errno = problem;
  return keeper;
}
