//! Where the Windows programs and the peers are, and how wide they are.

use std::env;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::TargetError;

/// The width of a Windows program or DLL.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Width {
    Bits32,
    Bits64,
}

impl Width {
    pub(super) const OWN: Self = if cfg!(target_pointer_width = "32") { Self::Bits32 } else { Self::Bits64 };

    pub(super) const fn pick<T: Copy>(self, narrow: T, wide: T) -> T {
        if matches!(self, Self::Bits32) { narrow } else { wide }
    }

    /// Reads it from a file's PE header.
    pub(super) fn of(path: &Path) -> Result<Self, TargetError> {
        let unusable =
            |why: &dyn std::fmt::Display| TargetError::Unavailable(format!("cannot use {}: {why}", path.display()));
        let mut start = Vec::new();
        File::open(path)
            .and_then(|file| file.take(1 << 16).read_to_end(&mut start))
            .map_err(|error| unusable(&error))?;
        let place = start.get(0x3c..).and_then(<[u8]>::first_chunk).map(|&bytes| u32::from_le_bytes(bytes) as usize);
        match place.filter(|_| start.starts_with(b"MZ")).and_then(|place| start.get(place..)?.first_chunk()) {
            // Wine would quietly load its own file of that name instead.
            Some(_) if start[0x40..].starts_with(b"Wine builtin DLL") => {
                Err(unusable(&"it is part of a Wine; put that Wine on PATH and use --target wine"))
            }
            Some(b"PE\0\0\x4c\x01") => Ok(Self::Bits32),
            Some(b"PE\0\0\x64\x86") => Ok(Self::Bits64),
            _ => Err(unusable(&"it is not a Windows program or DLL for x86")),
        }
    }
}

/// The per-user folder that `make peers` fills.
pub(super) fn cache() -> PathBuf {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let caches = || variable("XDG_CACHE_HOME").unwrap_or_else(|| env::home_dir().unwrap_or_default().join(".cache"));
    variable("FLIPCHECK_CACHE").unwrap_or_else(|| caches().join("flipcheck"))
}

/// A file that `make windows` builds. An archive has its folder beside `flipcheck`, and a checkout a little above.
pub(super) fn built(width: Width, name: &str) -> Result<PathBuf, TargetError> {
    let program = env::current_exe()?;
    let near = program.ancestors().skip(1).take(3).map(|folder| folder.join("windows"));
    let mut folders = env::var_os("FLIPCHECK_WINDOWS").map(PathBuf::from).into_iter().chain(near);
    let file = Path::new(width.pick("i686", "x86_64")).join(name);
    folders.find_map(|folder| folder.join(&file).canonicalize().ok()).ok_or_else(|| {
        TargetError::Unavailable(format!(
            "{} is missing: run `make peers windows` in flipcheck's source, and from elsewhere set FLIPCHECK_WINDOWS to its target/windows",
            file.display()
        ))
    })
}

/// DXVK's `d3d9.dll`, where Debian puts it: the user's, or else that of the peers' tree.
pub(super) fn dxvk(width: Width, is_private: bool) -> Result<PathBuf, TargetError> {
    let file = width.pick("usr/lib/dxvk/wine32/d3d9.dll.so", "usr/lib/dxvk/wine64/d3d9.dll.so");
    let roots = (!is_private).then(|| PathBuf::from("/")).into_iter().chain([cache().join("root")]);
    roots.map(|root| root.join(file)).find(|path| path.is_file()).ok_or_else(|| {
        TargetError::Unavailable(
            "DXVK is missing: run `make peers` in flipcheck's source, or use --target dll:PATH".into(),
        )
    })
}
