//! Every example that the help shows: what it is for, and what follows `stannic`.
//!
//! They run in `stan_models/`, in this order.

pub const FIRST_STEPS: &[(&str, &str)] = &[
    ("Find a program's errors and likely mistakes", "check logistic.stan"),
    (
        "Fit it, and see a summary with any warnings",
        "sample logistic.stan --data logistic.json --output first",
    ),
    ("Write first/report.html, with plots and advice", "report first"),
];

pub const EXAMPLES: &[(&str, &str)] = &[
    (
        "Four chains, written to the folder `fit`",
        "sample logistic.stan --data logistic.json --output fit",
    ),
    (
        "Data from a table's columns, and one number besides",
        "sample counts.stan --data counts.csv --data n_ponds=5",
    ),
    (
        "Smaller steps, against divergences, and the same draws every time",
        "sample edna.stan --data edna.json --adapt-delta 0.95 --seed 1",
    ),
    ("With a page of plots and advice", "sample occupancy.stan --data occupancy.json --report"),
    (
        "Smaller files: Parquet, and no `log_lik`",
        "sample logistic.stan --data logistic.json --format parquet --drop log_lik",
    ),
    ("Go on after Ctrl-C, a kill or a full disk", "resume fit"),
    ("Extend a finished fit to 2000 draws a chain", "resume fit --draws 2000"),
    (
        "The posterior mode, or with flat priors the maximum likelihood estimate",
        "optimize logistic.stan --data logistic.json",
    ),
    (
        "The mode on the unconstrained scale, for `laplace`",
        "optimize logistic.stan --data logistic.json --jacobian --output mode",
    ),
    ("Find the mode, and draw around it", "laplace logistic.stan --data logistic.json"),
    (
        "Draw around the mode that `optimize --jacobian` found",
        "laplace logistic.stan --data logistic.json --mode mode",
    ),
    ("Independent normal distributions", "variational logistic.stan --data logistic.json"),
    (
        "One normal distribution, with correlations",
        "variational logistic.stan --data logistic.json --algorithm fullrank",
    ),
    (
        "A quick approximation, which `sample --init start` can begin from",
        "pathfinder logistic.stan --data logistic.json --output start",
    ),
    (
        "After a change to `generated quantities`, with no new fit",
        "generate logistic.stan --data logistic.json --fit fit",
    ),
    ("Every variable", "summary fit"),
    ("A 95% interval for one", "summary fit --variables slopes --quantiles 0.025,0.975"),
    ("For a spreadsheet", "summary fit --csv > summary.csv"),
    ("Divergences, tree depths, R-hat and effective sample sizes", "diagnose fit"),
    ("For a script", "diagnose fit --json"),
    ("Write fit/report.html", "report fit"),
    ("Plot only some variables, into another file", "report fit --variables slopes -o slopes.html"),
    ("The estimates, and whether they can be trusted", "loo fit"),
    ("Each observation's share, and its Pareto k", "loo fit --pointwise > pointwise.csv"),
    ("Which of two fits predicts better", "compare fit start"),
    ("Errors and likely mistakes; no data are needed", "check edna.stan"),
    ("Print a program, formatted", "fmt logistic.stan"),
    ("Rewrite programs in place", "fmt --write logistic.stan counts.stan"),
    (
        "The source lines that take the time",
        "explain occupancy.stan --data occupancy.json --stage cost",
    ),
    ("The program with its types, and no data", "explain occupancy.stan --stage ir"),
    ("The time of one gradient", "bench occupancy.stan --data occupancy.json"),
    (
        "Four chains, as CmdStan would run them",
        "run logistic.stan sample num_chains=4 data file=logistic.json output file=draws.csv",
    ),
    ("All of CmdStan's arguments, with their defaults", "run logistic.stan help"),
    (
        "Make `logistic`, which runs as `./logistic sample data file=logistic.json`",
        "build logistic.stan",
    ),
    ("Then give this folder to the client's `set_cmdstan_path`", "install-cmdstan stannic-cmdstan"),
    (
        "For bash: then add `source ~/.stannic.bash` to ~/.bashrc",
        "completions bash > ~/.stannic.bash",
    ),
    (
        "For zsh: then add `source ~/.stannic.zsh` to ~/.zshrc, after `compinit`",
        "completions zsh > ~/.stannic.zsh",
    ),
    ("For fish", "completions fish > ~/.config/fish/completions/stannic.fish"),
];
