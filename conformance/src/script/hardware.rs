//! The `hardware` and `monitor` lines: a machine, written as its differences from the default one.

use flipcheck_api::{
    Color, DisplayMode, Format, Hardware, Interval, MAX_WINDOW_EXTENT, Monitor, MultiSample, Overlay, OverlayCaps,
    Point, Rect, Rotation, Size, System, Timing,
};

use super::arguments::arrange;
use super::error::{Fault, Parsed};
use super::read_value::{mode, read_field};
use super::syntax::{Expr, Item};
use super::write_value::{self, join, list, spell_field};

const MAX_MONITORS: usize = 16;

/// A value of a `hardware` or `monitor` line.
trait Setting {
    fn read<'s>(&mut self, value: &Expr<'s>) -> Parsed<'s, ()>;
    fn spell(&mut self) -> String;
}

type Settings<'a> = Vec<(&'static str, &'a mut dyn Setting)>;

macro_rules! field_settings {
    ($($type:ty),*) => {$(
        impl Setting for $type {
            fn read<'s>(&mut self, value: &Expr<'s>) -> Parsed<'s, ()> {
                read_field(self, value)
            }
            fn spell(&mut self) -> String {
                spell_field(self)
            }
        }
    )*};
}
field_settings!(u32, u64, bool, Color, Size, Point, Format, MultiSample, Interval, OverlayCaps, Rotation);

macro_rules! choice_settings {
    ($($type:ident, $what:literal: $($choice:ident),*;)*) => {$(
        impl Setting for $type {
            fn read<'s>(&mut self, value: &Expr<'s>) -> Parsed<'s, ()> {
                let found = [$(Self::$choice),*].into_iter().find(|choice| value.is(&format!("{choice:?}")));
                *self = found.ok_or_else(|| Fault::unknown(value.text, $what, [$(stringify!($choice)),*]))?;
                Ok(())
            }
            fn spell(&mut self) -> String {
                format!("{self:?}")
            }
        }
    )*};
}
choice_settings! {
    System, "system": Xpdm, Vista, Windows7;
    Timing, "timing": Virtual, Live, Recorded;
}

impl Setting for DisplayMode {
    fn read<'s>(&mut self, value: &Expr<'s>) -> Parsed<'s, ()> {
        *self = mode(value)?;
        let is_possible = |side| (1..=MAX_WINDOW_EXTENT).contains(&side);
        if is_possible(self.width) && is_possible(self.height) && Format::BACK_BUFFERS.contains(&self.format) {
            return Ok(());
        }
        let help = format!("each side is from 1 to {MAX_WINDOW_EXTENT}, in a back-buffer format");
        Err(Fault::new(value.text, "no monitor has this mode").help(help))
    }

    fn spell(&mut self) -> String {
        write_value::mode(self)
    }
}

impl<T: Setting + Default> Setting for Vec<T> {
    fn read<'s>(&mut self, value: &Expr<'s>) -> Parsed<'s, ()> {
        let members = value.members().iter().filter(|member| !member.is("none"));
        *self = members.clone().map(|_| T::default()).collect();
        self.iter_mut().zip(members).try_for_each(|(setting, member)| setting.read(member))
    }

    fn spell(&mut self) -> String {
        list(self.iter_mut().map(Setting::spell))
    }
}

impl<A: Setting, B: Setting> Setting for (A, B) {
    fn read<'s>(&mut self, value: &Expr<'s>) -> Parsed<'s, ()> {
        let [first, second] = value.values("").ok_or_else(|| Fault::expected(value.text, "a pair: (a, b)"))?;
        self.0.read(first).and_then(|()| self.1.read(second))
    }

    fn spell(&mut self) -> String {
        format!("({}, {})", self.0.spell(), self.1.spell())
    }
}

fn read_settings<'s>(items: &[Item<'s>], settings: Settings<'_>) -> Parsed<'s, ()> {
    let values = arrange(items, &settings.iter().map(|&(name, _)| name).collect::<Vec<_>>())?;
    settings
        .into_iter()
        .zip(values)
        .try_for_each(|((_, setting), value)| value.map_or(Ok(()), |value| setting.read(value)))
}

/// ` name=value` for each of `settings` that is not as in `usual`.
fn differences(settings: Settings<'_>, usual: Settings<'_>) -> String {
    let pairs = settings.into_iter().zip(usual).map(|((name, own), (_, usual))| (name, own.spell(), usual.spell()));
    join(pairs.filter(|(_, own, usual)| own != usual).map(|(name, own, _)| format!(" {name}={own}")), "")
}

