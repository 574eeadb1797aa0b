#include "bind/io/files.h"
#include "io/csv_read.h"
#include "io/csv_write.h"

#include <limits.h>
#include <string.h>

enum { SAMPLE_BYTES = 256 << 10, FEWEST_SAMPLE_ROWS = 8, ROWS_PER_POLL = 1 << 18 };

static nf_input *check_loaded_input(lua_State *L) {
  nf_input *input = nf_lua_check_input(L, 1);
  nf_lua_call call;
  if (input->is_open)
    nf_lua_end(&call, nf_input_load(nf_lua_begin_on_file(L, &call), input));
  return input;
}

// Pushes scratch that points into the strings of the list at `index`.
static nf_text *check_texts(lua_State *L, int index, size_t count) {
  index = lua_absindex(L, index);
  nf_text *texts = nf_lua_new_scratch(L, count, sizeof *texts);
  for (size_t i = 0; i < count; i++) {
    if (lua_rawgeti(L, index, (lua_Integer)i + 1) != LUA_TSTRING)
      nf_lua_fail(L, "row %zu of a text column is %s, not text", i + 1, luaL_typename(L, -1));
    texts[i].start = lua_tolstring(L, -1, &texts[i].length);
    lua_pop(L, 1);
  }
  return texts;
}

static nf_text text_field(lua_State *L, const char *key) {
  nf_text text = {"", 0};
  if (lua_getfield(L, 2, key) == LUA_TSTRING)
    text.start = lua_tolstring(L, -1, &text.length);
  return text;
}

// The arguments (input, dialect). What the result points to is left on the stack.
static nf_csv_text check_csv(lua_State *L) {
  const nf_input *input = check_loaded_input(L);
  luaL_checktype(L, 2, LUA_TTABLE);
  nf_csv_text csv = {.begin = input->bytes, .end = input->bytes + input->size};
  csv.separator = text_field(L, "separator").start[0];
  csv.header = text_field(L, "header_line");
  csv.style.mark = text_field(L, "decimal").start[0] == ',' ? ',' : '.';
  csv.style.mark_is_sure = nf_lua_field_boolean(L, 2, "decimal_is_sure");
  csv.hash_is_data = nf_lua_field_boolean(L, 2, "hash_is_data");
  luaL_argcheck(L, csv.separator && !strchr("\"\r", csv.separator), 2, "bad separator");
  if (lua_getfield(L, 2, "na") == LUA_TTABLE) {
    csv.style.missing_count = lua_rawlen(L, -1);
    csv.style.missing = check_texts(L, -1, csv.style.missing_count);
  }
  return csv;
}

static const char *check_position(lua_State *L, int index, const nf_csv_text *csv) {
  return csv->begin + nf_lua_check_size(L, index, (size_t)(csv->end - csv->begin));
}

static void set_integer(lua_State *L, const char *key, size_t value) {
  lua_pushinteger(L, (lua_Integer)value);
  lua_setfield(L, -2, key);
}

static int feed_lines(lua_State *L) {
  nf_input *input = check_loaded_input(L);
  for (size_t i = 0; i < input->size; i++) {
    if (input->bytes[i] == '\r')
      input->bytes[i] = '\n';
  }
  return 0;
}

// The letters are explained with nearfield.CsvRecord.
static char letter_of(const nf_csv_text *csv, const nf_csv_cell *cell) {
  nf_cell_value value;
  const nf_cell_kind kind = nf_csv_read_cell(csv, cell, &value);
  if (kind != NF_CELL_TEXT)
    return (cell->is_quoted ? "_?IIINOE" : "_?iiinoe")[__builtin_ctz(kind)];
  if (cell->is_quoted)
    return 'q';
  return memchr(cell->text.start, '"', cell->text.length) ? '!' : 't';
}

// Pushes the description of one record, and returns the start of the next.
static const char *push_record(lua_State *L, const nf_csv_text *csv, const char *at) {
  lua_createtable(L, 0, 4);
  set_integer(L, "start", (size_t)(at - csv->begin));
  luaL_Buffer kinds;
  luaL_buffinit(L, &kinds);
  for (nf_csv_cell cell = {0}; !cell.is_last;) {
    at = nf_csv_scan_cell(csv, at, &cell);
    luaL_addchar(&kinds, cell.is_unclosed ? (char)'!' : letter_of(csv, &cell));
  }
  luaL_pushresult(&kinds);
  lua_setfield(L, -2, "kinds");
  set_integer(L, "stop", (size_t)((at < csv->end ? at : csv->end) - csv->begin));
  return at;
}

