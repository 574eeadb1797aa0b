---@meta nearfield.native.io

---@class nearfield.Input
---@class nearfield.Output

---@class nearfield.CsvDialect
---@field separator string a space stands for any run of blanks; a line feed for none
---@field decimal? string
---@field decimal_is_sure boolean the other mark then groups thousands
---@field hash_is_data boolean whether a row may start with #
---@field header_line? string skipped wherever it comes again
---@field na? string[]

--- `kinds` has a letter for each cell: `_` empty, `?` missing, `i` integer, `n` number, `o` a number with the
--- other decimal mark, `e` one with either (these four in capitals if quoted), `t` text, `q` quoted text, and
--- `!` text with a stray quote.
---@class nearfield.CsvRecord
---@field start integer
---@field stop integer
---@field kinds string

---@class nearfield.CsvColumns
---@field columns table<integer, nearfield.FrameColumn>
---@field doubts table<integer, { row: integer, text: string, reason: string }> why numbers stayed text
---@field first_line integer
---@field lines? nearfield.Array each row's line, unless they follow each other
---@field comments integer
---@field empty_rows integer

---@class nearfield.BinaryField
---@field kind string as in NumPy's type codes
---@field size integer
---@field offset integer
---@field is_swapped boolean

---@class nearfield.FileFacts
---@field kind "file"|"folder"|"other"
---@field size integer
---@field modified number seconds since 1970
---@field is_executable boolean

--- Offsets start at 0. A `label` starts every message about its file.
---@class nearfield.native.io
---@field open fun(path: string, label: string): nearfield.Input
---@field size fun(input: nearfield.Input): integer
---@field bytes fun(input: nearfield.Input, offset: integer, most: integer): string
---@field recode fun(input: nearfield.Input, encoding: string)
---@field feed_lines fun(input: nearfield.Input) turns carriage returns into line feeds
---@field create fun(path: string, label: string): nearfield.Output
---@field put fun(output: nearfield.Output, bytes: string|nearfield.Array)
---@field put_records fun(output: nearfield.Output, vectors: nearfield.Array[])
---@field put_csv fun(output: nearfield.Output, columns: nearfield.FrameColumn[], rows: integer, separator: string)
---@field commit fun(output: nearfield.Output)
---@field parse_json fun(text: string, null: any): boolean, any, string[]
---@field quote_json fun(text: string): string?
---@field format_number fun(value: number): string
---@field format_json_items fun(array: nearfield.Array, offset: integer, count: integer, comma: string): string
---@field mkdir fun(path: string): boolean?, string?
---@field stat fun(path: string): nearfield.FileFacts?, string?
---@field list fun(path: string): string[]?, string?
local native = {}

--- The first records from `start` on, without blank lines and comments.
---@param input nearfield.Input
---@param dialect nearfield.CsvDialect
---@param start integer
---@param most? integer
---@return nearfield.CsvRecord[]
function native.sample(input, dialect, start, most) end

--- The texts of the record at `start`.
---@param input nearfield.Input
---@param dialect nearfield.CsvDialect
---@param start integer
---@return string[]
function native.cells(input, dialect, start) end

---@param input nearfield.Input
---@param dialect nearfield.CsvDialect
---@param start integer
---@param wishes string for each column: `_` skip, `a` any type, `t` text
---@param limit integer the most rows
---@return nearfield.CsvColumns
function native.read_csv(input, dialect, start, wishes, limit) end

--- An array for each field of packed records.
---@param input nearfield.Input
---@param start integer
---@param stride integer
---@param fields nearfield.BinaryField[]
---@param rows integer
---@param columns? integer
---@return nearfield.Array[]
function native.unpack(input, start, stride, fields, rows, columns) end

return native
