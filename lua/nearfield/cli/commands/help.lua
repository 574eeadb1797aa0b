--- nearfield help: the page of a command, a function, a method or a result.
local about = require "nearfield.cli.about"
local console = require "nearfield.cli.console"
local dispatch = require "nearfield.cli.dispatch"

---@return string[]
local function list_topics()
  local names = require("nearfield.help.topics").names()
  return table.move(dispatch.names(), 1, #dispatch.names(), #names + 1, names)
end

---@param given { topic: string? }
local function run(given)
  local topics, topic = require "nearfield.help.topics", given.topic
  if not topic then return print(about.help() .. "\n\n" .. topics.overview()) end
  local texts, command = topics.by_name(topic), dispatch.find(topic)
  if command then table.insert(texts, 1, require("nearfield.cli.flags").help((dispatch.line(topic, command, {})))) end
  if not texts[1] then
    console.usage_error('nearfield help: there is no help on "%s"; %s', topic, topics.hint(topic, list_topics()))
  end
  print(table.concat(texts, "\n\n"))
end

return {
  summary = "show what a command or function does, and its options",
  arguments = {
    { "topic", "string", required = false, offers = list_topics,
      help = "such as compare, krige, near.radius, model:predict or frame" },
  },
  run = run,
}
