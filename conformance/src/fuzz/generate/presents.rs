//! Moves that present frames and ask about their timing.

use flipcheck_api::{
    ChannelType, Event, Handle, Input, Method, PresentArgs, PresentExFlags, PresentParameters, Probe, Process, Region,
    SwapEffect,
};

use super::{Generator, Kind};

impl Generator<'_, '_> {
    /// The current device, which stands for its implicit chain, or a swap chain of any device.
    pub(super) fn presenter(&mut self) -> Handle {
        let chain = if self.dice.one_in(2) { self.held(|kind| kind == Kind::Chain) } else { None };
        chain.unwrap_or(self.device)
    }

    pub(super) fn chain(&mut self) -> Option<Handle> {
        let held = self.held(|kind| kind == Kind::Chain).filter(|_| !self.dice.one_in(8));
        held.or_else(|| self.get(self.device, Method::GetSwapChain { chain: 0 }))
    }

    /// Draws, presents, and now and then looks at what came of it.
    pub(super) fn frame(&mut self) -> Option<()> {
        let presenter = self.presenter();
        let curious = self.curious();
        if curious || self.dice.one_in(2) {
            self.paint_back_buffer(presenter, curious);
        }
        let window = self.present(presenter);
        if !curious {
            return None;
        }
        match self.dice.below(8) {
            0 | 1 => self.back_buffer(presenter).and_then(|back| self.read_back(back)),
            2 => self.look_at_depth(),
            _ => self.watch(window?),
        }
    }

    /// Presents faster than the display takes frames, so that the queue fills.
    pub(super) fn burst(&mut self) -> Option<()> {
        let presenter = self.presenter();
        let curious = self.curious();
        let mut window = None;
        for _ in 0..self.dice.between(2, 6) {
            if curious {
                self.paint_back_buffer(presenter, false);
            }
            window = self.present(presenter).or(window);
        }
        for _ in 0..if curious { self.dice.between(1, 3) } else { 0 } {
            self.happen(Event::VBlank);
            self.look_at(window?);
        }
        Some(())
    }

    /// Gives the window that the frame went to.
    fn present(&mut self, presenter: Handle) -> Option<flipcheck_api::WindowId> {
        let params = self.scene().parameters(presenter)?;
        let ex = self.scene().is_ex(presenter);
        let extended = presenter == self.device && ex && !self.dice.one_in(8);
        let mut args = self.present_geometry(&params);
        if (extended || presenter != self.device) && self.dice.one_in(2) {
            args.flags = self.present_flags(&params, ex);
        }
        let window = args.window.or(params.window);
        self.call(presenter, if extended { Method::PresentEx { args } } else { Method::Present { args } });
        Some(window)
    }

    fn present_geometry(&mut self, params: &PresentParameters) -> PresentArgs {
        let mut args = PresentArgs::default();
        if self.dice.one_in(8) && (params.swap_effect != SwapEffect::FLIPEX || self.wrong()) {
            args.window = self.window().unwrap_or_default();
        }
        let may_cut = matches!(params.swap_effect, SwapEffect::COPY) || self.wrong();
        let client = self.scene().client(args.window.or(params.window)).unwrap_or(params.size());
        match self.dice.below(if may_cut { 10 } else { 1 }) {
            1 | 2 => {
                let (source, dest) = self.twin_rects(params.size(), client);
                (args.source, args.dest) = (Some(source), Some(dest));
            }
            3 => args.source = Some(self.rect_over(params.size())),
            4 => args.dest = Some(self.rect_over(client)),
            5 => (args.source, args.dest) = (Some(self.rect_over(params.size())), Some(self.rect_over(client))),
            _ => {}
        }
        if may_cut && self.dice.one_in(4) {
            let rects = (0..self.dice.between(1, 3)).map(|_| self.rect_over(params.size())).collect();
            args.dirty = Some(Region { rects, malformed: false });
        }
        args
    }

    fn present_flags(&mut self, params: &PresentParameters, ex: bool) -> PresentExFlags {
        use PresentExFlags as Flags;
        if self.wrong() {
            return Flags(self.dice.bits(Flags::ALL.0, 5));
        }
        let flipex = params.swap_effect == SwapEffect::FLIPEX;
        let overlay = params.swap_effect == SwapEffect::OVERLAY;
        let offers = [
            (true, Flags::DONOTWAIT | Flags::LINEAR_CONTENT),
            (ex, Flags::VIDEO_RESTRICT_TO_MONITOR),
            (ex && (flipex || !params.windowed), Flags::DONOTFLIP),
            (flipex, Flags::FORCEIMMEDIATE),
            (overlay, Flags::UPDATEOVERLAYONLY | Flags::HIDEOVERLAY | Flags::UPDATECOLORKEY),
        ];
        let allowed = offers.iter().filter(|(offered, _)| *offered).fold(0, |all, (_, flags)| all | flags.0);
        Flags(self.dice.bits(allowed & self.style.present_flags.0, 2))
    }

    pub(super) fn timing(&mut self) -> Option<()> {
        let ex = self.scene().is_ex(self.device) || self.wrong();
        let (this, method) = match self.dice.below(if ex { 12 } else { 1 }) {
            0 => (self.presenter(), Method::GetRasterStatus { chain: 0 }),
            1 | 2 => {
                (self.device, Method::SetMaximumFrameLatency { latency: self.dice.of(&[0, 1, 1, 2, 4, 20, 30, 31]) })
            }
            3 => (self.device, Method::GetMaximumFrameLatency),
            4 | 5 => (self.device, Method::WaitForVBlank { chain: 0 }),
            6 | 7 => (self.chain()?, Method::GetLastPresentCount),
            _ => (self.chain()?, Method::GetPresentStats),
        };
        self.call(this, method)
    }

    pub(super) fn gamma(&mut self) -> Option<()> {
        if self.dice.one_in(3) {
            return self.ask(Method::GetGammaRamp { chain: 0 });
        }
        let (flags, ramp) = (self.dice.below(2), self.ramp());
        self.ask(Method::SetGammaRamp { chain: 0, flags, ramp })?;
        self.curious().then(|| self.look_at_screen())?
    }

    pub(super) fn protection(&mut self) -> Option<()> {
        let process = self.dice.of(&[Process::DWM, Process::HANDLE]);
        if self.dice.one_in(2) {
            let chain = self.chain()?;
            return self.send(Input::Probe(Probe::OpenShared { chain, process }));
        }
        let kind = ChannelType(self.dice.between(1, 3));
        let held = self.held(|kind| kind == Kind::Channel).filter(|_| !self.dice.one_in(4));
        let channel = held.or_else(|| self.get(self.device, Method::CreateAuthenticatedChannel { kind }))?;
        let allow = !self.dice.one_in(4);
        self.call(channel, Method::ConfigureSharedResource { process, allow })
    }
}
