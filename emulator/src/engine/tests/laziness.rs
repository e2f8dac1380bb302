//! What costs nothing. The surfaces here are too large for any machine to store.

use flipcheck_api::{Color, Format, Rect, Size};

use super::pixels;
use crate::engine::{Blit, Cpu, Engine, EngineError};

const VAST: Size = Size::new(1 << 28, 1 << 28);
const CORNER: Rect = Rect::new(3, 0, 5, 1);

#[test]
fn undefined_contents_are_loud_and_take_no_memory() {
    let mut engine = Engine::new(Cpu::new());
    let surface = engine.create(Format::X8R8G8B8, VAST);
    assert_eq!(pixels(&engine.image(surface, CORNER).unwrap()), [0xffff_00ff, 0xff00_ff00]);
}

#[test]
fn whole_fills_and_blits_take_no_memory() {
    let mut engine = Engine::new(Cpu::new());
    let (source, target) = (engine.create(Format::R5G6B5, Size::new(9, 9)), engine.create(Format::A8R8G8B8, VAST));
    engine.fill(source, VAST.rect(), Color(0x00ff_0000), None).unwrap();
    engine.blit(source, target, &Blit::new(Rect::new(1, 1, 8, 8), VAST.rect())).unwrap();
    let copy = engine.duplicate(target);
    engine.fill_bits(target, VAST.rect(), 0x42, 0xff).unwrap();
    assert_eq!(pixels(&engine.image(copy, CORNER).unwrap()), [0xffff_0000; 2]);
    assert_eq!(pixels(&engine.image(target, CORNER).unwrap()), [0xffff_0042; 2]);
}

#[test]
fn lack_of_memory_is_an_error_that_loses_nothing() {
    let mut engine = Engine::new(Cpu::new());
    let surface = engine.create(Format::A8R8G8B8, VAST);
    engine.fill(surface, VAST.rect(), Color(7), None).unwrap();
    assert_eq!(engine.fill(surface, CORNER, Color(8), None), Err(EngineError::OutOfMemory));
    assert_eq!(pixels(&engine.image(surface, CORNER).unwrap()), [7; 2]);
}
