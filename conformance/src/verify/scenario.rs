//! The scenarios: small sets of devices and inputs, each of which can be explored to the end.

use flipcheck_api::{Event, Input, Method, PresentFlags};

use super::menu::{Menu, Move};

const DESKTOP: &str =
    "monitor 8x6 sizes=[4x3]\nmonitor 8x6 sizes=[4x3]\nwindow main 4x3 at (0, 0)\nwindow side 4x3 at (4, 3)";
/// Parameters that no reading refuses.
const FALLBACK: &str = "BackBufferWidth=4, BackBufferHeight=3, Windowed=TRUE, SwapEffect=COPY, hDeviceWindow=side, PresentationInterval=IMMEDIATE";
const ALL_EFFECTS: &[&str] = &["DISCARD", "FLIP", "COPY", "OVERLAY", "FLIPEX"];
const BOTH: &[bool] = &[true, false];

/// One side of presentation: the devices that matter to it, and what may happen to them.
///
/// Moves are script lines. One that starts with `ex` or `9` is for that runtime alone, and one that starts with `+` is
/// left out when scenarios are crossed. `{present}` is the runtime's own present call, and `{windowed}` and `{full}` are
/// the device's parameters, in a window and in full screen.
struct Facet {
    name: &'static str,
    /// Whether the runtime is 9Ex.
    runtimes: &'static [bool],
    effects: &'static [&'static str],
    windowed: &'static [bool],
    flags: &'static [&'static str],
    /// Whether frames wait for blanks. Otherwise the interval is IMMEDIATE.
    queues: bool,
    moves: &'static str,
}

const PLAIN: Facet = Facet {
    name: "",
    runtimes: BOTH,
    effects: ALL_EFFECTS,
    windowed: &[true],
    flags: &["0"],
    queues: false,
    moves: "",
};

const QUEUE: Facet = Facet {
    name: "queue",
    windowed: BOTH,
    queues: true,
    moves: "ex dev.PresentEx(dwFlags=DONOTWAIT)
        ex dev.PresentEx(dwFlags=FORCEIMMEDIATE)
        ex dev.SetMaximumFrameLatency(1)
        + 9 chain = dev.GetSwapChain()
        + 9 chain.Present(dwFlags=DONOTWAIT)
        + 9 chain.Release()
        gpu_busy on
        gpu_busy off
        gpu_finish",
    ..PLAIN
};

