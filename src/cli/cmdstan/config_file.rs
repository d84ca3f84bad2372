//! `save_cmdstan_config`: the arguments of a run in, `NAME_config.json` beside its output out.

use std::path::Path;

use serde_json::{Map, Value, json};

use super::config::Config;
use super::files;
use super::parse::{find, members};
use super::table::{Argument, Kind, ROOT};
use crate::cli::Result;
use crate::cli::load::Loaded;
use crate::io::STAN_VERSION;

/// Has the file written along with the run's first output, and so never for a run without one.
pub fn prepare(config: &Config, loaded: &Loaded) -> Result {
    let names = config.text("output.file");
    let chains = format!("method.{}.num_chains", config.text("method"));
    let is_list = config.is_given(&chains) && config.text(&chains) != "1";
    let first = names.split(',').next().filter(|_| is_list).unwrap_or(names);
    save_beside(first.as_ref(), config, loaded)
}

/// The same, if the file is asked for, and named after `first`.
pub fn save_beside(first: &Path, config: &Config, loaded: &Loaded) -> Result {
    if !config.flag("output.save_cmdstan_config") {
        return Ok(());
    }
    let path = files::beside(first, "_config.", "json");
    // The files that a method reads are not yet among the known inputs.
    if let Some(input) =
        config.values().values().find(|value| crate::io::same_file(value.as_ref(), &path))
    {
        return Err(format!("the config file {} would replace {input}", path.display()));
    }
    loaded.outputs.accompany(loaded.reserve(&path)?, format!("{:#}\n", json(config)));
    Ok(())
}

fn json(config: &Config) -> Value {
    let mut object = group(config, ROOT, "");
    let [major, minor, patch] = STAN_VERSION.map(|part| part.to_string());
    let keys = ["stan_major_version", "stan_minor_version", "stan_patch_version", "model_name"];
    let head = keys.into_iter().zip([major, minor, patch, config.model_name().into()]);
    let rest = [("start_datetime", config.start_time())].into_iter().chain(config.compiler());
    object.extend(head.chain(rest).map(|(key, text)| (key.into(), text.into())));
    object.insert("mpi_enabled".into(), false.into());
    object.into()
}

fn group(config: &Config, arguments: &[Argument], prefix: &str) -> Map<String, Value> {
    let entry = |argument: &Argument| {
        let path = format!("{prefix}{}", argument.name);
        let text = config.text(&path);
        let value = match argument.kind {
            Kind::Group(members) => group(config, members, &format!("{path}.")).into(),
            Kind::Choice(options) => {
                let settings = find(options, text).map_or(&[][..], members);
                json!({ "value": text, text: group(config, settings, &format!("{path}.{text}.")) })
            }
            Kind::Integer(..) | Kind::Real(..) => text.parse().unwrap_or_else(|_| text.into()),
            Kind::Boolean => config.flag(&path).into(),
            Kind::Text => text.into(),
        };
        (argument.name.into(), value)
    };
    arguments.iter().map(entry).collect()
}
