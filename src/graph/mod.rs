//! Nodes, interning and algebra.
