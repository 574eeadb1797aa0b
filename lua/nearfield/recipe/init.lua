--- What recipes use to talk to the person who runs them.
return {
  progress = "nearfield.progress",
}
