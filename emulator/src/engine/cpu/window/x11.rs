//! A local X server reads a surface's own memory, while the next frame is made in another buffer.

use std::error::Error;
use std::sync::Arc;

use flipcheck_api::{Rect, Size};
use raw_window_handle::{RawDisplayHandle, RawWindowHandle};
use slotmap::SecondaryMap;
use x11rb::connection::{Connection, SequenceNumber};
use x11rb::cookie::Cookie;
use x11rb::protocol::shm::{ConnectionExt as _, Seg};
use x11rb::protocol::xproto::{ConnectionExt as _, GetGeometryReply, ImageFormat};
use x11rb::xcb_ffi::XCBConnection;

use super::{Output, Storage};
use crate::engine::{Buffer, EngineError, Extent, HostWindow};

/// The only depth whose pixels are X8R8G8B8.
const DEPTH: u8 = 24;

type Result<T, E = Box<dyn Error>> = std::result::Result<T, E>;

pub(super) struct Direct {
    connection: XCBConnection,
    window: u32,
    context: u32,
    segments: SecondaryMap<Buffer, Seg>,
    /// The buffer being read, and a request whose reply comes when it has been.
    reading: Option<(Buffer, SequenceNumber)>,
    /// What went wrong with a picture that was already on its way.
    failure: Option<EngineError>,
    /// It owns the connection, so it is dropped last.
    _host: Arc<dyn HostWindow>,
}

fn failed(error: impl std::fmt::Display) -> EngineError {
    EngineError::Window(error.to_string())
}

impl Direct {
    /// None unless the window is an X11 one of 24 bits, on a server that can map this process's memory.
    pub(super) fn new(host: &Arc<dyn HostWindow>) -> Option<Self> {
        let window = match host.window_handle().ok()?.as_raw() {
            RawWindowHandle::Xlib(handle) => handle.window as u32,
            RawWindowHandle::Xcb(handle) => handle.window.get(),
            _ => return None,
        };
        let raw = match host.display_handle().ok()?.as_raw() {
            RawDisplayHandle::Xlib(handle) => {
                // SAFETY: a display handle is valid while its host lives, and this wrapper does not close it.
                let display = unsafe { tiny_xlib::Display::from_ptr(handle.display?.as_ptr()) };
                as_raw_xcb_connection::AsRawXcbConnection::as_raw_xcb_connection(&*display).cast()
            }
            RawDisplayHandle::Xcb(handle) => handle.connection?.as_ptr(),
            _ => return None,
        };
        // SAFETY: the connection is the host's, which is kept for as long as this is, and it is not closed here.
        let connection = unsafe { XCBConnection::from_raw_xcb_connection(raw, false) }.ok()?;
        connection.get_geometry(window).ok()?.reply().ok().filter(|geometry| geometry.depth == DEPTH)?;
        let context = connection.generate_id().ok()?;
        connection.create_gc(context, window, &Default::default()).ok()?.check().ok()?;

        let (segments, _host) = (SecondaryMap::new(), Arc::clone(host));
        let direct = Self { connection, window, context, segments, reading: None, failure: None, _host };
        let trial = direct.attach(&mut Storage::new(Extent { bytes: 4, rows: 1 })?).ok()?;
        direct.detach(trial);
        Some(direct)
    }

    fn attach(&self, picture: &mut Storage) -> Result<Seg> {
        let segment = self.connection.generate_id()?;
        self.connection.shm_attach_fd(segment, picture.share()?, true)?.check()?;
        Ok(segment)
    }

    fn detach(&self, segment: Seg) {
        // Without a connection there is nothing left to detach from.
        let _ = self.connection.shm_detach(segment).map(|request| request.ignore_error());
    }

    fn put(&mut self, buffer: Buffer, picture: &mut Storage, size: Size, damage: &[Rect]) -> Result<()> {
        if !self.segments.contains_key(buffer) {
            self.segments.insert(buffer, self.attach(picture)?);
        }
        let (columns, rows) = (u16::try_from(picture.pitch / 4)?, u16::try_from(size.height)?);
        let (segment, format) = (self.segments[buffer], ImageFormat::Z_PIXMAP.into());
        for rect in damage {
            let (x, y, width, height) = (rect.left as u16, rect.top as u16, rect.width() as u16, rect.height() as u16);
            #[rustfmt::skip]
            self.connection.shm_put_image(
                self.window, self.context, columns, rows, x, y, width, height, x as i16, y as i16, DEPTH, format, false, segment, 0,
            )?.ignore_error();
        }
        // Its reply follows the copies, and is an error if the window is gone.
        let request = std::mem::ManuallyDrop::new(self.connection.get_geometry(self.window)?);
        self.reading = Some((buffer, request.sequence_number()));
        Ok(self.connection.flush()?)
    }

    fn wait(&mut self) {
        if let Some((_, request)) = self.reading.take() {
            self.failure = Cookie::<_, GetGeometryReply>::new(&self.connection, request).reply().err().map(failed);
        }
    }
}

impl Output for Direct {
    fn show(&mut self, buffer: Buffer, picture: &mut Storage, size: Size, damage: &[Rect]) -> Result<(), EngineError> {
        self.finish()?;
        self.put(buffer, picture, size, damage).map_err(failed)
    }

    fn reclaim(&mut self, buffer: Buffer) {
        if self.reading.is_some_and(|(read, _)| read == buffer) {
            self.wait();
        }
    }

    fn forget(&mut self, buffer: Buffer) {
        if let Some(segment) = self.segments.remove(buffer) {
            self.detach(segment);
        }
    }

    fn finish(&mut self) -> Result<(), EngineError> {
        self.wait();
        self.failure.take().map_or(Ok(()), Err)
    }
}

impl Drop for Direct {
    fn drop(&mut self) {
        self.wait();
        self.segments.values().for_each(|&segment| self.detach(segment));
        let _ = self.connection.free_gc(self.context).map(|request| request.ignore_error());
        let _ = self.connection.flush();
    }
}
