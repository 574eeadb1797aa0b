// A file that is replaced whole or not at all. Messages leave the path to the caller.
#ifndef NF_IO_OUTPUT_H
#define NF_IO_OUTPUT_H

#include "base/task.h"

typedef struct {
  bool is_open, replaces;
  int descriptor;
  char *target, *draft; // NULL for a pipe or a device, which is written directly
} nf_output;

// Opens a zeroed output; "-" is standard output. Links are followed and permissions kept.
nf_status nf_output_open(nf_task *task, nf_output *output, const char *path);

nf_status nf_output_put(nf_task *task, nf_output *output, const void *bytes, size_t count);

// Formats rows [begin, end) into `to` and returns the end of the text.
typedef char *(*nf_row_printer)(const void *context, size_t begin, size_t end, char *to);
// The room that the printer needs for rows [begin, end).
typedef size_t (*nf_row_measure)(const void *context, size_t begin, size_t end);

// Prints `rows` rows of `width` values on all threads and writes them in order, in bounded memory.
nf_status nf_output_put_rows(nf_task *task, nf_output *output, size_t rows, size_t width,
                             nf_row_measure measure, nf_row_printer print, const void *context);

// Puts the file in place.
nf_status nf_output_commit(nf_task *task, nf_output *output);

// Discards whatever was not committed.
void nf_output_release(nf_output *output);

#endif