/// A [`Hardware`] whose overlay has settings even while it is off.
struct Machine {
    hardware: Hardware,
    has_overlay: bool,
    overlay: Overlay,
}

impl Machine {
    fn new(hardware: Hardware) -> Self {
        let overlay = hardware.overlay.clone().or(Hardware::default().overlay).expect("the default has an overlay");
        Self { has_overlay: hardware.overlay.is_some(), hardware, overlay }
    }

    fn settings(&mut self) -> Settings<'_> {
        // Taken apart in full, so that a new member cannot be forgotten here.
        #[rustfmt::skip]
        let Hardware {
            timing, system, monitors: _, render_formats, plain_formats, depth_formats, conversions, multisampling,
            intervals, read_scanline, fullscreen_gamma, fullscreen_alpha, linear_to_srgb, overlay: _, render_targets,
            max_extent, memory,
        } = &mut self.hardware;
        let Overlay { caps, max_size, formats, key } = &mut self.overlay;
        vec![
            ("system", system),
            ("timing", timing),
            ("render_formats", render_formats),
            ("plain_formats", plain_formats),
            ("depth_formats", depth_formats),
            ("conversions", conversions),
            ("multisampling", multisampling),
            ("intervals", intervals),
            ("read_scanline", read_scanline),
            ("fullscreen_gamma", fullscreen_gamma),
            ("fullscreen_alpha", fullscreen_alpha),
            ("linear_to_srgb", linear_to_srgb),
            ("overlay", &mut self.has_overlay),
            ("overlay_caps", caps),
            ("overlay_max_size", max_size),
            ("overlay_formats", formats),
            ("overlay_key", key),
            ("render_targets", render_targets),
            ("max_extent", max_extent),
            ("memory", memory),
        ]
    }
}

pub(super) fn read_hardware<'s>(items: &[Item<'s>], hardware: &mut Hardware) -> Parsed<'s, ()> {
    let mut machine = Machine::new(hardware.clone());
    read_settings(items, machine.settings())?;
    *hardware = Hardware { overlay: machine.has_overlay.then_some(machine.overlay), ..machine.hardware };
    match (impossibility(hardware), items.first()) {
        (Some(why), Some(first)) => Err(Fault::new(first.name.unwrap_or(first.value.text), why)),
        _ => Ok(()),
    }
}

/// What makes `hardware` something that the model has no words for.
fn impossibility(hardware: &Hardware) -> Option<String> {
    let colors = [&Format::BACK_BUFFERS[..], &Format::YUV].concat();
    let converted: Vec<_> = hardware.conversions.iter().flat_map(|&(source, target)| [source, target]).collect();
    let lists: [(&str, &[Format], &[Format]); 5] = [
        ("render_formats", &hardware.render_formats, &Format::BACK_BUFFERS),
        ("plain_formats", &hardware.plain_formats, &colors),
        ("depth_formats", &hardware.depth_formats, &Format::DEPTH_STENCILS),
        ("conversions", &converted, &colors),
        ("overlay_formats", hardware.overlay.as_ref().map_or(&[], |overlay| &overlay.formats), &colors),
    ];
    let stray = lists.into_iter().find_map(|(name, formats, possible)| {
        formats.iter().find(|format| !possible.contains(format)).map(|format| format!("`{name}` cannot hold {format}"))
    });
    let limits =
        [("render_targets", hardware.render_targets, 4), ("max_extent", hardware.max_extent, MAX_WINDOW_EXTENT)];
    let beyond = limits.into_iter().find(|(_, value, most)| !(1..=*most).contains(value));
    stray.or(beyond.map(|(name, _, most)| format!("`{name}` is from 1 to {most}")))
}

/// What a `monitor` line says.
struct Panel {
    monitor: Monitor,
    sizes: Vec<Size>,
}

impl Panel {
    /// The monitor that a line gives when it says nothing but `desktop`, if that.
    fn usual(desktop: Option<DisplayMode>, before: &[Monitor]) -> Self {
        let origin = before.last().map_or_else(Point::default, |last| {
            let turned = [Rotation::BY_90, Rotation::BY_270].contains(&last.rotation);
            let size = if turned { last.desktop.size().transposed() } else { last.desktop.size() };
            Point::new(Rect::at(last.origin, size).right, last.origin.y)
        });
        let monitor = match desktop {
            Some(desktop) => {
                Monitor { desktop, modes: modes(desktop, &[]), ..Monitor::with_sizes(origin, Size::default(), &[]) }
            }
            None => Monitor { origin, ..Hardware::default().monitors.swap_remove(0) },
        };
        Self { monitor, sizes: Vec::new() }
    }

