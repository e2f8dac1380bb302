//! Compiles the Vulkan back end's shaders from WGSL to SPIR-V, so that no shader SDK is needed.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};

const SHADERS: &str = "src/engine/vulkan/shaders";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={SHADERS}");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for entry in fs::read_dir(SHADERS)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "wgsl") {
            compile(&path, &out)?;
        }
    }
    Ok(())
}

/// Writes `NAME.spv` for each entry point, or stops the build with the compiler's own diagnostic.
fn compile(path: &Path, out: &Path) -> Result<(), Box<dyn Error>> {
    let source = fs::read_to_string(path)?;
    let name = path.display().to_string();
    let module = naga::front::wgsl::parse_str(&source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string_with_path(&source, &name)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty())
        .validate(&module)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string_with_path(&source, &name)));
    // The shaders are trusted and their loops are short, so they do without a browser's guards.
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::empty(),
        force_loop_bounding: false,
        ..Default::default()
    };
    for entry in &module.entry_points {
        let pipeline = spv::PipelineOptions { shader_stage: entry.stage, entry_point: entry.name.clone() };
        let words = spv::write_vec(&module, &info, &options, Some(&pipeline))?;
        let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        fs::write(out.join(&entry.name).with_extension("spv"), bytes)?;
    }
    Ok(())
}
