// Each chunk stores each column as integers until it meets a fraction, and as offsets once it meets
// text. A second pass brings the chunks of a column to one form.
#include "io/csv_read.h"

#include "base/memory.h"
#include "io/decimal.h"

#include <string.h>

enum { MOST_SAFE_DIGITS = 18, SHOWN_BYTES = 60 };
static const unsigned NOT_NUMBERS = NF_CELL_TEXT | NF_CELL_OTHER_MARK | NF_CELL_EITHER_MARK;
static const unsigned WHOLE = NF_CELL_INTEGER | NF_CELL_PADDED;

typedef enum { AS_INTEGERS, AS_NUMBERS, AS_OFFSETS, AS_NOTHING } storage;

// One column within one chunk.
typedef struct {
  nf_cell_value *values; // from the chunk's first row
  unsigned kinds;
  uint8_t form;
  bool is_mixed;       // offsets follow values
  bool has_quoted_gap; // "" in quotes
} piece;

typedef enum { FAULT_NONE, FAULT_FEW, FAULT_MANY, FAULT_QUOTE, FAULT_ZERO } fault_kind;

typedef struct {
  fault_kind kind;
  const char *at; // the record, or the byte at fault
  size_t cells;
} fault;

typedef struct {
  const nf_csv_text *csv;
  const nf_csv_plan *plan;
  nf_csv_column *columns;
  int64_t *lines;
  piece *pieces; // chunks × width
  fault *faults; // the first of each chunk, so that the message is the same on any thread count
} reading;

static double number_of_integer(int64_t integer, unsigned *kinds) {
  const double number = (double)integer;
  if (number >= 0x1p63 || (int64_t)number != integer)
    *kinds |= NF_CELL_LONG;
  return number;
}

static void make_numbers(piece *column, size_t count) {
  for (size_t i = 0; i < count; i++)
    column->values[i].number = number_of_integer(column->values[i].integer, &column->kinds);
  column->form = AS_NUMBERS;
}

static inline void store_value(piece *column, size_t row, nf_cell_kind kind, nf_cell_value value) {
  column->kinds |= kind;
  if (column->form == AS_INTEGERS && !(kind & WHOLE))
    make_numbers(column, row);
  else if (column->form == AS_NUMBERS && kind & WHOLE)
    value.number = number_of_integer(value.integer, &column->kinds);
  column->values[row] = value;
}

// Reads a plain integer or decimal without first finding the cell's end. Returns the end of the
// number, or NULL for anything else.
static inline const char *read_in_place(const nf_csv_text *csv, const char *start,
                                        nf_cell_kind *kind, nf_cell_value *value) {
  const bool is_negative = *start == '-';
  const char *digits = start + is_negative;
  const char *at = digits;
  uint64_t size = 0;
  for (; (unsigned char)(*at - '0') < 10; at++)
    size = 10 * size + (uint64_t)(*at - '0');
  if (at == digits)
    return NULL;
  if (*at == csv->style.mark || *at == 'e' || *at == 'E') {
    *kind = NF_CELL_NUMBER;
    return nf_decimal_parse(start, csv->end, csv->style.mark, &value->number);
  }
  if (at - digits > MOST_SAFE_DIGITS || (*digits == '0' && at - start > 1))
    return NULL;
  *kind = NF_CELL_INTEGER;
  value->integer = (int64_t)(is_negative ? -size : size);
  return at;
}

// Stores the usual cell, a bare number, and returns the next one's start. Otherwise returns NULL.
static inline const char *store_bare_number(const nf_csv_text *csv, const char *at, piece *column,
                                            size_t row, bool *is_last) {
  nf_cell_kind kind = NF_CELL_EMPTY;
  nf_cell_value value;
  while (*at == ' ')
    at++;
  at = read_in_place(csv, at, &kind, &value);
  if (!at)
    return NULL;
  const char *stop = at;
  if (*at != csv->separator || *at == ' ')
    while (nf_csv_is_blank(csv, *at))
      at++;
  *is_last = *at == '\n';
  const bool is_delimited = *is_last || *at == csv->separator;
  if (!is_delimited && (csv->separator != ' ' || at == stop || *stop == '\r'))
    return NULL;
  store_value(column, row, kind, value);
  return at + is_delimited;
}

