//! The edge between COM and Rust: method tables whose entries are plain functions of the [`Shell`].
//!
//! A table is one of the SDK's own structures, so the compiler checks each function against the method's signature.

use std::ffi::c_void;

use flipcheck_api::*;
use windows::Win32::Foundation::{HANDLE, HWND, RECT};
use windows::Win32::Graphics::Direct3D9::*;
use windows::Win32::Graphics::Gdi::{HDC, HMONITOR, RDH_RECTANGLES, RGNDATA, RGNDATAHEADER};
use windows::core::{BOOL, HRESULT};

use crate::shell::{Outcome, Refusal, Shell, enter, invalid};

/// Fills a method table: `table!(Type: base { Method: function, ... })`.
macro_rules! table {
    ($type:ident $(: $base:path)? { $($method:ident: $function:expr),* $(,)? }) => {
        $type {
            $(base__: $base,)?
            $($method: {
                struct Name;
                impl $crate::abi::Named for Name {
                    const NAME: &str = stringify!($method);
                }
                $crate::abi::entry::<Name, _, _, _>($function)
            }),*
        }
    };
}
pub(crate) use table;

pub(crate) trait Named {
    const NAME: &str;
}

/// A function that can stand in a table as `Raw`. `Signature` only tells the implementations apart.
pub(crate) trait Entry<Name, Signature, Raw> {
    const RAW: Raw;
}

pub(crate) const fn entry<Name, Signature, Raw, F: Entry<Name, Signature, Raw> + Copy>(_: F) -> Raw {
    assert!(size_of::<F>() == 0, "a method captures nothing");
    F::RAW
}

macro_rules! entries {
    () => { entries!(@one); };
    ($value:ident: $raw:ident => $ours:ident $(, $values:ident: $raws:ident => $others:ident)*) => {
        entries!(@one $value: $raw => $ours $(, $values: $raws => $others)*);
        entries!($($values: $raws => $others),*);
    };
    (@one $($value:ident: $raw:ident => $ours:ident),*) => {
        impl<Name: Named, F, T, R: Returned<T>, $($raw: Argument<$ours>, $ours),*>
            Entry<Name, (T, $($ours),*), unsafe extern "system" fn(*mut c_void, $($raw),*) -> R> for F
        where
            F: Fn(&mut Shell, $($ours),*) -> Outcome<T> + Copy,
        {
            const RAW: unsafe extern "system" fn(*mut c_void, $($raw),*) -> R = {
                unsafe extern "system" fn thunk<Name: Named, F, T, R: Returned<T>, $($raw: Argument<$ours>, $ours),*>(
                    this: *mut c_void,
                    $($value: $raw),*
                ) -> R
                where
                    F: Fn(&mut Shell, $($ours),*) -> Outcome<T> + Copy,
                {
                    // SAFETY: `entry` saw a value of this type, which is `Copy` and has no bytes.
                    let function: F = unsafe { std::mem::zeroed() };
                    let outcome = enter(Name::NAME, this, |shell| {
                        // SAFETY: the caller keeps to the method's contract in the SDK.
                        $(let $value = unsafe { $value.take(shell) }?;)*
                        function(shell, $($value),*)
                    });
                    outcome.map_or_else(R::failure, R::success)
                }
                thunk::<Name, F, T, R, $($raw, $ours),*>
            };
        }
    };
}
entries!(a: A0 => A, b: B0 => B, c: C0 => C, d: D0 => D, e: E0 => E, g: G0 => G, h: H0 => H, i: I0 => I, j: J0 => J);

/// What a method returns to its caller, given a `T` or a failure.
pub(crate) trait Returned<T> {
    fn success(value: T) -> Self;
    fn failure(result: HResult) -> Self;
}

impl Returned<HResult> for HRESULT {
    fn success(result: HResult) -> Self {
        result.into()
    }

    fn failure(result: HResult) -> Self {
        result.into()
    }
}

macro_rules! returns {
    ($($ours:ty => $raw:ty),*) => {$(
        impl Returned<$ours> for $raw {
            fn success(value: $ours) -> Self {
                value.into()
            }

            fn failure(_: HResult) -> Self {
                Self::default()
            }
        }
    )*};
}
returns!(
    () => (), u32 => u32, f32 => f32, bool => BOOL, HMONITOR => HMONITOR, Filter => D3DTEXTUREFILTERTYPE,
    QueryType => D3DQUERYTYPE, ResourceType => D3DRESOURCETYPE
);

/// An argument as the caller passes it, which a method can take as a `T`.
pub(crate) trait Argument<T> {
    /// # Safety
    /// A pointer is NULL, or valid for what the SDK says of it until the call returns.
    unsafe fn take(self, shell: &mut Shell) -> Outcome<T>;
}

macro_rules! arguments {
    ($convert:expr; $($raw:ty => $ours:ty),*) => {$(
        impl Argument<$ours> for $raw {
            unsafe fn take(self, _: &mut Shell) -> Outcome<$ours> {
                let convert: fn(Self) -> $ours = $convert;
                Ok(convert(self))
            }
        }
    )*};
    (flags: $($ours:ident),*) => { $(arguments!($ours; u32 => $ours);)* };
}
arguments!(flags: Behavior, ClearFlags, Color, LockFlags, PresentExFlags, Usage);
arguments!(Into::into;
    u32 => u32, i32 => i32, f32 => f32, HDC => HDC, BOOL => bool, D3DDEVTYPE => DeviceType, D3DFORMAT => Format,
    D3DMULTISAMPLE_TYPE => MultiSample, D3DPOOL => Pool, D3DQUERYTYPE => QueryType, D3DRENDERSTATETYPE => RenderState,
    D3DRESOURCETYPE => ResourceType, D3DSTATEBLOCKTYPE => StateBlockType, D3DTEXTUREFILTERTYPE => Filter
);
arguments!(|value| value.0 as u32;
    D3DBACKBUFFER_TYPE => u32, D3DCUBEMAP_FACES => u32, D3DSAMPLERSTATETYPE => u32, D3DTEXTURESTAGESTATETYPE => u32,
    D3DTRANSFORMSTATETYPE => u32
);
arguments!(|handle| Shared(!handle.is_null()); *mut HANDLE => Shared);

