#include "io/output.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  WRITE_BYTES = 16 << 20,
  VALUES_PER_PIECE = 8192,
  PIECES_PER_BATCH = 32,
  MOST_DRAFTS = 1000,
  MOST_LINKS = 40
};

static nf_status adopt(nf_task *task, nf_output *output, int descriptor) {
  output->descriptor = descriptor;
  output->is_open = descriptor >= 0;
  return output->is_open ? NF_OK : nf_task_fail_with_errno(task);
}

// The length of a path up to and with its last slash.
static int folder_length(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? (int)(slash - path + 1) : 0;
}

// Unlike realpath, this also follows a link to a file that does not exist yet.
static char *follow_links(const char *path) {
  char *current = strdup(path);
  char link[PATH_MAX];
  for (int i = 0; current && i < MOST_LINKS; i++) {
    const int length = (int)readlink(current, link, sizeof link);
    if (length <= 0)
      break;
    char *next = NULL;
    const int kept = link[0] == '/' ? 0 : folder_length(current);
    const int made = asprintf(&next, "%.*s%.*s", kept, current, length, link);
    free(current);
    current = made < 0 ? NULL : next;
  }
  return current;
}

static nf_status open_draft(nf_task *task, nf_output *output, mode_t mode) {
  for (int attempt = 0;; attempt++) {
    char *draft = NULL;
    if (asprintf(&draft, "%.*s.nearfield-%ld-%d.part", folder_length(output->target),
                 output->target, (long)getpid(), attempt) < 0)
      return NF_NO_MEMORY;
    const int descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor >= 0)
      output->draft = draft;
    else
      free(draft);
    if (descriptor >= 0 || errno != EEXIST || attempt == MOST_DRAFTS)
      return adopt(task, output, descriptor);
  }
}

// Standard output or error if that is the file, as with /dev/stdout under a redirection; else -1.
static int standard_stream(const struct stat *file) {
  for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++) {
    struct stat about;
    if (fstat(stream, &about) == 0 && about.st_dev == file->st_dev && about.st_ino == file->st_ino)
      return stream;
  }
  return -1;
}

nf_status nf_output_open(nf_task *task, nf_output *output, const char *path) {
  if (strcmp(path, "-") == 0)
    return adopt(task, output, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  struct stat old;
  const bool exists = stat(path, &old) == 0;
  if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
    return nf_task_fail_with_errno(task);
  if (exists && standard_stream(&old) >= 0)
    return adopt(task, output, fcntl(standard_stream(&old), F_DUPFD_CLOEXEC, 0));
  if (exists && !S_ISREG(old.st_mode))
    return adopt(task, output, open(path, O_WRONLY | O_CLOEXEC));
  output->replaces = exists;
  output->target = follow_links(path);
  if (!output->target)
    return NF_NO_MEMORY;
  NF_TRY(open_draft(task, output, exists ? 0600 : 0666));
  // Either may be refused, on some file systems or to some users, without harm to the data.
  if (exists) {
    (void)!fchown(output->descriptor, geteuid() == 0 ? old.st_uid : (uid_t)-1, old.st_gid);
    (void)fchmod(output->descriptor, old.st_mode & 0777);
  }
  return NF_OK;
}

nf_status nf_output_put(nf_task *task, nf_output *output, const void *bytes, size_t count) {
  // Reserving the blocks at once is faster where the file system can, and harmless where not.
  if (count > WRITE_BYTES)
    (void)fallocate(output->descriptor, FALLOC_FL_KEEP_SIZE, lseek(output->descriptor, 0, SEEK_CUR),
                    (off_t)count);
  for (size_t done = 0; done < count;) {
    NF_TRY(nf_task_poll(task, NULL, 0));
    const ssize_t put = write(output->descriptor, (const char *)bytes + done,
                              nf_size_min(count - done, WRITE_BYTES));
    if (put < 0 && errno != EINTR)
      return nf_task_fail_with_errno(task);
    done += put > 0 ? (size_t)put : 0;
  }
  return NF_OK;
}

typedef struct {
  nf_row_measure measure;
  nf_row_printer print;
  const void *context;
  size_t first_row, grain;
  struct {
    char *text;
    size_t length, capacity;
  } pieces[PIECES_PER_BATCH];
} batch;

static nf_status print_piece(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  batch *job = context;
  const size_t i = begin / job->grain;
  begin += job->first_row;
  end += job->first_row;
  char *text = nf_memory_grow(job->pieces[i].text, &job->pieces[i].capacity,
                              job->measure(job->context, begin, end) + 1, 1);
  if (!text)
    return NF_NO_MEMORY;
  job->pieces[i].text = text;
  job->pieces[i].length = (size_t)(job->print(job->context, begin, end, text) - text);
  return NF_OK;
}

static nf_status put_batches(nf_task *task, nf_output *output, size_t rows, batch *job) {
  for (; job->first_row < rows; job->first_row += job->grain * PIECES_PER_BATCH) {
    NF_TRY(nf_task_poll(task, "writing", (double)job->first_row / (double)rows));
    const size_t count = nf_size_min(rows - job->first_row, job->grain * PIECES_PER_BATCH);
    NF_TRY(nf_parallel_for(task, NULL, count, job->grain, print_piece, job));
    for (size_t i = 0; i < nf_size_blocks(count, job->grain); i++)
      NF_TRY(nf_output_put(task, output, job->pieces[i].text, job->pieces[i].length));
  }
  return NF_OK;
}

nf_status nf_output_put_rows(nf_task *task, nf_output *output, size_t rows, size_t width,
                             nf_row_measure measure, nf_row_printer print, const void *context) {
  batch job = {.measure = measure,
               .print = print,
               .context = context,
               .grain = nf_size_blocks(VALUES_PER_PIECE, nf_size_max(width, 1))};
  const nf_status status = put_batches(task, output, rows, &job);
  for (size_t i = 0; i < PIECES_PER_BATCH; i++)
    free(job.pieces[i].text);
  return status;
}

nf_status nf_output_commit(nf_task *task, nf_output *output) {
  // An old file goes only once the new one is on the disk.
  if (output->replaces && fdatasync(output->descriptor) != 0 && errno != EINVAL)
    return nf_task_fail_with_errno(task);
  output->is_open = false;
  if (close(output->descriptor) != 0 ||
      (output->draft && rename(output->draft, output->target) != 0))
    return nf_task_fail_with_errno(task);
  free(output->draft);
  output->draft = NULL;
  return NF_OK;
}

void nf_output_release(nf_output *output) {
  if (output->is_open)
    close(output->descriptor);
  if (output->draft)
    unlink(output->draft);
  free(output->draft);
  free(output->target);
  *output = (nf_output){0};
}