const FACETS: &[Facet] = &[
    QUEUE,
    Facet {
        name: "donotflip",
        runtimes: &[true],
        windowed: BOTH,
        queues: true,
        moves: "dev.PresentEx(dwFlags=DONOTFLIP)
            + dev.PresentEx(dwFlags=DONOTFLIP | DONOTWAIT)
            + dev.PresentEx(dwFlags=DONOTFLIP | FORCEIMMEDIATE)
            + dev.PresentEx(dwFlags=FORCEIMMEDIATE)
            + dev.WaitForVBlank()
            + settle",
        ..PLAIN
    },
    Facet {
        name: "statistics",
        runtimes: &[true],
        effects: &["FLIPEX", "FLIP"],
        windowed: BOTH,
        queues: true,
        moves: "chain = dev.GetSwapChain()
            chain.GetPresentStats()
            + dev.PresentEx(dwFlags=FORCEIMMEDIATE)
            + dev.PresentEx(dwFlags=DONOTFLIP | DONOTWAIT)",
        ..PLAIN
    },
    Facet {
        name: "rotation",
        flags: &["0", "NOAUTOROTATE"],
        moves: "rotate 90
            rotate IDENTITY
            + rotate 180
            + rotate 270
            dev.Reset({full})
            dev.Reset({full_turned})
            + ex dev.ResetEx({full}, pFullscreenDisplayMode=4x3@60)
            + ex dev.ResetEx({full}, pFullscreenDisplayMode=3x4@60)
            look monitor 0
            look main",
        ..PLAIN
    },
    Facet {
        name: "loss",
        effects: &["DISCARD", "COPY", "FLIPEX"],
        queues: true,
        moves: "dev.TestCooperativeLevel()
            ex dev.CheckDeviceState(main)
            dev.Reset({full})
            lose_focus
            gain_focus
            + minimize main
            + restore main
            + lock_screen on
            + lock_screen off
            + other_full_screen on
            + change_mode 4x3
            + change_mode 8x6",
        ..PLAIN
    },
    Facet {
        name: "reset",
        effects: &["DISCARD", "COPY", "FLIPEX"],
        moves: "dev.TestCooperativeLevel()
            + dev.Reset({full})
            dev.Reset(BackBufferWidth=4, BackBufferHeight=3, Windowed=TRUE, SwapEffect=COPY, BackBufferCount=2)
            target = dev.CreateRenderTarget(4, 3, X8R8G8B8)
            target.Release()
            + back = dev.GetBackBuffer()
            + back.Release()
            + 9 block = dev.CreateStateBlock(ALL)
            + 9 block.Release()",
        ..PLAIN
    },
    Facet {
        name: "failure",
        queues: true,
        moves: "dev.TestCooperativeLevel()
            ex dev.CheckDeviceState(main)
            + dev.Reset({full})
            other_hang
            hang dev
            + remove_driver
            + memory_pressure on
            + memory_pressure off",
        ..PLAIN
    },
    Facet {
        name: "windows",
        flags: &["0", "DEVICECLIP"],
        moves: "ex dev.CheckDeviceState(main)
            move main to (6, 0)
            move main to (0, 0)
            + move main to (9, 0)
            resize main 2x2
            resize main 4x3
            + cover main ALL
            + cover main NONE
            + composition off
            + composition on
            + ex dev.PresentEx(dwFlags=VIDEO_RESTRICT_TO_MONITOR)
            + destroy main
            look main",
        ..PLAIN
    },
    Facet {
        name: "depth",
        flags: &["0", "DISCARD_DEPTHSTENCIL"],
        moves: "depth = dev.CreateDepthStencilSurface(4, 3, D24S8)
            dev.SetDepthStencilSurface(depth)
            depth.Release()
            + auto = dev.GetDepthStencilSurface()
            + dev.SetDepthStencilSurface(auto)
            + auto.Release()
            dev.SetDepthStencilSurface(NULL)
            + dev.Clear(Flags=ZBUFFER | STENCIL, Z=1)
            + ex dev.PresentEx(dwFlags=DONOTFLIP)",
        ..PLAIN
    },
    Facet {
        name: "access",
        flags: &["0", "LOCKABLE_BACKBUFFER"],
        moves: "back = dev.GetBackBuffer()
            back.LockRect()
            back.UnlockRect()
            back.Release()
            + back.GetDC()
            + back.ReleaseDC()
            dev.BeginScene()
            dev.EndScene()
            + dev.ColorFill(back, NULL, 0xff000000)
            + dev.GetRasterStatus()
            + scan 128
            + thread 1
            + thread 0",
        ..PLAIN
    },
    Facet {
        name: "overlay",
        runtimes: &[true],
        effects: &["OVERLAY"],
        queues: true,
        moves: "dev.PresentEx(dwFlags=HIDEOVERLAY)
            dev.PresentEx(dwFlags=UPDATEOVERLAYONLY)
            + dev.PresentEx(dwFlags=UPDATECOLORKEY)
            + move main to (1, 0)
            + move main to (9, 0)
            + move main to (0, 0)
            + composition off
            other_overlay on
            other_overlay off
            look main
            look capture 0",
        ..PLAIN
    },
    Facet {
        name: "protection",
        runtimes: &[true],
        flags: &["RESTRICTED_CONTENT", "RESTRICT_SHARED_RESOURCE_DRIVER"],
        moves: "channel = dev.CreateAuthenticatedChannel(D3D9)
            channel.ConfigureSharedResource(HANDLE, TRUE)
            + channel.ConfigureSharedResource(HANDLE, FALSE)
            + channel.ConfigureSharedResource(DWM, TRUE)
            + dev.Reset({full})
            + dev.Reset(BackBufferWidth=4, BackBufferHeight=3, Windowed=TRUE, SwapEffect=COPY, PresentationInterval=IMMEDIATE)
            + dev.PresentEx(hDestWindowOverride=side)
            open_shared dev HANDLE
            + open_shared dev DWM
            look capture 0",
        ..PLAIN
    },
    Facet {
        name: "two-chains",
        queues: true,
        moves: "extra = dev.CreateAdditionalSwapChain(BackBufferWidth=4, BackBufferHeight=3, Windowed=TRUE, SwapEffect=FLIP, hDeviceWindow=side)
            + extra = dev.CreateAdditionalSwapChain({windowed})
            extra.Present()
            extra.Release()
            + dev.Reset({full})",
        ..PLAIN
    },
    Facet {
        name: "two-devices",
        effects: &["DISCARD", "FLIPEX"],
        moves: "rival = d3d.CreateDevice(hFocusWindow=side, {windowed})
            + rival = d3d.CreateDevice(Adapter=1, hFocusWindow=main, hDeviceWindow=side, {windowed})
            rival.Reset(hDeviceWindow=side, {full})
            + rival.Reset(hDeviceWindow=side, {windowed})
            rival.Release()
            + rival.TestCooperativeLevel()
            dev.TestCooperativeLevel()
            dev.Reset({full})
            + lose_focus
            + gain_focus",
        ..PLAIN
    },
];

