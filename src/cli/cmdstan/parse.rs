//! Words in, the values they give to the argument tree out.
//!
//! A word is looked up in the group entered last, then in those around it. So `file` means the
//! data after `data`, and the draws after `output`.

use std::collections::BTreeMap;

use super::table::{Argument, Kind, ROOT};
use crate::cli::Result;

/// The values given, by the dotted path of their arguments, as in `method.sample.adapt.delta`.
pub type Values = BTreeMap<String, String>;

pub fn parse(words: &[String]) -> Result<Values> {
    let mut values = Values::new();
    // The groups now open, outermost first, each with the prefix of its members' paths.
    let mut scopes = vec![(String::new(), ROOT)];
    for word in words {
        let (name, text) = match word.split_once('=') {
            Some((name, text)) => (name, Some(text)),
            None if methods().any(|method| method == word) => ("method", Some(word.as_str())),
            None => (word.as_str(), None),
        };
        if name == "opencl" {
            return Err("`opencl`: stannic runs on the processor alone, with no OpenCL".into());
        }
        let argument = loop {
            let Some((_, members)) = scopes.last() else { return Err(misplaced(name)) };
            match find(members, name) {
                Some(argument) => break argument,
                None => scopes.pop(),
            };
        };
        let path = scopes.last().map_or_else(String::new, |(prefix, _)| prefix.clone()) + name;
        let text = match (argument.kind, text) {
            (Kind::Group(members), None) => {
                scopes.push((path + ".", members));
                continue;
            }
            (Kind::Group(members), Some(_)) => {
                let example = members.first().map_or("", |member| member.name);
                return Err(format!(
                    "`{name}` takes no value: its settings follow it, as in `{name} {example}=...`"
                ));
            }
            (_, None) => return Err(format!("`{name}` needs a value, as in `{name}=...`")),
            (_, Some(text)) => text,
        };
        let value = canonical(argument.kind, text)
            .ok_or_else(|| format!("`{word}`: {name} must be {}", describe(argument.kind)))?;
        if let Kind::Choice(options) = argument.kind
            && let Some(option) = find(options, &value)
        {
            scopes.push((format!("{path}.{value}."), members(option)));
        }
        if let Some(earlier) =
            values.insert(path, value.clone()).filter(|earlier| *earlier != value)
        {
            return Err(format!("`{name}` is given twice, as `{earlier}` and as `{value}`"));
        }
    }
    if !values.contains_key("method") {
        return Err(
            "no method is named: add one, such as `sample` (`help` lists all arguments)".into()
        );
    }
    Ok(values)
}

pub fn find(arguments: &'static [Argument], name: &str) -> Option<&'static Argument> {
    arguments.iter().find(|argument| argument.name == name)
}

/// A group's members, or a choice's options.
pub fn members(argument: &Argument) -> &'static [Argument] {
    match argument.kind {
        Kind::Group(members) | Kind::Choice(members) => members,
        Kind::Integer(..) | Kind::Real(..) | Kind::Boolean | Kind::Text => &[],
    }
}

fn methods() -> impl Iterator<Item = &'static str> {
    find(ROOT, "method").into_iter().flat_map(members).map(|method| method.name)
}

/// The one spelling of `text` that is echoed and stored, if it is a value of this kind.
fn canonical(kind: Kind, text: &str) -> Option<String> {
    match kind {
        Kind::Group(_) => None,
        Kind::Choice(options) => find(options, text).map(|option| option.name.to_string()),
        // R writes 100000 as 1e+05.
        Kind::Integer(least, most) => (text.parse::<f64>().ok())
            .filter(|value| value.fract() == 0.0 && (least..=most).contains(&(*value as i64)))
            .map(|value| (value as i64).to_string()),
        Kind::Real(allows, _) => (text.parse::<f64>().ok())
            .filter(|&value| value.is_finite() && allows(value))
            .map(|value| crate::io::format_real(value, crate::io::Precision::Full)),
        Kind::Boolean => match text.to_ascii_lowercase().as_str() {
            "1" | "true" => Some("1".into()),
            "0" | "false" => Some("0".into()),
            _ => None,
        },
        Kind::Text => Some(text.into()),
    }
}