static int sample(lua_State *L) {
  const size_t most = (size_t)luaL_optinteger(L, 4, NF_CSV_SAMPLE_ROWS);
  lua_settop(L, 3);
  const nf_csv_text csv = check_csv(L);
  const char *at = check_position(L, 3, &csv);
  lua_newtable(L);
  for (size_t count = 0, bytes = 0;
       at < csv.end && count < most && (bytes < SAMPLE_BYTES || count < FEWEST_SAMPLE_ROWS);) {
    if (nf_csv_line_kind(&csv, at) != NF_LINE_DATA) {
      at = nf_csv_skip_line(&csv, at);
      continue;
    }
    const char *next = push_record(L, &csv, at);
    lua_rawseti(L, -2, (lua_Integer)++count);
    bytes += (size_t)(next - at);
    at = next;
  }
  return 1;
}

static void push_cell_text(lua_State *L, const nf_csv_cell *cell) {
  char small[256];
  const bool is_large = cell->is_quoted && cell->text.length > sizeof small;
  const nf_text text =
      nf_csv_cell_text(cell, is_large ? lua_newuserdatauv(L, cell->text.length, 0) : small);
  lua_pushlstring(L, text.start, text.length);
  if (is_large)
    lua_remove(L, -2);
}

static int cells(lua_State *L) {
  lua_settop(L, 3);
  const nf_csv_text csv = check_csv(L);
  const char *at = check_position(L, 3, &csv);
  lua_newtable(L);
  nf_csv_cell cell = {0};
  for (lua_Integer count = 1; !cell.is_last; count++) {
    at = nf_csv_scan_cell(&csv, at, &cell);
    push_cell_text(L, &cell);
    lua_rawseti(L, -2, count);
  }
  return 1;
}

static void push_texts(lua_State *L, const nf_csv_text *csv, const nf_array *offsets) {
  lua_createtable(L, offsets->rows < INT_MAX ? (int)offsets->rows : 0, 0);
  for (size_t i = 0; i < offsets->rows; i++) {
    nf_csv_cell cell;
    nf_csv_scan_cell(csv, csv->begin + offsets->integers[i], &cell);
    push_cell_text(L, &cell);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
    nf_lua_call call;
    if (i % ROWS_PER_POLL == ROWS_PER_POLL - 1)
      nf_lua_end(&call, nf_task_poll(nf_lua_begin_on_file(L, &call), NULL, 0));
  }
}

// Pushes the column as a mask, unless some cell is neither true nor false.
static bool push_truths(lua_State *L, const nf_csv_text *csv, const nf_array *offsets) {
  uint8_t *truths = nf_lua_new_vector(L, NF_BOOLEAN, offsets->rows)->booleans;
  for (size_t i = 0; i < offsets->rows; i++) {
    nf_csv_cell cell;
    nf_csv_scan_cell(csv, csv->begin + offsets->integers[i], &cell);
    if (!nf_cell_is_truth(cell.text)) {
      lua_pop(L, 1);
      return false;
    }
    truths[i] = cell.text.length == strlen("true");
  }
  return true;
}

// Pushes the first cell of a text column that is of one of `kinds`, as { row, text }.
static void push_first_of_kind(lua_State *L, const nf_csv_text *csv, const nf_array *offsets,
                               unsigned kinds) {
  lua_createtable(L, 0, 2);
  for (size_t i = 0; i < offsets->rows; i++) {
    nf_csv_cell cell;
    nf_cell_value value;
    nf_csv_scan_cell(csv, csv->begin + offsets->integers[i], &cell);
    if (nf_csv_read_cell(csv, &cell, &value) & kinds) {
      set_integer(L, "row", i + 1);
      push_cell_text(L, &cell);
      lua_setfield(L, -2, "text");
      return;
    }
  }
}

// Why a column is text although no cell is a word. Pushes nil if one is.
static void push_doubt(lua_State *L, const nf_csv_text *csv, const nf_csv_column *column) {
  static const struct {
    unsigned kind;
    const char *reason;
  } DOUBTS[] = {{NF_CELL_OTHER_MARK, "other mark"},
                {NF_CELL_EITHER_MARK, "either mark"},
                {NF_CELL_PADDED, "padded"},
                {NF_CELL_LONG, "long"}};
  for (size_t i = 0; i < sizeof DOUBTS / sizeof *DOUBTS; i++) {
    if (!(column->kinds & NF_CELL_TEXT) && column->kinds & DOUBTS[i].kind) {
      push_first_of_kind(L, csv, column->values, DOUBTS[i].kind);
      lua_pushstring(L, DOUBTS[i].reason);
      lua_setfield(L, -2, "reason");
      return;
    }
  }
  lua_pushnil(L);
}

static void release_plan(void *plan) {
  nf_csv_plan_release(plan);
}