/// Nothing but a new device is sure to cure a driver error, and nothing else here may be cured by one.
const DRIVER_ERROR: &str = "driver_error dev\ndev.Release()\ndev.TestCooperativeLevel()";
const COMPOSITION: &str = "chain = dev.GetSwapChain()\nchain.GetPresentStats()\ncomposition off\ncomposition on";
const LATENCIES: &str = "ex dev.SetMaximumFrameLatency(0)\nex dev.SetMaximumFrameLatency(20)
    ex dev.SetMaximumFrameLatency(30)\nex dev.SetMaximumFrameLatency(31)";

/// A named part of the search.
#[derive(Clone, Debug)]
pub struct Scenario {
    /// Its name, such as `queue` or `queue+loss`.
    pub name: String,
    /// It is explored once for each.
    pub(super) setups: Vec<Setup>,
}

/// One device, and what may happen to it.
#[derive(Clone, Debug)]
pub(super) struct Setup {
    ex: bool,
    effect: &'static str,
    count: u32,
    windowed: bool,
    interval: &'static str,
    flags: String,
    moves: String,
}

/// A setup, ready to be explored.
#[derive(Clone, Debug)]
pub(super) struct Stage {
    /// What happens first, and has one outcome.
    pub(super) prelude: Vec<Input>,
    pub(super) menu: Menu,
    /// Whether it ends with creation.
    pub(super) only_creates: bool,
    /// Whether the statistics can be asked for.
    pub(super) has_statistics: bool,
    /// Whether any chain can be protected.
    pub(super) has_secrets: bool,
}

impl Scenario {
    /// Every scenario. With `deep`, the bounds are wider and the scenarios are also crossed in pairs.
    pub fn all(deep: bool) -> Vec<Self> {
        let most = if deep { 5 } else { 3 };
        let mut all = vec![Self::creation()];
        all.extend(FACETS.iter().map(|facet| Self::alone(facet, most)));
        for (place, first) in FACETS.iter().enumerate().filter(|_| deep) {
            all.extend(FACETS[place + 1..].iter().map(|second| Self::crossed(first, second)));
        }
        all.retain(|scenario| !scenario.setups.is_empty());
        all
    }