fn describe(kind: Kind) -> String {
    match kind {
        Kind::Choice(options) | Kind::Group(options) => {
            let names: Vec<_> = options.iter().map(|option| option.name).collect();
            format!("one of {}", names.join(", "))
        }
        Kind::Integer(least, most) => format!("a whole number from {least} to {most}"),
        Kind::Real(_, description) => description.into(),
        Kind::Boolean => "0, 1, false or true".into(),
        Kind::Text => "text".into(),
    }
}

/// The message for a name that no open group has: where it belongs, or what it resembles.
fn misplaced(name: &str) -> String {
    let mut all: Vec<_> = methods().map(|method| (method, String::new())).collect();
    routes(ROOT, "", &mut all);
    let homes: Vec<_> = (all.iter().filter(|(known, _)| *known == name))
        .map(|(_, route)| format!("`{}`", route.trim_start()))
        .collect();
    if !homes.is_empty() && !methods().any(|method| method == name) {
        return format!("`{name}` is out of place: it must come after {}", homes.join(" or "));
    }
    let nearest =
        all.iter().map(|(known, _)| (strsim::damerau_levenshtein(known, name), known)).min();
    match nearest.filter(|&(distance, _)| distance <= name.len().div_ceil(4)) {
        Some((0, _)) => format!("`{name}` takes no value: its settings follow it"),
        Some((_, known)) => format!("there is no argument `{name}`; did you mean `{known}`?"),
        None => format!("there is no argument `{name}` (`help` lists them all)"),
    }
}

/// Lists every argument with the words that lead to it.
fn routes(arguments: &'static [Argument], route: &str, all: &mut Vec<(&'static str, String)>) {
    for argument in arguments {
        let name = argument.name;
        all.push((name, route.into()));
        if let Kind::Choice(options) = argument.kind {
            for option in options {
                routes(members(option), &format!("{route} {name}={}", option.name), all);
            }
        } else {
            routes(members(argument), &format!("{route} {name}"), all);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(line: &str) -> Result<Values> {
        parse(&line.split_whitespace().map(String::from).collect::<Vec<_>>())
    }

    #[test]
    fn a_word_belongs_to_the_nearest_open_group_that_has_it() {
        let values = parsed(
            "data file=a=b.json output file=o.csv method=sample num_samples=1e+05 algorithm=hmc \
             metric=diag_e engine=nuts max_depth=12 stepsize=.50 adapt engaged=true save_metric=0 \
             num_chains=2 id=3",
        );
        let values = values.unwrap();
        for (path, value) in [
            ("data.file", "a=b.json"),
            ("output.file", "o.csv"),
            ("method.sample.num_samples", "100000"),
            ("method.sample.algorithm.hmc.engine.nuts.max_depth", "12"),
            ("method.sample.algorithm.hmc.stepsize", "0.5"),
            ("method.sample.adapt.engaged", "1"),
            ("method.sample.num_chains", "2"),
            ("id", "3"),
        ] {
            assert_eq!(values[path], value);
        }
    }

    #[test]
    fn every_default_is_valid_and_in_its_stored_spelling() {
        let mut pending: Vec<&Argument> = ROOT.iter().collect();
        while let Some(argument) = pending.pop() {
            pending.extend(members(argument));
            let stored = canonical(argument.kind, argument.default).unwrap_or_default();
            assert_eq!(stored, argument.default, "{}", argument.name);
        }
    }

    #[test]
    fn mistakes_name_the_word_and_the_remedy() {
        let lines = [
            "data file=d.json",
            "smaple",
            "sample=1",
            "sample num_sample=100",
            "sample frobnicate",
            "sample max_depth=12",
            "sample file=x",
            "sample data=d.json",
            "sample thin",
            "sample num_warmup=10k",
            "sample num_warmup=2.5",
            "sample adapt delta=1.5",
            "sample save_warmup=yes",
            "sample algorithm=gibbs",
            "sample thin=2 thin=3",
            "sample log_prob",
        ];
        let messages = lines.map(|line| format!("{line}\n    {}", parsed(line).unwrap_err()));
        insta::assert_snapshot!(messages.join("\n"));
    }
}
