//! Reliance on what a present leaves undefined.

use super::*;

const DISCARDS_DEPTH: &str = "Flags = D3DPRESENTFLAG_DISCARD_DEPTHSTENCIL";

/// Whether the second frame of a DISCARD chain, made by `render`, is warned of.
fn is_warned(render: impl Fn(&mut Dump) -> u64) -> bool {
    let mut dump = Dump::plain("Flags = D3DPRESENTFLAG_LOCKABLE_BACKBUFFER");
    dump.back_buffer();
    dump.frame();
    render(&mut dump);
    let (present, found) = (dump.present(), found(&dump.checked()));
    assert!(found.is_empty() || found == [format!("warning discard.one at {present} []")], "{found:?}");
    !found.is_empty()
}

#[test]
fn whatever_may_write_the_back_buffer_defines_it() {
    let writers = [
        "IDirectXVideoProcessor::VideoProcessBlt(this = 0x70, pRenderTarget = 0xb00, pSamples = &{SrcSurface = 0x80})",
        "IDXVAHD_VideoProcessor::Other(this = 0x70, pStreams = {{Surface = 0x80}, {Surface = 0xb00}})",
        "IDirect3DDevice9::StretchRect(this = 0xd00, pSourceSurface = 0x80, pSourceRect = NULL, pDestSurface = 0xb00, \
         pDestRect = NULL, Filter = D3DTEXF_NONE)",
        "IDirect3DDevice9::DrawRectPatch(this = 0xd00, Handle = 1)",
    ];
    for writer in writers {
        assert!(!is_warned(|dump| dump.line(&format!("{writer} = D3D_OK"))), "{writer}");
    }
    assert!(!is_warned(|dump| {
        dump.call("Surface9::GetDC", "0xb00", "phdc = &0x44", "D3D_OK");
        dump.call("Surface9::ReleaseDC", "0xb00", "hdc = 0x44", "D3D_OK")
    }));
    assert!(is_warned(|dump| dump.device("SetTexture", "Stage = 0, pTexture = NULL")));
}

#[test]
fn drawing_elsewhere_defines_nothing() {
    assert!(is_warned(|dump| {
        dump.device("SetRenderTarget", "RenderTargetIndex = 0, pRenderTarget = 0x77");
        dump.draw();
        dump.device("SetRenderTarget", "RenderTargetIndex = 0, pRenderTarget = 0xb00")
    }));
    assert!(!is_warned(|dump| {
        dump.device("SetRenderTarget", "RenderTargetIndex = 0, pRenderTarget = 0x77");
        dump.draw();
        dump.device("SetRenderTarget", "RenderTargetIndex = 0, pRenderTarget = 0xb00");
        dump.draw()
    }));
}

#[test]
fn a_clear_follows_the_viewport_through_state_blocks() {
    let is_partial = |steps: &'static str| {
        is_warned(|dump| {
            for step in steps.split(' ') {
                match step {
                    "narrow" => dump.viewport(100),
                    "wide" => dump.viewport(320),
                    "ALL" | "PIXELSTATE" => {
                        dump.device("CreateStateBlock", &format!("Type = D3DSBT_{step}, ppSB = &0x50"))
                    }
                    "begin" => dump.device("BeginStateBlock", ""),
                    "end" => dump.device("EndStateBlock", "ppSB = &0x50"),
                    _ => dump.call(&format!("StateBlock9::{step}"), "0x50", "", "D3D_OK"),
                };
            }
            dump.clear("TARGET")
        })
    };
    for steps in ["narrow", "PIXELSTATE narrow Apply", "begin narrow end Apply", "ALL narrow Capture wide Apply"] {
        assert!(is_partial(steps), "{steps}");
    }
    for steps in
        ["narrow wide", "ALL narrow Apply", "begin narrow end", "begin narrow end Capture Apply", "narrow Apply"]
    {
        assert!(!is_partial(steps), "{steps}");
    }
}

#[test]
fn reading_a_discarded_back_buffer_is_warned_of() {
    let mut dump = Dump::plain("Windowed = FALSE");
    let shape = "Width = 320, Height = 200, Format = D3DFMT_X8R8G8B8, Pool = D3DPOOL_SYSTEMMEM";
    dump.device("CreateOffscreenPlainSurface", &format!("{shape}, ppSurface = &0x60, pSharedHandle = NULL"));
    dump.back_buffer();
    dump.frame();
    let read = dump.device("GetRenderTargetData", "pRenderTarget = 0xb00, pDestSurface = 0x60");
    assert_eq!(found(&dump.checked()), [format!("warning discard.noise at {read} []")]);
}

#[test]
fn only_a_test_that_reads_discarded_depth_is_warned_of() {
    let findings = |render: &dyn Fn(&mut Dump) -> u64| {
        let mut dump = Dump::plain(DISCARDS_DEPTH);
        dump.draw();
        dump.present();
        render(&mut dump);
        let draw = dump.draw();
        dump.draw();
        let found = found(&dump.checked());
        assert!(found.is_empty() || found == [format!("warning discard-depth.present at {draw} []")], "{found:?}");
        found.len()
    };
    assert_eq!(findings(&|dump| dump.clear("TARGET")), 1);
    assert_eq!(findings(&|dump| dump.clear("ZBUFFER")), 0);
    assert_eq!(findings(&|dump| dump.state("ZENABLE", "D3DZB_FALSE")), 0);
    assert_eq!(findings(&|dump| dump.state("ZFUNC", "D3DCMP_ALWAYS")), 0);
    let after_a_draw_with = |state: &'static str, before: &'static str, after: &'static str| {
        findings(&move |dump| {
            dump.state(state, before);
            dump.draw();
            dump.state(state, after)
        })
    };
    assert_eq!(after_a_draw_with("ZENABLE", "D3DZB_FALSE", "D3DZB_TRUE"), 1);
    assert_eq!(after_a_draw_with("ZFUNC", "D3DCMP_ALWAYS", "D3DCMP_LESS"), 0);
    let with_stencil = |comparison: &'static str| {
        findings(&move |dump| {
            dump.clear("ZBUFFER");
            dump.state("STENCILENABLE", "TRUE");
            dump.state("STENCILFUNC", comparison)
        })
    };
    assert_eq!((with_stencil("D3DCMP_EQUAL"), with_stencil("D3DCMP_ALWAYS")), (1, 0));
}
