--- The public names of this folder, and the modules that define them.
return {
  field = "nearfield.graph.objects",
  graph = "nearfield.graph.graph",
  near = "nearfield.graph.near",
  aggregate = "nearfield.graph.near",
  classes = "nearfield.graph.classes",
  by = "nearfield.graph.classify",
  classify = "nearfield.graph.classify",
  shape = "nearfield.graph.shapes",
  redescribe = "nearfield.graph.redescribe",
  localize = "nearfield.graph.levels",
  owners = "nearfield.graph.levels",
  ambiguities = "nearfield.graph.ambiguities",
  why = "nearfield.graph.why",
  hierarchy = "nearfield.graph.hierarchy",
  flows = "nearfield.graph.flows",
  flow_hierarchy = "nearfield.graph.flows",
}
