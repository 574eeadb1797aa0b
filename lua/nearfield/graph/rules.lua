--- How to define what the operators are given: a neighbourhood rule, a classifier or a shape.
local collections = require "nearfield.collections"
local options = require "nearfield.options"

local rules = {}

---@class nearfield.Rule
---@field description string
---@field link fun(objects: nearfield.Objects): nearfield.Lists, string[]?

---@class nearfield.Classification
---@field labels nearfield.Array from 1, with 0 for no class
---@field count integer
---@field features? table<string, nearfield.Array> with a row for each class
---@field graph? nearfield.Graph the links that were followed, if not all
---@field notes? string[]

---@class nearfield.Classifier
---@field description string
---@field classify fun(graph: nearfield.Graph): nearfield.Classification

---@class nearfield.Redescription
---@field points? nearfield.Array by default, the centroids
---@field features? table<string, nearfield.Array>
---@field methods? table<string, function>
---@field outlines? fun(): nearfield.Outlines
---@field notes? string[]

---@class nearfield.Shape
---@field name string
---@field kind "group"|"curve"|"region"
---@field schema? nearfield.Schema
---@field settings? table
---@field describe fun(classes: nearfield.Classes, settings: table): nearfield.Redescription
---@overload fun(given?: table): nearfield.Shape

local Rule = { __name = "nearfield.rule", __tostring = function(self) return "Rule: " .. self.description end }

local Classifier = {
  __name = "nearfield.classifier", __tostring = function(self) return "Classifier: " .. self.description end,
}

local Shape = { __name = "nearfield.shape", __tostring = function(self) return "Shape: " .. self.name end }

function Shape.__call(self, given)
  return setmetatable(collections.merged(self, { settings = self.schema:check(given) }), Shape)
end

--- A rule that may look at anything, and so runs each time.
---@param description string
---@param link fun(objects: nearfield.Objects): nearfield.Lists, string[]?
---@return nearfield.Rule
function rules.fresh(description, link)
  return setmetatable({ description = description, link = link }, Rule)
end

--- A rule that looks only at positions. Its links are remembered under the description, which must hold each
--- parameter in full.
---@param description string
---@param link fun(objects: nearfield.Objects): nearfield.Lists, string[]?
---@return nearfield.Rule
function rules.near(description, link)
  return rules.fresh(description, function(objects)
    local site = objects.site
    local found = site.graphs[description] or { link(objects) }
    site.graphs[description], site.latest = found, found
    return found[1], found[2]
  end)
end

--- A number for a description: short, unless that would lose digits.
---@param value number
---@return string
function rules.number(value)
  return (require("nearfield.io.json").number(value):gsub("%.0$", ""))
end

--- What `nf.classify` takes in place of a predicate.
---@param description string
---@param classify fun(graph: nearfield.Graph): nearfield.Classification
---@return nearfield.Classifier
function rules.classifier(description, classify)
  return setmetatable({ description = description, classify = classify }, Classifier)
end

--- What `nf.redescribe` takes. Calling a shape with options gives one with those settings.
---@param definition { name: string, kind: string, schema: nearfield.Schema?, describe: function }
---@return nearfield.Shape
function rules.shape(definition)
  definition.schema = definition.schema or options.schema("nf.shape." .. definition.name)
  return Shape.__call(definition)
end

return rules
