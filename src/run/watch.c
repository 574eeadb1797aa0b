#include "run/watch.h"

#include "run/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

// How long a finished program's helpers, such as a tee, may go on writing its logs.
static const double LINGER_SECONDS = 0.5;
// A scheduler or a shutdown signals each process in turn, so the child may hear first.
static const double SHARED_SIGNAL_SECONDS = 0.2;
static const double PROGRAM_STOP_SECONDS = 0.5;

const char *nf_ending_name(nf_ending_kind kind) {
  static const char *const NAMES[] = {"exit", "signal", "timeout", "stopped", "refused", "broken"};
  return NAMES[kind];
}

static sigset_t stop_signals(void) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGTERM);
  sigaddset(&set, SIGINT);
  return set;
}

bool nf_watch_open(nf_watch *watch, double grace, double stop_grace) {
  sigset_t set = stop_signals();
  sigaddset(&set, SIGCHLD);
  sigprocmask(SIG_BLOCK, &set, NULL);
  (void)signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  *watch = (nf_watch){.grace = grace, .stop_grace = stop_grace, .logs = {{-1, -1}, {-1, -1}}};
  watch->signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
  watch->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
  return watch->signals >= 0 && watch->timer >= 0;
}

void nf_watch_close(nf_watch *watch) {
  nf_descriptor_close(&watch->signals);
  nf_descriptor_close(&watch->timer);
  for (int i = 0; i < 2; i++) {
    nf_descriptor_close(&watch->logs[i].pipe);
    nf_descriptor_close(&watch->logs[i].file);
  }
}

static struct timespec to_timespec(double seconds) {
  seconds = fmin(seconds, 1e9);
  return (struct timespec){(time_t)seconds, (long)ceil((seconds - floor(seconds)) * 999999999)};
}

bool nf_watch_is_stopped(double seconds) {
  const sigset_t set = stop_signals();
  const struct timespec patience = to_timespec(seconds);
  // It is left pending, for the next to ask.
  return sigtimedwait(&set, NULL, &patience) > 0 && raise(SIGTERM) == 0;
}

bool nf_timer_set(int timer, double seconds) {
  struct itimerspec before = {0};
  timerfd_settime(timer, 0, &(struct itimerspec){.it_value = to_timespec(seconds)}, &before);
  return before.it_value.tv_sec > 0 || before.it_value.tv_nsec > 0;
}

