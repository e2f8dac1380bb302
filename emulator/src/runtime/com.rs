//! Which interfaces an object has, and what contains it.

use flipcheck_api::{HResult, Interface};

use super::Runtime;
use super::answer::{Result, require_or};
use super::objects::{Object, SurfaceId};
use super::surface::Container;

/// What an object is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// `IDirect3D9`.
    Direct3D,
    /// `IDirect3DDevice9`.
    Device,
    /// `IDirect3DSwapChain9`.
    SwapChain,
    /// `IDirect3DSurface9`.
    Surface,
    /// `IDirect3DTexture9`.
    Texture,
    /// `IDirect3DCubeTexture9`.
    CubeTexture,
    /// `IDirect3DVolumeTexture9`.
    VolumeTexture,
    /// `IDirect3DVertexBuffer9`.
    VertexBuffer,
    /// `IDirect3DIndexBuffer9`.
    IndexBuffer,
    /// `IDirect3DStateBlock9`.
    StateBlock,
    /// `IDirect3DQuery9`.
    Query,
    /// `IDirect3DAuthenticatedChannel9`.
    Channel,
}

impl Runtime {
    pub(crate) fn kind(&self, object: Object) -> Kind {
        match object {
            Object::Direct3D(_) => Kind::Direct3D,
            Object::Device(_) => Kind::Device,
            Object::Chain(_) => Kind::SwapChain,
            Object::Surface(_) => Kind::Surface,
            Object::Resource(id) => self.resources[id].kind,
        }
    }

    pub(super) fn query_interface(&self, object: Object, interface: Interface) -> Result<Object> {
        let (kind, ex) = (self.kind(object), self.is_ex(object));
        let has = match interface {
            Interface::IUnknown => true,
            Interface::IDirect3D9 => kind == Kind::Direct3D,
            Interface::IDirect3D9Ex => kind == Kind::Direct3D && ex,
            Interface::IDirect3DDevice9 => kind == Kind::Device,
            Interface::IDirect3DDevice9Ex => kind == Kind::Device && ex,
            Interface::IDirect3DSwapChain9 => kind == Kind::SwapChain,
            Interface::IDirect3DSwapChain9Ex => kind == Kind::SwapChain && ex,
            Interface::IDirect3DSurface9 => kind == Kind::Surface,
            Interface::IDirect3DBaseTexture9 => matches!(kind, Kind::Texture | Kind::CubeTexture | Kind::VolumeTexture),
            Interface::IDirect3DTexture9 => kind == Kind::Texture,
            _ => false,
        };
        require_or(HResult::E_NOINTERFACE, has, "the object does not have that interface").map(|()| object)
    }

    pub(super) fn container(&self, surface: SurfaceId, interface: Interface) -> Result<Object> {
        let container = match self.surfaces[surface].container {
            Container::Device => Object::Device(self.surfaces[surface].device),
            Container::Chain(chain) => Object::Chain(chain),
            Container::Texture(texture) => Object::Resource(texture),
        };
        self.query_interface(container, interface)
    }
}
