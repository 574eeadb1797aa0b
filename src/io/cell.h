// What the text of one cell means.
#ifndef NF_IO_CELL_H
#define NF_IO_CELL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  const char *start;
  size_t length;
} nf_text;

// Bits, so that a column can gather those of its cells.
typedef enum {
  NF_CELL_EMPTY = 1,
  NF_CELL_MISSING = 2, // NA, nan, #N/A and the like
  NF_CELL_INTEGER = 4,
  NF_CELL_PADDED = 8, // an integer with leading zeros, such as 007
  NF_CELL_LONG = 16,  // an integer that a double may not hold
  NF_CELL_NUMBER = 32,
  NF_CELL_OTHER_MARK = 64,   // a number only with the other decimal mark
  NF_CELL_EITHER_MARK = 128, // 1,234 where the mark is ".": a fraction or thousands
  NF_CELL_TEXT = 256,
} nf_cell_kind;

typedef struct {
  char mark;         // "." or ","
  bool mark_is_sure; // the other one then groups thousands
  const nf_text *missing;
  size_t missing_count; // further spellings of a missing value
} nf_cell_style;

// `integer` is set for INTEGER and PADDED; `number` for EMPTY, MISSING, LONG and NUMBER.
typedef union {
  double number;
  int64_t integer;
} nf_cell_value;

nf_cell_kind nf_cell_read(nf_text text, const nf_cell_style *style, nf_cell_value *value);

// Whether a spreadsheet would run the text as a formula.
bool nf_cell_is_formula(nf_text text);

// Whether the text is "true" or "false", in any case.
bool nf_cell_is_truth(nf_text text);

// Whether the text would be read as something else, were its whole column like it.
bool nf_cell_is_value(nf_text text);

// Whether the text is apostrophes before a formula or a value. Writers add one more to such text,
// and readers take one off.
bool nf_cell_is_defused(nf_text text);

#endif
