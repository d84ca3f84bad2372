//! The arguments of `method=sample`, and the settings that they make.

use crate::cli::Result;
use crate::cli::cmdstan::Config;
use crate::cli::cmdstan::table::{
    Argument, COUNT, FRACTION, Kind, POSITIVE, POSITIVE_COUNT, RATE, group, value,
};
use crate::infer::{Adaptation, Engine, HmcSettings, MetricKind};
pub use crate::model::fit::MOST_CHAINS;
use crate::model::fit::{Sampler, Settings};

pub const ARGUMENTS: &[Argument] = &[
    value("num_samples", COUNT, "1000", "iterations after warmup"),
    value("num_warmup", COUNT, "1000", "warmup iterations"),
    value("save_warmup", Kind::Boolean, "0", "write the warmup draws too"),
    value("thin", POSITIVE_COUNT, "1", "keep one iteration in this many"),
    group("adapt", ADAPT, "tuning during warmup"),
    value("algorithm", Kind::Choice(ALGORITHMS), "hmc", "how chains move"),
    value("num_chains", Kind::Integer(1, MOST_CHAINS), "1", "the number of chains"),
];

const ADAPT: &[Argument] = &[
    value("engaged", Kind::Boolean, "1", "tune the step size and the metric"),
    value("gamma", POSITIVE, "0.05", "dual averaging: pull towards the anchor"),
    value("delta", RATE, "0.8", "the target acceptance rate"),
    value("kappa", POSITIVE, "0.75", "dual averaging: how fast early iterations fade"),
    value("t0", POSITIVE, "10", "dual averaging: damping of the first iterations"),
    value("init_buffer", COUNT, "75", "iterations before the first window"),
    value("term_buffer", COUNT, "50", "iterations after the last window"),
    value("window", POSITIVE_COUNT, "25", "the length of the first window"),
    value("save_metric", Kind::Boolean, "0", "write the metric as JSON"),
];

const ALGORITHMS: &[Argument] = &[
    group("hmc", HMC, "Hamiltonian Monte Carlo"),
    group("fixed_param", &[], "keep the parameters at their initial values"),
];

const HMC: &[Argument] = &[
    value("engine", Kind::Choice(ENGINES), "nuts", "how a trajectory's length is set"),
    value("metric", Kind::Choice(METRICS), "diag_e", "if given, Stan's warmup for this form"),
    value("metric_file", Kind::Text, "", "a JSON file with the first metric"),
    value("stepsize", POSITIVE, "1", "the step size, or the first guess at it"),
    value("stepsize_jitter", FRACTION, "0", "vary each step size by up to this fraction"),
];

const ENGINES: &[Argument] = &[
    group("nuts", NUTS, "the No-U-Turn sampler"),
    group("static", STATIC, "a fixed integration time"),
];

const NUTS: &[Argument] =
    &[value("max_depth", POSITIVE_COUNT, "10", "the most doublings of a trajectory")];

const STATIC: &[Argument] =
    &[value("int_time", POSITIVE, "6.283185307179586", "the length of a trajectory, in time")];

const METRICS: &[Argument] = &[
    group("diag_e", &[], "diagonal"),
    group("unit_e", &[], "the identity"),
    group("dense_e", &[], "a full matrix"),
];

/// The settings of `method=sample`.
pub fn settings(config: &Config) -> Result<Settings> {
    let warmup = config.number("method.sample.num_warmup")?;
    let sampler = match config.text("method.sample.algorithm") {
        "fixed_param" => Sampler::FixedParameters,
        _ => Sampler::Hmc(hmc(config, warmup)?),
    };
    Ok(Settings {
        sampler,
        warmup,
        draws: config.number("method.sample.num_samples")?,
        thin: config.number("method.sample.thin")?,
        save_warmup: config.flag("method.sample.save_warmup"),
        diagnostics: config.file("output.diagnostic_file").is_some(),
        seed: config.seed()?,
        init_radius: config.init_radius()?,
        threads: config.threads()?,
    })
}

fn hmc(config: &Config, warmup: usize) -> Result<HmcSettings> {
    let engaged = config.flag("method.sample.adapt.engaged");
    if engaged && warmup == 0 {
        return Err("`num_warmup=0` leaves nothing to adapt from: add `adapt engaged=0`".into());
    }
    if !engaged && config.flag("method.sample.adapt.save_metric") {
        return Err("`save_metric=1` saves what warmup finds, so it needs `adapt engaged=1`".into());
    }
    let adaptation = Adaptation {
        delta: config.number("method.sample.adapt.delta")?,
        gamma: config.number("method.sample.adapt.gamma")?,
        kappa: config.number("method.sample.adapt.kappa")?,
        t0: config.number("method.sample.adapt.t0")?,
        init_buffer: config.number("method.sample.adapt.init_buffer")?,
        term_buffer: config.number("method.sample.adapt.term_buffer")?,
        window: config.number("method.sample.adapt.window")?,
    };
    let engine = "method.sample.algorithm.hmc.engine";
    let engine = match config.text(engine) {
        "static" => Engine::Static { time: config.number(&format!("{engine}.static.int_time"))? },
        _ => Engine::Nuts { max_depth: config.number(&format!("{engine}.nuts.max_depth"))? },
    };
    Ok(HmcSettings {
        engine,
        metric: metric_kind(config),
        step_size: config.number("method.sample.algorithm.hmc.stepsize")?,
        jitter: config.number("method.sample.algorithm.hmc.stepsize_jitter")?,
        adaptation: engaged.then_some(adaptation),
    })
}

/// Naming a metric, or any argument of the windows, asks for Stan's own warmup. So do static
/// trajectories, whose integration time was chosen for it.
fn metric_kind(config: &Config) -> MetricKind {
    let of_stan =
        ["algorithm.hmc.metric", "adapt.init_buffer", "adapt.term_buffer", "adapt.window"];
    match config.text("method.sample.algorithm.hmc.metric") {
        "unit_e" => MetricKind::Unit,
        "dense_e" => MetricKind::Dense,
        _ if of_stan.iter().any(|path| config.is_given(&format!("method.sample.{path}"))) => {
            MetricKind::Diagonal
        }
        _ if config.text("method.sample.algorithm.hmc.engine") == "static" => MetricKind::Diagonal,
        _ => MetricKind::Automatic,
    }
}
