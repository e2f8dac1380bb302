//! Values and names in C.

use flipcheck_api::{GammaRamp, Handle, Interface, Names, Pattern, Rect, Slot, Visitor, WindowId};

use super::Program;

/// The beginnings of the names that some releases of MinGW's headers lack.
const LATE_NAMES: &[&str] = &[
    "D3DCREATE_DISABLE_",
    "D3DERR_CANNOT",
    "D3DERR_PRESENT",
    "D3DERR_UNSUPPORTED",
    "D3DFMT_AYUV",
    "D3DFMT_NV12",
    "D3DPRESENTFLAG_NO",
    "D3DPRESENTFLAG_OVERLAY",
    "D3DPRESENTFLAG_RESTRICT",
    "D3DPRESENTFLAG_UN",
    "D3DPRESENT_DONOTFLIP",
    "D3DPRESENT_F",
    "D3DPRESENT_HIDE",
    "D3DPRESENT_UPDATE",
    "D3DPRESENT_VIDEO",
    "D3DUSAGE_RESTRICT",
];

/// A string literal. Whatever the text holds stays text.
pub(super) fn string(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' | ..b' ' | 0x7f.. => format!("\\{byte:03o}"),
        _ => char::from(byte).into(),
    };
    let start: String = text.bytes().take(400).map(escape).collect();
    format!("\"{start}{}\"", if text.len() > 400 { "..." } else { "" })
}

fn signed(number: i32) -> String {
    if number == i32::MIN { "INT_MIN".into() } else { number.to_string() }
}

pub(super) fn edges(rect: &Rect) -> String {
    format!("{{{}}}", [rect.left, rect.top, rect.right, rect.bottom].map(signed).join(", "))
}

/// An array has at least one element in C, so an empty list gets one that its count leaves out.
fn rect_array(kind: &str, rects: &[Rect]) -> String {
    let list: Vec<_> = rects.iter().map(edges).collect();
    format!("({kind}[]){{{}}}", if list.is_empty() { edges(&Rect::default()) } else { list.join(", ") })
}

fn numbers<T: ToString>(items: &[T]) -> String {
    let row = |row: &[T]| row.iter().map(T::to_string).collect::<Vec<_>>().join(", ");
    items.chunks(16).map(row).collect::<Vec<_>>().join(",\n        ")
}

fn ramp(ramp: &GammaRamp) -> String {
    format!("&(D3DGAMMARAMP){{{{{}}}}}", ramp.0.each_ref().map(|table| numbers(table)).join("}, {"))
}

/// A name that can clash with nothing in C, nor with another of the script's.
pub(super) fn identifier(prefix: char, name: &str, number: u32) -> String {
    let plain: String = name.chars().filter(|&c| c.is_ascii_alphanumeric() || c == '_').collect();
    if plain == name { format!("{prefix}_{name}") } else { format!("{prefix}{number}_{plain}") }
}

impl Program<'_> {
    /// Each field's SDK name and its value in C.
    pub(super) fn fields(&mut self, show: impl FnOnce(&mut Visitor<'_>)) -> Vec<(&'static str, String)> {
        let mut fields = Vec::new();
        show(&mut |name, slot| fields.push((name, self.value(&slot))));
        fields
    }

    pub(super) fn constant(&mut self, value: u32, names: &'static Names) -> String {
        if names.what == Interface::NAMES.what {
            return names.name_of(value).unwrap_or("(GUID){0}").into();
        }
        let is_used = |bits: u32| bits == value || names.flags && bits & value != 0;
        let is_late = |name: &str| LATE_NAMES.iter().any(|start| name.starts_with(start));
        self.defines.extend(names.entries.iter().filter(|&&(name, bits)| is_used(bits) && is_late(name)));
        names.full(value).to_string()
    }

    pub(super) fn object(&self, handle: Handle) -> &str {
        self.bound.get(&handle).map_or("NULL", |(name, _)| name)
    }

    pub(super) fn window(&mut self, window: WindowId) -> String {
        if window == WindowId::NULL {
            return "NULL".into();
        }
        let name = identifier('w', self.script.names.window(window), window.0);
        // It is invalid until the window is made.
        self.variables.insert(name.clone(), format!("static HWND {name} = (HWND){:#x};", 0x7000_0000 + window.0));
        name
    }

    fn value(&mut self, slot: &Slot<'_>) -> String {
        let pointer = |target: Option<String>| target.unwrap_or_else(|| "NULL".into());
        match slot {
            Slot::Number(number) if **number > 1 << 24 => format!("{number:#x}"),
            Slot::Number(number) => number.to_string(),
            Slot::Wide(number) => format!("(LONGLONG){number:#x}"),
            Slot::Bool(flag) => if **flag { "TRUE" } else { "FALSE" }.into(),
            Slot::Float(float) if float.get().is_finite() => format!("{:?}f", float.get()),
            Slot::Float(float) => format!("from_bits({:#x})", float.get().to_bits()),
            Slot::Color(color) => format!("{:#010x}", color.0),
            Slot::Named(value, names) => self.constant(**value, names),
            Slot::Size(size) => format!("{}, {}", size.width, size.height),
            Slot::Point(point) => format!("{}, {}", signed(point.x), signed(point.y)),
            Slot::Rect(rect) => pointer(rect.map(|rect| format!("&(RECT){}", edges(&rect)))),
            Slot::Rects(rects) => pointer(rects.as_ref().map(|rects| rect_array("D3DRECT", rects))),
            Slot::Region(region) => pointer(region.as_ref().map(|region| {
                let header = if region.malformed { "FALSE" } else { "TRUE" };
                format!("region({header}, {}, {})", region.rects.len(), rect_array("RECT", &region.rects))
            })),
            Slot::Mode(mode) => pointer(mode.map(|mut mode| {
                let fields = self.fields(|visitor| flipcheck_api::Field::visit(&mut mode, "", visitor));
                let values: Vec<_> = fields.into_iter().map(|(_, value)| value).collect();
                format!("&(D3DDISPLAYMODEEX){{sizeof(D3DDISPLAYMODEEX), {}}}", values.join(", "))
            })),
            Slot::Ramp(table) => ramp(table),
            Slot::Pattern(Pattern::Word(word)) => format!("'w', {word:#010x}, NULL"),
            Slot::Pattern(Pattern::Noise(seed)) => format!("'n', {seed:#x}, NULL"),
            Slot::Pattern(Pattern::Bytes(bytes)) if bytes.is_empty() => "'w', 0, NULL".into(),
            Slot::Pattern(Pattern::Bytes(bytes)) => format!("'b', {}, (BYTE[]){{{}}}", bytes.len(), numbers(bytes)),
            Slot::Image(_) => String::new(),
            Slot::Window(window) => self.window(**window),
            Slot::Object(handle) => match self.bound.get(handle) {
                Some((name, kind)) if !kind.is_surface() => format!("(void *){name}"),
                _ => self.object(**handle).into(),
            },
        }
    }
}
