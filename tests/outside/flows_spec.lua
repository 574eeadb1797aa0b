local nf = require "nearfield"
local support = require "support"

describe("the flows of the global wind", function()
  local wind = nf.read(support.outside("wind.csv"))
  local function flows(frame) return nf.flows(frame, { "u", "v" }, { period = { lon = 360 } }) end

  it("lie on a 144×73 grid that closes in longitude", function()
    local found = flows(wind)
    assert.same({ 144, 73 }, found.field:grid().lines:totable())
    assert.equal(144 * (71 * 8 + 2 * 5), found.neighbors.link_count)
  end)

  it("do not depend on where the map is cut", function()
    local plain, cut = flows(wind), flows(wind:with { lon = (wind:column("lon") + 180) % 360 - 180 })
    for _, level in ipairs { "classes", "curves", "bundles" } do
      assert.is_true(plain:labels(level):equals(cut:labels(level)))
    end
    support.close(plain.curves.features.length, cut.curves.features.length, 1e-9)
  end)
end)
