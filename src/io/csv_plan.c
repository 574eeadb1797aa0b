// Chunks are counted in parallel on the guess that each starts outside quotes. The few for which
// the guess was wrong are counted again.
#include "base/memory.h"
#include "base/numbers.h"
#include "io/csv_read.h"

#include <string.h>

enum { CHUNK_BYTES = 128 << 10, BYTES_PER_COLUMN = 512 };

typedef struct {
  const nf_csv_text *csv;
  const char *start;
  size_t chunk_bytes;
  nf_csv_chunk *chunks;
} planning;

// The first line that starts at or after the chunk's share of the bytes.
static const char *boundary(const planning *job, size_t chunk) {
  const size_t offset = chunk * job->chunk_bytes;
  if (offset >= (size_t)(job->csv->end - job->start))
    return job->csv->end;
  return chunk == 0 ? job->start : nf_csv_skip_line(job->csv, job->start + offset - 1);
}

static const char *find_quote(const char *at, const char *stop) {
  const char *quote = at < stop ? memchr(at, '"', (size_t)(stop - at)) : NULL;
  return quote ? quote : stop;
}

// Counts the records that start in [begin, stop), up to `limit` rows.
static nf_csv_chunk count_chunk(const nf_csv_text *csv, const char *begin, const char *stop,
                                size_t limit) {
  nf_csv_chunk chunk = {.begin = begin};
  stop = stop < csv->end ? stop : csv->end;
  const char *at = begin;
  const char *quote = find_quote(at, stop);
  while (at < stop && chunk.rows < limit) {
    const nf_line_kind kind = nf_csv_line_kind(csv, at);
    const char *next = nf_csv_skip_line(csv, at);
    chunk.lines++;
    chunk.rows += kind == NF_LINE_DATA;
    chunk.comments += kind == NF_LINE_COMMENT;
    chunk.empty_rows += kind == NF_LINE_SEPARATORS;
    if (quote < next && quote < stop) {
      for (nf_csv_cell cell = {.is_last = kind != NF_LINE_DATA}; !cell.is_last;)
        at = nf_csv_scan_cell(csv, at, &cell);
      chunk.lines += nf_csv_count_lines(next, at);
      next = at > next ? at : next;
      quote = find_quote(next, stop);
    }
    at = next;
  }
  chunk.end = at;
  return chunk;
}

static nf_status guess_chunk(void *context, size_t begin, size_t end, int worker) {
  (void)worker;
  const planning *job = context;
  job->chunks[begin] = count_chunk(job->csv, boundary(job, begin), boundary(job, end), SIZE_MAX);
  return NF_OK;
}

nf_status nf_csv_plan_rows(nf_task *task, const nf_csv_text *csv, const char *start, size_t limit,
                           nf_csv_plan *plan) {
  planning job = {csv, start, nf_size_max(CHUNK_BYTES, csv->width * BYTES_PER_COLUMN), NULL};
  const size_t count = nf_size_blocks((size_t)(csv->end - start), job.chunk_bytes);
  plan->chunks = job.chunks = nf_memory_new(count, sizeof *job.chunks);
  if (!job.chunks)
    return NF_NO_MEMORY;
  NF_TRY(nf_parallel_for(task, NULL, count, 1, guess_chunk, &job));
  plan->first_line = 1 + nf_csv_count_lines(csv->begin, start);
  size_t line = plan->first_line;
  for (size_t i = 0; i < count && plan->rows < limit; i++) {
    nf_csv_chunk *chunk = &job.chunks[plan->chunk_count++];
    if (chunk->begin != start || chunk->rows >= limit - plan->rows) {
      NF_TRY(nf_task_poll(task, NULL, 0));
      *chunk = count_chunk(csv, start, boundary(&job, i + 1), limit - plan->rows);
    }
    chunk->first_row = plan->rows;
    chunk->first_line = line;
    plan->rows += chunk->rows;
    plan->comments += chunk->comments;
    plan->empty_rows += chunk->empty_rows;
    line += chunk->lines;
    start = chunk->end;
  }
  plan->is_dense = line - plan->first_line == plan->rows;
  return NF_OK;
}

void nf_csv_plan_release(nf_csv_plan *plan) {
  free(plan->chunks);
  *plan = (nf_csv_plan){0};
}
