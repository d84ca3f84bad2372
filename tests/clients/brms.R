# brms. With the argument `full`, every model is fitted both with and without threads, and the
# simulation has 100 data sets.
suppressPackageStartupMessages(library(brms))
options(brms.backend = "cmdstanr", mc.cores = 2)
pdf(NULL)
full <- "full" %in% commandArgs(trailingOnly = TRUE)

set.seed(1)
n <- 60
data <- data.frame(x = runif(n, -2, 2), group = rep(1:6, each = n / 6))
data$line <- rnorm(n, 1 + 2 * data$x, 0.5)
data$seen <- pmax(data$line, 0)
data$censored <- ifelse(data$line < 0, "left", "none")
data$wave <- rnorm(n, sin(2 * data$x), 0.2)
data$grouped <- data$line + rnorm(6)[data$group]

# Each model, with the mean that it should predict for its response.
cases <- list(
  list(formula = seen | cens(censored) ~ x, mean = 1 + 2 * data$x, threaded = FALSE),
  list(formula = wave ~ s(x, k = 6), mean = sin(2 * data$x), threaded = FALSE),
  list(
    formula = grouped ~ x + (1 | group),
    mean = data$grouped - data$line + 1 + 2 * data$x,
    threaded = TRUE
  )
)
for (case in cases) {
  for (threaded in if (full) c(FALSE, TRUE) else case$threaded) {
    fit <- brm(
      case$formula, data, chains = 2, iter = if (full) 2000 else 400, seed = 1, refresh = 0,
      threads = if (threaded) threading(2)
    )
    criterion <- loo(fit)
    stopifnot(
      summary(fit)$fixed$Rhat < 1.2,
      mean(abs(fitted(fit)[, "Estimate"] - case$mean)) < 0.25,
      is.finite(criterion$estimates),
      criterion$estimates["p_loo", "Estimate"] < 15,
      inherits(print(pp_check(fit, ndraws = 5)), "ggplot")
    )
  }
}
refusal <- tryCatch(expose_functions(fit), error = format)
stopifnot(any(grepl("Instead of expose_functions()", refusal, fixed = TRUE)))

# A simulation study: one build, and a fit for each data set.
empty <- brm(line ~ x, data, chains = 0)
for (slope in seq(-3, 3, length.out = if (full) 100 else 2)) {
  data$line <- rnorm(n, 1 + slope * data$x, 0.5)
  fit <- update(empty, newdata = data, chains = 1, iter = 400, seed = 1, refresh = 0)
  stopifnot(abs(fixef(fit)["x", "Estimate"] - coef(lm(line ~ x, data))[["x"]]) < 0.03)
}

outside <- list(list(sigma = -1))
console <- capture.output(try(update(empty, chains = 1, init = outside), silent = TRUE))
stopifnot(any(grepl("sigma is -1", console, fixed = TRUE)))

for (algorithm in c("pathfinder", if (full) c("meanfield", "fullrank", "laplace"))) {
  fit <- brm(line ~ x, data, algorithm = algorithm, seed = 1, refresh = 0)
  stopifnot(abs(fixef(fit)["x", "Estimate"] - 3) < 0.3)
}
