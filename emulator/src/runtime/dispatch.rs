//! Which object takes which method.

use flipcheck_api::{Call, DeviceType, HResult, Handle, Method as M, Output, PresentExFlags, SurfaceShape};

use super::answer::{Answer, Refusal, Result, invalid, require, require_or};
use super::objects::{ChainId, DeviceId, Object, ResourceId, SurfaceId};
use super::parameters::ModeArgument;
use super::resource::TextureRequest;
use super::surface::SurfaceRequest;
use super::{Kind, Runtime};

const NO_SUCH_METHOD: Refusal = Refusal::new(HResult::E_NOINTERFACE, "the object has no such method");

/// Whether only the 9Ex interfaces have the method.
fn needs_ex(method: &M) -> bool {
    matches!(
        method,
        M::GetAdapterDisplayModeEx { .. }
            | M::GetAdapterModeCountEx { .. }
            | M::EnumAdapterModesEx { .. }
            | M::CheckDeviceOverlayType { .. }
            | M::CreateDeviceEx { .. }
            | M::CheckDeviceState { .. }
            | M::ResetEx { .. }
            | M::PresentEx { .. }
            | M::GetDisplayModeEx { .. }
            | M::SetMaximumFrameLatency { .. }
            | M::GetMaximumFrameLatency
            | M::WaitForVBlank { .. }
            | M::GetLastPresentCount
            | M::GetPresentStats
            | M::CreateRenderTargetEx { .. }
            | M::CreateDepthStencilSurfaceEx { .. }
            | M::CreateOffscreenPlainSurfaceEx { .. }
            | M::CreateAuthenticatedChannel { .. }
    )
}

/// Whether the method tells its caller of pixel work that failed. Rendering calls succeed regardless.
pub(super) fn needs_pixels(method: &M) -> bool {
    use M::{GetFrontBufferData, GetRenderTargetData, Present, PresentEx, Read};
    matches!(method, Present { .. } | PresentEx { .. } | GetFrontBufferData { .. } | GetRenderTargetData { .. } | Read)
}

#[expect(clippy::unit_arg, reason = "a method with no output answers by `()`, as the others do by their values")]
impl Runtime {
    pub(super) fn call(&mut self, call: &Call) -> Result<Answer> {
        if call.method.is_function() {
            let made = self.giving(call.out).and_then(|runtime| runtime.create_direct3d(&call.method));
            return self.hand_out(call.out, made.map(|object| (object, Output::None)));
        }
        let this = self.receiver(call);
        match (this, &call.method) {
            // With no output pointer, `CreateQuery` only asks whether the type is supported.
            (Ok(Object::Device(_)), &M::CreateQuery { kind }) if call.out == Handle::NULL => {
                Ok(Self::check_query(kind)?.into())
            }
            (this, method) if method.gives_object() => {
                let given = this.and_then(|this| self.give(this, method, call.out));
                self.hand_out(call.out, given)
            }
            (this, method) => self.call_object(this?, method),
        }
    }

    fn receiver(&self, call: &Call) -> Result<Object> {
        let dead = Refusal::new(HResult::E_POINTER, "the object called is NULL or has been destroyed");
        let this = self.object(call.this).ok_or(dead)?;
        let fits = !needs_ex(&call.method) || self.is_ex(this);
        require_or(HResult::E_NOINTERFACE, fits, "only Direct3D 9Ex has this method").map(|()| this)
    }

    /// Binds `out` to the object with a reference added, or to NULL.
    pub(super) fn hand_out(&mut self, out: Handle, given: Result<(Object, Output)>) -> Result<Answer> {
        self.bind(out, given.as_ref().ok().map(|&(object, _)| object));
        let (object, output) = given?;
        self.add_ref(object);
        Ok(output.into())
    }

    /// The runtime, for a call that has somewhere to put its object.
    pub(super) fn giving(&mut self, out: Handle) -> Result<&mut Self> {
        require(out != Handle::NULL, "the output pointer is NULL").map(|()| self)
    }

