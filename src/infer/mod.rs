//! Inference over a log density.
