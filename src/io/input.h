// The bytes of a file or a pipe. Messages leave the path to the caller.
#ifndef NF_IO_INPUT_H
#define NF_IO_INPUT_H

#include "base/task.h"

typedef struct {
  bool is_open; // a regular file, read on demand
  int descriptor;
  size_t size;
  char *bytes; // once loaded; followed by a line feed and a zero
} nf_input;

// Opens a zeroed input; "-" is standard input. Anything but a regular file is loaded at once.
nf_status nf_input_open(nf_task *task, nf_input *input, const char *path);

// Copies a range that lies within the input. Safe from any thread.
nf_status nf_input_copy(nf_task *task, const nf_input *input, size_t offset, size_t count,
                        void *to);

// Makes input->bytes valid.
nf_status nf_input_load(nf_task *task, nf_input *input);

// Converts the bytes from an encoding that iconv knows to UTF-8.
nf_status nf_input_recode(nf_task *task, nf_input *input, const char *encoding);

void nf_input_release(nf_input *input);

#endif