    fn give(&mut self, this: Object, method: &M, out: Handle) -> Result<(Object, Output)> {
        let object = match (this, method) {
            (_, &M::QueryInterface { interface }) => {
                require_or(HResult::E_POINTER, out != Handle::NULL, "the output pointer is NULL")?;
                self.query_interface(this, interface)?
            }
            (Object::Direct3D(id), M::CreateDevice { params, .. } | M::CreateDeviceEx { params, .. }) => {
                return self.with_parameters(*params, |runtime, params| {
                    runtime.giving(out)?.create_device(id, method, params).map(Object::Device)
                });
            }
            (Object::Device(id), M::CreateAdditionalSwapChain { params }) => {
                return self.with_parameters(*params, |runtime, params| {
                    runtime.giving(out)?.create_additional_chain(id, params).map(Object::Chain)
                });
            }
            (Object::Device(id), _) => self.device_gives(id, method, out)?,
            (Object::Chain(_) | Object::Surface(_) | Object::Resource(_), M::GetDevice)
                if self.kind(this) != Kind::Channel =>
            {
                self.giving(out)?.device_of(this).map(Object::Device).ok_or(NO_SUCH_METHOD)?
            }
            (Object::Chain(id), &M::GetBackBuffer { index, .. }) => self.giving(out)?.back_buffer(id, index)?,
            (Object::Surface(id), &M::GetContainer { interface }) => self.giving(out)?.container(id, interface)?,
            (Object::Resource(id), &M::GetSurfaceLevel { level }) if self.kind(this) == Kind::Texture => {
                self.giving(out)?.texture_surface(id, 0, level)?
            }
            _ => return Err(NO_SUCH_METHOD),
        };
        Ok((object, Output::None))
    }

    fn device_gives(&mut self, id: DeviceId, method: &M, out: Handle) -> Result<Object> {
        if let Some(request) = SurfaceRequest::of(method) {
            return self.giving(out)?.create_surface(id, &request);
        }
        let texture =
            |kind, shape, depth, levels, usage, pool| TextureRequest { kind, shape, depth, levels, usage, pool };
        match *method {
            M::GetDirect3D => Ok(Object::Direct3D(self.giving(out)?.devices[id].direct3d)),
            M::GetSwapChain { chain } => self.giving(out)?.implicit_chain(id, chain).map(Object::Chain),
            M::GetBackBuffer { chain, index, .. } => {
                let chain = self.giving(out)?.implicit_chain(id, chain);
                chain.and_then(|chain| self.back_buffer(chain, index)).map_err(Refusal::cleared)
            }
            M::GetRenderTarget { index } => self.giving(out)?.render_target(id, index),
            M::GetDepthStencilSurface => self.giving(out)?.depth_stencil(id),
            M::CreateTexture { shape, levels, usage, pool } => {
                self.giving(out)?.create_texture(id, &texture(Kind::Texture, shape, 1, levels, usage, pool))
            }
            M::CreateCubeTexture { edge, levels, usage, format, pool } => {
                let shape = SurfaceShape { width: edge, height: edge, format };
                self.giving(out)?.create_texture(id, &texture(Kind::CubeTexture, shape, 1, levels, usage, pool))
            }
            M::CreateVolumeTexture { shape, depth, levels, usage, pool } => {
                self.giving(out)?.create_texture(id, &texture(Kind::VolumeTexture, shape, depth, levels, usage, pool))
            }
            M::CreateVertexBuffer { length, usage, pool, .. } => {
                self.giving(out)?.create_buffer(id, None, length, usage, pool)
            }
            M::CreateIndexBuffer { length, usage, format, pool } => {
                self.giving(out)?.create_buffer(id, Some(format), length, usage, pool)
            }
            M::CreateStateBlock { kind } => self.giving(out)?.create_state_block(id, kind),
            M::CreateQuery { kind } => self.giving(out)?.create_query(id, kind),
            M::CreateAuthenticatedChannel { kind } => self.giving(out)?.create_channel(id, kind),
            _ => Err(NO_SUCH_METHOD),
        }
    }

    fn call_object(&mut self, this: Object, method: &M) -> Result<Answer> {
        match (this, method) {
            (_, M::AddRef) => Ok(self.add_ref(this).into()),
            (_, M::Release) => Ok(self.release(this).into()),
            (_, &M::IsSame { other }) => Ok(Output::Same { same: self.object(other) == Some(this) }.into()),
            (Object::Direct3D(_), _) => self.call_direct3d(method),
            (Object::Device(id), _) => self.call_device(id, method),
            (Object::Chain(id), _) => self.call_chain(id, method),
            (Object::Surface(id), _) => self.call_surface(id, method),
            (Object::Resource(id), _) => self.call_resource(id, method),
        }
    }

