local nf = require "nearfield"
local support = require "support"

describe("the outside files", function()
  for _, path in ipairs(support.list(support.outside "", "%.[cd][sa][vt]a?$")) do
    it("read under defaults as a plain split reads " .. path:match "[^/]*$", function()
      local frame, row = nf.read(path), 0
      for line in io.lines(path) do
        local j = 0
        for cell in line:gmatch "[^,]+" do
          j = j + 1
          local value = row == 0 and frame:names()[j] or frame:column(j)[row]
          if value ~= (tonumber(cell) or cell) and value == value then error(("%s in row %d"):format(cell, row)) end
        end
        row = row + 1
      end
      assert.same({ row - 1, {} }, { #frame, frame.notes })
    end)
  end
end)
