//! A step's expectations in C.

use flipcheck_api::{HResult, Input, Method};

use super::Program;
use super::values::{edges, string};
use crate::script::{OutputCheck, PixelCheck, PixelValue, ResultCheck, Step};

impl Program<'_> {
    pub(super) fn check(&mut self, step: &Step) {
        if let Some(check) = &step.expectation.result {
            let holds = match check {
                ResultCheck::Fails => "FAILED(hr)".into(),
                ResultCheck::Succeeds => "SUCCEEDED(hr)".into(),
                ResultCheck::OneOf(codes) => {
                    let is = |code: &HResult| format!("hr == (HRESULT){}", self.constant(code.0, HResult::NAMES));
                    codes.iter().map(is).collect::<Vec<_>>().join(" || ")
                }
            };
            self.line(format!("expect({holds}, \"result\", {}, hr);", string(&check.to_string())));
        }
        if let Input::Call(call) = &step.input {
            step.expectation.outputs.iter().for_each(|check| self.check_output(&call.method, check));
        }
        step.expectation.pixels.iter().for_each(|check| self.check_pixels(check));
    }

    fn check_output(&mut self, method: &Method, check: &OutputCheck) {
        let field = check.field;
        let (mut tests, mut actual) = (Vec::new(), String::new());
        for output in &check.any_of {
            let fields = self.fields(|visitor| output.clone().fields(visitor));
            let value = fields.into_iter().find(|&(name, _)| name == field).map_or("TRUE".into(), |(_, value)| value);
            let equal;
            (equal, actual) = match field {
                "pRamp" => (format!("!memcmp(&ramp, {value}, sizeof ramp)"), "ramp.red[128]".into()),
                "pRect" => (format!("EqualRect(&scissor, {value})"), "scissor.right".into()),
                _ => {
                    let place = place(method, field);
                    let number = if field == "hDeviceWindow" { format!("(UINT_PTR){place}") } else { place.clone() };
                    (format!("({place}) == ({value})"), number)
                }
            };
            tests.push(equal);
        }
        let values = check.values(&self.script.names).join(" or ");
        let expected = if field == OutputCheck::CLEARED { "TRUE" } else { &values };
        self.line(format!("expect({}, {}, {}, (DWORD){actual});", tests.join(" || "), string(field), string(expected)));
    }

    fn check_pixels(&mut self, check: &PixelCheck) {
        let value = |value: &PixelValue| match value {
            PixelValue::Rgb(color) => format!("3, {color:#08x}"),
            PixelValue::Argb(color) => format!("4, {color:#010x}"),
            PixelValue::Bits(bits) => format!("0, {bits:#x}"),
        };
        let values: Vec<_> = check.any_of.iter().map(value).collect();
        let area = check.area.map_or("NULL".into(), |area| format!("&(RECT){}", edges(&area)));
        let (equal, within, count) = (if check.equal { "TRUE" } else { "FALSE" }, check.within, values.len());
        self.line(format!("expect_pixels({area}, {equal}, {within}, {count}, (DWORD[]){{{}}});", values.join(", ")));
    }
}

/// Where a call left the output that has this SDK name.
fn place(method: &Method, field: &str) -> String {
    let bit = |member: &str, bit: u32| format!("!!(caps.{member} & {bit:#x})");
    let structure = match field {
        OutputCheck::CLEARED if matches!(method, Method::LockRect { .. }) => return "!locked.pBits".into(),
        OutputCheck::CLEARED => return "!out".into(),
        "Count" | "Same" => return "count".into(),
        "Rotation" => return "rotation".into(),
        "SyncQPCTime" => return "stats.SyncQPCTime.QuadPart".into(),
        "OVERLAY" => return bit("Caps", 0x800),
        "READ_SCANLINE" => return bit("Caps", 0x2_0000),
        "FULLSCREENGAMMA" => return bit("Caps2", 0x2_0000),
        "LINEAR_TO_SRGB_PRESENTATION" => return bit("Caps3", 0x80),
        _ => match method {
            Method::GetDeviceCaps { .. } => "caps",
            Method::GetDesc => "desc",
            Method::LockRect { .. } => "locked",
            Method::GetViewport => "viewport",
            Method::GetRasterStatus { .. } => "raster",
            Method::GetPresentStats => "stats",
            _ if method.name().ends_with("ModeEx") || method.name().ends_with("ModesEx") => "mode_ex",
            _ if method.name().contains("Mode") => "mode",
            _ => "pp",
        },
    };
    format!("{structure}.{field}")
}
