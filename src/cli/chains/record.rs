//! What a checkpoint says of a fit's program, data and machine: made here, and checked here.

use std::fs::File;
use std::path::Path;

use super::Request;
use super::keeper::folder;
use crate::cli::data::{self, Data};
use crate::cli::load::{Build, Carried, Loaded, Program};
use crate::cli::{Result, console};
use crate::io::checkpoint::{self, Chain, Checkpoint, Files, Input, Source};
use crate::io::{self, Mark};
use crate::model::fit::State;
use crate::syntax::Sources;

const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// The checkpoint of a fit that is about to begin, to be kept at `path`. There is none if that would
/// replace some other file, or if the data or a table is a stream, which cannot be gone back to.
pub fn new(
    request: &Request,
    loaded: &Loaded,
    path: &Path,
    chains: &[(State, &Files)],
) -> Option<Checkpoint> {
    let Request { build, config, everyday, format, .. } = *request;
    let (folder, program) = (folder(path), loaded.model.program());
    let is_plain = |path: &Path| path.symlink_metadata().map_or(true, |found| found.is_file());
    let is_free = !loaded.uses(path) && (!path.exists() || checkpoint::is_checkpoint(path));
    if !(is_free && chains.iter().flat_map(|(_, files)| files.tables()).all(is_plain)) {
        return None;
    }
    let marked =
        |file: &Path| Some((Input::new(file, folder), file.is_file().then(|| mark(file).ok())??));
    let mut data = loaded.data.files().map(marked).collect::<Option<Vec<_>>>()?.into_iter();
    let mut places = program.sources.paths().map(|path| Input::new(path, folder));
    let source = |(name, text): (&str, &str)| Source {
        name: name.into(),
        text: text.into(),
        place: places.next(),
    };
    let relative = |path: &Path| checkpoint::relative(path, folder);
    let chain = |(state, files): &(State, &Files)| Chain {
        state: state.clone(),
        files: files.map(relative),
        marks: [None; 2],
    };
    let has_profiles = !program.profiles.is_empty();
    Some(Checkpoint {
        release: RELEASE.into(),
        instruction_set: instruction_set(),
        everyday,
        arguments: config.values().clone(),
        program: checkpoint::Program {
            model_name: config.model_name().into(),
            optimise: !build.no_optimise,
            files: program.sources.files().map(source).collect(),
            included: program.sources.included().to_vec(),
        },
        data: data.next(),
        more_data: data.collect(),
        data_values: loaded.data.values().collect(),
        dropped: loaded.model.dropped().into_iter().map(String::from).collect(),
        format,
        profile_file: has_profiles.then(|| relative(config.text("output.profile_file").as_ref())),
        chains: chains.iter().map(chain).collect(),
    })
}

/// The program that a checkpoint carries, unless one of its files has changed since.
pub fn program(record: &Checkpoint, path: &Path) -> Result<Build> {
    let checkpoint::Program { model_name, optimise, files, included } = &record.program;
    for Source { text, place, .. } in files {
        // A file that is gone has not changed.
        if let Some(Ok(file)) = place.as_ref().map(|place| place.find(folder(path)))
            && Sources::load(&file, &[])?.files().next().is_some_and(|(_, now)| now != text)
        {
            return Err(changed("program", &file));
        }
    }
    let files: Vec<_> = files.iter().map(|file| (&*file.name, &*file.text)).collect();
    let sources = Sources::from_files(&files, included.clone());
    let sources = sources.ok_or_else(|| format!("{} holds no program", path.display()))?;
    let carried = Carried { sources, name: model_name.clone(), threads: true };
    Ok(Build { program: Program::carried(path.into(), carried), no_optimise: !optimise })
}

/// The fit's data, unless any has changed. `given` has the files that have moved, in any order.
pub fn data(record: &mut Checkpoint, path: &Path, given: &Data) -> Result<Data> {
    if let Some((name, value)) = given.values().find(|value| !record.data_values.contains(value)) {
        return Err(format!("--data {name}={value}: the fit was not begun with this value"));
    }
    let mut files: Vec<_> = record.data.iter_mut().chain(&mut record.more_data).collect();
    let mut moved = Vec::new();
    for file in given.files() {
        if files.is_empty() {
            return Err("--data: the fit had no data file".into());
        }
        let found = mark(file)?;
        if files.iter().all(|(_, expected)| *expected != found) {
            return Err(changed("data", file));
        }
        moved.push((file, found));
    }
    let mut sources = Vec::new();
    for (place, expected) in &mut files {
        let file =
            match (moved.iter().find(|(_, found)| found == expected), place.find(folder(path))) {
                (Some((file, _)), _) => file.to_path_buf(),
                (None, Ok(file)) if mark(&file)? == *expected => file,
                (None, Ok(file)) => return Err(changed("data", &file)),
                (None, Err(was)) => {
                    let was = was.display();
                    return Err(format!(
                        "the fit's data file {was} is gone: give its new place with --data"
                    ));
                }
            };
        *place = Input::new(&file, folder(path));
        sources.push(data::Source::File(file));
    }
    let values = record.data_values.iter().cloned();
    sources.extend(values.map(|(name, value)| data::Source::Value(name, value)));
    Ok(Data { sources })
}

/// Makes the checkpoint this release's and this machine's, and says what that does to the draws.
pub fn adopt(record: &mut Checkpoint) {
    let here = (RELEASE.to_string(), instruction_set());
    let release = std::mem::replace(&mut record.release, here.0.clone());
    let set = std::mem::replace(&mut record.instruction_set, here.1.clone());
    let mut restarted = false;
    for chain in &mut record.chains {
        if chain.state.restart_foreign_warmup(release == RELEASE) {
            (restarted, chain.marks) = (true, [None; 2]);
        }
    }
    if restarted || (&release, &set) != (&here.0, &here.1) {
        console::warning(&format!(
            "the checkpoint is from stannic {release} on {set}, and this is {RELEASE} on {}. The \
             draws are as good, but will differ from those of an unbroken run.{}",
            here.1,
            if restarted {
                " Unfinished warmup begins again, from where it had got to."
            } else {
                ""
            }
        ));
    }
}

/// Ends the complaint about a changed file, for one who would resume.
pub const REMEDY: &str = ". Restore it, or begin a new fit";

fn changed(what: &str, file: &Path) -> String {
    let file = file.display();
    format!("the {what} has changed since the fit began: {file} is not as it was{REMEDY}")
}

fn mark(path: &Path) -> Result<Mark> {
    File::open(path)
        .and_then(Mark::of)
        .map_err(|error| format!("cannot read {}: {}", path.display(), io::reason(&error)))
}

/// The system, and the vector instructions that the kernels use on it.
fn instruction_set() -> String {
    let level = format!("{:?}", fearless_simd::Level::new()).to_lowercase();
    let name = level.split(|letter: char| !(letter.is_alphanumeric() || letter == '_')).next();
    let (os, arch) = (std::env::consts::OS, std::env::consts::ARCH);
    format!("{os} {arch} {}", name.unwrap_or_default())
}
