# cmdstanr, and rstan on its files. Runs in a copy of programs/.
library(cmdstanr)
pdf(NULL)

fits_the_line <- function(fit) {
  all(abs(colMeans(fit$draws("beta", format = "matrix")) - c(1, 2)) < 0.15)
}
# Everything that evaluating `code` prints, says or fails with.
said <- function(code) {
  text <- character()
  keep <- function(condition) text <<- c(text, format(condition))
  printed <- capture.output(invisible(tryCatch(
    withCallingHandlers(code, message = function(m) {
      keep(m)
      invokeRestart("muffleMessage")
    }),
    error = keep
  )))
  paste(c(printed, text), collapse = "\n")
}
says <- function(code, part) grepl(part, said(code), fixed = TRUE)

model <- cmdstan_model("line.stan", stanc_options = list("Oexperimental"))
data <- jsonlite::read_json("line.json", simplifyVector = TRUE)
stopifnot(
  cmdstan_version() == "2.39.0",
  model$check_syntax(),
  identical(names(model$variables()$data), c("n", "x", "y"))
)

# Sampling, and what is read back.
dir.create("my fit")
console <- said(fit <- model$sample(
  data, seed = 1, parallel_chains = 4, iter_warmup = 200, iter_sampling = 200, save_warmup = TRUE,
  save_metric = TRUE, save_cmdstan_config = TRUE, save_latent_dynamics = TRUE, output_dir = "my fit"
))
stopifnot(
  grepl("Running stannic", console),
  fits_the_line(fit),
  fit$draws("large") == 1234567890,
  fit$summary("beta")$rhat < 1.05,
  fit$time()$chains$total > 0,
  length(fit$inv_metric()) == 4,
  length(unique(fit$metadata()$step_size_adaptation)) == 4,
  fit$diagnostic_summary()$num_divergent == 0,
  fit$profiles()[[1]]$name == "likelihood",
  file.exists(c(fit$config_files(), fit$metric_files(), fit$latent_dynamics_files())),
  says(fit$cmdstan_summary(), "beta[2]"),
  says(fit$cmdstan_diagnose(), "divergen"),
  abs(mean(model$generate_quantities(fit, data, seed = 1)$draws("y_new")) - 1) < 0.1,
  abs(mean(model$generate_quantities(fit$draws(), data, seed = 1)$draws("y_new")) - 1) < 0.1
)

stanfit <- rstan::read_stan_csv(fit$output_files())
stopifnot(
  all.equal(c(as.array(stanfit, pars = "beta")), c(fit$draws("beta"))),
  says(print(stanfit, pars = c("beta", "lp__")), "warmup=200"),
  dim(rstan::extract(stanfit, "sigma", permuted = FALSE, inc_warmup = TRUE)) == c(400, 4, 1),
  nrow(print(rstan::traceplot(stanfit, "sigma", inc_warmup = TRUE))$data) > 4 * 300
)
pairs(stanfit, pars = c("beta", "sigma"))

# Correlated parameters, for which warmup chooses more than a diagonal metric.
far <- list(n = 20, x = data$x + 20, y = data$y + 40)
correlated <- model$sample(far, seed = 1, chains = 2)
stopifnot(
  mean(correlated$sampler_diagnostics()[, , "n_leapfrog__"]) < 10,
  lengths(correlated$inv_metric(matrix = FALSE)) == 3,
  dim(rstan::read_stan_csv(correlated$output_files()))[1:2] == c(1000, 2)
)

# The other methods.
mode <- model$optimize(data, seed = 1, jacobian = TRUE)
paths <- model$pathfinder(data, seed = 1, draws = 200, single_path_draws = 200)
variational <- model$variational(data, seed = 1)
gradients <- model$diagnose(data, seed = 1, init = 0)$gradients()
stopifnot(
  fits_the_line(mode),
  fits_the_line(model$laplace(data, mode = mode, seed = 1, draws = 200)),
  fits_the_line(variational),
  says(variational$cmdstan_summary(), "beta[2]"),
  fits_the_line(paths),
  fits_the_line(model$sample(data, seed = 1, chains = 1, init = paths, metric = "dense_e")),
  nrow(gradients) == 3,
  abs(gradients$error) < 1e-6
)
shapes <- cmdstan_model("shapes.stan")$sample(fixed_param = TRUE, chains = 1, iter_sampling = 2)
stopifnot(shapes$draws("m[2,1]") == 21, shapes$draws("infinite") == -Inf)

# The formatter.
cmdstan_model("old.stan", compile = FALSE)$format(overwrite_file = TRUE, canonicalize = TRUE)
stopifnot(
  any(grepl("array[n] real y;", readLines("old.stan"), fixed = TRUE)),
  says(model$format(max_line_length = 40), "#include height.stanfunctions")
)

# Faults, and what needs C++.
writeLines("model { real x }", "faulty.stan")
data$n <- 21
stopifnot(
  says(cmdstan_model("faulty.stan"), "faulty.stan:1:"),
  says(suppressWarnings(model$sample(data, chains = 1)), "`x`"),
  says(model$expose_functions(), "Instead of expose_functions()"),
  says(fit$init_model_methods(), "`log_prob` method"),
  says(fit$log_prob(c(0, 0, 0)), "`log_prob` method")
)
