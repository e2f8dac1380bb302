//! A private X server and Wine prefix, which leave the user's own alone.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use super::TargetError;
use super::files::cache;
use super::process::{Settings, by_default, detach};

/// Older ones lack a DLL that every Rust program imports.
const OLDEST_WINE: u32 = 9;

/// No installer or crash dialog waits for a click, and nothing is added to the user's menus.
const QUIET_OVERRIDES: &str = "mscoree,mshtml,winedbg.exe,winemenubuilder.exe=d";

/// What a desktop's programs get unless the user says otherwise.
const DEFAULTS: Settings = &[
    ("WINEDEBUG", "-all"),
    ("DXVK_LOG_LEVEL", "none"),
    ("DXVK_LOG_PATH", "none"),
    ("DXVK_STATE_CACHE", "disable"),
    // Only a software driver can present to Xvfb.
    ("VK_LOADER_DRIVERS_SELECT", "*lvp*"),
];

/// Which Wine runs.
pub(super) enum Wine {
    /// The one on `PATH`, with its version.
    Users(String),
    /// The one in the tree that `make peers` unpacks.
    Private(PathBuf),
}

impl Wine {
    /// The user's, if it is new enough and `FLIPCHECK_PRIVATE_WINE` is not set.
    pub(super) fn find() -> Result<Self, TargetError> {
        let users = || {
            let output = Command::new("wine").arg("--version").output().ok()?;
            let version = String::from_utf8(output.stdout).ok()?.split_whitespace().next()?.to_owned();
            let major: u32 = version.strip_prefix("wine-")?.split('.').next()?.parse().ok()?;
            (major >= OLDEST_WINE).then_some(Self::Users(version))
        };
        let private = || Some(cache().join("root")).filter(|root| root.is_dir()).map(Self::Private);
        env::var_os("FLIPCHECK_PRIVATE_WINE").is_none().then(users).flatten().or_else(private).ok_or_else(|| {
            TargetError::Unavailable(format!(
                "Wine is missing: run `make peers` in flipcheck's source, or install Wine {OLDEST_WINE} or later"
            ))
        })
    }

    pub(super) const fn is_private(&self) -> bool {
        matches!(self, Self::Private(_))
    }

    /// The words that run a command where this Wine is. The tree replaces the system's programs and nothing else.
    fn entrance(&self, folder: &Path) -> Vec<OsString> {
        let Self::Private(root) = self else { return vec!["env".into()] };
        let mut words = Vec::from(
            ["bwrap", "--dev-bind", "/", "/", "--setenv", "PATH", "/usr/bin", "--tmpfs", "/run"].map(OsString::from),
        );
        let mut bind = |how: &str, from: PathBuf, to: String| words.extend([how.into(), from.into(), to.into()]);
        bind("--ro-bind", root.join("usr"), "/usr".into());
        bind("--ro-bind", root.join("etc"), "/etc".into());
        bind("--ro-bind", "/etc/passwd".into(), "/etc/passwd".into());
        // Debian's Wine keeps its server's socket there.
        #[cfg(unix)]
        bind("--bind", folder.into(), format!("/run/user/{}", rustix::process::getuid().as_raw()));
        #[cfg(not(unix))]
        let _ = folder;
        words
    }

    fn template(&self) -> PathBuf {
        cache().join(match self {
            Self::Users(version) => format!("prefix-{version}"),
            Self::Private(_) => "prefix-private".into(),
        })
    }
}

/// A 1920x1080 X server of its own. It ends, with all that runs on it, when this is dropped or flipcheck is killed.
pub struct Desktop {
    keeper: Child,
    folder: PathBuf,
    entrance: Vec<OsString>,
    display: String,
}

impl Desktop {
    /// A desktop for native programs. They get the same graphics drivers as the peers do.
    pub fn without_wine() -> Result<Self, TargetError> {
        Self::start(&Wine::find().unwrap_or(Wine::Users(String::new())), Path::new(""))
    }

    pub(super) fn with(wine: &Wine) -> Result<Self, TargetError> {
        fs::create_dir_all(cache())?;
        if !wine.template().join("ready").exists() {
            eprintln!("Making a Wine prefix in {}; this happens once.", wine.template().display());
        }
        Self::start(wine, &wine.template())
    }

    fn start(wine: &Wine, template: &Path) -> Result<Self, TargetError> {
        let tools = [("Xvfb", "xvfb"), ("xauth", "xauth"), ("bwrap", "bubblewrap")];
        let paths = env::var_os("PATH").unwrap_or_default();
        let is_missing = |tool| !env::split_paths(&paths).any(|folder| folder.join(tool).is_file());
        if let Some((tool, package)) =
            tools[..2 + usize::from(wine.is_private())].iter().find(|(tool, _)| is_missing(tool))
        {
            return Err(TargetError::Unavailable(format!("{tool} is missing: install the package {package}")));
        }
        let (folder, log) = (tempfile::tempdir()?.keep(), tempfile::NamedTempFile::new()?);
        let entrance = wine.entrance(&folder);
        let mut command = Command::new("sh");
        command.args(["-c", include_str!("desktop.sh"), "desktop.sh"]).arg(&folder).arg(template).args(&entrance);
        furnish(&mut command, &folder).stderr(log.reopen()?);
        let log: File = log.into_file();
        let mut desktop = Self { keeper: detach(&mut command).spawn()?, folder, entrance, display: String::new() };

        let announced = BufReader::new(desktop.keeper.stdout.take().expect("the output is piped")).lines().next();
        desktop.display = announced.transpose()?.ok_or_else(|| {
            let cause = BufReader::new(log).lines().map_while(Result::ok).last().unwrap_or_default();
            TargetError::Unavailable(format!("the private desktop does not start: {cause}"))
        })?;
        Ok(desktop)
    }

    /// A command that runs `program` on this desktop.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(&self.entrance[0]);
        furnish(&mut command, &self.folder).args(&self.entrance[1..]).arg(program).env("DISPLAY", &self.display);
        command
    }

    /// A command that runs a Windows program, with `d3d9` as Wine's load order for that DLL.
    pub(super) fn wine(&self, program: &Path, d3d9: &str) -> Command {
        let mut command = self.command("wine");
        command.arg(program).env("WINEDLLOVERRIDES", format!("{QUIET_OVERRIDES};d3d9={d3d9}"));
        command
    }

    /// A folder that goes with the desktop. The Wine prefix is `prefix` in it.
    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }
}

fn furnish<'a>(command: &'a mut Command, folder: &Path) -> &'a mut Command {
    by_default(command, DEFAULTS);
    // Debian's Wine 10 aborts when TMPDIR is set.
    for name in ["WAYLAND_DISPLAY", "WINEARCH", "TMPDIR"] {
        command.env_remove(name);
    }
    command.env("WINEPREFIX", folder.join("prefix")).env("WINEDLLOVERRIDES", QUIET_OVERRIDES);
    command.env("XAUTHORITY", folder.join("Xauthority"))
}

impl Drop for Desktop {
    fn drop(&mut self) {
        // Waiting closes the keeper's input first, which is its signal.
        let _ = self.keeper.wait();
    }
}
