#include "io/cell.h"

#include "io/decimal.h"

#include <math.h>
#include <string.h>

enum { LONGEST_RESPELT = 96 };

// `words` are in lower case and end with NULL.
static bool is_among(nf_text text, const char *const *words) {
  for (; *words; words++) {
    size_t i = 0;
    for (; i < text.length && (*words)[i]; i++) {
      const char c = text.start[i];
      if ((c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) != (*words)[i])
        break;
    }
    if (i == text.length && !(*words)[i])
      return true;
  }
  return false;
}

static bool is_missing(nf_text text) {
  static const char *const WORDS[] = {
      "na",    "n/a",    "n.a.",   "null",    "none",    "<na>",     "missing", "?",       "-",
      "--",    ".",      "–",      "—",       "#n/a",    "#na",      "#div/0!", "#value!", "#num!",
      "#ref!", "#null!", "1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan", NULL};
  return is_among(text, WORDS);
}

static nf_cell_kind read_integer(const char *digits, const char *end, bool is_negative,
                                 nf_cell_value *value) {
  uint64_t size = 0;
  for (const char *at = digits; at < end; at++) {
    if (!nf_is_digit(*at))
      return NF_CELL_TEXT;
    if (__builtin_mul_overflow(size, 10, &size) ||
        __builtin_add_overflow(size, (uint64_t)(*at - '0'), &size))
      size = UINT64_MAX;
  }
  if (size > (uint64_t)INT64_MAX + is_negative)
    return NF_CELL_LONG;
  // -0 is a number: an integer would lose its sign.
  if (is_negative && size == 0)
    return NF_CELL_NUMBER;
  value->integer = (int64_t)(is_negative ? -size : size);
  return *digits == '0' && end - digits > 1 && !is_negative ? NF_CELL_PADDED : NF_CELL_INTEGER;
}

// A number as programs print it, or else NF_CELL_TEXT.
static nf_cell_kind read_plain(const char *start, const char *end, char mark,
                               nf_cell_value *value) {
  if (end - start > 1 && *start == '+' && start[1] != '-')
    start++;
  if (nf_decimal_parse(start, end, mark, &value->number) != end)
    return NF_CELL_TEXT;
  if (isnan(value->number))
    return NF_CELL_MISSING;
  const nf_cell_kind kind = read_integer(start + (*start == '-'), end, *start == '-', value);
  return kind == NF_CELL_TEXT ? NF_CELL_NUMBER : kind;
}

static size_t length_of_prefix(const char *at, const char *end, const char *prefix) {
  const size_t length = strlen(prefix);
  return (size_t)(end - at) >= length && memcmp(at, prefix, length) == 0 ? length : 0;
}

// The length of a separator of thousands that is followed by just three digits, or 0.
static size_t length_of_grouping(const char *at, const char *end, char other_mark) {
  size_t length = *at == other_mark || *at == '\'' || *at == ' ';
  length += length_of_prefix(at, end, "\u00A0") + length_of_prefix(at, end, "\u202F") +
            length_of_prefix(at, end, "\u2019");
  size_t digits = 0;
  while (at + length + digits < end && nf_is_digit(at[length + digits]))
    digits++;
  return digits == 3 ? length : 0;
}

// Copies the whole part of a number without its separators of thousands, and counts those that are
// `other_mark`. Returns the end of what was read.
static const char *copy_whole_part(const char *at, const char *end, char other_mark, char **to,
                                   int *marks) {
  const char *first = at;
  while (at < end && nf_is_digit(*at))
    *(*to)++ = *at++;
  if (at == first || at - first > 3 || *first == '0')
    return at;
  for (size_t gap = 0; at < end && (gap = length_of_grouping(at, end, other_mark)); at += gap + 3) {
    *marks += *at == other_mark;
    *to = mempcpy(*to, at + gap, 3);
  }
  return at;
}

