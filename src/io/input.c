#include "io/input.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SENTINEL_BYTES = 2, PIPE_BYTES = 1 << 16, LOAD_GRAIN = 2 << 20, WAIT_MILLISECONDS = 100 };

static void finish_loading(nf_input *input) {
  input->bytes[input->size] = '\n';
  input->bytes[input->size + 1] = '\0';
  if (input->is_open)
    close(input->descriptor);
  input->is_open = false;
}

static nf_status load_stream(nf_task *task, nf_input *input) {
  for (size_t capacity = 0;;) {
    NF_TRY(nf_task_poll(task, NULL, 0));
    char *grown = nf_memory_grow(input->bytes, &capacity, input->size + PIPE_BYTES, 1);
    if (!grown)
      return NF_NO_MEMORY;
    input->bytes = grown;
    if (poll(&(struct pollfd){input->descriptor, POLLIN, 0}, 1, WAIT_MILLISECONDS) <= 0)
      continue;
    const ssize_t got = read(input->descriptor, grown + input->size, PIPE_BYTES);
    if (got == 0)
      break;
    if (got < 0 && errno != EINTR && errno != EAGAIN)
      return nf_task_fail_with_errno(task);
    input->size += got > 0 ? (size_t)got : 0;
  }
  finish_loading(input);
  return NF_OK;
}

nf_status nf_input_open(nf_task *task, nf_input *input, const char *path) {
  const bool is_standard = strcmp(path, "-") == 0;
  // Without O_NONBLOCK, Ctrl-C could not end the wait for a named pipe's writer.
  input->descriptor = is_standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                  : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  input->is_open = input->descriptor >= 0;
  struct stat about;
  if (!input->is_open || fstat(input->descriptor, &about) != 0)
    return nf_task_fail_with_errno(task);
  if (is_standard || !S_ISREG(about.st_mode) || about.st_size == 0)
    return load_stream(task, input);
  input->size = (size_t)about.st_size;
  return NF_OK;
}

nf_status nf_input_copy(nf_task *task, const nf_input *input, size_t offset, size_t count,
                        void *to) {
  if (!input->is_open) {
    memcpy(to, input->bytes + offset, count);
    return NF_OK;
  }
  for (size_t done = 0; done < count;) {
    const ssize_t got =
        pread(input->descriptor, (char *)to + done, count - done, (off_t)(offset + done));
    if (got == 0)
      return nf_task_fail(task, NF_FAILED, "it was cut off while being read");
    if (got < 0 && errno != EINTR)
      return nf_task_fail_with_errno(task);
    done += got > 0 ? (size_t)got : 0;
  }
  return NF_OK;
}

typedef struct {
  nf_task *task;
  const nf_input *input;
} loading;

static nf_status load_range(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const loading *job = context;
  return nf_input_copy(job->task, job->input, begin, end - begin, job->input->bytes + begin);
}

nf_status nf_input_load(nf_task *task, nf_input *input) {
  if (!input->is_open)
    return NF_OK;
  free(input->bytes);
  input->bytes = nf_memory_new(input->size + SENTINEL_BYTES, 1);
  if (!input->bytes)
    return NF_NO_MEMORY;
  NF_TRY(nf_parallel_for(task, "reading", input->size, LOAD_GRAIN, load_range,
                         &(loading){task, input}));
  finish_loading(input);
  return NF_OK;
}

nf_status nf_input_recode(nf_task *task, nf_input *input, const char *encoding) {
  NF_TRY(nf_input_load(task, input));
  iconv_t converter = iconv_open("UTF-8", encoding);
  if ((intptr_t)converter == -1)
    return nf_task_fail(task, NF_INVALID, "the encoding \"%s\" is unknown", encoding);
  size_t left = input->size;
  size_t room = 4 * left;
  char *recoded = nf_memory_new(room + SENTINEL_BYTES, 1);
  char *from = input->bytes;
  char *to = recoded;
  const bool converted = recoded && iconv(converter, &from, &left, &to, &room) != SIZE_MAX;
  iconv_close(converter);
  if (!recoded)
    return NF_NO_MEMORY;
  if (!converted) {
    free(recoded);
    return nf_task_fail(task, NF_INVALID, "it is cut off or not %s at byte %zu", encoding,
                        input->size - left + 1);
  }
  free(input->bytes);
  input->bytes = recoded;
  input->size = (size_t)(to - recoded);
  finish_loading(input);
  return NF_OK;
}

void nf_input_release(nf_input *input) {
  if (input->is_open)
    close(input->descriptor);
  free(input->bytes);
  *input = (nf_input){0};
}
