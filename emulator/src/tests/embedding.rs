//! What a COM shell uses: identity, deaths, holds and mapped memory.

use super::*;
use crate::Kind;

fn rig() -> Rig {
    Rig::new(windowed(SwapEffect::COPY, Interval::IMMEDIATE))
}

fn create_texture(rig: &mut Rig) {
    let shape = SurfaceShape { width: 16, height: 4, format: Format::A8R8G8B8 };
    rig.make(OBJECT, DEVICE, Method::CreateTexture { shape, levels: 0, usage: Usage::EMPTY, pool: Pool::DEFAULT });
}

#[test]
fn handles_of_one_object_share_its_identity_until_it_dies() {
    let mut rig = rig();
    rig.make(OBJECT, DEVICE, Method::GetRenderTarget { index: 0 });
    let [buffer, device, direct3d] = [BUFFER, DEVICE, DIRECT3D].map(|handle| rig.0.object(handle).unwrap());
    assert_eq!((rig.0.object(OBJECT), rig.0.kind(OBJECT)), (Some(buffer), Some((Kind::Surface, true))));

    for handle in [DIRECT3D, DEVICE, BUFFER] {
        rig.call(handle, Method::Release);
        assert_eq!(rig.0.died(), []);
    }
    rig.call(OBJECT, Method::Release);
    assert!([buffer, device, direct3d].iter().all(|object| rig.0.died().contains(object)));
    assert_eq!(rig.0.object(BUFFER), None);
}

#[test]
fn no_identity_outlives_a_restart() {
    let mut old = rig();
    let device = old.0.object(DEVICE);
    old.0.restart(None);
    let mut new = Rig::on(old.0, windowed(SwapEffect::COPY, Interval::IMMEDIATE));
    new.0.bind(OBJECT, device);
    assert_eq!(new.0.object(OBJECT), None);
}

#[test]
fn a_retained_texture_lives_at_count_zero_until_it_is_let_go() {
    let mut rig = rig();
    create_texture(&mut rig);
    let texture = rig.0.object(OBJECT).unwrap();
    rig.0.retain(OBJECT);
    assert_eq!(rig.call(OBJECT, Method::Release), Output::Count { value: 0 });
    assert_eq!(rig.0.level_count(OBJECT), Some(5));
    rig.0.let_go(OBJECT);
    assert_eq!(rig.0.died(), [texture]);
}

#[test]
fn a_retained_texture_dies_with_its_device() {
    let mut rig = rig();
    create_texture(&mut rig);
    rig.0.retain(OBJECT);
    for handle in [OBJECT, BUFFER, DEVICE] {
        rig.call(handle, Method::Release);
    }
    assert_eq!(rig.0.object(OBJECT), None);
}

#[test]
fn each_face_of_a_cube_has_its_own_surfaces() {
    let mut rig = rig();
    let (format, usage, pool) = (Format::X8R8G8B8, Usage::EMPTY, Pool::SYSTEMMEM);
    rig.make(OBJECT, DEVICE, Method::CreateCubeTexture { edge: 8, levels: 2, usage, format, pool });
    let results = [(0, 1), (5, 1), (6, 0), (0, 2)]
        .map(|(face, level)| rig.0.cube_surface(OBJECT, face, level, Handle(10 + face)));
    assert_eq!(results, [HResult::OK, HResult::OK, HResult::INVALIDCALL, HResult::INVALIDCALL]);
    let Output::Desc { desc } = rig.call(Handle(15), Method::GetDesc) else { panic!() };
    assert_eq!(desc.size(), Size::new(4, 4));
    assert_eq!(rig.call(OBJECT, Method::Release), Output::Count { value: 2 });
}

#[test]
fn a_mapping_holds_the_locked_pixels_and_takes_in_writes_unless_read_only() {
    let params = windowed(SwapEffect::COPY, Interval::IMMEDIATE);
    let mut rig = Rig::new(PresentParameters { flags: PresentFlags::LOCKABLE_BACKBUFFER, ..params });
    assert!(rig.0.mapping(BUFFER).is_none());
    for (flags, kept) in [(LockFlags::READONLY, RED), (LockFlags::EMPTY, BLUE)] {
        rig.fill(None, RED);
        rig.call(BUFFER, Method::LockRect { rect: Some(Rect::new(3, 2, 5, 4)), flags });
        let mapping = rig.0.mapping(BUFFER).unwrap();
        assert_eq!((mapping.pitch, mapping.offset), (256, 2 * 256 + 3 * 4));
        let pixel = &mut mapping.bytes[mapping.offset as usize..][..3];
        assert_eq!(pixel, [0, 0, 255]);
        pixel.copy_from_slice(&[255, 0, 0]);
        rig.call(BUFFER, Method::UnlockRect);
        let image = rig.look(Probe::Surface { surface: BUFFER });
        assert_eq!([(3, 2), (4, 3), (0, 0)].map(|(x, y)| colour_at(&image, x, y)), [kept, RED, RED]);
    }
}

#[test]
fn full_screen_moves_the_window_and_sets_the_mode() {
    let mut rig = rig();
    let params = PresentParameters { width: 640, height: 480, format: Format::X8R8G8B8, ..Default::default() };
    rig.reset(PresentParameters { swap_effect: SwapEffect::FLIP, ..params });
    assert_eq!(rig.0.window(WINDOW), Some((Rect::new(0, 0, 640, 480), false)));
    assert_eq!(rig.0.screen(0), Some((DisplayMode::new(640, 480, 60, Format::X8R8G8B8), Some(WINDOW))));

    rig.event(Event::LoseFocus);
    assert_eq!(rig.0.window(WINDOW).map(|(_, minimised)| minimised), Some(true));
    assert_eq!(rig.0.screen(0), Some((Hardware::default().monitors[0].desktop, None)));
}
