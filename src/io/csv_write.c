#include "io/csv_write.h"

#include "io/csv_scan.h"
#include "io/format.h"

#include <string.h>

// Two quotes, an apostrophe and a separator.
enum { TEXT_OVERHEAD = 4, NUMBER_BYTES = 25 };

typedef struct {
  const nf_csv_source *sources;
  size_t count;
  char separator;
} writing;

// Text that any reader takes as it stands, whatever separator it tries.
static bool is_bare(nf_text text) {
  for (size_t i = 0; i < text.length; i++) {
    const unsigned char c = (unsigned char)text.start[i];
    if (c <= ' ' || c == '"' || c == '#' || c == ',' || c == ';' || c == '|' || c == 0xEF)
      return false;
  }
  return text.length > 0;
}

static char *print_text(char *to, nf_text text, const nf_csv_source *source, char separator) {
  const bool is_quoted =
      source->is_quoted || !is_bare(text) || memchr(text.start, separator, text.length);
  if (is_quoted)
    *to++ = '"';
  if (text.length > 0 &&
      (source->is_defused || nf_cell_is_formula(text) || nf_cell_is_defused(text)))
    *to++ = '\'';
  for (size_t i = 0; i < text.length; i++) {
    if (text.start[i] == '"')
      *to++ = '"';
    *to++ = text.start[i];
  }
  if (is_quoted)
    *to++ = '"';
  return to;
}

static char *print_rows(const void *context, size_t begin, size_t end, char *to) {
  const writing *job = context;
  for (size_t row = begin; row < end; row++) {
    for (const nf_csv_source *source = job->sources; source < job->sources + job->count; source++) {
      const size_t width = source->values ? source->values->columns : 1;
      for (size_t j = 0; j < width; j++) {
        to = source->values ? nf_format_item(to, source->values, row * width + j)
                            : print_text(to, source->texts[row], source, job->separator);
        *to++ = job->separator;
      }
    }
    to[-1] = '\n';
  }
  return to;
}

static size_t measure_rows(const void *context, size_t begin, size_t end) {
  const writing *job = context;
  size_t room = NF_FORMAT_ROOM;
  for (const nf_csv_source *source = job->sources; source < job->sources + job->count; source++) {
    if (source->values)
      room += (end - begin) * source->values->columns * NUMBER_BYTES;
    for (size_t row = begin; !source->values && row < end; row++)
      room += 2 * source->texts[row].length + TEXT_OVERHEAD;
  }
  return room;
}

// A column of nothing but look-alikes of values needs apostrophes to stay text, unless its leading
// zeros already keep it so. Quotes keep the first rows of a mixed one from passing for a header.
static void choose_protection(nf_csv_source *source, size_t rows) {
  unsigned kinds = 0;
  size_t values = 0;
  for (size_t row = 0; row < rows && values == row; row++) {
    nf_cell_value value;
    kinds |= nf_cell_read(source->texts[row], &(nf_cell_style){.mark = '.'}, &value);
    values += nf_cell_is_value(source->texts[row]);
  }
  const unsigned harmless = NF_CELL_EMPTY | NF_CELL_MISSING | NF_CELL_INTEGER;
  const bool is_padded = (kinds & ~harmless) == NF_CELL_PADDED;
  source->is_defused = values == rows && (!is_padded || rows == 1);
  source->is_quoted = false;
  for (size_t row = 0; row < rows && row < NF_CSV_SAMPLE_ROWS && !source->is_quoted; row++)
    source->is_quoted = source->texts[row].length > 0 && nf_cell_is_value(source->texts[row]);
}

nf_status nf_csv_write(nf_task *task, nf_output *output, nf_csv_source *sources, size_t count,
                       size_t rows, char separator) {
  size_t width = 0;
  for (size_t j = 0; j < count; j++) {
    NF_TRY(nf_task_poll(task, NULL, 0));
    width += sources[j].values ? sources[j].values->columns : 1;
    if (sources[j].values)
      continue;
    for (size_t row = 0; row < rows; row++) {
      if (memchr(sources[j].texts[row].start, '\0', sources[j].texts[row].length))
        return nf_task_fail(task, NF_INVALID, "row %zu of column %zu has a zero byte", row + 1,
                            j + 1);
    }
    choose_protection(&sources[j], rows);
  }
  return nf_output_put_rows(task, output, width > 0 ? rows : 0, width, measure_rows, print_rows,
                            &(writing){sources, count, separator});
}
