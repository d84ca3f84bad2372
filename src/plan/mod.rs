//! Graph to tape: simplify, collapse, schedule.
