//! The messages between `flipcheck` and the runner. Each is its length in four bytes, then its postcard form.

use std::io::{self, Read, Write};
use std::time::Duration;

use flipcheck_api::{Event, Hardware, Input, Method, Output, Probe, Reply};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// What `flipcheck` asks. The runner gives one [`Answer`] to each.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Request {
    /// Gives [`Answer::Described`].
    Describe,
    /// Ends the case: releases every object and destroys every window. Gives [`Answer::Ready`].
    Restart {
        /// As [`Answer::Described`] said.
        paced: bool,
        /// How much longer to wait before each look at the screen.
        patience: Duration,
    },
    /// Gives [`Answer::Reply`] or [`Answer::Unsupported`].
    Apply(Input),
    /// Plays frames back to back. Gives [`Answer::Times`], or [`Answer::Failed`] at the first input that fails.
    Time(Vec<Vec<Input>>),
}

/// What the runner says. Before any request it sends its [`vocabulary`], as a bare string.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Answer {
    /// What the DLL says of itself.
    Described {
        /// Its adapters and caps.
        hardware: Box<Hardware>,
        /// Whether it holds frames back for vertical blanks, so that a look at the screen must wait for them.
        paced: bool,
    },
    /// The world is fresh.
    Ready,
    /// The DLL's answer.
    Reply(Reply),
    /// The input was not played, for this reason.
    Unsupported(String),
    /// How long each frame took.
    Times(Vec<Duration>),
    /// The request could not be met, for this reason.
    Failed(String),
    /// The process is dying, in this way. It can come at any time.
    Crashed(String),
}

/// The events and probes that no program can bring about on a real runtime.
pub const NEVER_PLAYED: &[&str] = &[
    "LockScreen",
    "Rotate",
    "Composition",
    "OtherFullScreen",
    "OtherOverlay",
    "VBlank",
    "Scan",
    "GpuBusy",
    "GpuFinish",
    "Hang",
    "OtherHang",
    "RemoveDriver",
    "DriverError",
    "MemoryPressure",
    "OpenShared",
    "CreateAuthenticatedChannel",
    "ConfigureSharedResource",
];

/// The version and every word of the protocol. Variants travel by number, so both ends must have the same text.
pub fn vocabulary() -> String {
    let mut words = vec![env!("CARGO_PKG_VERSION")];
    macro_rules! list {
        ($($kind:ident),*) => {$(
            for mut blank in $kind::NAMES.iter().filter_map(|name| $kind::blank(name)) {
                words.push(blank.name());
                blank.fields(&mut |field, _| words.push(field));
            }
        )*};
    }
    list!(Method, Event, Probe, Output);
    words.join(" ")
}

/// Writes one message, in one piece.
pub fn send(pipe: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut bytes = postcard::to_extend(message, vec![0; 4]).map_err(io::Error::other)?;
    let length = u32::try_from(bytes.len() - 4).map_err(io::Error::other)?;
    bytes[..4].copy_from_slice(&length.to_le_bytes());
    pipe.write_all(&bytes)
}

/// Reads one message, or `None` if the pipe ends first.
pub fn receive<T: DeserializeOwned>(pipe: &mut impl Read) -> io::Result<Option<T>> {
    let mut read = |length: u32| -> io::Result<Option<Vec<u8>>> {
        let mut bytes = Vec::new();
        let count = pipe.take(length.into()).read_to_end(&mut bytes)?;
        Ok((count == length as usize).then_some(bytes))
    };
    let Some(&[a, b, c, d]) = read(4)?.as_deref() else { return Ok(None) };
    let body = read(u32::from_le_bytes([a, b, c, d]))?;
    body.map(|bytes| postcard::from_bytes(&bytes).map_err(io::Error::other)).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_cut_short_is_the_end_of_the_pipe() {
        let mut bytes = Vec::new();
        send(&mut bytes, &Answer::Failed("why".into())).unwrap();
        for length in 0..bytes.len() {
            assert_eq!(receive::<Answer>(&mut &bytes[..length]).unwrap(), None);
        }
        assert_eq!(receive(&mut &bytes[..]).unwrap(), Some(Answer::Failed("why".into())));
    }

    #[test]
    fn what_is_never_played_has_real_names() {
        let known = [Method::NAMES, Event::NAMES, Probe::NAMES].concat();
        assert!(NEVER_PLAYED.iter().all(|name| known.contains(name)));
    }
}
