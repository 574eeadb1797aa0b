--- `nf.plot`: layers, and the figures and panels that hold them.
local charts = require "nearfield.plot.charts"
local figures = require "nearfield.plot.figure"
local shapes = require "nearfield.plot.shapes"

---@class nearfield.plot
local plot = {
  figure = figures.figure,
  panels = figures.panels,
  points = shapes.points,
  lines = shapes.lines,
  segments = shapes.segments,
  arrows = shapes.arrows,
  boxes = shapes.boxes,
  polygons = shapes.polygons,
  text = shapes.text,
  errorbars = charts.errorbars,
  band = charts.band,
  bars = charts.bars,
  histogram = charts.histogram,
  vline = charts.vline,
  hline = charts.hline,
  heatmap = require("nearfield.plot.heatmap").heatmap,
}

return { plot = plot }