static void store_cell(const nf_csv_text *csv, const char *at, const nf_csv_cell *cell,
                       piece *column, size_t row) {
  if (!(column->kinds & NF_CELL_TEXT)) {
    nf_cell_value value;
    const nf_cell_kind kind = nf_csv_read_cell(csv, cell, &value);
    column->has_quoted_gap |= kind == NF_CELL_EMPTY && cell->is_quoted;
    if (column->form != AS_OFFSETS && !(kind & NOT_NUMBERS)) {
      store_value(column, row, kind, value);
      return;
    }
    column->kinds |= kind;
    column->is_mixed |= column->form != AS_OFFSETS && row > 0;
    column->form = AS_OFFSETS;
  }
  column->values[row].integer = at - csv->begin;
}

// Returns the start of the next record, or NULL with a fault.
static const char *read_record(const reading *job, const char *record, piece *pieces, size_t row,
                               bool *has_quotes, fault *failure) {
  const nf_csv_text *csv = job->csv;
  const bool can_hurry = csv->style.missing_count == 0 && csv->style.mark != csv->separator;
  const char *at = record;
  bool is_last = false;
  size_t count = 0;
  size_t filled = 0;
  for (; !is_last; count++) {
    piece *column = count < csv->width && pieces[count].form != AS_NOTHING ? &pieces[count] : NULL;
    const char *next = column && column->form != AS_OFFSETS && can_hurry
                           ? store_bare_number(csv, at, column, row, &is_last)
                           : NULL;
    if (!next) {
      nf_csv_cell cell;
      next = nf_csv_scan_cell(csv, at, &cell);
      is_last = cell.is_last;
      *has_quotes |= cell.is_quoted;
      filled = cell.text.length > 0 ? count + 1 : filled;
      if (column)
        store_cell(csv, at, &cell, column, row);
      if (cell.is_unclosed) {
        *failure = (fault){FAULT_QUOTE, at, count + 1};
        return NULL;
      }
    }
    at = next;
  }
  if (count >= csv->width && filled <= csv->width)
    return at;
  *failure =
      count < csv->width ? (fault){FAULT_FEW, record, count} : (fault){FAULT_MANY, record, filled};
  return NULL;
}

static void read_records(const reading *job, size_t index, piece *pieces) {
  const nf_csv_chunk *chunk = &job->plan->chunks[index];
  const char *at = chunk->begin;
  size_t line = chunk->first_line;
  for (size_t row = 0; at && row < chunk->rows; line++) {
    if (chunk->lines != chunk->rows && nf_csv_line_kind(job->csv, at) != NF_LINE_DATA) {
      at = nf_csv_skip_line(job->csv, at);
      continue;
    }
    bool has_quotes = false;
    const char *next = read_record(job, at, pieces, row, &has_quotes, &job->faults[index]);
    if (job->lines) {
      job->lines[chunk->first_row + row] = (int64_t)line;
      line += has_quotes && next ? nf_csv_count_lines(at, next - 1) : 0;
    }
    at = next;
    row++;
  }
}

static nf_status read_chunk(void *context, size_t index, size_t end, int worker) {
  (void)end, (void)worker;
  const reading *job = context;
  const nf_csv_chunk *chunk = &job->plan->chunks[index];
  piece *pieces = job->pieces + index * job->csv->width;
  for (size_t j = 0; j < job->csv->width; j++) {
    const nf_csv_column *column = &job->columns[j];
    pieces[j] = (piece){.form = AS_NOTHING};
    if (column->wish == NF_CSV_SKIP)
      continue;
    pieces[j].values = (nf_cell_value *)column->values->data + chunk->first_row;
    pieces[j].form = column->wish == NF_CSV_TEXT ? AS_OFFSETS : AS_INTEGERS;
    pieces[j].kinds = column->wish == NF_CSV_TEXT ? NF_CELL_TEXT : 0;
  }
  const char *zero = memchr(chunk->begin, '\0', (size_t)(chunk->end - chunk->begin));
  if (zero)
    job->faults[index] = (fault){FAULT_ZERO, zero, 0};
  else
    read_records(job, index, pieces);
  return NF_OK;
}

