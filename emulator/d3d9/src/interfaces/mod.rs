//! The method table of each interface.

mod buffer;
mod chain;
mod device;
mod direct3d;
mod factory;
mod resource;
mod settings;
mod shader;
mod surface;
mod texture;
mod unknown;

use std::ffi::c_void;

use flipcheck_api::sdk::OVERLAY_EXTENSION;
use windows::Win32::Graphics::Direct3D9::*;
use windows::core::{GUID, Interface};

pub(crate) use self::buffer::Buffer;
pub(crate) use self::device::Device;
pub(crate) use self::resource::PrivateData;
pub(crate) use self::settings::Block;
pub(crate) use self::surface::Surface;
pub(crate) use self::texture::{Texture, Volume};

macro_rules! kinds {
    ($($kind:ident: $name:literal, $table:path, [$($iid:expr),*];)*) => {
        /// What an object is. A 9Ex object and a plain one share a table, and only `QueryInterface` tells them apart.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Kind { $($kind),* }

        impl Kind {
            pub(crate) const fn name(self) -> &'static str {
                match self { $(Self::$kind => $name),* }
            }

            pub(crate) fn table(self) -> *const c_void {
                match self { $(Self::$kind => std::ptr::from_ref(const { &$table }).cast()),* }
            }

            /// Its interfaces that the emulator has no name for.
            const fn own_interfaces(self) -> &'static [GUID] {
                match self { $(Self::$kind => const { &[$($iid),*] }),* }
            }
        }
    };
}

kinds! {
    Direct3D: "IDirect3D9", direct3d::DIRECT3D_EX, [];
    OverlayExtension: "IDirect3D9ExOverlayExtension", direct3d::OVERLAY, [OVERLAY_EXTENSION];
    Device: "IDirect3DDevice9", device::DEVICE_EX, [];
    Chain: "IDirect3DSwapChain9", chain::CHAIN_EX, [];
    Surface: "IDirect3DSurface9", surface::SURFACE, [IDirect3DResource9::IID];
    Texture: "IDirect3DTexture9", texture::TEXTURE, [IDirect3DResource9::IID];
    CubeTexture: "IDirect3DCubeTexture9", texture::CUBE, [IDirect3DResource9::IID, IDirect3DCubeTexture9::IID];
    VolumeTexture: "IDirect3DVolumeTexture9", texture::VOLUME_TEXTURE,
        [IDirect3DResource9::IID, IDirect3DVolumeTexture9::IID];
    Volume: "IDirect3DVolume9", texture::VOLUME, [IDirect3DVolume9::IID];
    VertexBuffer: "IDirect3DVertexBuffer9", buffer::VERTICES, [IDirect3DResource9::IID, IDirect3DVertexBuffer9::IID];
    IndexBuffer: "IDirect3DIndexBuffer9", buffer::INDICES, [IDirect3DResource9::IID, IDirect3DIndexBuffer9::IID];
    VertexShader: "IDirect3DVertexShader9", shader::VERTEX_SHADER, [IDirect3DVertexShader9::IID];
    PixelShader: "IDirect3DPixelShader9", shader::PIXEL_SHADER, [IDirect3DPixelShader9::IID];
    Declaration: "IDirect3DVertexDeclaration9", shader::DECLARATION, [IDirect3DVertexDeclaration9::IID];
    StateBlock: "IDirect3DStateBlock9", settings::STATE_BLOCK, [IDirect3DStateBlock9::IID];
    Query: "IDirect3DQuery9", resource::QUERY, [IDirect3DQuery9::IID];
}
