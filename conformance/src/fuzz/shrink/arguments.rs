//! Passes that make arguments plain, so that a script shows only those that matter.

use flipcheck_api::{
    Behavior, Call, Color, DeviceType, Float, Format, GammaRamp, Input, Method, Names, Pattern, Point,
    PresentParameters, Rect, SDK_VERSION, Size, Slot, SwapEffect, WindowId,
};

use super::Shrinker;

const PALETTE: [u32; 7] = [0xffff_0000, 0xff00_ff00, 0xff00_00ff, 0xffff_ff00, 0xffff_00ff, 0xff00_ffff, 0xff80_8080];

impl Shrinker<'_, '_> {
    pub(super) fn simplify_arguments(&mut self) {
        for index in (0..self.inputs().len()).rev() {
            let _ = self.attempt_change(index, |input| go_windowed(input, true))
                || self.attempt_change(index, |input| go_windowed(input, false));
            let mut fields = 0;
            if let Some(input) = self.inputs().get(index) {
                input.clone().fields(&mut |_, _| fields += 1);
            }
            (0..fields).for_each(|field| self.simplify_field(index, field));
        }
    }

    fn simplify_field(&mut self, index: usize, field: usize) {
        let mut variant = 0;
        loop {
            let (mut exists, mut place) = (false, 0);
            let adopted = self.attempt_change(index, |input| {
                input.fields(&mut |name, slot| {
                    exists |= place == field && simplify(name, slot, variant, index);
                    place += 1;
                });
            });
            if !exists {
                return;
            }
            variant = if adopted { 0 } else { variant + 1 };
        }
    }
}

/// Full screen goes with a size, a rate and a mode, so they have to go together. `bare` drops the other members too.
fn go_windowed(input: &mut Input, bare: bool) {
    let Input::Call(Call { method, .. }) = input else { return };
    let params = match method {
        Method::CreateDeviceEx { params, mode, .. } | Method::ResetEx { params, mode } => {
            *mode = None;
            params
        }
        Method::CreateDevice { params, .. } | Method::Reset { params } => params,
        Method::CreateAdditionalSwapChain { params } => params,
        _ => return,
    };
    let kept = if bare { PresentParameters { swap_effect: params.swap_effect, ..Default::default() } } else { *params };
    *params = PresentParameters { windowed: true, refresh_hz: 0, ..kept };
}

/// Puts the `variant`th of the plainer values in `slot`, if there are that many. Each is strictly plainer, so this ends.
fn simplify(name: &str, slot: Slot<'_>, variant: usize, index: usize) -> bool {
    fn put<T: PartialEq>(value: &mut T, variant: usize, plainer: impl IntoIterator<Item = T>) -> bool {
        let found = plainer.into_iter().take_while(|plainer| plainer != value).nth(variant);
        found.map(|plainer| *value = plainer).is_some()
    }
    match slot {
        Slot::Number(number) if name == "SDKVersion" => put(number, variant, [SDK_VERSION]),
        Slot::Number(number) => put(number, variant, [0, 1, 2, *number / 2]),
        Slot::Named(value, names) => put(value, variant, plainer_constants(name, *value, names)),
        Slot::Bool(flag) => put(flag, variant, [name.ends_with("Windowed")]),
        Slot::Float(value) => put(value, variant, [0.0, 1.0].map(Float::new)),
        Slot::Color(color) if color.0 == 0 || PALETTE.contains(&color.0) => false,
        Slot::Color(color) => put(color, variant, [Color(PALETTE[index % PALETTE.len()])]),
        Slot::Size(size) => put(size, variant, [Size::new(8, 8), Size::new(64, 48)]),
        Slot::Point(point) => put(point, variant, [Point::default()]),
        Slot::Rect(rect) => put(rect, variant, [None, Some(Rect::new(0, 0, 1, 1)), Some(Rect::new(0, 0, 2, 2))]),
        Slot::Rects(rects) => put(rects, variant, [None].into_iter().chain(each_alone(rects.as_deref()).map(Some))),
        Slot::Region(region) => put(region, variant, [None]),
        Slot::Mode(mode) => put(mode, variant, [None]),
        Slot::Ramp(ramp) => {
            put(ramp, variant, [GammaRamp::default(), GammaRamp::from_fn(|_, entry| u16::from(!entry) * 257)])
        }
        Slot::Pattern(pattern) => put(pattern, variant, [Pattern::Word(0xff40_80c0), Pattern::Noise(0)]),
        Slot::Window(window) if name.starts_with("hDe") => put(window, variant, [WindowId::NULL]),
        Slot::Window(_) | Slot::Object(_) | Slot::Wide(_) | Slot::Image(_) => false,
    }
}

fn each_alone(rects: Option<&[Rect]>) -> impl Iterator<Item = Vec<Rect>> + use<> {
    rects.unwrap_or_default().to_vec().into_iter().map(|rect| vec![rect])
}

fn plainer_constants(name: &str, value: u32, names: &Names) -> Vec<u32> {
    let usual = match name {
        "DeviceType" => return vec![DeviceType::HAL.0],
        "SwapEffect" => return vec![SwapEffect::DISCARD.0],
        _ if names.what == Format::NAMES.what => return vec![Format::UNKNOWN.0, Format::X8R8G8B8.0],
        "BehaviorFlags" => Behavior::HARDWARE_VERTEXPROCESSING.0,
        _ => 0,
    };
    let bits = (0..32).map(|bit| 1 << bit).filter(|bit| names.flags && value & bit != 0 && value != *bit);
    std::iter::once(usual).chain(bits.map(|bit| value ^ bit)).collect()
}
