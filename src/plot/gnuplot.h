// One run of gnuplot, with no shell, no start-up files and no file that has a name.
#ifndef NF_PLOT_GNUPLOT_H
#define NF_PLOT_GNUPLOT_H

#include "base/task.h"

#include <stdio.h>

typedef struct {
  FILE *script, *picture, *messages; // its standard input, output and error
  bool installed;
  int exit_code, signal; // both 0 after success
} nf_gnuplot;

// Runs the script to its end, or until the task is cancelled. A gnuplot that is missing or that
// fails is reported in `run`, not in the status. `run` starts zeroed and always needs freeing.
nf_status nf_gnuplot_run(nf_task *task, const char *script, size_t length, nf_gnuplot *run);

void nf_gnuplot_free(nf_gnuplot *run);

#endif
