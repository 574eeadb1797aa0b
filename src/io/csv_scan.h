// Splitting delimited text into records and cells. The text must be followed by a line feed.
#ifndef NF_IO_CSV_SCAN_H
#define NF_IO_CSV_SCAN_H

#include "io/cell.h"

// How many records show a reader how a file is laid out.
enum { NF_CSV_SAMPLE_ROWS = 120 };

typedef struct {
  const char *begin, *end;
  char separator; // a space stands for any run of spaces and tabs; a line feed for none
  nf_cell_style style;
  size_t width;      // cells in a row; 0 while that is unknown
  bool hash_is_data; // whether a full row may start with #
  nf_text header;    // a line that is skipped wherever it comes again
} nf_csv_text;

typedef struct {
  nf_text text; // without quotes and outer blanks; inner quotes are still doubled
  bool is_quoted;
  bool is_unclosed; // its quote runs to the end of the text
  bool is_last;     // of its record
} nf_csv_cell;

static inline bool nf_csv_is_blank(const nf_csv_text *csv, char c) {
  return c == ' ' || c == '\r' || (c == '\t' && csv->separator != '\t');
}

// Reads the cell at `at`, and returns where the next cell or record starts: at most csv->end + 1.
const char *nf_csv_scan_cell(const nf_csv_text *csv, const char *at, nf_csv_cell *cell);

// What a cell holds. Blanks inside quotes do not hide a number.
nf_cell_kind nf_csv_read_cell(const nf_csv_text *csv, const nf_csv_cell *cell,
                              nf_cell_value *value);

// The text that a cell stands for. It is built in `room`, of the cell's length, if quotes are
// doubled.
nf_text nf_csv_cell_text(const nf_csv_cell *cell, char *room);

typedef enum { NF_LINE_DATA, NF_LINE_BLANK, NF_LINE_SEPARATORS, NF_LINE_COMMENT } nf_line_kind;

nf_line_kind nf_csv_line_kind(const nf_csv_text *csv, const char *at);

// The start of the next line.
const char *nf_csv_skip_line(const nf_csv_text *csv, const char *at);

size_t nf_csv_count_lines(const char *begin, const char *end);

#endif
