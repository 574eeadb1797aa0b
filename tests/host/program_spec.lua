local support = require "support"

describe("the program", function()
  it("hands a script its arguments untouched", function()
    local folder <close> = support.folder()
    folder:write("echo.lua", "print(arg[0], #arg, ...)")
    local ran = support.run({ "echo.lua", "--help", "it's $(two) words", "" }, { folder = folder })
    assert.same({ status = 0, stdout = "echo.lua\t3\t--help\tit's $(two) words\t\n", stderr = "" }, ran)
  end)
end)
