--- What recipes use to talk to the person who runs them.
return {
  parameters = "nearfield.recipe.parameters",
  progress = "nearfield.progress",
}
