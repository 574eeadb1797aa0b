local json = require "nearfield.io.json"
local nf = require "nearfield"
local support = require "support"

local function whole(points, shape)
  return nf.redescribe(nf.classes(points, nf.full(1, #points)), shape)
end

local function shoelace(ring)
  local sum = 0
  for i = 1, #ring - 1 do sum = sum + (ring[i][1] * ring[i + 1][2] - ring[i + 1][1] * ring[i][2]) / 2 end
  return sum
end

describe("nf.shape.hull", function()
  it("measures a box around many points, in any dimension and units", function()
    for dimension = 1, 5 do
      local axes, sides = {}, nf.array { 2, 1e-6, 3e6, 5, 7 }:slice(1, dimension)
      for j = 1, dimension do axes[j] = { 0, 1 } end
      local points = nf.stack { nf.grid(axes), nf.random(1):uniform(dimension < 4 and 10000 or 300, dimension) }
      local hulls, volume = whole((points + 100) * sides, nf.shape.hull), math.exp(sides:log():sum())
      local hull = hulls[1]
      assert.near(1, (hull.area or hull.volume) / volume, 1e-9)
      if dimension > 1 then assert.near(1, (hull.perimeter or hull.surface) / (2 * volume / sides):sum(), 1e-9) end
      assert.same(nf.sequence(1 << dimension):totable(), hulls:corners(1):totable())
    end
  end)

  it("holds every member, with its corners anticlockwise", function()
    local points, labels = nf.random(2):normal(30000, 2), nf.sequence(30000):minimum(300) % 30 + 1
    local hulls = nf.redescribe(nf.classes(points, labels), nf.shape.hull)
    for i, feature in ipairs(json.decode(nf.geojson(hulls)).features) do
      local ring, members = feature.geometry.coordinates[1], points:take(labels:eq(i))
      assert.near(hulls[i].area, shoelace(ring), 1e-10)
      for k = 2, #ring do
        local inward = { ring[k - 1][2] - ring[k][2], ring[k][1] - ring[k - 1][1] }
        assert.is_true(((members - ring[k]) * inward):sum("rows"):min() > -1e-12)
      end
      local along = (members * { 0.6, 0.8 }):sum("rows")
      assert.near(along:max() - along:min(), hulls:width { 3, 4 }[i], 1e-12)
    end
  end)

  it("takes points, lines and flat sheets", function()
    local line = nf.array { 2, 0, 3, 1 }:as_column() * { 0.1, 0.3 }
    for corners, points in pairs { [1] = { { 1, 2 }, { 1, 2 } }, [2] = line,
      [4] = nf.grid { { 0, 1, 2 }, { 0, 1, 2 } }:dot(nf.array { { 1, 0, 0.3 }, { 0, 1, 0.7 } }) } do
      local hulls = whole(points, nf.shape.hull)
      assert.same({ corners, 0 }, { #hulls:corners(1), hulls[1].area or hulls[1].volume })
    end
    assert.equal("LineString", json.decode(nf.geojson(whole(line, nf.shape.hull))).features[1].geometry.type)
  end)
end)

describe("nf.shape.region", function()
  it("gives a class on a grid its cells, with holes and separate pieces", function()
    local x = nf.grid { nf.sequence(0, 8) * 2, nf.sequence(0, 8) }
    local ring = (x / { 2, 1 } - 4):abs():max("rows")
    local regions = nf.redescribe(nf.classes(x, (ring:eq(3) | ring:eq(0)):choose(1, 2)), nf.shape.region)
    local first = regions[1]
    assert.same({ 50, 78, 1, 2 }, { first.area, first.perimeter, first.holes, first.pieces })
    assert.same({ 14, 18 }, regions:width { 1, 0 }:totable())
    assert.same({ 3, 6 }, regions:width({ 0, -1 }, { through = { 8, 0 } }):totable())
    support.fails(function() regions:width { 0, 0 } end, "must not be zero")
  end)

  it("exports rings whose areas add up, on random labels", function()
    support.property(4, function(seed)
      local grid = nf.grid { nf.sequence(20), nf.sequence(20) ^ 2 }
      local x = seed % 2 == 0 and grid or nf.random(seed):uniform(400, 2)
      local labels = nf.random(seed):integers(1, 8, 400):minimum(3)
      local regions = nf.redescribe(nf.classes(x, labels), nf.shape.region { gap = 2 })
      assert.near(x == grid and 20 * 420 or whole(x, nf.shape.hull)[1].area, regions.features.area:sum(), 1e-9)
      for i, feature in ipairs(json.decode(nf.geojson(regions)).features) do
        local area, geometry = 0, feature.geometry
        for _, polygon in ipairs(geometry.type == "Polygon" and { geometry.coordinates } or geometry.coordinates) do
          for k, ring in ipairs(polygon) do
            assert.same(ring[1], ring[#ring])
            assert.equal(k == 1, shoelace(ring) > 0)
            assert.is_true(nf.array(ring):max("columns"):le(nf.array(polygon[1]):max("columns")):all())
            area = area + shoelace(ring)
          end
        end
        assert.near(regions[i].area, area, 1e-9)
        assert.equal(regions[i].area, feature.properties.area)
      end
    end)
  end)

  it("finds the hole in a scattered annulus, with or without points around it", function()
    local x = nf.random(1):uniform(20000, 2) * 2 - 1
    local inside = x:norm("rows"):gt(0.4) & x:norm("rows"):lt(0.9)
    for _, regions in ipairs { whole(x:take(inside), nf.shape.region),
      nf.redescribe(nf.classes(x, inside:astype("integer")), nf.shape.region) } do
      assert.near(math.pi * 0.65, regions[1].area, 0.05)
      assert.same({ 1, 1 }, { regions[1].holes, regions[1].pieces })
      assert.near(1.8, regions:width { 1, 1 }[1], 0.03)
      assert.near(1, regions:width({ 1, 1 }, { through = { 0, 0 } })[1], 0.06)
    end
  end)

  it("joins across a periodic seam, and measures volumes", function()
    local x = nf.grid { nf.sequence(0, 350, 10), nf.sequence(5) }
    local labels = x:column(2):eq(5):choose(2, (x:column(1):lt(15) | x:column(1):gt(335)):astype("integer"))
    local regions = nf.redescribe(nf.classes(nf.field(x, {}, { period = { 360, 0 } }), labels), nf.shape.region)
    assert.same({ { 160, 360 }, { 1, 1 }, { 40, 360 } },
      { regions.features.area:totable(), regions.features.pieces:totable(), regions:width { 1, 0 }:totable() })
    local cube = whole(nf.grid { { 0, 1, 2 }, { 0, 2 }, { 0, 3 } }, nf.shape.region)
    assert.same({ 72, 6 }, { cube[1].volume, cube:width { 0, 0, 1 }[1] })
    support.fails(function() whole(nf.random(1):normal(20, 3), nf.shape.region) end, "nf.shape.hull")
  end)

  it("takes classes without area, and no classes", function()
    local regions = whole({ { 0, 0 }, { 1.1, 2.2 }, { 3.7, 7.4 } }, nf.shape.region)
    assert.same({ 0, 0 }, { regions[1].area, regions:width { 1, 0 }[1] })
    assert.is_nil(json.decode(nf.geojson(regions)).features[1].geometry)
    for _, shape in ipairs { nf.shape.region, nf.shape.hull } do
      local none = nf.redescribe(nf.classes(nf.grid { { 1, 2 }, { 1, 2 } }, nf.zeros(4)), shape)
      assert.same({}, json.decode(nf.geojson(none)).features)
    end
  end)
end)

describe("nf.geojson", function()
  it("writes points, pockets and curves to a file", function()
    local folder <close> = support.folder()
    local x = nf.functions.pocket:grid(21)
    nf.geojson(nf.pockets(x, nf.functions.pocket(x)), folder:file("pockets.geojson"))
    local first = json.decode(folder:read("pockets.geojson")).features[1]
    assert.same({ type = "Point", coordinates = { 0.5, -0.5 } }, first.geometry)
    local loop = json.decode(nf.geojson(nf.contours(x, x:norm("rows"), { levels = 0.55 }))).features[1]
    assert.same({ "LineString", 0.55 }, { loop.geometry.type, loop.properties.level })
    assert.same(loop.geometry.coordinates[1], loop.geometry.coordinates[#loop.geometry.coordinates])
    support.fails(function() nf.geojson(nf.field { 1, 2 }) end, "nf.geojson", "1-D")
  end)
end)
