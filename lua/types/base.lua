---@meta nearfield.native.base

---@class nearfield.native.base
---@field version string
---@field methods nearfield.Array
---@field metatable table
---@field elementwise table<string, fun(...: nearfield.Operand): nearfield.Array>
---@field threads fun(count?: integer): integer
---@field levels fun(): string[]
---@field level fun(position?: integer): string
---@field clock fun(): number
---@field is_terminal fun(descriptor: integer): boolean
---@field from_list fun(list: table, who: string): nearfield.Array
---@field full fun(type: string, value: number|boolean, rows: integer, columns?: integer): nearfield.Array
---@field blank fun(type: string, rows: integer, columns?: integer): nearfield.Array
---@field counting fun(count: integer, first: integer, step: integer): nearfield.Array
---@field convert fun(array: nearfield.Array, type: string): nearfield.Array?
---@field view fun(array: nearfield.Array, offset: integer, rows: integer, columns?: integer): nearfield.Array
---@field paste fun(to: nearfield.Array, from: nearfield.Array, row_offset: integer, column_offset: integer)
---@field take fun(array: nearfield.Array, rows: nearfield.Array): nearfield.Array
---@field put fun(array: nearfield.Array, rows: nearfield.Array, values: nearfield.Array)
---@field take_columns fun(array: nearfield.Array, columns: nearfield.Array, as_vector?: boolean): nearfield.Array
---@field transpose fun(array: nearfield.Array): nearfield.Array
---@field find fun(mask: nearfield.Array): nearfield.Array
---@field order fun(array: nearfield.Array, descending: boolean): nearfield.Array
---@field groups fun(array: nearfield.Array): nearfield.Array, nearfield.Array
---@field locate fun(values: nearfield.Array, edges: nearfield.Array): nearfield.Array
---@field reduce_columns fun(array: nearfield.Array, reduction: string, centres?: nearfield.Array): nearfield.Array
---@field reduce_rows fun(array: nearfield.Array, reduction: string, centres?: nearfield.Array): nearfield.Array
---@field reduce_numbers fun(array: any, statistic: string): number?
---@field reduce_groups fun(array: nearfield.Array, reduction: string, centres: nearfield.Array?, labels: nearfield.Array, groups: integer): nearfield.Array
---@field tally fun(labels: nearfield.Array, groups: integer): nearfield.Array
---@field extreme_positions fun(runs: nearfield.Array, lengths: nearfield.Array, reduction: string): nearfield.Array
---@field quantiles fun(runs: nearfield.Array, lengths: nearfield.Array, share: number): nearfield.Array
---@field running_sum fun(array: nearfield.Array): nearfield.Array
---@field draw fun(seed: integer, stream: string, draw: integer, distribution: string, ...: number?): nearfield.Array
---@field shuffle fun(seed: integer, stream: string, draw: integer, count: integer, chosen: integer): nearfield.Array
local native = {}

return native
