//! What is particular to Vulkan: its tunings, its batches, its windows and its loss.

mod bytes;
pub(crate) mod screen;
mod windows;

use std::sync::Arc;
use std::time::Duration;

use flipcheck_api::{Color, Format, Pattern, Rect, Size, testing};
use gpu_allocator::MemoryLocation;

use super::Vulkan;
use super::gpu::Gpu;
use crate::engine::{Blit, Engine, EngineError, Extent, Surface};

fn present<T>(opened: Result<T, EngineError>) -> Option<T> {
    opened.inspect_err(|error| testing::skip(&format!("Vulkan: {error}"))).ok()
}

/// A device that no other test shares, and so one that can be lost.
fn private_device() -> Option<Arc<Gpu>> {
    present(Gpu::new()).map(Arc::new)
}

fn noise(engine: &mut Engine, format: Format, size: Size, seed: u32) -> Surface {
    let extent = Extent::of(format, size);
    let mut bytes = vec![0; extent.bytes * extent.rows];
    (0..).zip(bytes.chunks_mut(extent.bytes)).for_each(|(y, row)| Pattern::Noise(seed).write_row(y, row));
    let surface = engine.create(format, size);
    engine.write(surface, size.rect(), &bytes, extent.bytes).unwrap();
    surface
}

#[test]
fn back_ends_share_one_device() {
    let Some(first) = present(Vulkan::new()) else { return };
    assert!(Arc::ptr_eq(&first.stream.gpu, &Vulkan::new().unwrap().stream.gpu));
}

#[test]
fn work_is_batched_and_timed_on_the_device() {
    let Some(mut vulkan) = present(Vulkan::new()) else { return };
    let (meter, size) = (vulkan.meter(), Size::new(64, 64));
    let mut engine = Engine::new(vulkan);
    let [source, target] = [1, 2].map(|seed| noise(&mut engine, Format::X8R8G8B8, size, seed));
    for step in 0..1000 {
        engine.blit(source, target, &Blit::new(size.rect(), Rect::new(0, 0, 1 + step % 60, 9))).unwrap();
    }
    assert_eq!((meter.read().submissions, meter.read().drains), (3, 0));
    engine.finish().unwrap();
    assert_eq!((meter.read().submissions, meter.read().drains), (4, 1));
    assert!(meter.read().device_time > Duration::ZERO);
}

#[test]
fn a_lost_device_refuses_everything_until_it_is_replaced() {
    let Some(gpu) = private_device() else { return };
    let (mut engine, size) = (Engine::new(Vulkan::on(gpu.clone())), Size::new(8, 8));
    let surface = noise(&mut engine, Format::A8R8G8B8, size, 1);
    let corner = Rect::new(0, 0, 2, 2);
    gpu.mark_lost();
    assert_eq!(engine.fill(surface, corner, Color(1), None), Err(EngineError::DeviceLost));
    assert_eq!(engine.image(surface, corner), Err(EngineError::DeviceLost));
    assert_eq!(engine.finish(), Err(EngineError::DeviceLost));

    engine.recover().unwrap();
    assert_eq!(Arc::strong_count(&gpu), 1, "something still holds the lost device");
    engine.fill(surface, corner, Color(0x1234_5678), None).unwrap();
    assert_eq!(engine.image(surface, size.rect()).unwrap().pixel(1, 1), Some(0x1234_5678));
}

#[test]
fn a_missing_barrier_fails_a_test() {
    let Some(gpu) = private_device().filter(|gpu| gpu.instance.validates()) else { return };
    let mut stream = Vulkan::on(gpu.clone()).stream;
    let buffer = stream.allocate(16, MemoryLocation::GpuOnly).unwrap();
    let commands = stream.command(None, Some(&buffer)).unwrap();
    for word in [1, 2] {
        // SAFETY: the command buffer is recording, and the buffer has these bytes.
        unsafe { gpu.device.cmd_fill_buffer(commands, buffer.raw, 0, 16, word) };
    }
    let panic = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| stream.finish())).unwrap_err();
    assert!(panic.downcast_ref::<String>().unwrap().contains("WRITE-AFTER-WRITE"));
    drop(stream);
}

#[test]
fn without_a_driver_the_error_says_what_to_install() {
    const NOWHERE: &str = "no-such-driver.json";
    if std::env::var_os("VK_ICD_FILENAMES").is_some_and(|list| list == NOWHERE) {
        let Err(EngineError::Unavailable(advice)) = Vulkan::new() else { panic!("a driver was found") };
        return assert!(advice.contains("apt install libvulkan1 mesa-vulkan-drivers"), "{advice}");
    }
    // The loader reads its environment once, so this test runs again in a process of its own.
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    again.arg("without_a_driver_the_error").env("VK_ICD_FILENAMES", NOWHERE).env("VK_DRIVER_FILES", NOWHERE);
    let report = String::from_utf8(again.output().unwrap().stdout).unwrap();
    assert!(report.contains("1 passed"), "{report}");
}