    fn creation() -> Self {
        let each = |ex, effect| BOTH.iter().map(move |&windowed| Setup { windowed, ..Setup::new(ex, effect, "") });
        let setups = BOTH.iter().flat_map(|&ex| ALL_EFFECTS.iter().flat_map(move |effect| each(ex, effect)));
        Self { name: "creation".to_owned(), setups: setups.collect() }
    }

    fn alone(facet: &Facet, most: u32) -> Self {
        let mut setups =
            facet.setups(facet.flags.iter().map(|&flags| flags.to_owned()), &facet.moves.replace("+ ", ""));
        if facet.name == QUEUE.name {
            let latencies: String = (2..=most).map(|n| format!("\nex dev.SetMaximumFrameLatency({n})")).collect();
            setups = setups.iter().flat_map(|setup| setup.timings(most, &latencies)).collect();
            setups.push(Setup::new(true, "DISCARD", LATENCIES));
        } else if facet.name == "statistics" {
            setups.push(Setup { interval: "ONE", ..Setup::new(true, "FLIPEX", COMPOSITION) });
        } else if facet.name == "failure" {
            setups.extend(BOTH.iter().map(|&ex| Setup::new(ex, "DISCARD", DRIVER_ERROR)));
        }
        Self { name: facet.name.to_owned(), setups }
    }

    fn crossed(first: &Facet, second: &Facet) -> Self {
        let flags = first.flags.iter().flat_map(|one| second.flags.iter().map(move |other| format!("{one} | {other}")));
        let lines = first.moves.lines().chain(second.moves.lines()).map(str::trim);
        let moves = lines.filter(|line| !line.starts_with('+')).collect::<Vec<_>>().join("\n");
        let mut setups = Facet { queues: first.queues || second.queues, ..*first }.setups(flags, &moves);
        setups.retain(|setup| second.runtimes.contains(&setup.ex) && second.effects.contains(&setup.effect));
        Self { name: format!("{}+{}", first.name, second.name), setups }
    }
}

impl Facet {
    fn setups(&self, flags: impl Iterator<Item = String> + Clone, moves: &str) -> Vec<Setup> {
        let (mut setups, interval) = (Vec::new(), if self.queues { "ONE" } else { "IMMEDIATE" });
        for (&ex, &effect) in self.runtimes.iter().flat_map(|ex| self.effects.iter().map(move |effect| (ex, effect))) {
            let exists = ex || !matches!(effect, "OVERLAY" | "FLIPEX");
            for &windowed in self.windowed.iter().filter(|&&windowed| exists && (windowed || effect != "OVERLAY")) {
                setups.extend(flags.clone().map(|flags| Setup {
                    windowed,
                    interval,
                    flags,
                    ..Setup::new(ex, effect, moves)
                }));
            }
        }
        // Creation covers the flags that a runtime does not have.
        setups.retain(|setup| setup.ex || !setup.flags.contains("NOAUTOROTATE"));
        setups
    }
}

impl Setup {
    fn new(ex: bool, effect: &'static str, moves: &str) -> Self {
        let (count, flags) = (if effect == "COPY" { 1 } else { 2 }, "0".to_owned());
        Self { ex, effect, count, windowed: true, interval: "IMMEDIATE", flags, moves: moves.to_owned() }
    }

    /// This setup with each count of back buffers up to `most` and each kind of interval, and with `more` moves.
    fn timings(&self, most: u32, more: &str) -> Vec<Self> {
        let most = if self.effect == "COPY" { 1 } else { most.min(if self.ex { 30 } else { 3 }) };
        let intervals: &[_] = if self.windowed { &["ONE", "IMMEDIATE"] } else { &["ONE", "TWO", "IMMEDIATE"] };
        let with = |count, interval| Self { count, interval, moves: self.moves.clone() + more, ..self.clone() };
        (1..=most).flat_map(|count| intervals.iter().map(move |interval| with(count, interval))).collect()
    }