static pid_t parent_of(long process) {
  char text[256];
  (void)snprintf(text, sizeof text, "/proc/%ld/stat", process);
  const int file = open(text, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return 0;
  const ssize_t length = read(file, text, sizeof text - 1);
  close(file);
  text[length > 0 ? length : 0] = '\0';
  // The line reads "pid (name) S parent ...", and the name may hold brackets.
  const char *name_end = strrchr(text, ')');
  return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

static bool kill_children(void) {
  DIR *processes = opendir("/proc");
  if (!processes)
    return false;
  bool killed = false;
  for (const struct dirent *entry; (entry = readdir(processes));) {
    const long process = strtol(entry->d_name, NULL, 10);
    if (process > 0 && parent_of(process) == getpid() && kill((pid_t)process, SIGKILL) == 0) {
      waitpid((pid_t)process, NULL, 0);
      killed = true;
    }
  }
  closedir(processes);
  return killed;
}

// Orphans become our children, also those that left the group, so each round frees the next.
static void kill_descendants(void) {
  for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0;)
    if (reaped == 0 && !kill_children())
      return;
}

typedef struct {
  nf_watch *watch;
  pid_t child;
  nf_ending ending;
  bool has_ended;    // the child is gone, but not yet reaped
  bool is_cut_short; // TERM was sent, and `ending` says why
} vigil;

static void cut_short(vigil *state, nf_ending why, double grace) {
  if (!state->is_cut_short || why.kind == NF_ENDING_BROKEN)
    state->ending = why;
  state->is_cut_short = true;
  kill(-state->child, SIGTERM);
  nf_timer_set(state->watch->timer, fmax(grace, 1e-3));
}

// Returns whether there was anything to copy.
static bool copy_log(vigil *state, nf_log *log) {
  char bytes[1 << 16];
  const ssize_t count = log->pipe < 0 ? -1 : read(log->pipe, bytes, sizeof bytes);
  if (count == 0)
    nf_descriptor_close(&log->pipe);
  if (count > 0 && !nf_descriptor_write(log->file, bytes, (size_t)count)) {
    cut_short(state, (nf_ending){NF_ENDING_BROKEN, errno}, 0);
    nf_descriptor_close(&log->pipe);
  }
  return count > 0;
}

// The child stays unreaped, so that its group's number cannot pass to another process.
static void look_for_end(vigil *state) {
  siginfo_t news = {0};
  while (!state->has_ended && waitid(P_ALL, 0, &news, WEXITED | WNOHANG | WNOWAIT) == 0 &&
         news.si_pid != 0) {
    state->has_ended = news.si_pid == state->child;
    if (!state->has_ended)
      waitpid(news.si_pid, NULL, 0);
    news.si_pid = 0;
  }
  if (state->has_ended && !state->is_cut_short) {
    state->ending =
        (nf_ending){news.si_code == CLD_EXITED ? NF_ENDING_EXIT : NF_ENDING_SIGNAL, news.si_status};
    nf_timer_set(state->watch->timer, LINGER_SECONDS);
  }
}

// Returns whether a signal to stop was among them.
static bool read_signals(const nf_watch *watch) {
  bool is_stopped = false;
  for (struct signalfd_siginfo news; read(watch->signals, &news, sizeof news) > 0;)
    is_stopped |= news.ssi_signo != SIGCHLD;
  return is_stopped;
}

nf_ending nf_watch_child(nf_watch *watch, pid_t child) {
  vigil state = {.watch = watch, .child = child};
  bool is_stopped = false;
  while (!state.has_ended || watch->logs[0].pipe >= 0 || watch->logs[1].pipe >= 0) {
    struct pollfd sources[] = {{watch->signals, POLLIN, 0},
                               {watch->timer, POLLIN, 0},
                               {watch->logs[0].pipe, POLLIN, 0},
                               {watch->logs[1].pipe, POLLIN, 0}};
    if (poll(sources, 4, -1) < 0)
      continue;
    for (int i = 0; i < 2; i++)
      if (sources[2 + i].revents)
        copy_log(&state, &watch->logs[i]);
    if (sources[1].revents && (state.has_ended || state.is_cut_short))
      break;
    const bool stops_now = sources[0].revents && read_signals(watch) && !is_stopped;
    is_stopped |= stops_now;
    if (!state.has_ended)
      look_for_end(&state);
    if (stops_now && (!state.has_ended || state.is_cut_short))
      cut_short(&state, (nf_ending){NF_ENDING_STOPPED, 0}, watch->stop_grace);
    else if (sources[1].revents && !state.has_ended)
      cut_short(&state, (nf_ending){NF_ENDING_TIMEOUT, 0}, watch->grace);
  }
  kill(-child, SIGKILL);
  waitpid(child, NULL, 0);
  kill_descendants();
  for (int i = 0; i < 2; i++)
    while (copy_log(&state, &watch->logs[i])) {
    }
  // Kept pending, so that the next program does not start.
  if (is_stopped)
    (void)raise(SIGTERM);
  return state.ending;
}

// NOLINTBEGIN(clang-analyzer-unix.Vfork,clang-analyzer-security.insecureAPI.vfork): posix_spawn
// cannot tie the program's life to ours, and these calls touch no memory but `problem`.
static pid_t start_program(char *const words[], const char *folder, const int streams[3],
                           volatile int *problem) {
  sigset_t none;
  sigemptyset(&none);
  const pid_t child = vfork();
  if (child != 0)
    return child;
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigprocmask(SIG_SETMASK, &none, NULL);
  if (dup2(streams[0], 0) >= 0 && dup2(streams[1], 1) >= 0 && dup2(streams[2], 2) >= 0 &&
      chdir(folder) == 0)
    execvp(words[0], words);
  *problem = errno;
  _exit(127);
}
// NOLINTEND(clang-analyzer-unix.Vfork,clang-analyzer-security.insecureAPI.vfork)

static bool open_log(nf_log *log, const char *path, int *child_end) {
  int ends[2];
  log->file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (log->file < 0 || pipe2(ends, O_CLOEXEC) != 0)
    return false;
  log->pipe = ends[0];
  *child_end = ends[1];
  return fcntl(log->pipe, F_SETFL, O_NONBLOCK) == 0;
}

static bool may_be_shared(nf_ending ending) {
  const int code = ending.kind == NF_ENDING_EXIT ? ending.code - 128 : ending.code;
  return ending.kind <= NF_ENDING_SIGNAL && code == SIGTERM;
}

nf_ending nf_watch_program(char *const words[], const char *folder, const char *const logs[2],
                           double timeout, double grace) {
  nf_watch watch;
  int streams[] = {open("/dev/null", O_RDONLY | O_CLOEXEC), -1, -1};
  const bool is_ready = nf_watch_open(&watch, grace, PROGRAM_STOP_SECONDS) &&
                        open_log(&watch.logs[0], logs[0], &streams[1]) &&
                        open_log(&watch.logs[1], logs[1], &streams[2]);
  volatile int problem = 0;
  const bool is_stopped = is_ready && nf_watch_is_stopped(0);
  const pid_t child =
      is_ready && !is_stopped ? start_program(words, folder, streams, &problem) : -1;
  nf_ending ending = {is_stopped ? NF_ENDING_STOPPED : NF_ENDING_BROKEN, errno};
  for (int i = 0; i < 3; i++)
    nf_descriptor_close(&streams[i]);
  if (child > 0) {
    nf_timer_set(watch.timer, timeout);
    ending = nf_watch_child(&watch, child);
    const bool has_failed = ending.kind <= NF_ENDING_SIGNAL && ending.code != 0;
    if (problem)
      ending = (nf_ending){NF_ENDING_REFUSED, problem};
    else if (has_failed && nf_watch_is_stopped(may_be_shared(ending) ? SHARED_SIGNAL_SECONDS : 0))
      ending = (nf_ending){NF_ENDING_STOPPED, 0};
  }
  nf_watch_close(&watch);
  return ending;
}
