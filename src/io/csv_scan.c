#include "io/csv_scan.h"

#include <string.h>

static bool ends_cell(const nf_csv_text *csv, char c) {
  return c == csv->separator || c == '\n' || (csv->separator == ' ' && c == '\t');
}

static const char *skip_blanks(const nf_csv_text *csv, const char *at) {
  while (nf_csv_is_blank(csv, *at))
    at++;
  return at;
}

// The quote that closes the one at `at`, or NULL.
static const char *closing_quote(const nf_csv_text *csv, const char *at) {
  for (at++; at < csv->end; at += 2) {
    at = memchr(at, '"', (size_t)(csv->end - at));
    if (!at || at[1] != '"')
      return at;
  }
  return NULL;
}

// Steps from the end of a cell over its separator.
static const char *leave_cell(const nf_csv_text *csv, const char *at, nf_csv_cell *cell) {
  at = skip_blanks(csv, at);
  cell->is_last = *at == '\n';
  return cell->is_last || csv->separator != ' ' ? at + 1 : at;
}

const char *nf_csv_scan_cell(const nf_csv_text *csv, const char *at, nf_csv_cell *cell) {
  at = skip_blanks(csv, at);
  *cell = (nf_csv_cell){.text.start = at};
  if (*at == '"') {
    const char *quote = closing_quote(csv, at);
    if (!quote) {
      cell->is_unclosed = cell->is_last = true;
      return csv->end + 1;
    }
    // With more after the closing quote, the quotes are just characters.
    if (ends_cell(csv, quote[1]) || ends_cell(csv, *skip_blanks(csv, quote + 1))) {
      cell->text = (nf_text){at + 1, (size_t)(quote - at - 1)};
      cell->is_quoted = true;
      return leave_cell(csv, quote + 1, cell);
    }
  }
  while (!ends_cell(csv, *at))
    at++;
  const char *stop = at;
  while (stop > cell->text.start && nf_csv_is_blank(csv, stop[-1]))
    stop--;
  cell->text.length = (size_t)(stop - cell->text.start);
  return leave_cell(csv, at, cell);
}

// The bytes of a space or a no-break space at one end of the text.
static size_t space_at(nf_text text, bool at_end) {
  if (text.length > 0 && text.start[at_end ? text.length - 1 : 0] == ' ')
    return 1;
  return text.length > 1 && !memcmp(text.start + (at_end ? text.length - 2 : 0), "\u00A0", 2) ? 2
                                                                                              : 0;
}

nf_cell_kind nf_csv_read_cell(const nf_csv_text *csv, const nf_csv_cell *cell,
                              nf_cell_value *value) {
  nf_text text = cell->text;
  for (size_t gap = 0; (gap = space_at(text, false));)
    text = (nf_text){text.start + gap, text.length - gap};
  for (size_t gap = 0; (gap = space_at(text, true));)
    text.length -= gap;
  return nf_cell_read(text, &csv->style, value);
}

nf_text nf_csv_cell_text(const nf_csv_cell *cell, char *room) {
  nf_text text = cell->text;
  if (cell->is_quoted && memchr(text.start, '"', text.length)) {
    size_t length = 0;
    for (size_t i = 0; i < text.length; i += text.start[i] == '"' ? 2 : 1)
      room[length++] = text.start[i];
    text = (nf_text){room, length};
  }
  if (text.length > 1 && text.start[0] == '\'' && nf_cell_is_defused(text))
    text = (nf_text){text.start + 1, text.length - 1};
  return text;
}

// A line that starts with # is a row only if it has a row's cells, and its first cell is text that
// belongs there or a spreadsheet's #N/A.
static bool is_row_with_hash(const nf_csv_text *csv, const char *at) {
  nf_csv_cell cell;
  nf_cell_value value;
  const bool is_remark = at[1] == ' ';
  at = nf_csv_scan_cell(csv, at, &cell);
  if (nf_csv_read_cell(csv, &cell, &value) == NF_CELL_MISSING)
    return true;
  size_t count = 1;
  for (; csv->hash_is_data && !cell.is_last; count++)
    at = nf_csv_scan_cell(csv, at, &cell);
  return csv->hash_is_data && count == csv->width &&
         !(is_remark && (count == 1 || csv->separator == ' '));
}

nf_line_kind nf_csv_line_kind(const nf_csv_text *csv, const char *at) {
  const size_t length = csv->header.length;
  if (length > 0 && *at == *csv->header.start && length <= (size_t)(csv->end - at) &&
      memcmp(at, csv->header.start, length) == 0)
    return NF_LINE_COMMENT;
  at = skip_blanks(csv, at);
  if (*at == '\n')
    return NF_LINE_BLANK;
  if (*at == '#')
    return is_row_with_hash(csv, at) ? NF_LINE_DATA : NF_LINE_COMMENT;
  while (*at != '\n' && (*at == csv->separator || nf_csv_is_blank(csv, *at)))
    at++;
  return *at == '\n' ? NF_LINE_SEPARATORS : NF_LINE_DATA;
}

const char *nf_csv_skip_line(const nf_csv_text *csv, const char *at) {
  return (const char *)memchr(at, '\n', (size_t)(csv->end + 1 - at)) + 1;
}

size_t nf_csv_count_lines(const char *begin, const char *end) {
  size_t count = 0;
  for (; begin < end && (begin = memchr(begin, '\n', (size_t)(end - begin))); begin++)
    count++;
  return count;
}