    fn call_direct3d(&self, method: &M) -> Result<Answer> {
        Ok(match *method {
            M::GetAdapterCount => (self.desktop.monitors.len() as u32).into(),
            M::GetDeviceCaps { adapter, device_type } => self.caps(adapter, device_type)?.into(),
            M::GetAdapterDisplayMode { adapter } => self.adapter_mode(adapter, None)?.into(),
            M::GetAdapterDisplayModeEx { adapter, zero_size } => self.adapter_mode(adapter, Some(zero_size))?.into(),
            M::GetAdapterModeCount { adapter, format } => self.mode_count(adapter, format, None).into(),
            M::GetAdapterModeCountEx { adapter, format, ordering } => {
                self.mode_count(adapter, format, Some(ordering)).into()
            }
            M::EnumAdapterModes { adapter, format, index } => self.listed_mode(adapter, format, None, index)?.into(),
            M::EnumAdapterModesEx { adapter, format, ordering, index } => {
                self.listed_mode(adapter, format, Some(ordering), index)?.into()
            }
            M::CheckDeviceType { adapter, device_type, display, back_buffer, windowed } => {
                self.hal(adapter, device_type)?.check_type(adapter, display, back_buffer, windowed)?.into()
            }
            M::CheckDeviceFormat { adapter, device_type, display, usage, kind, format } => {
                self.hal(adapter, device_type)?.check_format(display, usage, kind, format)?.into()
            }
            M::CheckDeviceMultiSampleType { adapter, device_type, format, multisample, .. } => {
                self.hal(adapter, device_type)?.check_multisampling(format, multisample)?.into()
            }
            M::CheckDeviceFormatConversion { adapter, device_type, source, target } => {
                self.hal(adapter, device_type)?.check_conversion(source, target)?.into()
            }
            M::CheckDeviceOverlayType { adapter, device_type, width, height, format } => {
                self.hal(adapter, device_type)?.check_overlay(SurfaceShape { width, height, format })?.into()
            }
            _ => return Err(NO_SUCH_METHOD),
        })
    }

    fn call_device(&mut self, id: DeviceId, method: &M) -> Result<Answer> {
        let chain = self.devices[id].chain;
        Ok(match *method {
            M::Present { ref args } => self.present(chain, args, PresentExFlags::EMPTY)?.into(),
            M::PresentEx { ref args } => self.present(chain, args, args.flags)?.into(),
            M::TestCooperativeLevel => self.test_cooperative_level(id)?.into(),
            M::CheckDeviceState { window } => self.check_device_state(id, window)?.into(),
            M::ValidateDevice => self.require_not_lost(id)?.into(),
            M::Reset { params } => self
                .with_parameters(params, |runtime, params| runtime.reset(id, params, ModeArgument::Absent))?
                .1
                .into(),
            M::ResetEx { params, mode } => {
                self.with_parameters(params, |runtime, params| runtime.reset(id, params, mode.into()))?.1.into()
            }
            M::SetDialogBoxMode { enable } => self.set_dialog_box_mode(id, enable)?.into(),
            M::GetDeviceCaps { .. } => self.caps(self.devices[id].adapter, DeviceType::HAL)?.into(),
            M::GetNumberOfSwapChains => 1.into(),
            M::GetFrontBufferData { chain, .. }
            | M::GetDisplayMode { chain }
            | M::GetDisplayModeEx { chain, .. }
            | M::GetRasterStatus { chain } => self.call_chain(self.implicit_chain(id, chain)?, method)?,
            M::SetGammaRamp { chain, ref ramp, .. } => self.set_gamma_ramp(id, chain, ramp).into(),
            M::GetGammaRamp { chain } => self.gamma_ramp(id, chain).into(),
            M::SetMaximumFrameLatency { latency } => self.set_frame_latency(id, latency)?.into(),
            M::GetMaximumFrameLatency => self.devices[id].latency().into(),
            M::WaitForVBlank { chain } => self.implicit_chain(id, chain).map(|_| self.wait_for_blank())?.into(),
            _ => self.call_renderer(id, method)?,
        })
    }

