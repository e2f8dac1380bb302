//! Spoils one argument of any input, by reflection, so that no argument of any call goes untried.

use flipcheck_api::{DisplayMode, Float, Handle, Input, MAX_WINDOW_EXTENT, Names, Point, Rect, Region, Slot, WindowId};

use super::Generator;
use super::scene::Kind;

const FAR: [i32; 6] = [i32::MIN, -(1 << 16), -1, 1 << 16, i32::MAX - 1, i32::MAX];

/// Up to this extent, a surface at the hardware's very limit is cheap enough to make.
const CHEAP_LIMIT: u32 = 512;

impl Generator<'_, '_> {
    pub(super) fn spoil(&mut self, input: &mut Input) {
        if let Input::Call(call) = input
            && !call.method.is_function()
            && self.dice.one_in(12)
        {
            return match self.dice.below(3) {
                0 if !self.session.is_fragile() => call.out = Handle::NULL,
                1 => call.this = self.released().unwrap_or(call.this),
                _ => call.this = self.held(|_| true).unwrap_or(call.this),
            };
        }
        let mut count = 0;
        input.fields(&mut |_, _| count += 1);
        let (chosen, mut index) = (self.dice.below(count), 0);
        input.fields(&mut |_, slot| {
            if index == chosen {
                self.spoil_slot(slot);
            }
            index += 1;
        });
    }

    fn spoil_slot(&mut self, slot: Slot<'_>) {
        match slot {
            Slot::Number(number) => *number = self.odd_number(*number),
            Slot::Bool(flag) => *flag = !*flag,
            Slot::Float(value) => *value = Float::new(self.dice.of(&[-1.0, -0.0, 2.0, f32::INFINITY, f32::NAN])),
            Slot::Named(value, names) => *value = self.odd_constant(*value, names),
            Slot::Size(size) => {
                let side = if self.dice.one_in(2) { &mut size.width } else { &mut size.height };
                *side = self.dice.of(&[0, 0, MAX_WINDOW_EXTENT + 1, u32::MAX]);
            }
            Slot::Point(point) => *point = Point::new(self.odd_edge(point.x), self.odd_edge(point.y)),
            Slot::Rect(rect) => *rect = (!self.dice.one_in(8)).then(|| self.odd_rect(*rect)),
            Slot::Rects(rects) => *rects = Some(self.odd_rects()),
            Slot::Region(region) => *region = Some(Region { rects: self.odd_rects(), malformed: self.dice.one_in(2) }),
            Slot::Mode(mode) => *mode = self.odd_mode(*mode),
            Slot::Window(window) => *window = self.odd_window(),
            Slot::Object(object) => *object = self.odd_object(),
            Slot::Wide(_) | Slot::Color(_) | Slot::Ramp(_) | Slot::Pattern(_) | Slot::Image(_) => {}
        }
    }

    fn odd_number(&mut self, number: u32) -> u32 {
        let limit = self.hardware().max_extent;
        match self.dice.below(8) {
            0 => 0,
            1 => number.wrapping_sub(1),
            2 => number.wrapping_add(1),
            3 => self.dice.of(&[1, 2, 3, 4, 5, 30, 31, 32]),
            4 if limit <= CHEAP_LIMIT => limit,
            4 | 5 => limit.saturating_add(1),
            _ => self.dice.of(&[1 << 16, i32::MAX as u32, 1 << 31, u32::MAX]),
        }
    }

    fn odd_constant(&mut self, value: u32, names: &Names) -> u32 {
        let (_, named) = self.dice.of(names.entries);
        match self.dice.below(10) {
            0 => 0,
            1 => self.dice.of(&[1 << 16, i32::MAX as u32, u32::MAX]),
            2 | 3 if names.flags => value ^ (1 << self.dice.below(32)),
            _ if names.flags => value ^ named,
            2 => names.entries.last().map_or(0, |(_, last)| last + 1),
            _ => named,
        }
    }

    fn odd_edge(&mut self, edge: i32) -> i32 {
        match self.dice.below(4) {
            0 => self.dice.of(&FAR),
            1 => edge.saturating_add(self.dice.of(&[-1, 1])),
            _ => edge,
        }
    }

    fn odd_rect(&mut self, rect: Option<Rect>) -> Rect {
        let rect = rect.unwrap_or_else(|| self.rect_in(self.style.size));
        let Rect { left, top, right, bottom } = rect;
        match self.dice.below(10) {
            0 => Rect { right: left, ..rect },
            1 => Rect { bottom: top, ..rect },
            2 => Rect::new(right, top, left, bottom),
            3 => Rect::new(left, bottom, right, top),
            4 => Rect::new(i32::MIN, i32::MIN, i32::MAX, i32::MAX),
            5 => rect.offset(self.dice.of(&[-2, 0, 2]) * self.style.extent as i32, self.dice.of(&[-1, 0, 1])),
            6 => self.overhang(rect),
            _ => Rect::new(self.odd_edge(left), self.odd_edge(top), self.odd_edge(right), self.odd_edge(bottom)),
        }
    }

    fn odd_rects(&mut self) -> Vec<Rect> {
        (0..self.dice.below(4)).map(|_| self.odd_rect(None)).collect()
    }

    fn odd_mode(&mut self, mode: Option<DisplayMode>) -> Option<DisplayMode> {
        let Some(mut mode) = mode else { return Some(self.hardware().monitors.first()?.desktop) };
        match self.dice.below(6) {
            0 => return None,
            1 => mode.width = self.odd_number(mode.width),
            2 => mode.height = self.odd_number(mode.height),
            3 => mode.refresh_hz = self.odd_number(mode.refresh_hz),
            4 => mode.format = self.any_format(),
            _ => mode.ordering.0 = self.dice.below(4),
        }
        Some(mode)
    }

    /// NULL, any window that was ever made, or the next, which never was.
    fn odd_window(&mut self) -> WindowId {
        WindowId(self.dice.between(0, self.windows + 1))
    }

    fn odd_object(&mut self) -> Handle {
        // A real runtime cannot tell a device from a surface: it would just read wild memory.
        let any_kind = !self.session.is_fragile();
        let object = match self.dice.below(4) {
            0 => None,
            1 if any_kind => self.released(),
            _ => self.held(|kind| any_kind || kind == Kind::Surface),
        };
        object.unwrap_or(Handle::NULL)
    }
}