    /// Whether a runtime may go on refusing these parameters, so that the program needs plainer ones to fall back on.
    fn may_be_refused(&self) -> bool {
        let clashes =
            self.effect == "FLIPEX" && ["DEVICECLIP", "LOCKABLE"].iter().any(|flag| self.flags.contains(flag));
        clashes || self.moves.contains("destroy") || !self.windowed && self.flags.contains("RESTRICTED_CONTENT")
    }

    fn text(&self) -> String {
        let Self { effect, count, interval, flags, .. } = self;
        let depth = if self.moves.contains("Depth") {
            "EnableAutoDepthStencil=TRUE, AutoDepthStencilFormat=D24S8,"
        } else {
            ""
        };
        let shared = format!(
            "{depth} BackBufferFormat=X8R8G8B8, SwapEffect={effect}, BackBufferCount={count}, Flags={flags}, \
             PresentationInterval={interval}"
        );
        let sized = |width, height| format!("BackBufferWidth={width}, BackBufferHeight={height}, {shared}");
        let (ex, own) = (if self.ex { "Ex" } else { "" }, if self.windowed { "{windowed}" } else { "{full}" });
        let statistics = if self.moves.contains("Stats") { "| ENABLE_PRESENTSTATS" } else { "" };
        let mut text = format!(
            "{DESKTOP}\nd3d = Direct3DCreate9{ex}()
            dev = d3d.CreateDevice(hFocusWindow=main, BehaviorFlags=HARDWARE_VERTEXPROCESSING {statistics}, {own})\n"
        );
        if !self.moves.is_empty() {
            text += &format!("dev.Present{ex}()\nvblank\ndev.Reset({own})\n");
        }
        if self.may_be_refused() {
            text += &format!("dev.Reset({FALLBACK})\n");
            if self.moves.contains("rival") {
                // The rival alone obliges the program to present, which it does only through `dev`.
                text += &format!("dev = d3d.CreateDevice(hFocusWindow=main, {FALLBACK})\n");
            }
        }
        for line in
            self.moves.lines().map(str::trim).filter(|line| !line.starts_with(if self.ex { "9 " } else { "ex " }))
        {
            text += line.trim_start_matches("ex ").trim_start_matches("9 ");
            text.push('\n');
        }
        let windowed = format!("Windowed=TRUE, {}", sized(4, 3));
        let text = text
            .replace("{windowed}", &windowed)
            .replace("{full}", &sized(4, 3))
            .replace("{full_turned}", &sized(3, 4));
        // Flags are the first device's subject. On its rival as well, they would only square the number of states.
        let unflagged = |line: &str| match line.starts_with("rival") {
            true => line.replace(&format!("Flags={flags},"), "") + "\n",
            false => format!("{line}\n"),
        };
        text.lines().map(unflagged).collect()
    }

    pub(super) fn stage(&self) -> Stage {
        let mut menu = Menu::parse(&self.text());
        let is_prelude = |it: &&Move| match &it.input {
            Input::Call(call) => call.method.is_function(),
            input => matches!(input, Input::Event(Event::CreateWindow { .. })),
        };
        let length = menu.moves.iter().take_while(is_prelude).count();
        let prelude = menu.moves.drain(..length).map(|it| it.input).collect();
        let only_creates = self.moves.is_empty();
        if only_creates {
            menu.moves = every_flag_combination(&menu.moves[0].input).map(Move::new).collect();
        }
        let (has_statistics, has_secrets) = (self.moves.contains("Stats"), self.flags.contains("RESTRICT"));
        Stage { prelude, menu, only_creates, has_statistics, has_secrets }
    }
}

fn every_flag_combination(creation: &Input) -> impl Iterator<Item = Input> {
    (0..=PresentFlags::ALL.0).map(PresentFlags).filter(|&flags| PresentFlags::ALL.contains(flags)).map(|flags| {
        let mut input = creation.clone();
        if let Input::Call(call) = &mut input
            && let Method::CreateDevice { params, .. } = &mut call.method
        {
            params.flags = flags;
        }
        input
    })
}