    fn call_renderer(&mut self, id: DeviceId, method: &M) -> Result<Answer> {
        let state = &mut self.devices[id].state;
        Ok(match *method {
            M::SetRenderTarget { index, surface } => self.set_render_target(id, index, surface)?.into(),
            M::SetDepthStencilSurface { surface } => self.set_depth_stencil(id, surface)?.into(),
            M::SetViewport { viewport } => (state.viewport = viewport).into(),
            M::GetViewport => Output::Viewport { viewport: state.viewport }.into(),
            M::SetScissorRect { rect } => (state.scissor = rect.ok_or(invalid("pRect is NULL"))?).into(),
            M::GetScissorRect => Output::Scissor { rect: Some(state.scissor) }.into(),
            M::SetRenderState { state: name, value } => state.set(name, value).into(),
            M::GetRenderState { state: name } => state.get(name).into(),
            M::BeginScene => state.begin_scene()?.into(),
            M::EndScene => state.end_scene()?.into(),
            M::DrawPrimitive => self.draw(id).into(),
            M::Clear { ref rects, flags, color, z, stencil, wrong_count } => {
                let rects = rects.as_deref().map(|rects| if wrong_count { &[] } else { rects });
                self.clear(id, rects, flags, color, z.get(), stencil)?.into()
            }
            M::ColorFill { surface, rect, color } => self.color_fill(id, surface, rect, color)?.into(),
            M::StretchRect { source, source_rect, dest, dest_rect, filter } => {
                self.stretch_rect(id, (source, source_rect), (dest, dest_rect), filter)?.into()
            }
            M::UpdateSurface { source, source_rect, dest, dest_point } => {
                self.update_surface(id, (source, source_rect), dest, dest_point)?.into()
            }
            M::GetRenderTargetData { source, dest } => self.render_target_data(id, source, dest)?.into(),
            _ => return Err(NO_SUCH_METHOD),
        })
    }

    fn call_chain(&mut self, id: ChainId, method: &M) -> Result<Answer> {
        let chain = &self.chains[id];
        let adapter = self.devices[chain.device].adapter;
        Ok(match *method {
            M::Present { ref args } => self.present(id, args, args.flags)?.into(),
            M::GetPresentParameters => Output::Parameters { params: chain.params }.into(),
            M::GetFrontBufferData { dest, .. } => self.front_buffer_data(chain.device, dest)?.into(),
            M::GetDisplayMode { .. } => self.display_mode(adapter, None)?.into(),
            M::GetDisplayModeEx { zero_size, .. } => self.display_mode(adapter, Some(zero_size))?.into(),
            M::GetRasterStatus { .. } => self.raster_status(adapter)?.into(),
            M::GetLastPresentCount => chain.queue.last_id.into(),
            M::GetPresentStats => self.present_stats(id)?.into(),
            _ => return Err(NO_SUCH_METHOD),
        })
    }

    fn call_surface(&mut self, id: SurfaceId, method: &M) -> Result<Answer> {
        Ok(match *method {
            M::GetDesc => Output::Desc { desc: self.surfaces[id].desc }.into(),
            M::LockRect { rect, flags } => self.lock_rect(id, rect, flags)?.into(),
            M::UnlockRect => self.unlock_rect(id)?.into(),
            M::Write { ref pattern } => self.write_locked(id, pattern)?.into(),
            M::Read => self.read_locked(id)?.into(),
            M::GetDC => self.get_dc(id)?.into(),
            M::ReleaseDC => self.release_dc(id)?.into(),
            _ => return Err(NO_SUCH_METHOD),
        })
    }

    fn call_resource(&mut self, id: ResourceId, method: &M) -> Result<Answer> {
        let resource = &self.resources[id];
        Ok(match (resource.kind, method) {
            (Kind::Query, M::GetData) => self.require_not_lost(resource.device)?.into(),
            (Kind::Channel, &M::ConfigureSharedResource { process, allow }) => self.grant(id, process, allow)?.into(),
            _ => return Err(NO_SUCH_METHOD),
        })
    }
}
