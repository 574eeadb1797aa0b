--- What adaptive sampling found, as plain data: its study keeps this for reports, since it cannot keep the goal.

---@class nearfield.Answer
---@field goal string
---@field output? string
---@field facts string[][]
---@field marks { label: string, points: number[][] } the places that it found
---@field notes string[]

---@param found nearfield.Found
---@return nearfield.Answer
return function(found)
  local clean, summary = require("nearfield.study.record").clean, require "nearfield.summary"
  local sampler, facts, notes, marks = found.view.sampler, {}, {}, { label = "", points = {} }
  for i, fact in ipairs(found.facts) do facts[i] = { clean(summary.value(fact[1])), clean(summary.value(fact[2])) } end
  for i, note in ipairs(found.notes) do notes[i] = clean(note) end
  for _, name in ipairs { "minimum", "maximum", "pockets" } do
    for i, place in ipairs(name == "pockets" and found.pockets or { found[name] }) do
      marks.label, marks.points[i] = name, place.at
    end
  end
  local output = sampler.settings.output
  return { goal = sampler.goal.name, output = type(output) == "string" and output or nil, facts = facts, marks = marks,
    notes = notes }
end
