//! Where a command's results go.
