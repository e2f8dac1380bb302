//! The pass that brings a case's hardware back towards the default, so that a script states only what it needs.

use std::sync::Arc;

use flipcheck_api::{Format, Hardware, Monitor, Rotation};

use super::Shrinker;
use crate::fuzz::session::Case;

/// Each takes one part of the hardware from the default.
const CHANGES: &[fn(&mut Hardware, Hardware)] = &[
    |own, usual| *own = Hardware { monitors: std::mem::take(&mut own.monitors), ..usual },
    |own, _| own.monitors.truncate(1),
    |own, usual| (own.system, own.overlay) = (usual.system, usual.overlay),
    |own, usual| own.overlay = usual.overlay,
    |own, usual| own.render_formats = usual.render_formats,
    |own, usual| own.plain_formats = usual.plain_formats,
    |own, usual| own.depth_formats = usual.depth_formats,
    |own, usual| own.conversions = usual.conversions,
    |own, usual| own.multisampling = usual.multisampling,
    |own, usual| own.intervals = usual.intervals,
    |own, usual| own.read_scanline = usual.read_scanline,
    |own, usual| own.fullscreen_gamma = usual.fullscreen_gamma,
    |own, usual| own.fullscreen_alpha = usual.fullscreen_alpha,
    |own, usual| own.linear_to_srgb = usual.linear_to_srgb,
    |own, usual| own.render_targets = usual.render_targets,
    |own, usual| own.max_extent = usual.max_extent,
    |own, usual| own.memory = usual.memory,
    |own, _| each_monitor(own, |monitor| monitor.rotation = Rotation::IDENTITY),
    |own, _| each_monitor(own, |monitor| monitor.desktop.format = Format::X8R8G8B8),
    |own, _| each_monitor(own, |monitor| monitor.raw_modes.clear()),
    |own, _| each_monitor(own, |monitor| monitor.broken_modes.clear()),
    |own, _| each_monitor(own, |it| it.modes = Monitor::with_sizes(it.origin, it.desktop.size(), &[]).modes),
    |own, usual| own.monitors = usual.monitors,
];

fn each_monitor(hardware: &mut Hardware, change: impl FnMut(&mut Monitor)) {
    hardware.monitors.iter_mut().for_each(change);
}

impl Shrinker<'_, '_> {
    pub(super) fn simplify_hardware(&mut self) {
        for change in CHANGES {
            let Some(mut hardware) = self.best.case.hardware.as_deref().cloned() else { return };
            change(&mut hardware, Hardware::default());
            self.attempt(Case { hardware: Some(Arc::new(hardware)), inputs: self.inputs().to_vec() });
        }
        self.attempt(Case { hardware: None, inputs: self.inputs().to_vec() });
    }
}
