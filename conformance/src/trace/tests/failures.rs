//! Why calls fail, and results that Windows would not give.

use super::*;

/// Asserts that a Reset which fails now is blamed on what `held` made, and on nothing else.
#[track_caller]
fn assert_blames(mut dump: Dump, rule: &str, held: &[u64]) {
    let reset = dump.failed_reset();
    assert_eq!(found(&dump.checked()), [format!("error {rule} at {reset} {held:?}")]);
}

#[test]
fn every_object_that_blocks_a_reset_is_named() {
    let mut dump = Dump::plain("");
    let held = [dump.texture("0x10", "DEFAULT"), dump.back_buffer(), dump.texture("0x20", "DEFAULT")];
    dump.texture("0x30", "MANAGED");
    assert_blames(dump, "reset.release", &held);
}

#[test]
fn a_reused_address_is_a_new_object() {
    let mut dump = Dump::plain("");
    dump.texture("0x10", "DEFAULT");
    dump.release("Texture9", "0x10", 0);
    dump.texture("0x10", "MANAGED");
    dump.texture("0x20", "MANAGED");
    // The release on another thread ends after the address has been given out again.
    let held = dump.texture("0x20", "DEFAULT");
    assert_blames(dump, "reset.release", &[held]);
}

#[test]
fn a_reference_from_any_call_keeps_a_texture_alive() {
    let getters = [
        ("Device9::GetTexture", DEVICE, "Stage = 0, ppTexture = &0x10"),
        ("Texture9::GetSurfaceLevel", "0x10", "Level = 0, ppSurfaceLevel = &0x18"),
        ("Texture9::QueryInterface", "0x10", "riid = IID_IDirect3DResource9, ppvObj = &0x10"),
        ("Texture9::QueryInterface", "0x10", "riid = IID_IDirect3DBaseTexture9, ppvObj = &0x10"),
        ("Texture9::AddRef", "0x10", ""),
    ];
    for (name, this, arguments) in getters {
        let mut dump = Dump::plain("");
        let (made, taken) = (dump.texture("0x10", "DEFAULT"), dump.call(name, this, arguments, "0"));
        dump.release("Texture9", "0x10", 1);
        let reset = dump.failed_reset();
        let checked = dump.checked();
        assert_eq!(found(&checked), [format!("error reset.release at {reset} [{made}]")], "{name}");
        assert!(checked.findings[0].message.contains(&format!("taken at call {taken}")), "{name}");
    }
}

#[test]
fn a_recorded_state_block_blocks_a_reset() {
    let mut dump = Dump::plain("");
    dump.device("BeginStateBlock", "");
    let made = dump.device("EndStateBlock", "ppSB = &0x50");
    assert_blames(dump, "reset.state-block", &[made]);
}

#[test]
fn a_count_that_the_runtime_keeps_up_is_only_a_suspicion() {
    let mut dump = Dump::plain("");
    let made = dump.texture("0x10", "DEFAULT");
    dump.release("Texture9", "0x10", 1);
    let (reset, _) = (dump.failed_reset(), dump.reset(""));
    assert_eq!(found(&dump.checked()), [format!("warning reset.params at {reset} [{made}]")]);
    dump.lines.truncate(reset as usize);
    dump.reset("");
    assert_clean(&dump.checked());
}

#[test]
fn dropped_parameters_are_said_to_be_dropped() {
    for mut dump in [Dump::plain(""), Dump::ex("SwapEffect = 5")] {
        dump.texture("0x10", if dump.ex.is_empty() { "MANAGED" } else { "DEFAULT" });
        let reset = dump.failed_reset();
        dump.reset("");
        dump.frame();
        let checked = dump.checked();
        assert_eq!(found(&checked), [format!("warning reset.params at {reset} []")]);
        assert!(checked.findings[0].message.contains("flipcheck explain"));
    }
    let mut dump = Dump::default();
    dump.create_device("pPresentationParameters = ?", INVALID);
    assert_eq!(found(&dump.checked()), ["warning create.returns at 0 []"]);
}

#[test]
fn recorded_parameters_name_their_rule() {
    let mut dump = Dump::plain("");
    let reset = dump.giving("Reset", &parameters("SwapEffect = D3DSWAPEFFECT_COPY, BackBufferCount = 2"), INVALID);
    assert_eq!(found(&dump.checked()), [format!("error pp.copy-one at {reset} []")]);
}

