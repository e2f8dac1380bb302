//! Which rules a call meets, by its method and the object that it is made on.

use flipcheck_api::{Call, HResult, Handle, Method, Usage};

use super::creation::Creation;
use super::modes::ModeArgument;
use super::present::Entry;
use super::resources::Special;
use super::{Done, Step};
use crate::state::{Chain, Device, Direct3D, Id, Kind, Object, Resource, Surface};
use crate::{Codes, Rule, Runtime};

impl Step<'_> {
    pub(super) fn call(&mut self, call: &Call, at_blank: bool) -> Done {
        let given = self.dispatch(call, at_blank);
        if call.method.gives_object() {
            self.state.bind(call.out, given.as_ref().ok().copied().flatten());
        }
        given.map(|_| ())
    }

    /// Gives the object that the call hands out, if it does.
    fn dispatch(&mut self, call: &Call, at_blank: bool) -> Done<Option<Object>> {
        let method = &call.method;
        self.require_output(call);
        match *method {
            Method::Direct3DCreate9 { sdk_version } => return self.create_direct3d(false, sdk_version).map(Some),
            Method::Direct3DCreate9Ex { sdk_version } => return self.create_direct3d(true, sdk_version).map(Some),
            _ => {}
        }
        let Some(this) = self.state.named(call.this) else {
            return if self.is_recorded() {
                self.undefined()
            } else {
                self.reject(Rule::ObjectReleased, Codes::REFUSAL)
            };
        };
        let ex = self.state.is_ex(this);
        self.runtime = Some(if ex { Runtime::Ex } else { Runtime::Nine });
        if needs_ex(method) && !ex {
            return self.no_such_method();
        }
        match (method, this) {
            (Method::AddRef, _) => self.add_ref(this).map(none),
            (Method::Release, _) => self.release(this).map(none),
            (&Method::QueryInterface { interface }, _) => self.query_interface(this, interface).map(Some),
            (&Method::IsSame { other }, _) => self.is_same(this, other).map(none),
            (Method::GetDevice, Object::Chain(_) | Object::Surface(_) | Object::Resource(_)) => {
                self.get_device(this).map(Some)
            }
            (_, Object::Direct3D(id)) => self.direct3d_method(id, method),
            (_, Object::Device(id)) => self.device_method(id, method, at_blank),
            (Method::Present { args }, Object::Chain(id)) => self.present(id, args, Entry::Chain).map(none),
            (_, Object::Chain(id)) => self.chain_method(id, method),
            (_, Object::Surface(id)) => self.surface_method(id, method),
            (_, Object::Resource(id)) => self.resource_method(id, method),
        }
    }

    fn require_output(&mut self, call: &Call) {
        let missing = call.method.gives_object() && call.out == Handle::NULL;
        match call.method {
            // Without an output, this asks whether the kind of query exists.
            Method::CreateQuery { .. } => self.fail(missing, Rule::ObjectOutput, Codes::REFUSAL | HResult::OK),
            _ => self.refuse(missing, Rule::ObjectOutput),
        }
    }

    pub(super) fn no_such_method<T>(&mut self) -> Done<T> {
        if self.is_recorded() { self.undefined() } else { self.reject(Rule::ObjectInterface, HResult::E_NOINTERFACE) }
    }

    fn direct3d_method(&mut self, parent: Id<Direct3D>, method: &Method) -> Done<Option<Object>> {
        let (creation, mode) = match *method {
            Method::CreateDevice { adapter, device_type, focus, behavior, params } => {
                (Creation { adapter, device_type, focus, behavior, params }, ModeArgument::Absent)
            }
            Method::CreateDeviceEx { adapter, device_type, focus, behavior, params, mode } => {
                (Creation { adapter, device_type, focus, behavior, params }, ModeArgument::Passed(mode))
            }
            _ => return self.adapter_query(parent, method).map(none),
        };
        self.create_device(parent, &creation, mode).map(Some)
    }

    fn device_method(&mut self, id: Id<Device>, method: &Method, at_blank: bool) -> Done<Option<Object>> {
        match *method {
            Method::TestCooperativeLevel => return self.test_cooperative_level(id).map(none),
            Method::Reset { params } => return self.reset(id, params, ModeArgument::Absent).map(none),
            Method::ResetEx { params, mode } => return self.reset(id, params, ModeArgument::Passed(mode)).map(none),
            _ => self.forbid_after_refused_reset(id, method.gives_object())?,
        }
        if method.gives_object() {
            return self.device_child(id, method).map(Some);
        }
        let chain = self.state.devices[id].chain;
        match *method {
            Method::Present { ref args } => self.present(chain, args, Entry::Device),
            Method::PresentEx { ref args } => self.present(chain, args, Entry::DeviceEx),
            Method::CheckDeviceState { window } => self.check_device_state(id, window),
            Method::GetDeviceCaps { .. } => self.device_caps(self.state.devices[id].parent),
            Method::ValidateDevice => self.validate(id, Codes::OK | Codes::REFUSAL),
            Method::SetDialogBoxMode { enable } => self.set_dialog_box_mode(id, enable),
            Method::GetNumberOfSwapChains => self.give_count(Rule::ChainCount, 1),
            Method::SetGammaRamp { chain, ref ramp, .. } => self.set_gamma_ramp(id, chain, ramp),
            Method::GetGammaRamp { chain } => self.get_gamma_ramp(id, chain),
            Method::SetMaximumFrameLatency { latency } => self.set_latency(id, latency),
            Method::GetMaximumFrameLatency => self.get_latency(id),
            Method::WaitForVBlank { chain } => self.wait_for_vblank(chain, at_blank),
            Method::GetFrontBufferData { chain: index, .. }
            | Method::GetDisplayMode { chain: index }
            | Method::GetDisplayModeEx { chain: index, .. }
            | Method::GetRasterStatus { chain: index } => {
                self.require_implicit_chain(index)?;
                return self.chain_method(chain, method);
            }
            _ => self.rendering_method(id, method),
        }
        .map(none)
    }

    fn device_child(&mut self, id: Id<Device>, method: &Method) -> Done<Object> {
        let special = |shared, usage| Special { shared, usage };
        match *method {
            Method::GetDirect3D => self.hand_out(Rule::ObjectParent, Object::Direct3D(self.state.devices[id].parent)),
            Method::GetSwapChain { chain } => self.get_swap_chain(id, chain),
            Method::GetBackBuffer { chain, index, .. } => self.get_device_back_buffer(id, chain, index),
            Method::GetRenderTarget { index } => self.get_render_target(id, index),
            Method::GetDepthStencilSurface => self.get_depth_stencil(id),
            Method::CreateAdditionalSwapChain { params } => self.create_additional_chain(id, params),
            Method::CreateRenderTarget { shape, sampling, lockable, shared } => {
                self.create_render_target(id, shape, sampling, lockable, special(shared, Usage::EMPTY))
            }
            Method::CreateRenderTargetEx { shape, sampling, lockable, shared, usage } => {
                self.create_render_target(id, shape, sampling, lockable, special(shared, usage))
            }
            Method::CreateDepthStencilSurface { shape, sampling, discard, shared } => {
                self.create_depth_stencil(id, shape, sampling, discard, special(shared, Usage::EMPTY))
            }
            Method::CreateDepthStencilSurfaceEx { shape, sampling, discard, shared, usage } => {
                self.create_depth_stencil(id, shape, sampling, discard, special(shared, usage))
            }
            Method::CreateOffscreenPlainSurface { shape, pool, shared } => {
                self.create_plain_surface(id, shape, pool, special(shared, Usage::EMPTY))
            }
            Method::CreateOffscreenPlainSurfaceEx { shape, pool, shared, usage } => {
                self.create_plain_surface(id, shape, pool, special(shared, usage))
            }
            Method::CreateAuthenticatedChannel { kind } => self.create_channel(id, kind),
            _ => self.create_resource(id, method),
        }
    }

    fn rendering_method(&mut self, id: Id<Device>, method: &Method) -> Done {
        match *method {
            Method::SetRenderTarget { index, surface } => self.set_render_target(id, index, surface),
            Method::SetDepthStencilSurface { surface } => self.set_depth_stencil(id, surface),
            Method::SetViewport { viewport } => self.set_viewport(id, viewport),
            Method::GetViewport => self.get_viewport(id),
            Method::SetScissorRect { rect } => self.set_scissor(id, rect),
            Method::GetScissorRect => self.get_scissor(id),
            Method::SetRenderState { state, value } => self.set_render_state(id, state, value),
            Method::GetRenderState { state } => self.get_render_state(id, state),
            Method::BeginScene => self.set_scene(id, true),
            Method::EndScene => self.set_scene(id, false),
            Method::DrawPrimitive => self.draw(id),
            Method::Clear { ref rects, flags, color, z, stencil, wrong_count } => {
                let area = self.clear_area(id, rects.as_deref(), wrong_count);
                self.clear(id, &area, flags, color, (z.get(), stencil))
            }
            Method::ColorFill { surface, rect, color } => self.color_fill(id, surface, rect, color),
            Method::StretchRect { source, source_rect, dest, dest_rect, filter } => {
                self.stretch_rect(id, (source, source_rect), (dest, dest_rect), filter)
            }
            Method::UpdateSurface { source, source_rect, dest, dest_point } => {
                self.update_surface(id, (source, source_rect), dest, dest_point)
            }
            Method::GetRenderTargetData { source, dest } => self.get_render_target_data(id, source, dest),
            _ => self.no_such_method(),
        }
    }

    fn chain_method(&mut self, id: Id<Chain>, method: &Method) -> Done<Option<Object>> {
        let adapter = self.state.devices[self.state.chains[id].device].adapter;
        match *method {
            Method::GetBackBuffer { index, .. } => return self.get_chain_back_buffer(id, index).map(Some),
            Method::GetPresentParameters => self.get_present_parameters(id),
            Method::GetFrontBufferData { dest, .. } => self.get_front_buffer_data(id, dest),
            Method::GetDisplayMode { .. } => self.display_mode(adapter, false),
            Method::GetDisplayModeEx { zero_size, .. } => self.display_mode_ex(adapter, false, zero_size),
            Method::GetRasterStatus { .. } => self.raster_status(adapter),
            Method::GetLastPresentCount => self.last_present_count(id),
            Method::GetPresentStats => self.present_stats(id),
            _ => self.no_such_method(),
        }
        .map(none)
    }

    fn surface_method(&mut self, id: Id<Surface>, method: &Method) -> Done<Option<Object>> {
        match *method {
            Method::GetContainer { interface } => return self.get_container(id, interface).map(Some),
            Method::GetDesc => self.get_desc(id),
            Method::LockRect { rect, flags } => self.lock_rect(id, rect, flags),
            Method::UnlockRect => self.unlock_rect(id),
            Method::Write { ref pattern } => self.write_locked(id, pattern),
            Method::Read => self.read_locked(id),
            Method::GetDC => self.get_dc(id),
            Method::ReleaseDC => self.release_dc(id),
            _ => self.no_such_method(),
        }
        .map(none)
    }

    fn resource_method(&mut self, id: Id<Resource>, method: &Method) -> Done<Option<Object>> {
        let resource = self.state.resources.snapshot(id);
        match (method, &resource.kind) {
            (&Method::GetSurfaceLevel { level }, Kind::Texture { desc, levels }) => {
                self.get_surface_level(id, desc, levels, level).map(Some)
            }
            (Method::GetData, Kind::Query) => self.validate(resource.device, Codes::OK | HResult::S_FALSE).map(none),
            (&Method::ConfigureSharedResource { process, allow }, &Kind::Channel(kind)) => {
                self.configure_shared_resource(resource.device, kind, process, allow).map(none)
            }
            _ => self.no_such_method(),
        }
    }
}

const fn none((): ()) -> Option<Object> {
    None
}

/// Whether only the 9Ex interfaces have `method`.
fn needs_ex(method: &Method) -> bool {
    method.name().ends_with("Ex")
        || matches!(
            method,
            Method::CheckDeviceState { .. }
                | Method::CheckDeviceOverlayType { .. }
                | Method::SetMaximumFrameLatency { .. }
                | Method::GetMaximumFrameLatency
                | Method::WaitForVBlank { .. }
                | Method::GetLastPresentCount
                | Method::GetPresentStats
                | Method::CreateAuthenticatedChannel { .. }
        )
}