static nf_status report(nf_task *task, const nf_csv_text *csv, fault failure) {
  const size_t line = 1 + nf_csv_count_lines(csv->begin, failure.at);
  if (failure.kind == FAULT_ZERO)
    return nf_task_fail(task, NF_INVALID, "line %zu has a zero byte: the file is damaged", line);
  if (failure.kind == FAULT_QUOTE)
    return nf_task_fail(task, NF_INVALID,
                        "the quote on line %zu is never closed; is the file cut off?", line);
  const char *next = nf_csv_skip_line(csv, failure.at);
  const size_t length = strcspn(failure.at, "\r\n");
  const int shown = length < SHOWN_BYTES ? (int)length : SHOWN_BYTES;
  const bool is_cut = failure.kind == FAULT_FEW && next >= csv->end;
  return nf_task_fail(
      task, NF_INVALID, "line %zu has %zu cell%s where %zu are expected (\"%.*s%s\")%s", line,
      failure.cells, failure.cells == 1 ? "" : "s", csv->width, shown, failure.at,
      (size_t)shown < length ? "…" : "",
      is_cut ? "; the file is cut off, or ends in a footer that the option \"rows\" can leave out"
             : "");
}

// Whether digits would be lost, or there is nothing but text, were the column read as numbers.
static bool needs_text(const nf_csv_column *column, bool has_quoted_gap) {
  if (column->kinds & NOT_NUMBERS || column->wish == NF_CSV_TEXT)
    return true;
  if (column->kinds & NF_CELL_NUMBER)
    return false;
  return column->kinds & (NF_CELL_PADDED | NF_CELL_LONG) ||
         (column->kinds == NF_CELL_EMPTY && has_quoted_gap);
}

static void settle_column(const reading *job, size_t j) {
  nf_csv_column *column = &job->columns[j];
  bool has_quoted_gap = false;
  for (size_t i = 0; i < job->plan->chunk_count; i++) {
    column->kinds |= job->pieces[i * job->csv->width + j].kinds;
    has_quoted_gap |= job->pieces[i * job->csv->width + j].has_quoted_gap;
  }
  const bool is_whole = column->kinds && !(column->kinds & ~WHOLE);
  for (size_t i = 0; !is_whole && i < job->plan->chunk_count; i++) {
    piece *part = &job->pieces[i * job->csv->width + j];
    if (part->form == AS_INTEGERS)
      make_numbers(part, job->plan->chunks[i].rows);
    column->kinds |= part->kinds;
  }
  column->is_text = needs_text(column, has_quoted_gap);
  column->values->type = is_whole || column->is_text ? NF_INTEGER : NF_NUMBER;
}

// Reads again those columns of a chunk that it took for numbers but are text.
static nf_status mend_chunk(void *context, size_t index, size_t end, int worker) {
  (void)end, (void)worker;
  const reading *job = context;
  piece *pieces = job->pieces + index * job->csv->width;
  bool is_needed = false;
  for (size_t j = 0; j < job->csv->width; j++) {
    const bool is_wrong =
        job->columns[j].is_text && (pieces[j].form != AS_OFFSETS || pieces[j].is_mixed);
    pieces[j].form = is_wrong ? AS_OFFSETS : AS_NOTHING;
    pieces[j].kinds = NF_CELL_TEXT;
    is_needed |= is_wrong;
  }
  if (is_needed)
    read_records(job, index, pieces);
  return NF_OK;
}

static nf_status read_all(nf_task *task, reading *job) {
  const size_t count = job->plan->chunk_count;
  NF_TRY(nf_parallel_for(task, "parsing", count, 1, read_chunk, job));
  for (size_t i = 0; i < count; i++) {
    if (job->faults[i].kind != FAULT_NONE)
      return report(task, job->csv, job->faults[i]);
  }
  bool has_text = false;
  for (size_t j = 0; j < job->csv->width; j++) {
    if (job->columns[j].wish != NF_CSV_SKIP)
      settle_column(job, j);
    has_text |= job->columns[j].is_text;
  }
  return has_text ? nf_parallel_for(task, NULL, count, 1, mend_chunk, job) : NF_OK;
}

nf_status nf_csv_read(nf_task *task, const nf_csv_text *csv, const nf_csv_plan *plan,
                      nf_csv_column *columns, int64_t *lines) {
  reading job = {.csv = csv, .plan = plan, .columns = columns};
  job.lines = lines;
  job.pieces = nf_memory_new(plan->chunk_count * csv->width, sizeof *job.pieces);
  job.faults = nf_memory_zeroed(plan->chunk_count, sizeof *job.faults);
  const nf_status status = job.pieces && job.faults ? read_all(task, &job) : NF_NO_MEMORY;
  free(job.pieces);
  free(job.faults);
  return status;
}
