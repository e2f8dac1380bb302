//! The pixel kernels, each beside a `memcpy` of its output and the libraries that do the same job.

use std::hint::black_box;

use flipcheck_api::{Format, Image, Size};
use flipcheck_emulator::engine::{Blit, Cpu, Engine, Lookup};

use crate::Contender;
use crate::pictures::{Aligned, upload, waves};

/// One blit of a whole picture.
#[derive(Clone, Copy)]
pub struct Kernel {
    /// What it does.
    pub name: &'static str,
    pub(crate) source: (Format, Size),
    pub(crate) target: (Format, Size),
    pub(crate) bilinear: bool,
    pub(crate) turns: u32,
    pub(crate) gamma: bool,
}

const XRGB: Format = Format::X8R8G8B8;
const HD: Size = Size::new(1280, 720);
const FULL_HD: Size = Size::new(1920, 1080);
const UHD: Size = Size::new(3840, 2160);

const fn scale(name: &'static str, from: Size, to: Size) -> Kernel {
    Kernel { name, source: (XRGB, from), target: (XRGB, to), bilinear: true, turns: 0, gamma: false }
}

const fn convert(name: &'static str, from: Format, to: Format) -> Kernel {
    Kernel { source: (from, FULL_HD), target: (to, FULL_HD), ..scale(name, FULL_HD, FULL_HD) }
}

const fn scale_in(name: &'static str, format: Format) -> Kernel {
    Kernel { source: (format, HD), ..convert(name, format, format) }
}

/// Every kernel. The output is 1920x1080 X8R8G8B8 unless the name says otherwise.
pub const KERNELS: &[Kernel] = &[
    scale("bilinear from 1280x720", HD, FULL_HD),
    Kernel { bilinear: false, ..scale("nearest from 1280x720", HD, FULL_HD) },
    scale("bilinear from 1279x719 to 1917x1079", Size::new(1279, 719), Size::new(1917, 1079)),
    scale("bilinear from 1920x1080 to 3840x2160", FULL_HD, UHD),
    scale("bilinear from 1920x1080 to 1280x720", FULL_HD, HD),
    scale("bilinear from 3840x2160", UHD, FULL_HD),
    scale("bilinear from 1920x1080 to 533x301", FULL_HD, Size::new(533, 301)),
    scale_in("bilinear from 1280x720 in R5G6B5", Format::R5G6B5),
    scale_in("bilinear from 1280x720 in A2R10G10B10", Format::A2R10G10B10),
    Kernel { turns: 1, ..scale("turn by 90 degrees", FULL_HD.transposed(), FULL_HD) },
    Kernel { turns: 2, ..scale("turn by 180 degrees", FULL_HD, FULL_HD) },
    Kernel { turns: 3, ..scale("turn by 270 degrees to 3840x2160", UHD.transposed(), UHD) },
    Kernel { gamma: true, ..scale("gamma", FULL_HD, FULL_HD) },
    convert("from YUY2", Format::YUY2, XRGB),
    convert("from UYVY", Format::UYVY, XRGB),
    convert("from NV12", Format::NV12, XRGB),
    convert("from AYUV", Format::AYUV, XRGB),
    convert("from R5G6B5", Format::R5G6B5, XRGB),
    convert("from A1R5G5B5", Format::A1R5G5B5, XRGB),
    convert("from A2R10G10B10", Format::A2R10G10B10, XRGB),
    convert("to R5G6B5", XRGB, Format::R5G6B5),
    convert("to A1R5G5B5", Format::A8R8G8B8, Format::A1R5G5B5),
    convert("to A2R10G10B10", Format::A8R8G8B8, Format::A2R10G10B10),
    Kernel {
        source: (Format::NV12, HD.transposed()),
        turns: 1,
        gamma: true,
        ..scale("NV12 720x1280 scaled, turned and gamma-corrected", HD, FULL_HD)
    },
];

impl Kernel {
    /// The engine on one thread and on all, `memcpy`, and then each rival.
    ///
    /// # Panics
    /// If the engine's bytes are not the reference's, or a rival's picture is not close to them.
    pub fn contenders(&self) -> Vec<Contender> {
        let source = waves(self.source.0, self.source.1);
        let (expected, _) = self.on(Cpu::reference(), &source);
        let checked = |name, backend| {
            let (image, run) = self.on(backend, &source);
            assert!(image == expected, "{name} is wrong at {}", self.name);
            Contender::new(name, run)
        };
        let (mut from, mut to) = (Aligned::new(&expected.bytes), Aligned::new(&expected.bytes));
        let contenders = [
            checked("flipcheck", Cpu::new().single_threaded()),
            checked("flipcheck, all threads", Cpu::new()),
            Contender::new("memcpy", move || black_box(to.bytes()).copy_from_slice(from.bytes())),
        ]
        .into_iter();
        #[cfg(feature = "rivals")]
        let contenders = contenders.chain(crate::rivals::contenders(self, &source, &expected));
        contenders.collect()
    }

    /// Whether it is twice as fast as the best rival or within 1.5 copies of its output. A chain of jobs must lead by 3.
    pub fn meets_its_goal(&self, lead: Option<f64>, copies: f64) -> bool {
        let is_chain = self.gamma && self.turns != 0;
        if is_chain { lead >= Some(3.0) } else { lead >= Some(2.0) || copies <= 1.5 }
    }

    /// What the kernel gives on `backend`, and the means to run it again.
    fn on(&self, backend: Cpu, source: &Image) -> (Image, impl FnMut() + use<>) {
        let (mut engine, &Self { target: (format, size), bilinear, turns, .. }) = (Engine::new(backend), self);
        let (from, to) = (upload(&mut engine, source), engine.create(format, size));
        let lookup = self.gamma.then(Lookup::srgb);
        let blit = Blit { bilinear, turns, lookup, ..Blit::new(source.size.rect(), size.rect()) };
        let image = engine.blit(from, to, &blit).and_then(|()| engine.image(to, size.rect()));
        (image.expect("there is memory"), move || engine.blit(from, to, &blit).expect("there is memory"))
    }
}