// A number with a typographic minus, grouped thousands, or Fortran's 1.0D+03 or 1.0-100.
static nf_cell_kind read_respelt(nf_text text, char mark, bool mark_is_sure, nf_cell_value *value) {
  char plain[LONGEST_RESPELT + 1];
  char *to = plain;
  const char *at = text.start;
  const char *end = at + text.length;
  const size_t minus = length_of_prefix(at, end, "\u2212");
  if (minus || *at == '-' || *at == '+') {
    *to++ = *at == '+' ? '+' : '-';
    at += minus ? minus : 1;
  }
  int marks = 0;
  at = copy_whole_part(at, end, mark == '.' ? ',' : '.', &to, &marks);
  const bool is_either = marks == 1 && at == end && !mark_is_sure;
  const bool has_mark = at < end && *at == mark;
  for (; at < end; at++) {
    const bool is_signed = end - at > 2 && (at[1] == '+' || at[1] == '-');
    if (has_mark && end - at == 4 && (*at == '+' || *at == '-') && nf_is_digit(at[-1]) &&
        at[1] != '0')
      *to++ = 'e';
    *to++ = (*at == 'D' || *at == 'd') && (has_mark || is_signed) ? (char)'e' : *at;
  }
  const nf_cell_kind kind = read_plain(plain, to, mark, value);
  return is_either && kind != NF_CELL_TEXT ? NF_CELL_EITHER_MARK : kind;
}

nf_cell_kind nf_cell_read(nf_text text, const nf_cell_style *style, nf_cell_value *value) {
  value->number = NAN;
  if (text.length == 0)
    return NF_CELL_EMPTY;
  for (size_t i = 0; i < style->missing_count; i++) {
    if (style->missing[i].length == text.length &&
        memcmp(style->missing[i].start, text.start, text.length) == 0)
      return NF_CELL_MISSING;
  }
  nf_cell_kind kind = read_plain(text.start, text.start + text.length, style->mark, value);
  if (kind != NF_CELL_TEXT || text.length >= LONGEST_RESPELT)
    return kind;
  value->number = NAN;
  if (is_missing(text))
    return NF_CELL_MISSING;
  if (!nf_is_digit(text.start[text.length - 1]))
    return NF_CELL_TEXT;
  kind = read_respelt(text, style->mark, style->mark_is_sure, value);
  if (kind != NF_CELL_TEXT || style->mark_is_sure)
    return kind;
  kind = read_respelt(text, style->mark == '.' ? ',' : '.', true, value);
  return kind == NF_CELL_TEXT ? kind : NF_CELL_OTHER_MARK;
}

bool nf_cell_is_formula(nf_text text) {
  const char *at = text.start;
  const char *end = at + text.length;
  while (at < end && (*at == ' ' || *at == '\n'))
    at++;
  if (at == end)
    return false;
  nf_cell_value value;
  if (*at == '+' || *at == '-')
    return read_plain(at, end, '.', &value) == NF_CELL_TEXT || !nf_is_digit(end[-1]);
  return *at == '=' || *at == '@' || *at == '\t' || *at == '\r';
}

bool nf_cell_is_truth(nf_text text) {
  static const char *const TRUTHS[] = {"true", "false", NULL};
  return is_among(text, TRUTHS);
}

bool nf_cell_is_value(nf_text text) {
  while (text.length > 0 && text.start[0] == ' ')
    text = (nf_text){text.start + 1, text.length - 1};
  while (text.length > 0 && text.start[text.length - 1] == ' ')
    text.length--;
  nf_cell_value value;
  return nf_cell_read(text, &(nf_cell_style){.mark = '.'}, &value) != NF_CELL_TEXT ||
         nf_cell_read(text, &(nf_cell_style){.mark = ','}, &value) != NF_CELL_TEXT ||
         nf_cell_is_truth(text);
}

bool nf_cell_is_defused(nf_text text) {
  const size_t length = text.length;
  while (text.length > 0 && text.start[0] == '\'')
    text = (nf_text){text.start + 1, text.length - 1};
  return text.length > 0 && text.length < length &&
         (nf_cell_is_formula(text) || nf_cell_is_value(text));
}
