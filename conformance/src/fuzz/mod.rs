//! Generating, judging and shrinking call sequences.
