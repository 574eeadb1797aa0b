--- Labelled data, and brute-force answers, for the classifier's specs.
local nf = require "nearfield"

local samples = {}

--- Unit normal clouds around the corners of a triangle, followed by `idle` columns of noise.
function samples.clouds(seed, rows, side, idle, classes)
  local random = nf.random(seed)
  local labels = nf.sequence(0, rows - 1) % (classes or 3) + 1
  local corners = nf.array { { 0, 0 }, { side, 0 }, { side / 2, side * 0.87 } }
  return nf.beside { corners:take(labels) + random:normal(rows, 2), idle and random:normal(rows, idle) }, labels
end

--- The mean of minus the log probability of each row's class, given by its position.
function samples.log_loss(probabilities, places)
  local loss = 0
  for i = 1, #places do loss = loss - math.log(probabilities:get(i, places[i])) / #places end
  return loss
end

--- The Gaussian covariance between the rows of two matrices.
function samples.covariance(a, b, variance, lengths)
  local rows = {}
  for i = 1, #a do rows[i] = ((((b - a[i]) / lengths):norm("rows") ^ 2 * -0.5):exp() * variance):totable() end
  return nf.array(rows)
end

function samples.log_determinant(symmetric)
  return symmetric:eigen():log():sum()
end

return samples
