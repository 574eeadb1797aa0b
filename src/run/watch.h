// Watching one child process to its end, and leaving none of its descendants behind.
// Only for processes that do nothing else: these calls take over signals and reap every child.
#ifndef NF_RUN_WATCH_H
#define NF_RUN_WATCH_H

#include <stdbool.h>
#include <sys/types.h>

typedef enum {
  NF_ENDING_EXIT,    // code is the exit status
  NF_ENDING_SIGNAL,  // code is the signal
  NF_ENDING_TIMEOUT, // the timer ran out
  NF_ENDING_STOPPED, // the watcher itself was told to stop
  NF_ENDING_REFUSED, // the program could not be started; code is errno
  NF_ENDING_BROKEN,  // the watcher lacked disk space or another resource; code is errno
} nf_ending_kind;

typedef struct {
  nf_ending_kind kind;
  int code;
} nf_ending;

// A pipe from the child, and the file that it is copied to. `pipe` is -1 if there is none.
typedef struct {
  int pipe, file;
} nf_log;

typedef struct {
  int signals, timer;
  double grace;      // seconds from TERM to KILL at a time limit
  double stop_grace; // the same, when the watcher is told to stop
  nf_log logs[2];
} nf_watch;

const char *nf_ending_name(nf_ending_kind kind);

// Blocks the signals that stop a watcher, for good, and adopts orphaned descendants.
// Returns false with errno set on failure. Call nf_watch_close either way.
bool nf_watch_open(nf_watch *watch, double grace, double stop_grace);
void nf_watch_close(nf_watch *watch);

// Whether a signal to stop has come, or comes within `seconds`.
bool nf_watch_is_stopped(double seconds);

// Starts a timer, or stops it for 0 seconds. Returns whether it was still running.
bool nf_timer_set(int timer, double seconds);

// Waits for `child`, which leads a process group, then kills whatever it left.
nf_ending nf_watch_child(nf_watch *watch, pid_t child);

// Runs a program in `folder` with no input, and copies its two streams to the files at `logs`.
// A `timeout` of 0 is none. The cost does not depend on how much memory the caller holds.
nf_ending nf_watch_program(char *const words[], const char *folder, const char *const logs[2],
                           double timeout, double grace);

#endif