/// An argument that changes nothing here.
pub(crate) struct Unused;

/// Whether a `pSharedHandle` was given.
pub(crate) struct Shared(pub(crate) bool);

impl<Raw> Argument<Unused> for Raw {
    unsafe fn take(self, _: &mut Shell) -> Outcome<Unused> {
        Ok(Unused)
    }
}

impl Argument<Handle> for *mut c_void {
    unsafe fn take(self, shell: &mut Shell) -> Outcome<Handle> {
        if self.is_null() { Ok(Handle::NULL) } else { shell.objects.at(self) }
    }
}

impl Argument<WindowId> for HWND {
    unsafe fn take(self, shell: &mut Shell) -> Outcome<WindowId> {
        Ok(shell.window(self.into()))
    }
}

impl<Raw: Copy, T: From<Raw>> Argument<Option<T>> for *const Raw {
    unsafe fn take(self, _: &mut Shell) -> Outcome<Option<T>> {
        // SAFETY: the caller's promise. The SDK packs its structures, so none is taken to be aligned.
        Ok((!self.is_null()).then(|| unsafe { self.read_unaligned() }.into()))
    }
}

/// A `pDirtyRegion`.
pub(crate) struct Dirty(pub(crate) Option<Region>);

impl Argument<Dirty> for *const RGNDATA {
    unsafe fn take(self, _: &mut Shell) -> Outcome<Dirty> {
        // SAFETY: the caller's promise. The rectangles follow the header, and are read only if the header is sound.
        Ok(Dirty((!self.is_null()).then(|| unsafe {
            let header = self.cast::<RGNDATAHEADER>();
            let RGNDATAHEADER { dwSize: size, iType: kind, nCount: count, .. } = header.read_unaligned();
            let malformed = size as usize != size_of::<RGNDATAHEADER>() || kind != RDH_RECTANGLES;
            let rect = |index| header.add(1).cast::<RECT>().add(index).read_unaligned().into();
            Region { rects: (0..if malformed { 0 } else { count as usize }).map(rect).collect(), malformed }
        })))
    }
}

/// The caller's place for one `T`, or NULL.
pub(crate) struct Out<T>(*mut T);

/// The caller's place for an interface pointer.
pub(crate) type OutObject = Out<*mut c_void>;

impl<T> Argument<Out<T>> for *mut T {
    unsafe fn take(self, _: &mut Shell) -> Outcome<Out<T>> {
        Ok(Out(self))
    }
}

pub(crate) const NULL_ARGUMENT: Refusal = invalid("a pointer that must be given is NULL");

impl<T> Out<T> {
    pub(crate) fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub(crate) fn get(&self) -> Outcome<T> {
        // SAFETY: `take` was promised that it is NULL or valid.
        (!self.is_null()).then(|| unsafe { self.0.read_unaligned() }).ok_or(NULL_ARGUMENT)
    }

    /// Writes an output that the caller must ask for.
    pub(crate) fn set(&self, value: impl Into<T>) -> Outcome {
        // SAFETY: as in `get`.
        (!self.is_null()).then(|| unsafe { self.0.write_unaligned(value.into()) }).ok_or(NULL_ARGUMENT)?;
        Ok(HResult::OK)
    }

    /// Writes an output that the caller may go without.
    pub(crate) fn offer(&self, value: impl Into<T>) {
        let _ = self.set(value);
    }
}

/// The caller's array of `T`, or NULL. Its length comes from another argument, or from the SDK.
pub(crate) struct Array<T>(*mut T);

impl<Raw, T> Argument<Array<T>> for *const Raw {
    unsafe fn take(self, _: &mut Shell) -> Outcome<Array<T>> {
        Ok(Array(self.cast_mut().cast()))
    }
}

impl<Raw, T> Argument<Array<T>> for *mut Raw {
    unsafe fn take(self, _: &mut Shell) -> Outcome<Array<T>> {
        Ok(Array(self.cast()))
    }
}

impl<T: Copy> Array<T> {
    pub(crate) fn address(&self) -> usize {
        self.0.expose_provenance()
    }

    pub(crate) fn is_null(&self) -> bool {
        self.0.is_null()
    }

    /// The items, each read when it is asked for.
    ///
    /// # Safety
    /// No more are taken than the caller has.
    pub(crate) unsafe fn items(&self) -> Outcome<impl Iterator<Item = T>> {
        // SAFETY: the caller's promise.
        (!self.is_null()).then(|| (0..).map(|index| unsafe { self.0.add(index).read_unaligned() })).ok_or(NULL_ARGUMENT)
    }

    /// # Safety
    /// The array is an output, with room for them all.
    pub(crate) unsafe fn write(&self, items: impl IntoIterator<Item = T>) -> Outcome {
        if self.is_null() {
            return Err(NULL_ARGUMENT);
        }
        // SAFETY: the caller's promise.
        items.into_iter().enumerate().for_each(|(index, item)| unsafe { self.0.add(index).write_unaligned(item) });
        Ok(HResult::OK)
    }
}
