//! Which reading a target takes on each question.
