//! A back end that fails, as a Direct3D caller sees it.

use std::sync::{Arc, Mutex};

use super::*;
use crate::engine::{self, Buffer, Cpu, Engine, EngineError, Extent, HostWindow, Paint, Plan, Span, Window};

type Result = std::result::Result<(), EngineError>;

/// The CPU back end with windows that show nothing. While `fault` is set, allocating and showing fail with it.
struct Faulty {
    cpu: Cpu,
    fault: Arc<Mutex<Option<EngineError>>>,
}

impl Faulty {
    fn check(&self) -> Result {
        self.fault.lock().unwrap().clone().map_or(Ok(()), Err)
    }
}

impl engine::Backend for Faulty {
    fn describe(&self) -> String {
        "faulty".into()
    }

    fn allocate(&mut self, buffer: Buffer, extent: Extent) -> Result {
        self.check().and_then(|()| self.cpu.allocate(buffer, extent))
    }

    fn free(&mut self, buffer: Buffer) {
        self.cpu.free(buffer);
    }

    fn fill(&mut self, target: Buffer, span: Span, paint: Paint) -> Result {
        self.cpu.fill(target, span, paint)
    }

    fn copy(&mut self, source: Buffer, from: Span, target: Buffer, to: Span) -> Result {
        self.cpu.copy(source, from, target, to)
    }

    fn blit(&mut self, source: Buffer, target: Buffer, plan: &Plan<'_>, rects: &[Rect]) -> Result {
        self.cpu.blit(source, target, plan, rects)
    }

    fn write(&mut self, target: Buffer, span: Span, bytes: &[u8], pitch: usize) -> Result {
        self.cpu.write(target, span, bytes, pitch)
    }

    fn read(&mut self, source: Buffer, span: Span, bytes: &mut [u8], pitch: usize) -> Result {
        self.cpu.read(source, span, bytes, pitch)
    }

    fn attach(&mut self, _: Window, _: Arc<dyn HostWindow>) -> Result {
        Ok(())
    }

    fn detach(&mut self, _: Window) {}

    fn show(&mut self, _: Window, _: Buffer, _: Size, _: &[Rect]) -> Result {
        self.check()
    }

    fn finish(&mut self) -> Result {
        Ok(())
    }

    fn recover(&mut self) -> Result {
        *self.fault.lock().unwrap() = None;
        Ok(())
    }
}

struct NoWindow;

impl raw_window_handle::HasWindowHandle for NoWindow {
    fn window_handle(
        &self,
    ) -> std::result::Result<raw_window_handle::WindowHandle<'_>, raw_window_handle::HandleError> {
        Err(raw_window_handle::HandleError::Unavailable)
    }
}

impl raw_window_handle::HasDisplayHandle for NoWindow {
    fn display_handle(
        &self,
    ) -> std::result::Result<raw_window_handle::DisplayHandle<'_>, raw_window_handle::HandleError> {
        Err(raw_window_handle::HandleError::Unavailable)
    }
}

/// A device that has presented once, and a way to make its back end fail.
fn rig(interval: Interval) -> (Rig, impl Fn(Option<EngineError>)) {
    let fault = Arc::new(Mutex::new(None));
    let engine = Engine::new(Faulty { cpu: Cpu::new(), fault: fault.clone() });
    let mut rig =
        Rig::on(Emulator::on(Hardware::default(), engine, Backend::Cpu), windowed(SwapEffect::FLIPEX, interval));
    rig.0.attach(WINDOW, Arc::new(NoWindow)).unwrap();
    assert_eq!(rig.present(RED), HResult::OK);
    (rig, move |error| *fault.lock().unwrap() = error)
}

#[test]
fn a_lost_back_end_is_a_lost_device_until_it_is_reset() {
    let (mut rig, fail) = rig(Interval::IMMEDIATE);
    fail(Some(EngineError::DeviceLost));
    assert_eq!([rig.present(GREEN), rig.present(GREEN)], [HResult::DEVICELOST; 2]);
    rig.reset(windowed(SwapEffect::FLIPEX, Interval::IMMEDIATE));
    assert_eq!(rig.present(BLUE), HResult::OK);
    assert_eq!(colour_at(&rig.look(Probe::Window { window: WINDOW }), 0, 0), BLUE);
}

#[test]
fn a_loss_at_a_blank_is_reported_by_the_next_present() {
    let (mut rig, fail) = rig(Interval::ONE);
    fail(Some(EngineError::DeviceLost));
    rig.event(Event::VBlank);
    assert_eq!(rig.present(GREEN), HResult::DEVICELOST);
}

#[test]
fn a_passing_fault_costs_one_frame_and_needs_no_reset() {
    for (fault, result) in [
        (EngineError::OutOfDate, HResult::OCCLUDED),
        (EngineError::Window("it is gone".into()), HResult::OCCLUDED),
        (EngineError::OutOfMemory, HResult::OUTOFVIDEOMEMORY),
    ] {
        let (mut rig, fail) = rig(Interval::IMMEDIATE);
        fail(Some(fault));
        assert_eq!(rig.present(GREEN), result);
        fail(None);
        assert_eq!(rig.present(BLUE), HResult::OK);
    }
}

#[test]
fn a_stretch_off_screen_needs_no_memory_until_it_is_finished() {
    let engine = Engine::new(Faulty { cpu: Cpu::new(), fault: Arc::new(Mutex::new(Some(EngineError::OutOfMemory))) });
    let params = PresentParameters { width: 20, height: 10, ..windowed(SwapEffect::FLIP, Interval::IMMEDIATE) };
    let mut rig = Rig::on(Emulator::on(Hardware::default(), engine, Backend::Cpu), params);
    assert_eq!(rig.present_with(PresentArgs::default()), HResult::OK);
    assert!(matches!(rig.0.finish(), Err(crate::Error::Engine(EngineError::OutOfMemory))));
}

#[test]
fn only_a_window_that_exists_and_has_handles_can_be_attached() {
    let mut rig = Rig::new(windowed(SwapEffect::COPY, Interval::IMMEDIATE));
    assert!(matches!(rig.0.attach(WindowId(9), Arc::new(NoWindow)), Err(crate::Error::NoSuchWindow(_))));
    assert!(matches!(rig.0.attach(WINDOW, Arc::new(NoWindow)), Err(crate::Error::Engine(EngineError::Window(_)))));
    assert_eq!(rig.present(RED), HResult::OK);
}