    fn settings(&mut self) -> Settings<'_> {
        let Monitor { origin, desktop, rotation, modes, raw_modes, broken_modes } = &mut self.monitor;
        vec![
            ("desktop", desktop),
            ("at", origin),
            ("rotation", rotation),
            ("sizes", &mut self.sizes),
            ("modes", modes),
            ("raw_modes", raw_modes),
            ("broken_modes", broken_modes),
        ]
    }
}

/// The modes that `sizes` stands for. The desktop's is always among them.
fn modes(desktop: DisplayMode, sizes: &[Size]) -> Vec<DisplayMode> {
    let mut modes = Monitor::with_sizes(Point::default(), desktop.size(), sizes).modes;
    if !modes.contains(&desktop) {
        modes.push(desktop);
    }
    modes
}

pub(super) fn read_monitor<'s>(word: &'s str, items: &[Item<'s>], before: &[Monitor]) -> Parsed<'s, Monitor> {
    if before.len() == MAX_MONITORS {
        return Err(Fault::new(word, format!("a machine has at most {MAX_MONITORS} monitors")));
    }
    let desktop = items.iter().find(|item| item.name.is_none_or(|name| name.eq_ignore_ascii_case("desktop")));
    let mut panel = Panel::usual(desktop.map(|item| mode(&item.value)).transpose()?, before);
    read_settings(items, panel.settings())?;
    let Panel { mut monitor, sizes } = panel;
    if !sizes.is_empty() {
        monitor.modes = modes(monitor.desktop, &sizes);
    }
    let reach = monitor.origin.x.unsigned_abs().max(monitor.origin.y.unsigned_abs());
    if Rotation::NAMES.name_of(monitor.rotation.0).is_none() {
        Err(Fault::new(word, "a monitor's rotation is IDENTITY, 90, 180 or 270"))
    } else if sizes.iter().any(|size| size.area() == 0 || size.width.max(size.height) > MAX_WINDOW_EXTENT) {
        Err(Fault::new(word, format!("each side of a monitor's sizes is from 1 to {MAX_WINDOW_EXTENT}")))
    } else if reach > MAX_WINDOW_EXTENT * MAX_MONITORS as u32 {
        Err(Fault::new(word, "this monitor is too far from the desktop's origin"))
    } else {
        Ok(monitor)
    }
}

/// The lines that describe `hardware`.
pub(super) fn hardware_lines(hardware: &Hardware) -> Vec<String> {
    let usual = Hardware::default();
    let settings = differences(Machine::new(hardware.clone()).settings(), Machine::new(usual.clone()).settings());
    let monitors = if hardware.monitors == usual.monitors { &[][..] } else { &hardware.monitors };
    let first = (monitors.is_empty() || !settings.is_empty()).then(|| format!("hardware{settings}"));
    first
        .into_iter()
        .chain((0..monitors.len()).map(|index| monitor_line(&monitors[index], &monitors[..index])))
        .collect()
}

fn monitor_line(monitor: &Monitor, before: &[Monitor]) -> String {
    let line = |desktop: Option<DisplayMode>| {
        let (mut own, mut usual) =
            (Panel { monitor: monitor.clone(), sizes: Vec::new() }, Panel::usual(desktop, before));
        let sizes: Vec<_> = monitor.modes.iter().take(monitor.modes.len() / 3).skip(1).map(DisplayMode::size).collect();
        if monitor.modes != usual.monitor.modes && !sizes.is_empty() && monitor.modes == modes(monitor.desktop, &sizes)
        {
            (own.sizes, own.monitor.modes) = (sizes, usual.monitor.modes.clone());
        }
        let desktop = desktop.map(|desktop| format!(" {}", write_value::mode(&desktop))).unwrap_or_default();
        format!("monitor{desktop}{}", differences(own.settings(), usual.settings()))
    };
    let is_default = monitor.desktop == Panel::usual(None, before).monitor.desktop;
    let full = line(Some(monitor.desktop));
    is_default.then(|| line(None)).filter(|short| short.len() < full.len()).unwrap_or(full)
}
