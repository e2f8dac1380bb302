//! `IDirect3DSwapChain9` and `IDirect3DSwapChain9Ex`.

use flipcheck_api::*;
use windows::Win32::Graphics::Direct3D9::*;

use super::Kind;
use super::direct3d::Parameters;
use super::unknown::UNKNOWN;
use crate::abi::{Dirty, Out, OutObject, table};
use crate::desktop::performance_counter;
use crate::shell::{Outcome, Shell, output};

/// The emulator's clock counts this many ticks in a second.
const TICKS_PER_SECOND: i128 = 10_000_000;

const CHAIN: IDirect3DSwapChain9_Vtbl = table!(IDirect3DSwapChain9_Vtbl: UNKNOWN {
    Present: |shell: &mut Shell, source: Option<Rect>, dest: Option<Rect>, window: WindowId,
              dirty: Dirty, flags: PresentExFlags| {
        shell.present(Method::Present { args: PresentArgs { source, dest, window, dirty: dirty.0, flags } })
    },
    GetFrontBufferData: |shell: &mut Shell, dest: Handle| shell.run(Method::GetFrontBufferData { chain: 0, dest }),
    GetBackBuffer: |shell: &mut Shell, index: u32, stereo: u32, out: OutObject| {
        shell.back_buffer(0, index, stereo, out)
    },
    GetRasterStatus: |shell: &mut Shell, out: Out<D3DRASTER_STATUS>| shell.raster_status(0, out),
    GetDisplayMode: |shell: &mut Shell, out: Out<D3DDISPLAYMODE>| shell.display_mode(0, out),
    GetDevice: Shell::get_device,
    GetPresentParameters: |shell: &mut Shell, out: Parameters| {
        let answer = shell.ask(shell.this, Method::GetPresentParameters)?;
        let params = output!(answer, Output::Parameters { params } => params);
        out.set(sdk::raw_parameters(params, shell.desktop.hwnd(params.window).into()))
    },
});

pub(super) const CHAIN_EX: IDirect3DSwapChain9Ex_Vtbl = table!(IDirect3DSwapChain9Ex_Vtbl: CHAIN {
    GetLastPresentCount: |shell: &mut Shell, out: Out<u32>| out.set(shell.number(Method::GetLastPresentCount)?),
    GetPresentStats: Shell::present_stats,
    GetDisplayModeEx: |shell: &mut Shell, mode: Out<D3DDISPLAYMODEEX>, turn: Out<D3DDISPLAYROTATION>| {
        shell.display_mode_ex(0, mode, turn)
    },
});

/// A device has most of these too, with the number of a chain.
impl Shell {
    pub(super) fn back_buffer(&mut self, chain: u32, index: u32, stereo: u32, out: OutObject) -> Outcome {
        self.get(Method::GetBackBuffer { chain, index, stereo }, Kind::Surface, &out)
    }

    pub(super) fn raster_status(&mut self, chain: u32, out: Out<D3DRASTER_STATUS>) -> Outcome {
        let status = self.ask(self.this, Method::GetRasterStatus { chain })?;
        let (in_vblank, line) = output!(status, Output::Raster { in_vblank, scan_line } => (in_vblank, scan_line));
        out.set(D3DRASTER_STATUS { InVBlank: in_vblank.into(), ScanLine: line })
    }

    pub(super) fn display_mode(&mut self, chain: u32, out: Out<D3DDISPLAYMODE>) -> Outcome {
        out.set(self.mode(Method::GetDisplayMode { chain })?)
    }

    pub(super) fn display_mode_ex(
        &mut self,
        chain: u32,
        mode: Out<D3DDISPLAYMODEEX>,
        turn: Out<D3DDISPLAYROTATION>,
    ) -> Outcome {
        self.mode_ex(|zero_size| Method::GetDisplayModeEx { chain, zero_size }, mode, turn)
    }

    fn present_stats(&mut self, out: Out<D3DPRESENTSTATS>) -> Outcome {
        let mut stats = output!(self.ask(self.this, Method::GetPresentStats)?, Output::Stats { stats } => stats);
        if stats.sync_time != 0 {
            let elapsed = i128::from(stats.sync_time) * i128::from(performance_counter().1) / TICKS_PER_SECOND;
            stats.sync_time = (i128::from(self.epoch) + elapsed) as u64;
        }
        out.set(stats)
    }
}
