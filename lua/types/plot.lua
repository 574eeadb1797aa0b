---@meta nearfield.native.plot
local native = {}

---@class nearfield.plot.Scale maps `low` to 0 and `high` to `length`
---@field low number a logarithm to base 10 on a log scale, as is `high`
---@field high number
---@field length number
---@field log? boolean

--- The least and greatest finite values; low exceeds high if there are none.
---@param values nearfield.Array
---@param positive? boolean whether to look only above 0
---@param column? integer
---@return number low
---@return number high
function native.extent(values, positive, column) end

--- Values as places, with one scale for each column.
---@param values nearfield.Array
---@param saturate boolean whether a value with no place lies far outside, instead of being NaN
---@param ... nearfield.plot.Scale
---@return nearfield.Array
function native.place(values, saturate, ...) end

---@param values nearfield.Array
---@param scale nearfield.plot.Scale
---@param palette nearfield.Array
---@param missing integer the colour of NaN
---@return nearfield.Array colors
function native.shade(values, scale, palette, missing) end

--- One path, with NaN rows as gaps, that draws shapes made of rings.
---@param vertices nearfield.Array n × 2
---@param how "open"|"closed"|"filled"
---@param ids? nearfield.Array the shape of each vertex
---@param rings? nearfield.Array the ring of each vertex
---@return nearfield.Array path
---@return nearfield.Array rows the vertex that each step came from
function native.trace(vertices, how, ids, rings) end

--- The mask of the vertices that give the same line at a resolution of `step`.
---@param path nearfield.Array
---@param step number
---@param colors? nearfield.Array
---@return nearfield.Array
function native.thin(path, step, colors) end

---@param width integer
---@param height integer
---@param colors? nearfield.Array of each pixel, from the bottom row up; a negative one is clear
---@return userdata bitmap
function native.bitmap(width, height, colors) end

---@param bitmap userdata
---@param vertices nearfield.Array
---@param pen nearfield.plot.Pen
---@param zoom number pixels in a unit of length
function native.paint(bitmap, vertices, pen, zoom) end

---@param bitmap userdata
---@return string bytes red, green, blue and alpha for each pixel
function native.pixels(bitmap) end

--- Runs a script. Returns nothing if gnuplot is not installed.
---@param script string
---@return string? output
---@return string messages
---@return integer exit_code
---@return integer signal
function native.gnuplot(script) end

return native
