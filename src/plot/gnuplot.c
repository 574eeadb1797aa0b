#include "plot/gnuplot.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// Returns 0 or an error number.
static int spawn(const nf_gnuplot *run, char *const *variables, pid_t *child) {
  char *const arguments[] = {"gnuplot", "--default-settings", NULL};
  FILE *const streams[] = {run->script, run->picture, run->messages};
  posix_spawn_file_actions_t actions;
  int error = posix_spawn_file_actions_init(&actions);
  if (error)
    return error;
  for (int i = 0; i < 3 && !error; i++)
    error = posix_spawn_file_actions_adddup2(&actions, fileno(streams[i]), i);
  if (!error)
    error = posix_spawnp(child, arguments[0], &actions, NULL, arguments, variables);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// The script is UTF-8, which gnuplot warns about in any other locale. The first of a name counts.
static int start(const nf_gnuplot *run, pid_t *child) {
  size_t count = 0;
  while (environ[count])
    count++;
  char **variables = malloc((count + 2) * sizeof *variables);
  if (!variables)
    return ENOMEM;
  variables[0] = "LC_ALL=C.UTF-8";
  memcpy(variables + 1, environ, (count + 1) * sizeof *variables);
  const int error = spawn(run, variables, child);
  free(variables);
  return error;
}

static nf_status await(nf_task *task, pid_t child, nf_gnuplot *run) {
  int outcome = 0;
  for (pid_t ended = 0; (ended = waitpid(child, &outcome, WNOHANG)) != child;) {
    if (ended < 0)
      return nf_task_fail(task, NF_FAILED, "cannot wait for gnuplot: %s", strerror(errno));
    const nf_status status = nf_task_poll(task, NULL, 0);
    if (status != NF_OK) {
      kill(child, SIGKILL);
      waitpid(child, NULL, 0);
      return status;
    }
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
  }
  run->exit_code = WIFEXITED(outcome) ? WEXITSTATUS(outcome) : 0;
  run->signal = WIFSIGNALED(outcome) ? WTERMSIG(outcome) : 0;
  return nf_task_poll(task, NULL, 1);
}

nf_status nf_gnuplot_run(nf_task *task, const char *script, size_t length, nf_gnuplot *run) {
  run->script = tmpfile();
  run->picture = tmpfile();
  run->messages = tmpfile();
  if (!run->script || !run->picture || !run->messages ||
      fwrite(script, 1, length, run->script) != length || fflush(run->script) != 0 ||
      lseek(fileno(run->script), 0, SEEK_SET) != 0)
    return nf_task_fail(task, NF_FAILED, "cannot write a temporary file: %s", strerror(errno));
  pid_t child = 0;
  const int error = start(run, &child);
  run->installed = error != ENOENT;
  if (!run->installed)
    return NF_OK;
  if (error)
    return nf_task_fail(task, NF_FAILED, "cannot start gnuplot: %s", strerror(error));
  return await(task, child, run);
}

void nf_gnuplot_free(nf_gnuplot *run) {
  FILE *const streams[] = {run->script, run->picture, run->messages};
  for (int i = 0; i < 3; i++)
    if (streams[i])
      (void)fclose(streams[i]);
  *run = (nf_gnuplot){0};
}
