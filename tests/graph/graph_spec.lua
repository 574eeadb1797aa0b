local brute = require "graph.brute"
local nf = require "nearfield"
local support = require "support"

local function random_case(seed, share)
  local field = nf.field(nf.random(seed):uniform(math.random(2, 30), 2))
  return field, brute.random_graph(field, share or 0.2)
end

describe("the columns of a graph", function()
  it("match their definitions in 1 to 5 dimensions, on each vector level", function()
    support.each_level(function()
      support.property(5, function(dimension)
        local random, periods = nf.random(dimension), nf.zeros(dimension):totable()
        periods[dimension] = 1
        local x, v = random:uniform(25, dimension), random:normal(25, dimension)
        v[{ 3 }] = 0
        local graph = brute.random_graph(nf.field(x, { v = v, h = v:column(1) }, { period = periods }), 0.3)
        local function step(i, j)
          local steps = {}
          for axis = 1, dimension do steps[axis] = brute.step(x:get(i, axis), x:get(j, axis), periods[axis]) end
          return nf.array(steps)
        end
        local function check(column, define) support.close(graph:column(define), column) end
        check(graph:displacement():column(dimension), function(i, j) return step(i, j)[dimension] end)
        check(graph:direction():column(1), function(i, j) return step(i, j)[1] / step(i, j):norm() end)
        check(graph:difference("h"), function(i, j) return v:get(j, 1) - v:get(i, 1) end)
        check(graph:cosine("v"), function(i, j) return brute.cosine(v[i], v[j]) end)
        check(graph:cosine("v", x), function(i, j) return brute.cosine(v[i], x[j]) end)
        check(graph:alignment("v"), function(i, j) return brute.cosine(v[i] + v[j], step(i, j)) end)
        check(graph:alignment("v", { at = "to" }), function(i, j) return brute.cosine(v[j], step(i, j)) end)
        support.close(graph:to("v") - graph:from("v"), graph:difference("v"))
        assert.same(brute.lists_of(graph:filter(graph:alignment("v"):gt(0.3))), brute.lists_of(graph:along("v", 0.3)))
      end)
    end)
  end)

  it("hold for values too large or too small to square", function()
    for _, scale in ipairs { 1e-200, 1e200 } do
      local field = nf.field(nf.array { { 0, 0 }, { 3, 4 } } * scale, { v = nf.array { { 1, 0 }, { 1, 0 } } * scale })
      local graph = nf.graph(field, { { 1, 2 } })
      support.close({ 5, 5 }, graph:length() / scale)
      support.close({ 0.6, -0.6 }, graph:alignment("v"))
    end
  end)

  it("give statistics of nearby links", function()
    support.property(8, function(seed)
      local _, graph = random_case(seed, 0.1)
      local from, to, values, depth = graph:from(), graph:to(), graph:length(), seed % 2 + 1
      for _, statistic in ipairs { "mean", "median", "min", "max", "std" } do
        support.close(graph:column(function(i, j, link)
          local is_near = graph:symmetrize():search({ i, j }, { cost = 1 }):lt(depth)
          local around = values[(is_near[from] | is_near[to]) & ~(from:eq(i) & to:eq(j) | from:eq(j) & to:eq(i))]
          if #around == 0 then around = values[{ link }] end
          return statistic == "std" and math.sqrt(((around - around:mean()) ^ 2):mean()) or around[statistic](around)
        end), graph:nearby(values, statistic, { depth = depth }))
      end
    end)
  end)
end)