// Pushes scratch for the columns, then the table of their arrays.
static nf_csv_column *new_columns(lua_State *L, const char *wishes, size_t width, size_t rows) {
  static const char LETTERS[] = "_at";
  nf_csv_column *columns = nf_lua_new_scratch(L, width, sizeof *columns);
  lua_newtable(L);
  for (size_t j = 0; j < width; j++) {
    const char *letter = memchr(LETTERS, wishes[j], sizeof LETTERS - 1);
    columns[j].wish = letter ? (nf_csv_wish)(letter - LETTERS) : NF_CSV_SKIP;
    if (columns[j].wish == NF_CSV_SKIP)
      continue;
    columns[j].values = nf_lua_new_vector(L, NF_NUMBER, rows);
    lua_rawseti(L, -2, (lua_Integer)j + 1);
  }
  return columns;
}

static int read_csv(lua_State *L) {
  static const nf_lua_handle_type PLAN = {"nearfield.csv_plan", sizeof(nf_csv_plan), release_plan};
  lua_settop(L, 5);
  nf_csv_text csv = check_csv(L);
  const char *start = check_position(L, 3, &csv);
  const char *wishes = luaL_checklstring(L, 4, &csv.width);
  const size_t limit = nf_lua_check_size(L, 5, SIZE_MAX);
  luaL_checkstack(L, 20, NULL);
  nf_csv_plan *plan = nf_lua_new_handle(L, &PLAN);
  nf_lua_call call;
  nf_lua_end(&call, nf_csv_plan_rows(nf_lua_begin_on_file(L, &call), &csv, start, limit, plan));
  // Every cell takes a byte, so with more than that some row is short: find it without the memory.
  const bool is_ragged = (double)plan->rows * (double)csv.width > (double)(csv.end - start) + 1;
  nf_csv_column *columns = is_ragged ? nf_lua_new_scratch(L, csv.width, sizeof *columns)
                                     : new_columns(L, wishes, csv.width, plan->rows);
  const int values = lua_gettop(L);
  lua_newtable(L);
  int64_t *lines = NULL;
  if (!plan->is_dense) {
    lines = nf_lua_new_vector(L, NF_INTEGER, plan->rows)->integers;
    lua_setfield(L, -2, "lines");
  }
  nf_lua_end(&call, nf_csv_read(nf_lua_begin_on_file(L, &call), &csv, plan, columns, lines));
  set_integer(L, "first_line", plan->first_line);
  set_integer(L, "comments", plan->comments);
  set_integer(L, "empty_rows", plan->empty_rows);
  lua_newtable(L);
  for (size_t j = 0; j < csv.width; j++) {
    if (!columns[j].is_text)
      continue;
    push_doubt(L, &csv, &columns[j]);
    lua_rawseti(L, -2, (lua_Integer)j + 1);
    if (columns[j].wish != NF_CSV_ANY || !push_truths(L, &csv, columns[j].values))
      push_texts(L, &csv, columns[j].values);
    lua_rawseti(L, values, (lua_Integer)j + 1);
  }
  lua_setfield(L, -2, "doubts");
  lua_pushvalue(L, values);
  lua_setfield(L, -2, "columns");
  return 1;
}

static int put_csv(lua_State *L) {
  nf_output *output = nf_lua_check_output(L, 1);
  luaL_checktype(L, 2, LUA_TTABLE);
  const size_t rows = nf_lua_check_size(L, 3, SIZE_MAX);
  const char separator = luaL_checkstring(L, 4)[0];
  const size_t count = lua_rawlen(L, 2);
  nf_csv_source *sources = nf_lua_new_scratch(L, count, sizeof *sources);
  lua_newtable(L);
  for (size_t j = 0; j < count; j++) {
    const bool is_text = lua_rawgeti(L, 2, (lua_Integer)j + 1) == LUA_TTABLE;
    sources[j].values = is_text ? NULL : nf_lua_check_any_array(L, -1);
    luaL_argcheck(L, rows == (is_text ? lua_rawlen(L, -1) : sources[j].values->rows), 2,
                  "the columns differ in length");
    if (is_text) {
      sources[j].texts = check_texts(L, -1, rows);
      lua_rawseti(L, -3, (lua_Integer)j + 1);
    }
    lua_pop(L, 1);
  }
  nf_lua_call call;
  nf_lua_end(&call,
             nf_csv_write(nf_lua_begin_on_file(L, &call), output, sources, count, rows, separator));
  return 0;
}

const luaL_Reg nf_lua_csv_functions[] = {{"feed_lines", feed_lines}, {"sample", sample},
                                         {"cells", cells},           {"read_csv", read_csv},
                                         {"put_csv", put_csv},       {NULL, NULL}};
