//! Reserved words, and guesses at what a misspelt word meant.

use super::ast::TypeName;

#[rustfmt::skip]
const RESERVED: [&str; 31] = [
    "auto", "break", "continue", "data", "else", "export", "extern", "false", "for", "functions",
    "generated", "if", "in", "model", "parameters", "print", "quantities", "reject", "repeat",
    "return", "static", "struct", "target", "then", "transformed", "true", "typedef", "until",
    "var", "void", "while",
];

#[rustfmt::skip]
const NEWLY_RESERVED: [&str; 13] = [
    "array", "column_stochastic_matrix", "fatal_error", "jacobian", "lower", "multiplier", "offset",
    "profile", "row_stochastic_matrix", "sum_to_zero_matrix", "sum_to_zero_vector", "tuple",
    "upper",
];

/// Whether a character can be part of a name or a keyword.
pub(super) fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Whether no Stan program, old or new, may use `word` as a name.
pub(super) fn is_reserved(word: &str) -> bool {
    let is_type = TypeName::from_word(word).is_some() && !is_newly_reserved(word);
    is_type || RESERVED.contains(&word)
}

/// Whether Stan reserves `word` today, but once allowed it as a name.
pub fn is_newly_reserved(word: &str) -> bool {
    NEWLY_RESERVED.contains(&word)
}

/// The first of the closest candidates, if it is close enough to be a slip of the fingers.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing takes time in proportion to the square of the length.
    if word.len() > 100 {
        return None;
    }
    let lowered = word.to_lowercase();
    let allowed = (word.len() / 3).min(3);
    candidates
        .into_iter()
        .filter(|candidate| *candidate != word && candidate.len().abs_diff(word.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&lowered, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
