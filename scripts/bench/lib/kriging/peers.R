# Usage: peers.R NAME NOISY REPEATS FOLDER...
arguments <- commandArgs(trailingOnly = TRUE)
name <- arguments[1]
noisy <- arguments[2] == "1"
suppressMessages(library(name, character.only = TRUE))

# Each returns a function that gives the means and variances at queries.
fits <- list(
  DiceKriging = function(x, y) {
    model <- km(design = x, response = y, nugget.estim = noisy, control = list(trace = FALSE))
    function(q) with(predict(model, q, type = "UK", checkNames = FALSE, light.return = TRUE), cbind(mean, sd^2))
  },
  gstat = function(x, y) {
    model <- gstat(formula = y ~ 1, locations = ~ V1 + V2, data = cbind(x, y), nmax = 20,
                   model = vgm(1, "Exp", 0.1, 0.01))
    function(q) as.matrix(predict(model, q, debug.level = 0)[, 3:4])
  }
)

now <- function() as.numeric(Sys.time())
set.seed(1)
for (folder in arguments[-(1:3)]) {
  part <- function(file) read.table(file.path(folder, file))
  x <- part("x")
  y <- part("y")[, 1]
  q <- part("q")
  seconds <- c(Inf, Inf)
  for (turn in seq_len(as.integer(arguments[3]))) {
    started <- now()
    # A fit that stops counts as a miss of any size.
    predictor <- tryCatch(fits[[name]](x, y), error = function(e) function(q) matrix(Inf, nrow(q), 2))
    fitted <- now()
    rows <- predictor(q)
    seconds <- pmin(seconds, c(fitted - started, now() - fitted))
  }
  write.table(rbind(seconds, rows), file.path(folder, name), row.names = FALSE, col.names = FALSE)
}
