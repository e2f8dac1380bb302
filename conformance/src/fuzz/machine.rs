//! The hardware that a case runs on, for targets that can take any.

use flipcheck_api::{
    Color, DisplayMode, Format, Hardware, Interval, Monitor, MultiSample, Overlay, OverlayCaps, Point, Rotation,
    ScanLineOrdering, Size, System,
};

use super::dice::Dice;

pub(super) const ROTATIONS: [Rotation; 4] = [Rotation::IDENTITY, Rotation::BY_90, Rotation::BY_180, Rotation::BY_270];

/// A machine whose monitors are a little larger than `extent`, the case's largest ordinary surface.
pub(super) fn machine(dice: &mut Dice, extent: u32) -> Hardware {
    let mut hardware = Hardware {
        system: if dice.one_in(10) { dice.of(&[System::Vista, System::Vista, System::Xpdm]) } else { System::Windows7 },
        monitors: vec![monitor(dice, Point::default(), extent)],
        max_extent: extent * dice.of(&[4, 8]),
        ..Hardware::default()
    };
    if dice.one_in(3) {
        let first = &hardware.monitors[0];
        // Far enough that the monitors never overlap, whatever their modes and rotations.
        let gap = first.desktop.width as i32;
        let origin = dice.of(&[Point::new(gap, 0), Point::new(gap, 0), Point::new(gap, -2), Point::new(0, gap)]);
        hardware.monitors.push(monitor(dice, origin, extent));
    }
    if dice.one_in(3) {
        weaken(dice, &mut hardware, extent);
    }
    if hardware.system != System::Windows7 {
        hardware.overlay = None;
    }
    hardware
}

/// The desktop's mode is the widest.
fn monitor(dice: &mut Dice, origin: Point, extent: u32) -> Monitor {
    let desktop = Size::new(extent * 3 / 2 + dice.below(3), extent + dice.below(3));
    let others = [Size::new(extent, extent * 3 / 4), Size::new(extent - 1, extent / 2 + 1)];
    let mut monitor = Monitor::with_sizes(origin, desktop, &others);
    let extra = |width, hertz| DisplayMode::new(width, extent * 3 / 4, hertz, Format::X8R8G8B8);
    monitor.raw_modes.push(extra(extent + 1, 60));
    monitor.broken_modes.push(extra(extent + 2, 60));
    if dice.one_in(4) {
        monitor.modes.push(extra(extent, 75));
        monitor.modes.push(DisplayMode { ordering: ScanLineOrdering::INTERLACED, ..extra(extent - 2, 60) });
        monitor.modes.push(DisplayMode { format: Format::X1R5G5B5, ..extra(extent, 60) });
    }
    if dice.one_in(12) {
        monitor.desktop.format = Format::R5G6B5;
    }
    if dice.one_in(4) {
        monitor.rotation = dice.of(&ROTATIONS);
    }
    monitor
}

/// Takes capabilities away, each by its own chance.
fn weaken(dice: &mut Dice, hardware: &mut Hardware, extent: u32) {
    let desktop_formats = [Format::X8R8G8B8, Format::R5G6B5];
    hardware.render_formats.retain(|format| desktop_formats.contains(format) || !dice.one_in(4));
    hardware.plain_formats.retain(|format| desktop_formats.contains(format) || !dice.one_in(6));
    hardware.depth_formats.retain(|_| !dice.one_in(4));
    hardware.conversions.retain(|_| !dice.one_in(5));
    hardware.multisampling.retain(|_| !dice.one_in(3));
    if dice.one_in(4) {
        hardware.multisampling.push((MultiSample::SAMPLES_8, 3));
    }
    let slow = Interval::TWO | Interval::THREE | Interval::FOUR;
    hardware.intervals = Interval::ALL.without(Interval(dice.bits(slow.0, 2)));
    hardware.read_scanline = !dice.one_in(3);
    hardware.fullscreen_gamma = !dice.one_in(3);
    hardware.fullscreen_alpha = !dice.one_in(3);
    hardware.linear_to_srgb = !dice.one_in(3);
    hardware.render_targets = dice.between(1, 4);
    hardware.overlay = hardware.overlay.take().filter(|_| !dice.one_in(5)).map(|full| overlay(dice, full, extent));
    if dice.one_in(5) {
        hardware.memory = u64::from(extent * extent) * u64::from(dice.between(4, 64));
    }
}

fn overlay(dice: &mut Dice, mut overlay: Overlay, extent: u32) -> Overlay {
    overlay.caps = OverlayCaps::ALL.without(OverlayCaps(dice.bits(OverlayCaps::ALL.0, 4)));
    overlay.formats.retain(|_| !dice.one_in(5));
    overlay.key = Color(dice.word() | 0xff00_0000);
    if dice.one_in(3) {
        overlay.max_size = Size::new(extent * 3 / 4, extent * 3 / 4);
    }
    overlay
}