describe("the operations on graphs", function()
  it("match their definitions", function()
    support.property(20, function(seed)
      local field, a, in_a = random_case(seed)
      local b, in_b = brute.random_graph(field, 0.3)
      local function check(graph, linked) assert.same(brute.lists(#field, linked), brute.lists_of(graph)) end
      check(a:reverse(), function(i, j) return in_a[j][i] end)
      check(a:symmetrize(), function(i, j) return in_a[i][j] or in_a[j][i] end)
      check(a:mutual(), function(i, j) return in_a[i][j] and in_a[j][i] end)
      check(a:union(b), function(i, j) return in_a[i][j] or in_b[i][j] end)
      check(a:intersection(b), function(i, j) return in_a[i][j] and in_b[i][j] end)
      check(a:without(b), function(i, j) return in_a[i][j] and not in_b[i][j] end)
      check(a:subgraph(function(i) return i % 3 > 0 end), function(i, j) return in_a[i][j] and i * j % 3 > 0 end)
      for _, rising in ipairs { a:filter(a:from():lt(a:to())), a:filter(function(i, j) return i < j end),
        a:above(a:to() - a:from(), 0), a:below(function(i, j) return i - j end, 0) } do
        check(rising, function(i, j) return in_a[i][j] and i < j end)
      end
      assert.equal(a:symmetrize().link_count, 2 * #a:edges())
    end)
  end)

  it("keep the best link out of and into each object", function()
    support.property(20, function(seed)
      local field, graph, has = random_case(seed)
      local function score(i, j) return math.sin(i * 12.9898 + j * 78.233) end
      for step, turn in pairs { best_out = function(...) return ... end, best_in = function(i, j) return j, i end } do
        assert.same(brute.lists(#field, function(i, j)
          for k = 1, #field do
            local a, b = turn((turn(i, j)), k)
            if has[a][b] and score(a, b) > score(i, j) then return false end
          end
          return has[i][j]
        end), brute.lists_of(graph[step](graph, score)))
      end
    end)
  end)

  it("break ties by position, whatever the order of the rows", function()
    local square = brute.square(5)
    local points = square[nf.random(1):permutation(25)]
    local graph = nf.aggregate(points, nf.near.grid())
    local best = graph:best_out(nf.zeros(graph.link_count))
    support.close({ -1, 0 }, best:displacement()[best:from(points:column(1)):gt(1)]:unique()[1])
    assert.equal(1, #best:displacement()[best:from(points:column(1)):gt(1)]:unique())
  end)

  it("carry a column through filters", function()
    local _, graph = random_case(1, 0.5)
    local last = graph:below(graph:length(), 0.7):best_out(function(_, j) return j end)
    support.close(last:length(), last:carry(graph:length()))
    support.fails(function() last:carry(nf.zeros(9999)) end, "9999 links")
  end)

  it("know when a filter keeps the symmetry", function()
    local graph = nf.aggregate(brute.square(3), nf.near.grid(1.5))
    support.contains(graph:below(graph:length(), 1.2), "12 edges")
    assert.is_false(graph:filter(graph:from():lt(graph:to())).symmetric)
  end)

  it("search as Bellman and Ford would", function()
    support.property(10, function(seed)
      local field, graph = random_case(seed, 0.15)
      local from, to, length, cost = graph:from(), graph:to(), graph:length(), nf.full(math.huge, #field)
      cost[1] = 0
      for _ = 1, #field do
        for link = 1, #from do cost[to[link]] = math.min(cost[to[link]], cost[from[link]] + length[link]) end
      end
      support.close(cost, (graph:search(1)))
      support.close(cost:le(0.5):choose(cost, math.huge), (graph:search(1, { limit = 0.5 })))
      local path, walked = graph:path(1, #field), 0
      assert.equal(cost[#field] < math.huge, path ~= nil)
      for k = 2, path and #path or 0 do walked = walked + length[graph:link(path[k - 1], path[k])] end
      support.close(path and cost[#field] or 0, walked)
    end)
  end)

  it("give the same on large graphs for any thread count", function()
    local points = nf.random(1):uniform(40000, 2)
    local function run()
      local graph = nf.aggregate(points, nf.near.radius(0.007))
      local keep = graph:length():lt(0.005)
      local short = graph:filter(keep)
      assert.is_true(short:from():equals(graph:from()[keep]) and short:to():equals(graph:to()[keep]))
      local groups = nf.redescribe(nf.classify(short), nf.shape.curve)
      return nf.owners(nf.classify(nf.aggregate(groups, nf.near.parts())))
    end
    local labels = support.with_threads(1, run)
    assert.is_true(labels:equals(support.with_threads(3, run)))
    assert.is_true(labels:equals(nf.classify(nf.aggregate(points, nf.near.radius(0.007))).labels))
  end)

  it("name what is wrong", function()
    local graph = nf.aggregate({ 1, 2, 3 }, nf.near.radius(1))
    support.fails(function() graph:filter { true } end, "one value for each link, 4 in all")
    support.fails(function() graph:filter(graph:length()) end, "true or false")
    support.fails(function() graph:best_out { 1, 0 / 0, 1, 1 } end, "from 2 to 1 is NaN")
    support.fails(function() graph:neighbors(4) end, "graph:neighbors", "at most 3")
    support.fails(function() graph:search(1, { cost = { 1, -1, 1, 1 } }) end, "negative")
    support.fails(function() graph:union(nf.aggregate({ 1, 2, 4 }, nf.near.radius(1))) end, "same objects")
    support.fails(function() graph:alignment(nf.zeros(3, 2)) end, "1 component")
  end)
end)

describe("graph:nearby at a hub", function()
  it("leaves out each leaf's own links", function()
    local random, leaves = nf.random(1), nf.sequence(2, 301)
    for _, directed in ipairs { false, true } do
      local star = nf.graph(random:uniform(301, 2), nf.beside { leaves * 0 + 1, leaves }, { directed = directed })
      local values = random:integers(0, 400, star.link_count) + 0.0
      values[7] = 1e12
      for _, statistic in ipairs { "mean", "std", "median", "min", "max" } do
        local found, leaf = star:nearby(values, statistic, { depth = 2 }), star:from():maximum(star:to())
        for link = 1, star.link_count do
          local others = values:take(leaf:ne(leaf[link]))
          local expected = others[statistic](others) * (statistic == "std" and math.sqrt(1 - 1 / #others) or 1)
          assert.near(expected, found[link], 1e-12 * expected)
        end
      end
    end
  end)
end)
