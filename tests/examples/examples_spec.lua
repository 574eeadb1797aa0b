local support = require "support"

describe("the example", function()
  for _, example in ipairs(support.list("examples", "%.lua$")) do
    it(example .. " runs and says something", function()
      local folder <close> = support.folder()
      local path = support.root .. "/" .. example
      local has_quick = support.read(path):find("%f[%w_]quick%s*=")
      local ran = support.run({ path, has_quick and "--quick" or nil }, { folder = folder })
      assert.equal(0, ran.status, ran.stderr)
      assert.matches("%S", ran.stdout)
    end)
  end
end)