#[test]
fn the_thread_counts_only_when_a_reset_is_refused() {
    let mut dump = Dump::plain("");
    dump.thread = 1;
    dump.reset("");
    dump.device("TestCooperativeLevel", "");
    let reset = dump.failed_reset();
    assert_eq!(found(&dump.checked()), [format!("warning thread.owner at {reset} []")]);
}

#[test]
fn going_on_after_a_failed_reset_is_one_finding() {
    let mut dump = Dump::plain("");
    let (made, reset) = (dump.texture("0x10", "DEFAULT"), dump.failed_reset());
    let next = dump.clear("TARGET");
    dump.present_giving("NULL", LOST);
    dump.failed_reset();
    let checked = dump.checked();
    let expected = [format!("error reset.release at {reset} [{made}]"), format!("error reset.failed at {next} []")];
    assert_eq!(found(&checked), expected);
    assert_eq!((checked.findings[0].count, checked.findings[1].count), (2, 2));
}

#[test]
fn other_failures_are_explained_or_listed() {
    let mut dump = Dump::plain("");
    dump.back_buffer();
    let lock = dump.call("Surface9::LockRect", "0xb00", "pLockedRect = ?, pRect = NULL, Flags = 0x0", INVALID);
    let unknown = dump.giving("SetSamplerState", "Sampler = 99, Type = 1, Value = 1", INVALID);
    let checked = dump.checked();
    assert_eq!(found(&checked), [format!("error lockable.required at {lock} []")]);
    assert_eq!(checked.summary.notes.len(), 1);
    assert!(checked.summary.notes[0].contains(&format!("SetSamplerState at call {unknown}")));
}

#[test]
fn a_layer_that_allows_too_much_is_reported_once_and_followed() {
    let mut dump = Dump::plain("");
    let (made, reset) = (dump.texture("0x10", "DEFAULT"), dump.reset("BackBufferWidth = 400"));
    dump.back_buffer();
    let lock =
        dump.call("Surface9::LockRect", "0xb00", "pLockedRect = &{Pitch = 1600}, pRect = NULL, Flags = 0x0", "D3D_OK");
    dump.call("Surface9::UnlockRect", "0xb00", "", "D3D_OK");
    dump.present();
    let stale = dump.present();
    let expected = [
        format!("error reset.release at {reset} [{made}]"),
        format!("layer reset.release at {reset} []"),
        format!("error lockable.required at {lock} []"),
        format!("layer lockable.required at {lock} []"),
        format!("warning discard.one at {stale} []"),
    ];
    assert_eq!(found(&dump.checked()), expected);
}

#[test]
fn results_that_the_runtime_cannot_give_are_the_layers() {
    let mut dump = Dump::ex("");
    let asked = dump.giving("TestCooperativeLevel", "", LOST);
    assert_eq!(found(&dump.checked()), [format!("layer ex.tcl at {asked} []")]);

    let mut dump = Dump::plain("");
    dump.present_giving("NULL", LOST);
    let healed = dump.device("TestCooperativeLevel", "");
    dump.frame();
    assert_eq!(found(&dump.checked()), [format!("layer lost.tcl at {healed} []")]);
}

#[test]
fn occlusion_and_a_hang_are_nobodys_fault() {
    let mut dump = Dump::ex("SwapEffect = 5, BackBufferCount = 2");
    for result in ["S_PRESENT_OCCLUDED", "D3D_OK", "S_PRESENT_MODE_CHANGED", "D3DERR_DEVICEHUNG"] {
        dump.clear("TARGET");
        dump.present_giving("NULL", result);
        dump.giving("CheckDeviceState", "hDestinationWindow = 0x3044e", result);
    }
    dump.back_buffer();
    dump.reset("");
    dump.frame();
    let checked = dump.checked();
    assert_clean(&checked);
    assert_eq!((checked.summary.frames, checked.summary.unjudged), (4, 0));
}

#[test]
fn a_device_at_an_old_address_starts_afresh() {
    let mut dump = Dump::plain("");
    dump.texture("0x10", "DEFAULT");
    dump.release("Device9", DEVICE, 2);
    dump.create_device(&parameters(""), "D3D_OK");
    dump.reset("");
    assert_clean(&dump.checked());
}
