//! How a Windows program is started on a target's `d3d9.dll`.

use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use flipcheck_runner::{DLL_VARIABLE, PRIVATE_VARIABLE};

use super::desktop::{Desktop, Wine};
use super::files::{self, Width};
use super::{TargetError, TargetSpec};

const DLL: &str = "d3d9.dll";

/// A Windows program, the `d3d9.dll` that it is to use, and the Wine that it needs anywhere but on Windows.
pub struct Runtime {
    program: PathBuf,
    /// `None` for the system's own.
    dll: Option<PathBuf>,
    /// The emulator's back end, where the DLL is the emulator.
    backend: Option<String>,
    desktop: Option<Desktop>,
}

fn unavailable<T>(why: String) -> Result<T, TargetError> {
    Err(TargetError::Unavailable(why))
}

impl Runtime {
    /// Prepares to run a program that loads `d3d9.dll` by name. Nothing is written beside it.
    pub fn for_program(spec: &TargetSpec, program: &Path) -> Result<Self, TargetError> {
        let width = Width::of(program)?;
        let runtime = Self::new(spec, width, path::absolute(program)?)?;
        let neighbour = fs::read(path::absolute(program)?.with_file_name(DLL)).ok();
        let wanted = runtime.dll.as_ref().map(fs::read).transpose()?;
        match (&runtime.desktop, wanted) {
            (Some(_), None) => {}
            (_, wanted) if wanted == neighbour => {}
            (Some(desktop), Some(wanted)) if neighbour.is_none() => {
                let windows = desktop.folder().join("prefix/drive_c/windows");
                let narrow = Some(windows.join("syswow64")).filter(|folder| width == Width::Bits32 && folder.exists());
                let place = narrow.unwrap_or_else(|| windows.join("system32")).join(DLL);
                // It is a link to the shared prefix's file, which must stay as it is.
                fs::remove_file(&place)?;
                fs::write(place, wanted)?;
            }
            _ if neighbour.is_none() => {
                return unavailable(format!("on Windows, copy {DLL} beside {}", program.display()));
            }
            _ => return unavailable(format!("{} would load the {DLL} beside it instead of {spec}", program.display())),
        }
        Ok(runtime)
    }

    pub(super) fn for_runner(spec: &TargetSpec) -> Result<Self, TargetError> {
        let width = if let TargetSpec::Dll(path) = spec { Width::of(path)? } else { Width::OWN };
        let is_own_runner = cfg!(windows) && width == Width::OWN;
        check_system(spec)?;
        Self::new(
            spec,
            width,
            if is_own_runner { env::current_exe()? } else { files::built(width, "flipcheck-runner.exe")? },
        )
    }

    fn new(spec: &TargetSpec, width: Width, program: PathBuf) -> Result<Self, TargetError> {
        check_system(spec)?;
        let wine = (!cfg!(windows)).then(Wine::find).transpose()?;
        let dll = match spec {
            TargetSpec::Wine | TargetSpec::Windows => None,
            TargetSpec::Cpu | TargetSpec::Vulkan => Some(files::built(width, DLL)?),
            TargetSpec::Dxvk => Some(files::dxvk(width, wine.as_ref().is_some_and(Wine::is_private))?),
            TargetSpec::Dll(path) if Width::of(path)? == width => Some(path::absolute(path)?),
            TargetSpec::Dll(path) => {
                let (bits, dll, program) = (width.pick(32, 64), path.display(), program.display());
                return unavailable(format!("{program} is a {bits}-bit program, and {dll} is not a {bits}-bit DLL"));
            }
        };
        let desktop = wine.as_ref().map(Desktop::with).transpose()?;
        // The private tree hides the system's own files.
        let in_sight = |path: PathBuf| match (&desktop, path.file_name()) {
            (Some(desktop), Some(name)) if path.starts_with("/usr") => {
                let copy = desktop.folder().join(name);
                fs::copy(&path, &copy).map(|_| copy)
            }
            _ => Ok(path),
        };
        let (program, dll) = (in_sight(program)?, dll.map(in_sight).transpose()?);
        Ok(Self { program, dll, backend: spec.is_emulator().then(|| spec.to_string()), desktop })
    }

    pub(super) fn program(&self) -> &Path {
        &self.program
    }

    /// The command that runs the program, for as long as this lives.
    pub fn command(&self) -> Command {
        // After the DLL under test comes Wine's own, for a wrapper to load.
        let order = if self.dll.is_some() { "n,b" } else { "b" };
        let under_wine = |desktop: &Desktop| desktop.wine(&self.program, order);
        let mut command = self.desktop.as_ref().map_or_else(|| Command::new(&self.program), under_wine);
        command.envs(self.backend.iter().map(|backend| ("FLIPCHECK_BACKEND", backend)));
        command
    }

    pub(super) fn runner(&self) -> Command {
        let mut command = self.command();
        match (&self.dll, &self.desktop) {
            (None, _) => command.env(DLL_VARIABLE, DLL),
            (Some(path), None) => command.env(DLL_VARIABLE, path),
            (Some(path), Some(_)) => command.env(DLL_VARIABLE, format!("Z:{}", path.display()).replace('/', "\\")),
        };
        command.envs(self.desktop.iter().map(|_| (PRIVATE_VARIABLE, "1")));
        if ["WINEDEBUG", "DXVK_LOG_LEVEL"].iter().all(|name| env::var_os(name).is_none()) {
            command.stderr(Stdio::null());
        }
        command
    }
}

fn check_system(spec: &TargetSpec) -> Result<(), TargetError> {
    match (spec, cfg!(windows)) {
        (TargetSpec::Windows, false) => {
            unavailable("the windows target needs Windows: run the flipcheck.exe that `make dist` builds there".into())
        }
        (TargetSpec::Wine | TargetSpec::Dxvk, true) => {
            unavailable(format!("on Windows, name {spec}'s DLL with --target dll:PATH"))
        }
        _ => Ok(()),
    }
}
