--- Linear algebra. BLAS is loaded when one of these is first called.
local creation = require "nearfield.data.array.creation"
local errors = require "nearfield.errors"
local native = require "nearfield.native.base"

---@class nearfield.Array
local Array = native.methods

local SYMMETRY_TOLERANCE = 1e-10

local function linalg() return require "nearfield.native.linalg" end

--- The matrix product. A vector is a row on the left and a column on the right, so two give a number.
---@param other nearfield.Values
---@return any
function Array:dot(other)
  local right = creation.from(other, "array:dot")
  if self:is_matrix() then return linalg().multiply(self, right) end
  local product = linalg().multiply(native.view(self, 0, 1, #self), right)
  return right:is_matrix() and product:reshape() or product[1]
end

--- The sample covariance of the columns.
---@return nearfield.Array
function Array:covariance()
  if #self < 2 then errors.raise("array:covariance", "it needs at least two rows") end
  local centred = self - self:mean("columns")
  return (centred:transpose():dot(centred) / (#self - 1)):reshape(select(2, self:shape()), select(2, self:shape()))
end

--- Whether this is a square matrix that equals its transpose to within rounding.
---@return boolean
function Array:is_symmetric()
  local rows, columns = self:shape()
  if rows ~= columns or not self:is_matrix() then return false end
  return rows == 0 or (self - self:transpose()):abs():max() <= SYMMETRY_TOLERANCE * self:abs():max()
end

--- The eigenvalues of a symmetric matrix in ascending order, and an eigenvector in each row.
---@return nearfield.Array values
---@return nearfield.Array vectors
function Array:eigen()
  if not self:is_symmetric() then errors.raise("array:eigen", "the matrix must be finite and symmetric") end
  local vectors = self:astype("number")
  return linalg().eigen(vectors), vectors
end

--- The x for which `a:dot(x)` is nearest to `right` in least squares; the shortest, if there are many.
---@param right nearfield.Values a vector, or a matrix with a column for each system
---@return nearfield.Array
function Array:solve(right)
  local sides = creation.from(right, "array:solve")
  local rows, unknowns = self:shape()
  if #sides ~= rows then errors.raise("array:solve", "%d equations have %d right sides", rows, #sides) end
  local work = creation.zeros(select(2, sides:shape()), math.max(rows, unknowns))
  native.paste(work, sides:transpose(), 0, 0)
  linalg().solve(self:transpose():astype("number"), work)
  local solution = work:transpose():slice(1, unknowns)
  return sides:is_matrix() and solution or solution:reshape()
end
