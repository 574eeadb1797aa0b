--- Writes Nearfield's answers into each job folder: the mean, the 95% interval, and whether it found noise.
local nf = require "nearfield"

for _, job in ipairs(arg) do
  local model, q = nf.krige(nf.read(job .. "/x.npy"), nf.read(job .. "/y.npy")), nf.read(job .. "/q.npy")
  local low, high = model:interval(q, 0.95, { noise = job:find("measured[^/]*/%d+$") ~= nil })
  nf.write(job .. "/answers.npy", nf.beside { model:predict(q), low, high, nf.full(model.noise, #q) })
end
