//! CmdStan's file of the times of `profile` blocks.

use super::{OutputFile, Precision, format_real};

const HEADER: [&str; 9] = [
    "name",
    "thread_id",
    "total_time",
    "forward_time",
    "reverse_time",
    "chain_stack",
    "no_chain_stack",
    "autodiff_calls",
    "no_autodiff_calls",
];

/// Each profile has its seconds per gradient, forward and reverse. The columns that describe
/// Stan's autodiff stack, which does not exist here, are zero.
pub fn write(
    mut file: OutputFile,
    profiles: &[(String, [f64; 2])],
    gradients: u64,
) -> Result<(), String> {
    let mut table = csv::Writer::from_writer(Vec::new());
    table.write_record(HEADER).map_err(|error| error.to_string())?;
    for (name, [forward, reverse]) in profiles {
        let [total, forward, reverse] = [forward + reverse, *forward, *reverse]
            .map(|seconds| format_real(seconds * gradients as f64, Precision::Figures(6)));
        let record = [name, "1", &total, &forward, &reverse, "0", "0", &gradients.to_string(), "0"];
        table.write_record(record).map_err(|error| error.to_string())?;
    }
    file.write(&table.into_inner().map_err(|error| error.to_string())?)
}
